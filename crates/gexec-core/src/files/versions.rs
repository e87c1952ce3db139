//! The texts that one plan is compiled from, and the shaders that are made from them.

use std::sync::{Arc, Mutex};

use super::ShaderFile;
use super::module::{self, Module};
use super::text::Contents;
use crate::base::error::Result;
use crate::base::sync::lock;
use crate::base::{FastMap, FastSet};
use crate::shader::{Shader, Spec};

/// The description of a program, some of whose pieces are in files.
#[derive(Debug)]
pub(crate) struct Recipe {
    /// The pieces that come from files are empty.
    pub(crate) spec: Spec,
    /// The index of each such piece, with its file.
    pub(crate) files: Vec<(usize, ShaderFile)>,
}

/// Some files, each with the contents that it had when it was first asked for.
#[derive(Debug, Default)]
pub(crate) struct Snapshot(FastMap<ShaderFile, Contents>);

impl Snapshot {
    pub(super) fn contents(&mut self, file: &ShaderFile) -> Contents {
        self.0.entry(file.clone()).or_insert_with(|| file.newest_contents()).clone()
    }

    fn is_outdated(&self) -> bool {
        self.0.iter().any(|(file, contents)| file.newest_contents() != *contents)
    }
}

/// One version of each file that a plan has needed so far. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileVersions(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    snapshot: Snapshot,
    /// Later versions that the plan has refused. They are not worth trying again.
    refused: Option<Snapshot>,
    modules: FastMap<ShaderFile, Module>,
    shaders: FastSet<Arc<Shader>>,
}

impl FileVersions {
    /// The shader of `recipe` with these versions. Errors call the program `name`.
    pub(crate) fn shader(&self, name: &str, recipe: &Recipe) -> Result<Arc<Shader>> {
        let State { snapshot, modules, shaders, .. } = &mut *lock(&self.0);
        let (mut spec, mut imported) = (recipe.spec.clone(), FastSet::default());
        for (index, file) in &recipe.files {
            if *index == 0 && spec.is_per_item() {
                spec.pieces[0] = module::body(name, file, snapshot)?;
                continue;
            }
            if !modules.contains_key(file) {
                modules.insert(file.clone(), Module::read(name, file, snapshot)?);
            }
            spec.pieces[*index] = modules[file].piece(&mut imported);
        }
        let shader = Shader::new(name, spec)?;
        shaders.insert(shader.clone());
        Ok(shader)
    }

    /// The files as they are now, if that differs from when they were last taken or refused.
    pub(crate) fn changes(&self) -> Option<Snapshot> {
        let state = lock(&self.0);
        let known = state.refused.as_ref().unwrap_or(&state.snapshot);
        let newest = |file: &ShaderFile| (file.clone(), file.newest_contents());
        known.is_outdated().then(|| Snapshot(known.0.keys().map(newest).collect()))
    }

    /// Notes that the plan has tried `later` because of `changes`, and keeps these versions.
    pub(crate) fn refuse(&self, mut changes: Snapshot, later: &Self) {
        changes.0.extend(lock(&later.0).snapshot.0.clone());
        lock(&self.0).refused = Some(changes);
    }

    /// The serial numbers of the shaders that were made from these versions, and not from `others`.
    pub(crate) fn shaders_not_in(&self, others: &Self) -> FastSet<u64> {
        let (own, others) = (lock(&self.0), lock(&others.0));
        own.shaders.difference(&others.shaders).map(|shader| shader.serial).collect()
    }
}

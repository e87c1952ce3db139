//! From a program's description to checked WGSL modules.
//!
//! A [`Spec`] is analysed once, with every buffer declared writable, to learn from naga what the
//! program really does. Each node then asks for the [`Variant`] that fits its situation: host or
//! GPU lengths, gated or not, with maps fused in or not. Equal specs share one [`Shader`], so
//! describing a program again costs a hash, and finds the same pipelines.

mod advice;
mod analysis;
mod check;
mod coverage;
mod entry;
mod features;
mod fused;
mod generate;
mod reflect;
mod rewrite;
mod structs;
mod subgroup_ids;
mod twin;
mod variant;
mod words;
mod workgroup;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, Weak};

pub(crate) use analysis::Analysis;
pub(crate) use entry::FOLD_WIDTH;
pub(crate) use features::missing_features;
pub(crate) use fused::Fused;
pub(crate) use rewrite::MAP_FIELDS;
pub(crate) use variant::{
    Binding, BindingKind, Count, FieldKey, Source, Variant, VariantKey, Word,
};
pub(crate) use workgroup::DefaultWorkgroup;

use crate::element::WgslType;
use crate::error::Result;
use crate::handle::next_serial;
use crate::layout::Field;
use crate::program::Constant;
use crate::sync::lock;
use crate::wgsl::Piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// Statements for item `i`.
    Each,
    /// An expression of one item from each of `inputs` buffers. The fields are those buffers,
    /// the result, and then uniforms.
    Map { inputs: usize },
    /// An entry point without declarations.
    Kernel,
    /// A whole shader, never rewritten.
    Whole,
}

/// All that decides a program's WGSL and its dispatch. The program's name is not part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub(crate) form: Form,
    pub(crate) fields: Vec<Field>,
    /// The main text, then helpers.
    pub(crate) pieces: Vec<Piece>,
    /// The names that scoped pieces share with the others.
    pub(crate) exports: Vec<String>,
    /// The functions round a map's expression, innermost first.
    pub(crate) passed_to: Vec<String>,
    pub(crate) constants: Vec<(String, Constant)>,
    pub(crate) aliases: Vec<(String, WgslType)>,
    pub(crate) entry_point: Option<String>,
    /// The dimensions of what the program runs over.
    pub(crate) rank: usize,
    pub(crate) workgroup_size: Option<[u32; 3]>,
    /// Items for each workgroup, where that is not one for each invocation.
    pub(crate) tile: Option<u32>,
    /// The least and the most workgroups.
    pub(crate) workgroups: (u32, u32),
    pub(crate) overwrites: Vec<String>,
    pub(crate) never_overflows: bool,
    pub(crate) zero_workgroup_memory: bool,
}

impl Spec {
    pub(crate) fn new(form: Form, fields: Vec<Field>, pieces: Vec<Piece>) -> Self {
        Self {
            form,
            fields,
            pieces,
            exports: Vec::new(),
            passed_to: Vec::new(),
            constants: Vec::new(),
            aliases: Vec::new(),
            entry_point: None,
            rank: 1,
            workgroup_size: None,
            tile: None,
            workgroups: (0, u32::MAX),
            overwrites: Vec::new(),
            never_overflows: false,
            zero_workgroup_memory: true,
        }
    }

    /// Whether gexec writes the entry point.
    pub(crate) fn is_per_item(&self) -> bool {
        matches!(self.form, Form::Each | Form::Map { .. })
    }

    /// The workgroup size of the entry point that gexec writes.
    fn per_item_workgroup(&self, default: DefaultWorkgroup) -> [u32; 3] {
        default.fitted(self.workgroup_size.unwrap_or(match self.rank {
            1 => [256, 1, 1],
            2 => [32, 8, 1],
            _ => [32, 4, 2],
        }))
    }
}

/// A checked [`Spec`] with the variants made from it so far.
#[derive(Debug)]
pub(crate) struct Shader {
    pub(crate) serial: u64,
    pub(crate) spec: Arc<Spec>,
    /// Without subgroups, and with them.
    analyses: [Arc<Analysis>; 2],
    variants: Mutex<HashMap<VariantKey, Result<Arc<Variant>>>>,
}

#[derive(Default)]
struct Cache {
    shaders: HashMap<Arc<Spec>, Weak<Shader>>,
    sweep_at: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

impl Shader {
    /// Checks `spec`. Errors call the program `name`.
    pub(crate) fn new(name: &str, spec: Spec) -> Result<Arc<Self>> {
        if let Some(shader) = lock(&CACHE).shaders.get(&spec).and_then(Weak::upgrade) {
            return Ok(shader);
        }
        let baseline = Arc::new(Analysis::new(name, &spec, false)?);
        let with_subgroups = if baseline.depends_on_subgroups {
            Arc::new(Analysis::new(name, &spec, true)?)
        } else {
            baseline.clone()
        };
        let shader = Arc::new(Self {
            serial: next_serial(),
            spec: Arc::new(spec),
            analyses: [baseline, with_subgroups],
            variants: Mutex::default(),
        });
        let mut cache = lock(&CACHE);
        if cache.shaders.len() >= cache.sweep_at {
            cache.shaders.retain(|_, shader| shader.strong_count() > 0);
            cache.sweep_at = 2 * cache.shaders.len() + 16;
        }
        // Another thread may have been faster, and both must end up with the same shader.
        let entry = cache.shaders.entry(shader.spec.clone()).or_default();
        Ok(entry.upgrade().unwrap_or_else(|| {
            *entry = Arc::downgrade(&shader);
            shader
        }))
    }

    pub(crate) fn analysis(&self, subgroups: bool) -> &Arc<Analysis> {
        &self.analyses[usize::from(subgroups)]
    }

    pub(crate) fn variant(&self, name: &str, key: &VariantKey) -> Result<Arc<Variant>> {
        if let Some(variant) = lock(&self.variants).get(key) {
            return variant.clone();
        }
        let variant = Variant::new(name, &self.spec, self.analysis(key.subgroups), key);
        lock(&self.variants).entry(key.clone()).or_insert(variant.map(Arc::new)).clone()
    }
}

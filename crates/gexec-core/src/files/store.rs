//! The newest text of each shader file.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::text::{self, Contents};
#[cfg(all(feature = "watch", not(target_family = "wasm")))]
use super::watch::FolderWatch;
use crate::base::FastMap;
use crate::base::error::Error;
use crate::base::sync::lock;

/// Shader texts by file name, from a folder or from the application. Clones share them.
///
/// A [`ProgramBuilder`](crate::ProgramBuilder) names the files of a program, and they are read and
/// checked when a plan is compiled. The plan keeps those texts until it is
/// [reloaded](crate::GPlan::reload).
///
/// A file is UTF-8, with or without a byte order mark, and its lines end in LF or CRLF.
///
/// # Imports
///
/// With the feature `wesl`, helpers, kernels and whole shaders can import from other files, as in
/// `import package::math::noise::hash;` for the `hash` in `math/noise.wesl` or `math/noise.wgsl`. Only
/// the importing file sees an imported name, and the body of an `each` program cannot import.
#[derive(Clone, Default)]
pub struct ShaderFiles(Arc<Shared>);

#[derive(Default)]
struct Shared {
    folder: Option<PathBuf>,
    texts: Mutex<Texts>,
}

#[derive(Default)]
struct Texts {
    /// What the application has set. These hide the folder's files.
    given: FastMap<PathBuf, Contents>,
    /// What has been read from the folder since it last changed.
    read: FastMap<PathBuf, Contents>,
    #[cfg(all(feature = "watch", not(target_family = "wasm")))]
    watch: Option<FolderWatch>,
}

impl ShaderFiles {
    /// No files yet: [`set`](Self::set) gives them. It needs no file system.
    pub fn new() -> Self {
        Self::default()
    }

    /// The files in `folder` and below it. Each is read when it is first needed, and again after
    /// [`refresh`](Self::refresh).
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Shared { folder: Some(folder.into()), ..Shared::default() }))
    }

    /// Like [`in_folder`](Self::in_folder), but it refreshes itself shortly after anything in the folder
    /// has changed. A thread watches the folder until this, its clones and their programs are dropped.
    ///
    /// It needs the feature `watch`, and does not exist in a browser.
    #[cfg(all(feature = "watch", not(target_family = "wasm")))]
    pub fn watching(folder: impl Into<PathBuf>) -> Result<Self, Error> {
        let folder = folder.into();
        let what = format!("watching `{}` for shaders", folder.display());
        if !folder.is_dir() {
            return Err(Error::invalid(what, "there is no such folder"));
        }
        let watch = FolderWatch::start(&folder).map_err(|error| Error::invalid(what, error))?;
        let this = Self::in_folder(folder);
        lock(&this.0.texts).watch = Some(watch);
        Ok(this)
    }

    /// Gives the file `name` these `contents`, in place of earlier ones and of the folder's file. If they
    /// are bad, the error comes from the next compile or reload that needs them.
    pub fn set(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let contents = text::decode(contents.as_ref());
        lock(&self.0.texts).given.insert(normalised(name.as_ref()), contents);
    }

    /// Forgets what has been read from the folder, so that the next compile or reload reads it again.
    pub fn refresh(&self) {
        lock(&self.0.texts).read.clear();
    }
}

impl fmt::Debug for ShaderFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShaderFiles").field("folder", &self.0.folder).finish_non_exhaustive()
    }
}

/// A name among some [`ShaderFiles`]. There need not be such a file. It displays as its path.
#[derive(Clone, Debug)]
pub(crate) struct ShaderFile {
    pub(super) files: ShaderFiles,
    pub(super) name: PathBuf,
}

impl ShaderFile {
    pub(crate) fn new(files: &ShaderFiles, name: &Path) -> Self {
        Self { files: files.clone(), name: normalised(name) }
    }

    pub(super) fn newest_contents(&self) -> Contents {
        let mut texts = lock(&self.files.0.texts);
        #[cfg(all(feature = "watch", not(target_family = "wasm")))]
        if texts.watch.as_ref().is_some_and(FolderWatch::take_changes) {
            texts.read.clear();
        }
        if let Some(known) = texts.given.get(&self.name).or_else(|| texts.read.get(&self.name)) {
            return known.clone();
        }
        let Some(folder) = &self.files.0.folder else {
            return Err("there is no such file; give its text to `ShaderFiles::set`".to_owned());
        };
        let contents = text::read(&folder.join(&self.name));
        texts.read.insert(self.name.clone(), contents.clone());
        contents
    }

    /// Whether it has contents, good or bad.
    #[cfg(feature = "wesl")]
    pub(super) fn exists(&self) -> bool {
        let Shared { folder, texts } = &*self.files.0;
        lock(texts).given.contains_key(&self.name)
            || folder.as_ref().is_some_and(|folder| folder.join(&self.name).exists())
    }

    /// The error for a `problem` with this file as a whole.
    pub(super) fn error(&self, program: &str, problem: &str) -> Error {
        Error::invalid(format!("the file `{self}` of program `{program}`"), problem)
    }
}

impl fmt::Display for ShaderFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = self.files.0.folder.as_deref().unwrap_or(Path::new(""));
        folder.join(&self.name).display().fmt(f)
    }
}

impl PartialEq for ShaderFile {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.files.0, &other.files.0) && self.name == other.name
    }
}

impl Eq for ShaderFile {}

impl Hash for ShaderFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// `./a.wgsl` and `a.wgsl` are one name.
fn normalised(name: &Path) -> PathBuf {
    name.components().filter(|part| *part != Component::CurDir).collect()
}

//! Shader assets as gexec's shader files.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::path::Path;

use bevy::asset::{AssetEventSystems, AssetPath};
use bevy::prelude::*;
use bevy::shader::Source;
use gexec::ShaderFiles;

pub(crate) fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>().clone();
    let shaders = ShaderAssets {
        server,
        files: ShaderFiles::new(),
        handles: Default::default(),
        status: Default::default(),
    };
    // In `Last`, it also sees the files that this frame's systems have asked for.
    app.insert_resource(shaders).add_systems(Last, copy_texts.after(AssetEventSystems));
}

/// The [`ShaderFiles`], to which this dereferences, whose texts are Bevy's shader assets. When an asset
/// changes, the plans that use it [reload](gexec::GPlan::reload).
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_gexec::ShaderAssets;
/// # use gexec::prelude::*;
/// fn make_programs(shaders: Res<ShaderAssets>) -> Result {
///     let fall = GProgram::<(), GBuffer<f32>>::builder("fall").over(|_, heights| *heights);
///     let fall = fall.each_file(&shaders, shaders.load("shaders/fall.wgsl"))?;
///     Ok(())
/// }
/// ```
#[derive(Resource, Debug)]
pub struct ShaderAssets {
    server: AssetServer,
    files: ShaderFiles,
    /// What the application has asked for. The lock lets one expression both load and use a file.
    handles: std::sync::Mutex<Requested>,
    status: ShaderStatus,
}

#[derive(Debug, Default)]
struct Requested {
    handles: HashSet<Handle<Shader>>,
    has_grown: bool,
    has_set_a_text: bool,
}

/// How the shader files stand in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShaderStatus {
    /// Some are on their way, so no plan should start.
    pub(crate) is_loading: bool,
    /// It rises whenever a text may have changed.
    pub(crate) version: u64,
}

impl ShaderAssets {
    /// Starts to load a `.wgsl` or `.wesl` asset, and gives its name among these files. No plan starts
    /// until it has loaded or failed to.
    ///
    /// A `.wesl` file brings the `.wesl` files that it imports. Load any other import yourself.
    pub fn load<'a>(&self, path: impl Into<AssetPath<'a>>) -> String {
        let path = path.into();
        let mut requested = self.handles.lock().unwrap_or_else(|error| error.into_inner());
        requested.has_grown |= requested.handles.insert(self.server.load(path.clone()));
        path.to_string()
    }

    /// Like [`ShaderFiles::set`], for a text that is no asset. Plans that have failed to start try again.
    pub fn set(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        self.files.set(name, contents);
        self.handles.lock().unwrap_or_else(|error| error.into_inner()).has_set_a_text = true;
    }

    pub(crate) fn status(&self) -> ShaderStatus {
        self.status
    }
}

impl Deref for ShaderAssets {
    type Target = ShaderFiles;

    fn deref(&self) -> &ShaderFiles {
        &self.files
    }
}

/// Copies the assets' texts to the files after a change, once all that they import is there too.
fn copy_texts(
    mut shaders: ResMut<ShaderAssets>,
    assets: Res<Assets<Shader>>,
    mut events: MessageReader<AssetEvent<Shader>>,
    mut copied: Local<HashMap<String, String>>,
) {
    let ShaderAssets { server, files, handles, status } = &mut *shaders;
    let requested = handles.get_mut().unwrap_or_else(|error| error.into_inner());
    status.version += u64::from(std::mem::take(&mut requested.has_set_a_text));
    let has_news = std::mem::take(&mut requested.has_grown) | (events.read().count() > 0);
    if !has_news && !status.is_loading {
        return;
    }
    let texts = texts_with_imports(&requested.handles, &assets, server);
    status.is_loading = texts.is_none();
    for (name, text) in texts.into_iter().flatten() {
        if copied.get(&name).is_none_or(|known| known != text) {
            files.set(&name, text);
            copied.insert(name, text.to_owned());
            status.version += 1;
        }
    }
}

/// The names and texts of `roots` and of all that they import, or `None` while one is still loading.
fn texts_with_imports<'a>(
    roots: &'a HashSet<Handle<Shader>>,
    assets: &'a Assets<Shader>,
    server: &AssetServer,
) -> Option<Vec<(String, &'a str)>> {
    let (mut texts, mut visited, mut to_visit) =
        (Vec::new(), HashSet::new(), Vec::from_iter(roots));
    while let Some(handle) = to_visit.pop() {
        let Some(path) = handle.path().filter(|_| visited.insert(handle.id())) else { continue };
        match assets.get(handle) {
            Some(Shader {
                source: Source::Wgsl(text) | Source::Wesl(text),
                file_dependencies,
                ..
            }) => {
                texts.push((path.to_string(), &**text));
                to_visit.extend(file_dependencies);
            }
            Some(_) => error!("`{path}` is SPIR-V, but gexec's programs are WGSL"),
            None if server.load_state(handle).is_loading() => return None,
            // Bevy has logged why it failed to load.
            None => {}
        }
    }
    Some(texts)
}

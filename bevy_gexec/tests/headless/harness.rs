//! An application that a test steps frame by frame, and the record of what its plans deliver.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use bevy::app::PluginsState;
use bevy::log::{Level, LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::storage::ShaderBuffer;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_gexec::{GexecPlugin, Plan, PlanBuilder, PlanError, PlanResult};
use gexec::prelude::*;

pub(crate) type Words = GBuffer<u32>;

/// What an observer has seen so far.
pub(crate) struct Seen<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Seen<T> {
    fn new() -> (Self, impl Fn(T)) {
        let seen = Arc::new(Mutex::new(Vec::new()));
        (Self(seen.clone()), move |item| seen.lock().unwrap().push(item))
    }

    pub(crate) fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }

    pub(crate) fn last(&self) -> Option<T> {
        self.0.lock().unwrap().last().cloned()
    }
}

/// A spawned plan that reads back words.
pub(crate) struct Watched {
    pub(crate) entity: Entity,
    pub(crate) results: Seen<Vec<u32>>,
    pub(crate) errors: Seen<String>,
}

impl Watched {
    pub(crate) fn has_read(&self, expected: &[u32]) -> bool {
        self.results.last().is_some_and(|last| last == expected)
    }

    /// How many errors have all of `words` in them.
    pub(crate) fn errors_with(&self, words: &[&str]) -> usize {
        let has_all = |error: &&String| words.iter().all(|word| error.contains(word));
        self.errors.all().iter().filter(has_all).count()
    }
}

pub(crate) struct Game {
    pub(crate) app: App,
    assets: PathBuf,
}

impl Game {
    pub(crate) fn new() -> Self {
        Self::with(&[], |_| {})
    }

    /// `files` are in the folder of assets, and `add_plugins` is called before the renderer starts.
    pub(crate) fn with(files: &[(&str, &str)], add_plugins: impl FnOnce(&mut App)) -> Self {
        static GAMES: AtomicUsize = AtomicUsize::new(0);
        let name = format!("{}-{}", std::process::id(), GAMES.fetch_add(1, Ordering::Relaxed));
        let assets = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::create_dir_all(&assets).unwrap();
        let mut this = Self { app: App::new(), assets };
        files.iter().for_each(|(name, text)| this.save(name, text));

        record_the_log();
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: this.assets.display().to_string(), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            });
        this.app
            .add_plugins((plugins.disable::<WinitPlugin>().disable::<LogPlugin>(), GexecPlugin));
        add_plugins(&mut this.app);
        while this.app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        this.app.finish();
        this.app.cleanup();
        this
    }

    pub(crate) fn save(&self, name: &str, text: &str) {
        std::fs::write(self.assets.join(name), text).unwrap();
    }

    pub(crate) fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub(crate) fn assets<A: Asset>(&mut self) -> Mut<'_, Assets<A>> {
        self.world().resource_mut()
    }

    pub(crate) fn buffer(&mut self, words: &[u32]) -> Handle<ShaderBuffer> {
        self.assets().add(words.to_vec())
    }

    /// Spawns a plan that reads its result back in each frame.
    pub(crate) fn watch<L: GLayout>(&mut self, plan: PlanBuilder<L, Words>) -> Watched {
        let plan: Plan = plan.read(|region, encoder, out| region.encode_read(encoder, out)).build();
        let entity = self.world().spawn(plan).id();
        let (errors, note) = Seen::new();
        let on_error = move |event: On<PlanError>| note(event.error.to_string());
        self.world().entity_mut(entity).observe(on_error);
        Watched { entity, results: self.results(entity), errors }
    }

    pub(crate) fn results<T: Clone + Send + Sync + 'static>(&mut self, entity: Entity) -> Seen<T> {
        let (results, note) = Seen::new();
        let on_result = move |event: On<PlanResult<T>>| note(event.value.clone());
        self.world().entity_mut(entity).observe(on_result);
        results
    }

    pub(crate) fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.app.update();
            assert_eq!(self.app.should_exit(), None, "{}", log());
        }
    }

    /// Steps until `is_done`, and fails if that never comes.
    #[track_caller]
    pub(crate) fn until(&mut self, mut is_done: impl FnMut() -> bool) {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(30), "it never came:\n{}", log());
            self.frames(1);
        }
    }

    /// The bytes that Bevy's own readback finds in `image`, with rows padded to 256 bytes.
    pub(crate) fn pixels(&mut self, image: &Handle<Image>) -> Vec<u8> {
        let (seen, note) = Seen::new();
        let mut readback = self.world().spawn(Readback::texture(image.clone()));
        let readback =
            readback.observe(move |event: On<ReadbackComplete>| note(event.data.clone())).id();
        self.until(|| seen.last().is_some());
        self.world().despawn(readback);
        seen.last().unwrap()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.assets).unwrap();
    }
}

/// A program with this `body` over its one buffer, `data`.
pub(crate) fn each(body: &str) -> GProgram<(), Words> {
    GProgram::each("step", |data| *data, body).unwrap()
}

/// A plan that counts its own runs.
pub(crate) fn counter() -> PlanBuilder<Words, Words> {
    Plan::builder(each("data[i] += 1u;"), |setup| setup.buffer(1))
}

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn record_the_log() {
    static START: Once = Once::new();
    let subscriber = tracing_subscriber::fmt().with_ansi(false).with_max_level(Level::WARN);
    START.call_once(|| subscriber.with_writer(|| LogWriter).init());
}

/// The warnings and errors of all tests so far.
pub(crate) fn log() -> String {
    String::from_utf8_lossy(&LOG.lock().unwrap()).into_owned()
}

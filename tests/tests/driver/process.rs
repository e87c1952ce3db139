//! Builds the driver wrapper, and runs a test in a child process that uses it.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::driver::Driver;

/// The variable that gives the wrapper its folder. It is set only in child processes.
const FOLDER: &str = "GEXEC_DRIVER_FOLDER";
/// A child that takes this long has hung.
const TIME_LIMIT: Duration = Duration::from_secs(180);

static PANICS: AtomicUsize = AtomicUsize::new(0);

/// Runs the test called `name` again in a child process, and there calls `test`.
///
/// It fails if the child hangs, or if anything in it panics, even where the panic is caught.
pub(crate) fn on_wrapped_driver(name: &str, test: impl FnOnce(&Driver) -> gexec::Result<()>) {
    let Some(folder) = std::env::var_os(FOLDER) else { return run_child(name) };
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        PANICS.fetch_add(1, Ordering::SeqCst);
        print_panic(info);
    }));
    test(&Driver::new(folder.into())).unwrap();
    assert_eq!(take_panics(), 0, "a panic was caught");
}

/// How often the panic hook has run since the last call.
pub(crate) fn take_panics() -> usize {
    PANICS.swap(0, Ordering::SeqCst)
}

fn run_child(name: &str) {
    let folder = format!("driver-{}-{}", std::process::id(), name.replace("::", "-"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    fs::create_dir_all(&folder).unwrap();
    let manifest = folder.join("wrapper.json");
    build_wrapper(&folder.join("wrapper.so"), &manifest);

    let output = File::create(folder.join("output")).unwrap();
    let child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--nocapture"])
        .env(FOLDER, &folder)
        // Older Vulkan loaders know only the second name.
        .envs([("VK_DRIVER_FILES", &manifest), ("VK_ICD_FILENAMES", &manifest)])
        // The validation layer would complain about what the wrapper makes up.
        .envs([("WGPU_BACKEND", "vulkan"), ("WGPU_VALIDATION", "0")])
        .env_remove("WGPU_ADAPTER_NAME")
        .stdout(output.try_clone().unwrap())
        .stderr(output)
        .spawn()
        .unwrap();
    let outcome = wait_or_kill(child);
    let output = fs::read_to_string(folder.join("output")).unwrap();
    fs::remove_dir_all(&folder).unwrap();
    if let Err(problem) = outcome {
        panic!("the child process {problem}:\n{output}");
    }
    assert!(output.contains("1 passed"), "there is no test called {name}:\n{output}");
}

fn build_wrapper(library: &Path, manifest: &Path) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/wrapper.c");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-Wall", "-o"]).arg(library).arg(source).arg("-ldl");
    let status = compiler.status().expect("these tests need a C compiler called `cc`");
    assert!(status.success(), "the driver wrapper does not compile");
    let description = serde_json::json!({
        "file_format_version": "1.0.0",
        "ICD": { "library_path": library, "api_version": "1.3.0" },
    });
    fs::write(manifest, description.to_string()).unwrap();
}

fn wait_or_kill(mut child: Child) -> Result<(), String> {
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        match child.try_wait().unwrap() {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(format!("failed with {status}")),
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    child.kill().unwrap();
    child.wait().unwrap();
    Err("hung".to_owned())
}

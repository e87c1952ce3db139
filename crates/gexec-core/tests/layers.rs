//! The top-level modules are layers, and each names only those below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules in one row do not name each other.
const LAYERS: [&[&str]; 12] = [
    &["base"],
    &["wgsl", "schedule"],
    &["shader"],
    &["files"],
    &["device", "ir"],
    &["trace"],
    &["passes"],
    &["codegen"],
    &["region"],
    &["front"],
    &["runtime"],
    &["inspect", "stream", "unstable"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The word after each `crate::` in `code`, apart from comments, which may link to anything.
fn named_modules(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric()).next())
}

#[test]
fn each_module_names_only_lower_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut paths_seen = 0;
    for file in files_in(&source).into_iter().filter(|file| *file != source.join("lib.rs")) {
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let layer = layer_of(module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
        // A path through the crate's root, or a group in braces, is in no layer either.
        for named in named_modules(&fs::read_to_string(&file).unwrap()) {
            let is_allowed = named == module || layer_of(named).is_some_and(|other| other < layer);
            assert!(is_allowed, "{} names `crate::{named}`", file.display());
            paths_seen += 1;
        }
    }
    assert!(paths_seen > 100, "only {paths_seen} paths were found");
}

//! Mistakes that rustc refuses.
//!
//! In a case, each `// error: TEXT` says that the next line of code gets an error that has `TEXT`.
//! rustc's own wording changes between versions, so a text is gexec's message, an error code or the
//! name of a type.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const CASES: &str = "tests/compile_fail/cases";

#[test]
fn mistakes_are_refused_with_their_messages() -> io::Result<()> {
    let executable = env::current_exe()?;
    let libraries = executable.parent().expect("it is in cargo's folder of dependencies");
    let gexec = newest_gexec(libraries)?;
    let cases = fs::read_dir(CASES)?.collect::<io::Result<Vec<_>>>()?;
    assert!(!cases.is_empty(), "{CASES} is empty");
    for case in cases {
        // A project of its own, as `trybuild` makes, would take minutes to build wgpu again.
        let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
            .args(["--edition=2024", "--emit=metadata", "--out-dir", env!("CARGO_TARGET_TMPDIR")])
            .arg(format!("-Ldependency={}", libraries.display()))
            .arg(format!("--extern=gexec={}", gexec.display()))
            .arg(case.path())
            .output()?;
        assert_errors(&fs::read_to_string(case.path())?, &String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}

/// The build of gexec that this test was built with, or a later one with other features.
fn newest_gexec(libraries: &Path) -> io::Result<PathBuf> {
    let mut builds = Vec::new();
    for entry in fs::read_dir(libraries)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("libgexec-") && name.ends_with(".rlib") {
            builds.push((entry.metadata()?.modified()?, entry.path()));
        }
    }
    Ok(builds.into_iter().max().expect("this test depends on gexec").1)
}

/// Asserts that rustc's `output` has every error that the comments of `source` expect.
fn assert_errors(source: &str, output: &str) {
    assert!(source.contains("// error: "), "this case expects no error:\n{source}");
    let errors: Vec<_> = output.split("\n\n").filter(|text| text.starts_with("error")).collect();
    let mut expected = Vec::new();
    for line in source.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("// error: ") {
            expected.push(text);
        } else if !expected.is_empty() {
            // An error quotes its line of code, which must not count as its message.
            let is_match = |error: &&str| {
                let message = error.replace(line, "");
                error.contains(line) && expected.iter().all(|text| message.contains(text))
            };
            assert!(errors.iter().any(is_match), "`{line}` lacks {expected:?} in:\n{output}");
            expected.clear();
        }
    }
}

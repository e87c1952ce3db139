//! Mistakes that rustc refuses.
//!
//! In a case, each `// error: TEXT` says that the next line of code gets an error that has `TEXT`.
//! rustc's own wording changes between versions, so a text is gexec's message, an error code or the
//! name of a type.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const CASES: &str = "tests/compile_fail/cases";
const CHILD: &str = "GEXEC_TEST_CHILD";

#[test]
fn mistakes_are_refused_with_their_messages() -> std::io::Result<()> {
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail");
    if env::var_os(CHILD).is_some() {
        trybuild::TestCases::new().compile_fail(copies.join("*.rs"));
        return Ok(());
    }
    if copies.exists() {
        fs::remove_dir_all(&copies)?;
    }
    fs::create_dir_all(&copies)?;
    let mut cases: Vec<PathBuf> = Vec::new();
    for entry in fs::read_dir(CASES)? {
        let entry = entry?;
        let copy = copies.join(entry.file_name());
        fs::copy(entry.path(), &copy)?;
        cases.push(copy);
    }
    assert!(!cases.is_empty(), "{CASES} is empty");

    // With this variable, trybuild saves rustc's output beside each case instead of comparing it.
    // Only a new process can be given a variable safely.
    let child = Command::new(env::current_exe()?)
        .envs([(CHILD, "1"), ("TRYBUILD", "overwrite")])
        .output()?;
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stderr));
    for case in cases {
        let output = fs::read_to_string(case.with_extension("stderr"))?;
        assert_errors(&fs::read_to_string(&case)?, &output);
    }
    Ok(())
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

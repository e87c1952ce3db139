//! The catalogue's plans, compared with the text in `golden/`. They are made on fake devices, so
//! the text is the same on every machine.
//!
//! After a change that is meant to alter plans, set `GEXEC_REWRITE_GOLDEN=1` to write the files
//! again. In their diff, each line that starts with `#` shows whether a plan's cost rose.

use std::fs;
use std::path::Path;

use crate::catalogue::{self, Case, OTHER_INPUTS, SAMPLE_INPUTS};
use crate::fakes::{self, Device};

#[test]
fn plans_for_a_discrete_gpu_are_as_recorded() {
    assert_golden("discrete.txt", &describe_plans(fakes::NVIDIA, node_lines));
}

#[test]
fn costs_on_a_baseline_device_are_as_recorded() {
    assert_golden("baseline.txt", &describe_plans(fakes::BASELINE, |_| String::new()));
}

/// A headline for each plan, followed by its `details`.
fn describe_plans(device: Device, details: fn(&Case) -> String) -> String {
    device.with_gpu(|gpu| {
        let mut text = String::new();
        for inputs in [SAMPLE_INPUTS, OTHER_INPUTS].concat() {
            for case in catalogue::cases(gpu, inputs)? {
                text += &format!(
                    "# {} ({inputs}): {} dispatches, {} scratch bytes\n",
                    case.name, case.stats.dispatches, case.stats.scratch_bytes
                );
                text += &details(&case);
            }
        }
        Ok(text)
    })
}

/// The nodes are the second paragraph of an explanation. Their bindings and edges are left out.
fn node_lines(case: &Case) -> String {
    let explanation = case.explanation.to_string();
    let nodes = explanation.split("\n\n").nth(1).expect("an explanation lists its nodes");
    let lines = nodes.lines().filter(|line| !line.trim_start().starts_with('|'));
    lines.map(|line| format!("  {line}\n")).collect()
}

fn assert_golden(file: &str, found: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/embed/golden").join(file);
    if std::env::var_os("GEXEC_REWRITE_GOLDEN").is_some() {
        fs::write(&path, found).expect("the golden file can be written");
    }
    let recorded = fs::read_to_string(&path).expect("the golden file can be read");
    let mut headline = "";
    for (found, recorded) in found.lines().zip(recorded.lines()) {
        if recorded.starts_with('#') {
            headline = recorded;
        }
        assert_eq!(
            found, recorded,
            "{file} differs under `{headline}`; if that is meant, set GEXEC_REWRITE_GOLDEN=1"
        );
    }
    assert_eq!(found.lines().count(), recorded.lines().count(), "the lines of {file}");
}

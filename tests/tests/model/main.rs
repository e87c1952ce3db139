//! Random applications, each played through the public API and compared with a plain interpreter.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `GEXEC_SEEDS=N`, `A..B` | Plays the first `N` seeds, or those from `A` up to `B` |
//! | `GEXEC_FAILURES=N` | Goes on until `N` seeds have failed, and not only one |
//!
//! A scenario that fails is shrunk and printed. Its seed alone decides it, and its device.

mod action;
mod driver;
mod generate;
mod oracle;
mod script;
mod shrink;

use std::ops::Range;

use action::Action;
use driver::{Coverage, Failure, play};
use gexec::Gpu;

const DEFAULT_SEEDS: Range<u64> = 0..100;

#[test]
fn random_applications_agree_with_the_oracle() {
    let most_failures = variable("GEXEC_FAILURES").map_or(1, |count| number(&count) as usize);
    let (seeds, mut coverage, mut failed) = (seeds(), Coverage::default(), Vec::new());
    for seed in seeds.clone() {
        let (scenario, (device, gpu)) = (generate::scenario(seed), device(seed));
        if let Err(failure) = play(gpu, &scenario, &mut coverage) {
            println!("seed {seed}, on the {device} device: {}", explain(gpu, scenario, failure));
            failed.push(seed);
            if failed.len() == most_failures {
                break;
            }
        }
    }
    println!("{coverage:?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    if seeds.end - seeds.start >= DEFAULT_SEEDS.end {
        let Coverage { culled_nodes, fused_maps, iterations, growths, tainted_reads, .. } =
            coverage;
        assert!(![culled_nodes, fused_maps, iterations, growths, tainted_reads].contains(&0));
        assert!(coverage.rolled_dispatches > 0, "some loops should be rolled");
        assert!(coverage.clean_reads > coverage.open_reads, "most reads should have one outcome");
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn number(text: &str) -> u64 {
    text.parse().unwrap_or_else(|_| panic!("{text:?} is not a number"))
}

fn seeds() -> Range<u64> {
    let Some(seeds) = variable("GEXEC_SEEDS") else { return DEFAULT_SEEDS };
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    number(first)..number(end)
}

fn device(seed: u64) -> (&'static str, &'static Gpu) {
    match seed % 8 {
        0..4 => ("baseline", gexec_tests::baseline()),
        4..7 => ("fast", gexec_tests::fast()),
        _ => ("small", gexec_tests::small()),
    }
}

/// Shrinks a scenario that has failed, and lists it with a mark at the action that fails.
fn explain(gpu: &Gpu, scenario: Vec<Action>, mut failure: Failure) -> String {
    let scenario = shrink::shrink(scenario, |smaller| {
        match play(gpu, smaller, &mut Coverage::default()) {
            Err(again) if again.kind == failure.kind => failure = again,
            _ => return false,
        }
        true
    });
    let mut text = format!("{:?}\n", failure.kind);
    for (ticket, action) in scenario.iter().enumerate() {
        text += &format!("  {action}\n");
        if ticket == failure.ticket {
            text += &format!("  ^^^ {}\n", failure.details);
        }
    }
    text
}

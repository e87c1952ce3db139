//! Random applications, each played through the public API and compared with a plain interpreter.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `GEXEC_SEEDS=N`, `A..B` | Plays the first `N` seeds, or those from `A` up to `B` |
//! | `GEXEC_FAILURES=N` | Goes on until `N` seeds have failed, and not only one |
//! | `GEXEC_DIGESTS=1` | Uses all stock programs in every scenario, and not only in one of 13 |
//!
//! A scenario that fails is shrunk and printed. Its seed alone decides it, its device, and
//! whether the optimiser is on. `textures` has a smaller model of its own, for frames.

mod action;
mod digests;
mod driver;
mod generate;
mod oracle;
mod script;
mod shrink;
mod textures;

use std::ops::Range;

use action::Action;
use driver::{Coverage, Failure, Setup, play};
use gexec::CompileOptions;
use gexec::unstable::Thresholds;
use gexec_tests::seeds;

const DEFAULT_SEEDS: Range<u64> = 0..100;

#[test]
fn random_applications_agree_with_the_oracle() {
    let most_failures = std::env::var("GEXEC_FAILURES")
        .map_or(1, |count| count.parse().unwrap_or_else(|_| panic!("{count:?} is not a number")));
    let (seeds, mut coverage, mut failed) = (seeds(DEFAULT_SEEDS), Coverage::default(), Vec::new());
    for seed in seeds.clone() {
        let (scenario, setup) = (generate::scenario(seed), setup(seed));
        if let Err(failure) = play(&setup, &scenario, &mut coverage) {
            println!("seed {seed}, {}: {}", setup.description, explain(&setup, scenario, failure));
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
        let Coverage { automatic_growths, reloads, failed_reloads, .. } = coverage;
        assert!(![automatic_growths, reloads, failed_reloads].contains(&0));
        assert!(coverage.rolled_dispatches > 0, "some loops should be rolled");
        assert!(coverage.merged_nodes > 0, "some nodes should share dispatches");
        assert!(coverage.clean_reads > coverage.open_reads, "most reads should have one outcome");
    }
}

/// In this seed, the test of a loop within an ended one shares a dispatch that a batch needs.
#[test]
fn a_run_in_slices_resets_the_flags_within_a_loop_that_has_ended() {
    let (scenario, setup) = (generate::scenario(1106), setup(1106));
    if let Err(failure) = play(&setup, &scenario, &mut Coverage::default()) {
        panic!("{}", explain(&setup, scenario, failure));
    }
}

/// The oracle is the same for all setups, so they agree with each other too.
fn setup(seed: u64) -> Setup {
    let (device, gpu) = match seed % 8 {
        0..4 => ("baseline", gexec_tests::baseline()),
        4..7 => ("fast", gexec_tests::fast()),
        _ => ("small", gexec_tests::small()),
    };
    let options = CompileOptions::default();
    let (optimiser, options) = match seed % 3 {
        0 => ("off", options.optimise(false)),
        1 => ("on", options),
        _ => ("taking all buffers for large", options.tiny_items(1).many_items(0)),
    };
    Setup {
        gpu,
        options,
        relays: seed % 5 == 2,
        description: format!("on the {device} device, with the optimiser {optimiser}"),
    }
}

/// Shrinks a scenario that has failed, and lists it with a mark at the action that fails.
fn explain(setup: &Setup, scenario: Vec<Action>, mut failure: Failure) -> String {
    let scenario = shrink::shrink(scenario, |smaller| {
        match play(setup, smaller, &mut Coverage::default()) {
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

//! Random applications, each played through the public API and compared with a plain interpreter.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `GEXEC_SEEDS=N`, `A..B` | Plays the first `N` seeds, or those from `A` up to `B` |
//! | `GEXEC_FAILURES=N` | Goes on until `N` seeds have failed, and not only one |
//! | `GEXEC_DIGESTS=1` | Uses all stock programs in every scenario, and not only in one of 13 |
//!
//! A scenario that fails is shrunk and printed. Its seed alone decides it, its device, and
//! whether the optimiser is on. `textures` and `streams` have smaller models of their own.

mod action;
mod digests;
mod driver;
mod generate;
mod oracle;
mod script;
mod shrink;
mod streams;
mod textures;

use std::ops::Range;

use action::Action;
use driver::{Coverage, Failure, Setup, play};
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Gpu};
use gexec_tests::seeds;

const DEFAULT_SEEDS: Range<u64> = 0..100;
const LONG_SEEDS: Range<u64> = 0..24;

#[test]
fn random_applications_agree_with_the_oracle() {
    let seeds = seeds(DEFAULT_SEEDS);
    let coverage = play_all(seeds.clone(), |seed| (generate::scenario(seed), setup(seed)));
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

#[test]
fn random_applications_with_buffers_past_a_binding_agree_with_the_oracle() {
    let seeds = seeds(LONG_SEEDS);
    let coverage = play_all(seeds.clone(), |seed| {
        let (device, gpu) = match seed % 2 {
            0 => ("narrow", gexec_tests::narrow()),
            _ => ("narrow and fast", gexec_tests::narrow_fast()),
        };
        // The application's own node binds whole buffers.
        (generate::long_scenario(seed), Setup { relays: false, ..setup_on(device, gpu, seed) })
    });
    if seeds.end - seeds.start >= LONG_SEEDS.end {
        let Coverage { split_plans, fused_maps, overflows, iterations, .. } = coverage;
        assert!(![split_plans, fused_maps, overflows, iterations].contains(&0));
    }
}

fn play_all(seeds: Range<u64>, make: impl Fn(u64) -> (Vec<Action>, Setup)) -> Coverage {
    let most_failures = std::env::var("GEXEC_FAILURES")
        .map_or(1, |count| count.parse().unwrap_or_else(|_| panic!("{count:?} is not a number")));
    let (mut coverage, mut failed) = (Coverage::default(), Vec::new());
    for seed in seeds {
        let (scenario, setup) = make(seed);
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
    coverage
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
    setup_on(device, gpu, seed)
}

fn setup_on(device: &str, gpu: &'static Gpu, seed: u64) -> Setup {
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

//! The passes, which turn the IR of an execution into a flat list of dispatches.
//!
//! Each is one function in a file of its own, under a comment that says what it assumes and what it
//! leaves true. None needs a device. [`PASSES`] lists them in order.

mod checks;
mod dead_code;
mod entry_checks;
mod forward_counts;
mod fuse;
mod gates;
mod index_checks;
mod init;
mod init_textures;
mod launch;
mod optimise;
mod rewritten;
mod roll;
mod taps;
#[cfg(test)]
mod testing;
mod texture_taps;

pub(crate) use optimise::ThresholdChanges;
pub(crate) use taps::{Tap, TapKind};

use crate::base::error::Result;
use crate::ir::{Ir, Target, verify};
use crate::trace::check_node_count;

/// What a plan decides besides its execution.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) taps: Vec<Tap>,
    pub(crate) is_checked: bool,
    /// Each node gets a dispatch of its own.
    pub(crate) skips_optimiser: bool,
    /// The same, but loops are still rolled.
    pub(crate) skips_fusion: bool,
    pub(crate) thresholds: ThresholdChanges,
}

type Pass = fn(&mut Ir, &Target, &Options);

const PASSES: [(&str, Pass); 15] = [
    ("roll", |ir, _, options| {
        if !options.skips_optimiser {
            roll::roll_loops(ir, &options.taps);
        }
    }),
    ("taps", |ir, target, options| taps::add_taps(ir, target, &options.taps)),
    ("checks", |ir, _, _| checks::add_overflow_checks(ir)),
    ("index_checks", |ir, target, options| {
        if options.is_checked {
            index_checks::add_index_checks(ir, target);
        }
    }),
    ("fuse", |ir, target, _| fuse::fuse_maps(ir, target)),
    ("gates", |ir, _, _| gates::flatten(ir)),
    ("init", |ir, _, options| init::initialise_transients(ir, options.is_checked)),
    ("init_textures", |ir, target, _| init_textures::clear_textures(ir, target)),
    ("dead_code", |ir, _, _| dead_code::mark_dead_code(ir)),
    ("launch", |ir, target, _| launch::choose_launches(ir, target)),
    ("forward_counts", |ir, _, _| forward_counts::forward_counts(ir)),
    ("dead_code", |ir, _, _| dead_code::mark_dead_code(ir)),
    ("entry_checks", |ir, _, _| entry_checks::check_counters_on_entry(ir)),
    ("fuse_items", |ir, target, options| {
        if !options.skips_optimiser && !options.skips_fusion {
            optimise::fuse_items(ir, target, options.thresholds.applied_to(target));
        }
    }),
    ("merge", |ir, target, options| {
        if !options.skips_optimiser && !options.skips_fusion {
            optimise::merge_tiny_ops(ir, target, options.thresholds.applied_to(target));
        }
    }),
];

/// Runs all passes. In a debug build, the verifier runs before the first and after each.
pub(crate) fn run_passes(ir: &mut Ir, target: &Target, options: &Options) -> Result<()> {
    debug_assert_eq!(verify(ir), Ok(()), "after tracing");
    options.taps.iter().try_for_each(|tap| texture_taps::check(ir, target, tap))?;
    for (name, pass) in PASSES {
        pass(ir, target, options);
        debug_assert_eq!(verify(ir), Ok(()), "after the pass `{name}`");
    }
    let runs = ir.runs_of_ops();
    check_node_count(ir.live_ops().into_iter().map(|op| runs[op] as u64).sum())
}

#[cfg(test)]
mod tests {
    use super::testing::Sketch;
    use super::*;
    use crate::ir::{BlockId, OpKind, ScalarOp};
    use crate::trace::Builder;

    /// The pipeline that the manual follows through the passes.
    fn pipeline() -> Sketch {
        let mut sketch = Sketch::new();
        let [input, flag, output] = [("input", 100), ("flag", 1), ("output", 4_000_000)]
            .map(|(name, len)| sketch.buffer(name, len));
        let found = sketch.counted_transient("found", 4_000_000);
        let squares = sketch.map("squares", input, "x * x");
        sketch.push(squares, found);
        let is_set = sketch.is_set(flag);
        sketch.when(is_set, |sketch| sketch.each("store", "b[i] = a[i];", &[found, output]));
        sketch
    }

    #[test]
    fn the_manual_shows_the_pipeline_after_each_pass_that_changes_it() {
        let Builder { mut ir, target, .. } = pipeline().builder;
        let mut stages = vec![("tracing".to_owned(), ir.to_string())];
        for (name, pass) in PASSES {
            pass(&mut ir, &target, &Options::default());
            stages.push((format!("`{name}`"), ir.to_string()));
        }
        stages.dedup_by(|later, earlier| later.1 == earlier.1);
        let text: String = stages
            .iter()
            .map(|(name, ir)| format!("After {name}:\n\n```text\n{ir}```\n\n"))
            .collect();
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/architecture.md");
        assert!(
            std::fs::read_to_string(manual).unwrap().contains(&text),
            "the manual lacks:\n{text}"
        );
    }

    #[test]
    fn the_verifier_finds_an_op_that_is_out_of_place() {
        let broken = |change: fn(&mut Ir)| {
            let mut ir = pipeline().through("gates");
            change(&mut ir);
            verify(&ir).unwrap_err()
        };
        let repeated = broken(|ir| ir.blocks[BlockId::ROOT].ops.extend_from_within(..1));
        assert!(repeated.contains("appears twice"), "{repeated}");
        let without_gate = broken(|ir| {
            let is_gate = |op| matches!(ir.ops[op].kind, OpKind::Scalar(ScalarOp::OpenGate { .. }));
            ir.blocks[BlockId::ROOT].ops.retain(|&op| !is_gate(op));
        });
        assert!(without_gate.contains("before it is written"), "{without_gate}");
    }
}

//! Makes the pipelines that a plan would need at other sizes, so that growing compiles nothing.
//!
//! Stock programs, the optimiser and the application's own closures all choose by capacities. So the
//! only way to learn their choices is to trace the execution for other sizes, and to lower it. That
//! allocates nothing on the GPU. A plan's *form* is the set of modules that it needs at one size.
//!
//! A *sweep* changes some sizes over their whole range, and finds each form on the way by bisection.
//! The module of one node depends on few sizes, so a few sweeps find all of those. A fused module can
//! depend on all sizes at once, and there are too many combinations to try. If a prepared plan meets one
//! that was not made, it runs its nodes apart.

mod axis;

use std::collections::BTreeSet;

use axis::Axis;
use indexmap::{IndexMap, IndexSet};

use super::compiled::make_pipelines_of_all;
use super::runner::Runner;
use super::source::Settings;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::codegen::{Lowered, Node};
use crate::ir::Growth;
use crate::region::GBufferRegion;

/// More forms than this in one sweep mean that a shader has a capacity compiled into it.
const MOST_FORMS_IN_A_SWEEP: usize = 64;

/// The serial numbers of the variants of a plan, or `None` if it cannot be built at that size.
type Form = Option<BTreeSet<u64>>;

/// Prepares the plan for any sizes of `growing`, and of the buffers that can overflow.
pub(super) fn prepare(
    runner: &mut Runner,
    region: &mut GBufferRegion,
    growing: &[Handle],
) -> Result<()> {
    runner.check_region(region)?;
    runner.catch_up(region)?;
    let mut search = Search::new(runner, region);
    for handle in growing {
        search.axes.extend(Axis::of_handle(region, handle.id())?);
    }
    search.find_all_forms()?;
    make_pipelines_of_all(region.gpu(), search.examples.values())?;
    runner.change_settings(region, |settings| settings.is_prepared = true)
}

/// The serial number of the variant that `node` runs. A command has none.
fn serial_of(node: &Node) -> Option<u64> {
    node.variant.as_ref().map(|variant| variant.serial)
}

struct Search<'a> {
    runner: &'a Runner,
    region: &'a GBufferRegion,
    axes: IndexSet<Axis>,
    /// How each buffer grows that can overflow in some form.
    growths: IndexSet<Growth>,
    /// Lowered plans that have all the variants that were found, each by the first that it added.
    examples: IndexMap<u64, Lowered>,
    variants: BTreeSet<u64>,
    /// The sizes on both sides of each change of form. Later sweeps mostly change there too.
    thresholds: BTreeSet<u64>,
}

impl<'a> Search<'a> {
    fn new(runner: &'a Runner, region: &'a GBufferRegion) -> Self {
        let (axes, growths, examples, variants, thresholds) = Default::default();
        Self { runner, region, axes, growths, examples, variants, thresholds }
    }

    fn find_all_forms(&mut self) -> Result<()> {
        let present = self.runner.settings().clone();
        self.form(present.clone());
        // A buffer may be unable to overflow until another has grown, so the sweeps can find axes.
        let mut swept = 0;
        loop {
            let ir = &self.runner.compiled().lowered.ir;
            for growth in std::mem::take(&mut self.growths) {
                self.axes.extend(Axis::of_growth(self.region, ir, &growth)?);
            }
            if self.axes.len() == swept {
                return Ok(());
            }
            swept = self.axes.len();
            let (textures, buffers): (Vec<_>, Vec<_>) =
                self.axes.iter().cloned().partition(Axis::is_texture);
            for group in [buffers, textures].iter().filter(|group| !group.is_empty()) {
                self.sweep_group(&present, group)?;
            }
        }
    }

    /// Sweeps `axes` together. Then it sweeps each alone, while the others are as they are now, and
    /// while they are as large as they get.
    fn sweep_group(&mut self, present: &Settings, axes: &[Axis]) -> Result<()> {
        let largest = self.sweep(present, axes)?;
        for axis in axes.chunks(1).filter(|_| axes.len() > 1) {
            self.sweep(present, axis)?;
            self.sweep(&largest, axis)?;
        }
        Ok(())
    }

    /// Finds the forms that the plan has while `axes` change in proportion, and all else is as in `base`.
    /// It gives the largest sizes at which the plan can be built.
    fn sweep(&mut self, base: &Settings, axes: &[Axis]) -> Result<Settings> {
        // A position of the sweep is the size of this axis.
        let leader = axes.iter().max_by_key(|axis| axis.present).expect("a sweep has an axis");
        let settings_at = |position: u64| {
            let mut settings = base.clone();
            axes.iter().for_each(|axis| axis.assume(axis.in_step(leader, position), &mut settings));
            settings
        };
        let (mut forms, mut largest) = (BTreeSet::new(), leader.present);
        let mut visit = |search: &mut Self, position: u64| {
            let form = search.form(settings_at(position));
            if form.is_some() {
                largest = largest.max(position);
            }
            forms.insert(form.clone());
            match forms.len() > MOST_FORMS_IN_A_SWEEP {
                true => Err(search.too_many_forms()),
                false => Ok((position, form)),
            }
        };

        let mut ends = vec![leader.least, leader.present, leader.most];
        ends.dedup();
        let ends = ends.into_iter().map(|end| visit(self, end)).collect::<Result<Vec<_>>>()?;
        let mut ranges = Vec::from_iter(ends.windows(2).map(|w| (w[0].clone(), w[1].clone())));
        while let Some((low, high)) = ranges.pop() {
            if low.1 == high.1 {
                continue;
            }
            if high.0 - low.0 == 1 {
                self.thresholds.extend([low.0, high.0]);
                continue;
            }
            let middle = visit(self, self.between(low.0, high.0))?;
            ranges.extend([(low, middle.clone()), (middle, high)]);
        }
        Ok(settings_at(largest))
    }

    /// The position to try between two that are not neighbours.
    fn between(&self, low: u64, high: u64) -> u64 {
        let known = self.thresholds.range(low + 1..high).next().copied();
        // Thresholds are mostly powers of two or small multiples, so round numbers find them soonest.
        let differing_bits = (low ^ (high - 1)).ilog2();
        let roundest = match high / 4 > low {
            true => 1 << (low.max(1).ilog2() + high.ilog2()).div_ceil(2),
            false => (high - 1) >> differing_bits << differing_bits,
        };
        known.unwrap_or(roundest.clamp(low + 1, high - 1))
    }

    /// The form of the plan with `settings`, fused and not. It keeps the variants that are new.
    fn form(&mut self, mut settings: Settings) -> Form {
        let mut form = BTreeSet::new();
        for skips_fusion in [false, true] {
            settings.options.skips_fusion = skips_fusion;
            let lowered = self.runner.source().lower(self.region, &settings).ok()?;
            let serials = BTreeSet::from_iter(lowered.nodes.values().filter_map(serial_of));
            self.growths.extend(lowered.ir.status.growths().cloned());
            let is_fused = lowered.ir.has_linked_ops();
            if let Some(&first_new) = serials.difference(&self.variants).next() {
                self.variants.extend(&serials);
                self.examples.insert(first_new, lowered);
            }
            form.extend(serials);
            if !is_fused {
                break;
            }
        }
        Some(form)
    }

    fn too_many_forms(&self) -> Error {
        let newest = self.examples.last().and_then(|(&serial, lowered)| {
            let node = lowered.nodes.values().find(|node| serial_of(node) == Some(serial))?;
            Some(lowered.ir.labels.path(lowered.op(node).label))
        });
        let problem = format!(
            "node `{}` has another shader for nearly every size, so they cannot all be made ahead; \
             give it the size in a uniform, and not in a constant or in its text",
            newest.unwrap_or_default()
        );
        Error::invalid("`prepare_for_growth`", problem)
    }
}

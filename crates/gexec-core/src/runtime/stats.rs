use std::collections::HashSet;

use super::Compiled;
use crate::ir::{OpId, OpOrigin, Store};

/// The size of a [plan](crate::GPlan), and what it has created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanStats {
    /// The dispatches of a run, with loops unrolled and with the nodes that gexec adds. A node that the
    /// application records counts as one.
    pub dispatches: usize,
    /// Those of the dispatches that repeat one of an earlier iteration of their loop. They cost
    /// nothing to compile, and have no bind groups of their own.
    pub rolled: usize,
    /// The programs, copies and fills that were dropped because nothing can see their writes.
    pub culled: usize,
    /// The maps that are computed in their consumers' loads and never written out.
    pub fused: usize,
    /// The nodes that share a dispatch with others, or whose loop runs within one dispatch.
    pub merged: usize,
    /// The compute passes of a run.
    pub passes: usize,
    /// The buffers that transients share. Those that the result holds are not among them.
    pub scratch_buffers: usize,
    /// The same for textures.
    pub scratch_textures: usize,
    /// The bytes that those buffers and textures need. After a change of sizes, the buffers can have up to
    /// twice as many.
    pub scratch_bytes: u64,
    /// The bytes that the same transients would take with a buffer or a texture each.
    pub unshared_bytes: u64,
    /// The scratch, parameter and status buffers created since the plan was compiled. Scratch textures
    /// count too.
    pub buffers_created: u64,
    /// The bind groups created since the plan was compiled.
    pub bind_groups_created: u64,
}

impl PlanStats {
    /// All but the counts of what was created.
    pub(super) fn of(Compiled { lowered, schedule, passes, .. }: &Compiled) -> Self {
        let ir = &lowered.ir;
        let maps = lowered.written.ops.iter().flat_map(|&op| ir.ops[op].kind.fused_maps());
        let runs = ir.runs_of_ops();
        let fused = HashSet::<_>::from_iter(maps.filter(|&map| ir.ops[map].is_dead));
        let fused = fused.into_iter().map(|map| runs[map]).sum();
        let dropped = ir.ops.iter().filter(|(_, op)| op.is_dead && op.origin == OpOrigin::User);
        let pooled =
            ir.stores.values().filter(|store| schedule.pool.index_of(store.resource).is_some());
        let copies = |store: &Store| store.cycle.map_or(1, |id| ir.cycles[id].most_turns_in_run);
        let shares = ir.shared_dispatches();
        let is_merged = |op: OpId| shares.contains_key(&op);
        let counts = || schedule.order.iter().map(|&step| lowered.nodes[step].dispatch_count());
        let dispatches =
            counts().zip(lowered.cycles.runs()).map(|(count, runs)| count * runs).sum();
        Self {
            dispatches,
            rolled: dispatches - counts().sum::<usize>(),
            culled: dropped.map(|(op, _)| runs[op]).sum::<usize>() - fused,
            fused,
            merged: lowered
                .written
                .ops
                .iter()
                .filter(|&&op| is_merged(op))
                .map(|&op| runs[op])
                .sum(),
            passes: passes.compute,
            scratch_buffers: schedule.pool.sizes.len(),
            scratch_textures: schedule.pool.textures.len(),
            scratch_bytes: schedule.pool.bytes(),
            unshared_bytes: pooled.map(|store| store.bytes.max(16) * copies(store)).sum(),
            ..Self::default()
        }
    }
}

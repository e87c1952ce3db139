//! Chooses how each op is launched.
//!
//! Where the GPU decides how much work there is, a small op launches enough workgroups for the upper
//! bound, and the idle ones return at once. A large op, and any whole shader, is launched from
//! arguments that a scalar op writes. The launch of an op with sections is that of the first.

use std::collections::HashSet;

use super::rewritten::Rewritten;
use crate::base::FastMap;
use crate::base::arena::Arena;
use crate::ir::{
    Address, Amount, BlockId, Failure, Ir, Launch, OpId, OpKind, ScalarOp, Sections, StoreId,
    Target, Tiling, Value, Work,
};
use crate::schedule::{CycleId, ResourceId};

/// Up to here, idle workgroups cost less than an indirect dispatch and the op that prepares it.
const MOST_IDLE_WORKGROUPS: u64 = 8192;
/// The same on an adapter that runs on the CPU, where each takes microseconds.
const MOST_IDLE_IN_SOFTWARE: u64 = 256;

/// Assumes a flat IR whose counts are snapshots, so that equal amounts are equal numbers.
///
/// Leaves each live op that has work with a launch, after the ops that write its arguments.
pub(super) fn choose_launches(ir: &mut Ir, target: &Target) {
    let writes_of_cycles = ir.writes_of_cycles();
    let mut launcher = Launcher { target, sized: FastMap::default(), writes_of_cycles };
    Rewritten::rewrite(ir, |ir, op, ops| {
        if let OpKind::CycleStart(cycle) = ir.ops[op].kind {
            let written = &launcher.writes_of_cycles[cycle];
            launcher.sized.retain(|sizing, _| !sizing.reads_any(ir, written));
        }
        if let Some(work) = ir.ops[op].kind.work().filter(|_| !ir.ops[op].is_dead) {
            ir.ops[op].launch = Some(launcher.launch(ir, op, work, ops));
        }
        ops.push(ir, op);
    });
}

/// What the arguments of an indirect launch of `op` are made for: all of its `work`, or the first
/// section. It is `None` if `op` is to be launched directly.
pub(super) fn indirect_work(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    work: Work,
    tiling: Tiling,
) -> Option<(Work, Tiling)> {
    if is_launched_directly(ir, target, work, tiling) {
        return None;
    }
    // If the op cannot be split, `codegen` gives the error.
    match Sections::of(ir, target, &ir.ops[op]).ok().flatten() {
        None => Some((work, tiling)),
        Some(sections) if sections.is_open_ended => None,
        Some(sections) => Some(sections.first().work(work, tiling, &mut ir.values)),
    }
}

/// Whether `work` is so little that it is launched for its upper bound, whatever the GPU decides.
fn is_launched_directly(ir: &mut Ir, target: &Target, work: Work, tiling: Tiling) -> bool {
    let workgroups = tiling.workgroups(work, &mut ir.values);
    let total = ir.values.volume(workgroups);
    let most_idle = if target.is_software { MOST_IDLE_IN_SOFTWARE } else { MOST_IDLE_WORKGROUPS };
    tiling.is_guarded && ir.values.estimate(total) <= most_idle
}

/// All that decides the arguments of a dispatch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sizing {
    items: Amount,
    tiling: Tiling,
    rest: [Value; 2],
    block: BlockId,
}

impl Sizing {
    /// Whether its count is in one of these `resources`.
    fn reads_any(&self, ir: &Ir, resources: &HashSet<ResourceId>) -> bool {
        let count = self.items.on_gpu();
        count.is_some_and(|count| resources.contains(&ir.stores[count.address.store].resource))
    }
}

struct Launcher<'a> {
    target: &'a Target,
    /// The arguments that have been written so far, which later ops share.
    sized: FastMap<Sizing, StoreId>,
    writes_of_cycles: Arena<CycleId, HashSet<ResourceId>>,
}

impl Launcher<'_> {
    /// The launch of `op`. The helpers that it needs go to `ops`.
    fn launch(&mut self, ir: &mut Ir, op: OpId, work: Work, ops: &mut Rewritten) -> Launch {
        let (block, tiling) = (ir.ops[op].block, Tiling::of(&ir.ops[op].kind, self.target));
        let indirect = indirect_work(ir, self.target, op, work, tiling);
        let (work, tiling) = indirect.unwrap_or((work, tiling));
        let workgroups = tiling.workgroups(work, &mut ir.values);
        let shape = tiling.shape(workgroups, &mut ir.values);
        let total = ir.values.volume(workgroups);
        let most = ir.values.estimate(total);
        let arguments = match work {
            Work::Indirect(source) => self.guard(ir, op, source, ops),
            _ if indirect.is_none() => return Launch::Direct(shape),
            Work::Counted(count) => {
                let sizing =
                    Sizing { items: Amount::Gpu(count), tiling, rest: [Value::ONE; 2], block };
                let arguments = self.size(ir, op, sizing, ops);
                // A whole shader cannot be launched in rows, so its workgroups may pass the limit.
                match !tiling.is_guarded && most > self.target.workgroup_limit(false).allowed {
                    true => self.guard(ir, op, Address::start_of(arguments), ops),
                    false => arguments,
                }
            }
            _ if ir.blocks[block].flag.is_none() => return Launch::Direct(shape),
            _ => {
                let [x, y, z] = shape;
                let sizing = Sizing {
                    items: Amount::Host(x),
                    tiling: Tiling::IDENTITY,
                    rest: [y, z],
                    block,
                };
                self.size(ir, op, sizing, ops)
            }
        };
        Launch::Indirect(arguments)
    }

    fn size(&mut self, ir: &mut Ir, op: OpId, sizing: Sizing, ops: &mut Rewritten) -> StoreId {
        *self.sized.entry(sizing).or_insert_with(|| {
            let Sizing { items, tiling, rest, block } = sizing;
            let arguments = ir.add_scratch(12, block);
            let size = ScalarOp::SizeDispatch { items, tiling, rest, arguments };
            let helper = ir.add_helper(op, "size dispatch", OpKind::Scalar(size));
            // The ops that share it may run where this one does not.
            ir.ops[helper].enabled = ir.blocks[block].enabled;
            // Arguments that are the same in each turn of a cycle are written before it.
            let varies = |&(cycle, start): &(CycleId, OpId)| {
                ir.ops[start].block != block || sizing.reads_any(ir, &self.writes_of_cycles[cycle])
            };
            let depth = ops.open_cycles().rposition(|open| varies(&open)).map_or(0, |at| at + 1);
            ops.hoist(helper, depth);
            arguments
        })
    }

    /// The copy also lets a program write the arguments that launched it, which wgpu forbids.
    fn guard(&self, ir: &mut Ir, op: OpId, source: Address, ops: &mut Rewritten) -> StoreId {
        let (node, limit) = (ir.ops[op].label, self.target.workgroup_limit(false));
        let fault = ir.status.failure(Failure::Limit { node, limit, unit: "workgroups" });
        let arguments = ir.add_scratch(12, ir.ops[op].block);
        let guard = ScalarOp::GuardDispatch { source, arguments, fault };
        let helper = ir.add_helper(op, "check dispatch", OpKind::Scalar(guard));
        ops.push(ir, helper);
        arguments
    }
}

#[cfg(test)]
mod tests {

    use crate::passes::testing::Sketch;

    /// Two programs over a counted buffer with room for this many `workgroups`.
    fn two_passes(workgroups: u64) -> Sketch {
        let mut sketch = Sketch::new();
        let counter = sketch.buffer("counter", 1);
        let items = sketch.counted("items", 256 * workgroups, counter, 0);
        ["first", "second"].into_iter().for_each(|name| sketch.each(name, "a[i] += 1u;", &[items]));
        sketch
    }

    #[test]
    fn a_small_op_is_launched_for_its_capacity() {
        two_passes(8192).assert_after(
            "launch",
            &[
                "s3 = snapshot min(counter[0], 2097152)",
                "run first(items) over min(s3[0], 2097152)",
                "run second(items) over min(s3[0], 2097152)",
            ],
        );
    }

    #[test]
    fn large_ops_share_the_arguments_of_an_indirect_dispatch() {
        two_passes(8193).assert_after(
            "launch",
            &[
                "s3 = snapshot min(counter[0], 2097408)",
                "s4 = workgroups for min(s3[0], 2097408)",
                "run first(items) over min(s3[0], 2097408), launched by s4",
                "run second(items) over min(s3[0], 2097408), launched by s4",
            ],
        );
    }
}

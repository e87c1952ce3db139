//! Launches the linked ops, and drops the helpers that their members no longer need.

use crate::base::FastMap;
use crate::base::arena::Arena;
use crate::ir::{
    Amount, BlockId, Driver, Effect, GpuCount, Ir, Launch, OpId, OpKind, Part, ScalarOp, StoreId,
    Target, Tiling, Value, Via, Work,
};
use crate::passes::launch::indirect_work;
use crate::schedule::Role;

/// Gives each of the new `linked` ops its launch. Their members still have their own.
pub(super) fn launch_linked_ops(ir: &mut Ir, target: &Target, linked: &[OpId]) {
    let mut sizer = Sizer::new(ir);
    for &op in linked {
        let OpKind::Linked(own) = &ir.ops[op].kind else {
            unreachable!("only linked ops are given")
        };
        let (members, driver, work) = (Vec::from_iter(own.members()), own.driver, own.work);
        let first = &ir.ops[members[0]];
        let launch = match (driver, first.launch) {
            (Driver::Host(host), _) => ir.ops[host].launch.expect("a kernel has a launch"),
            (Driver::Own(division), launch) => {
                let tiling = Tiling::of_division(division, Tiling::of(&first.kind, target).rank);
                match (launch, indirect_work(ir, target, op, work, tiling)) {
                    (Some(Launch::Indirect(old)), Some((work, tiling))) => {
                        Launch::Indirect(sizer.resize(ir, old, work, tiling))
                    }
                    _ => direct(ir, work, tiling),
                }
            }
        };
        if let (Launch::Indirect(arguments), OpKind::Linked(own)) = (launch, &mut ir.ops[op].kind) {
            own.effects.push(Effect::read(arguments, Via::Scalar, Part::All));
        }
        ir.ops[op].launch = Some(launch);
        // Taint must now reach a member from its gate, and not through arguments that may be dead.
        for member in members {
            let Some(Launch::Indirect(_)) = ir.ops[member].launch else { continue };
            let kind = &ir.ops[member].kind;
            let (work, tiling) = (kind.work().expect("it has a launch"), Tiling::of(kind, target));
            if !matches!(driver, Driver::Host(host) if host == member) {
                ir.ops[member].launch = Some(direct(ir, work, tiling));
            }
        }
    }
    ir.rewrite_block(BlockId::ROOT, |_, op, ops| {
        ops.push(op);
        ops.extend(sizer.added_after.remove(&op).unwrap_or_default());
    });
}

/// A launch for the upper bound of `work`.
fn direct(ir: &mut Ir, work: Work, tiling: Tiling) -> Launch {
    let workgroups = tiling.workgroups(work, &mut ir.values);
    Launch::Direct(tiling.shape(workgroups, &mut ir.values))
}

/// Writes the arguments for a linked op just where those of its first member are written.
struct Sizer {
    /// The op that writes each store of arguments.
    writers: FastMap<StoreId, OpId>,
    resized: FastMap<(StoreId, Work, Tiling), StoreId>,
    added_after: FastMap<OpId, Vec<OpId>>,
}

impl Sizer {
    fn new(ir: &Ir) -> Self {
        let writer = |op: OpId| match ir.ops[op].kind {
            OpKind::Scalar(ScalarOp::SizeDispatch { arguments, .. }) => Some((arguments, op)),
            _ => None,
        };
        let writers = ir.live_ops().into_iter().filter_map(writer).collect();
        Self { writers, resized: FastMap::default(), added_after: FastMap::default() }
    }

    /// The arguments for `work` with this `tiling`, in place of the `old` ones for the same work.
    fn resize(&mut self, ir: &mut Ir, old: StoreId, work: Work, tiling: Tiling) -> StoreId {
        *self.resized.entry((old, work, tiling)).or_insert_with(|| {
            let writer = self.writers[&old];
            let OpKind::Scalar(ScalarOp::SizeDispatch { items, .. }) = ir.ops[writer].kind else {
                unreachable!("it was found by its kind")
            };
            let arguments = ir.add_scratch(12, ir.stores[old].block);
            ir.stores[arguments].cycle = ir.stores[old].cycle;
            let size = match (items, direct(ir, work, tiling)) {
                (Amount::Host(_), Launch::Direct([x, y, z])) => {
                    let (items, tiling) = (Amount::Host(x), Tiling::IDENTITY);
                    ScalarOp::SizeDispatch { items, tiling, rest: [y, z], arguments }
                }
                (Amount::Gpu(count), _) => {
                    // The sections of the linked op may differ from those of its first member.
                    let bound = if let Work::Counted(own) = work { own.bound } else { count.bound };
                    let items = Amount::Gpu(GpuCount { bound, ..count });
                    ScalarOp::SizeDispatch { items, tiling, rest: [Value::ONE; 2], arguments }
                }
                (_, Launch::Indirect(_)) => unreachable!("`direct` gives a direct launch"),
            };
            let helper = ir.add_helper(writer, "size dispatch", OpKind::Scalar(size));
            self.added_after.entry(writer).or_default().push(helper);
            arguments
        })
    }
}

/// Marks as dead the helpers that prepare a transient, or size a dispatch, for no op any more.
pub(super) fn drop_unused_helpers(ir: &mut Ir) {
    let ops = ir.dispatched_ops();
    let only_serves_others = |op: OpId| {
        let op = &ir.ops[op];
        op.role == Role::Prepare || matches!(op.kind, OpKind::Scalar(ScalarOp::SizeDispatch { .. }))
    };
    let mut is_used = Arena::filled(ir.resource_count(), false);
    for &op in &ops {
        for effect in ir.effects(&ir.ops[op]) {
            is_used[ir.stores[effect.store].resource] |= effect.reads || !only_serves_others(op);
        }
    }
    let is_seen = |effect: &Effect| {
        let store = &ir.stores[effect.store];
        effect.writes && (is_used[store.resource] || store.outlives_the_run())
    };
    let is_unused =
        |op: &OpId| only_serves_others(*op) && !ir.effects(&ir.ops[*op]).iter().any(is_seen);
    for op in Vec::from_iter(ops.into_iter().filter(is_unused)) {
        ir.ops[op].is_dead = true;
        ir.optimised.dropped_helpers.push(op);
    }
}

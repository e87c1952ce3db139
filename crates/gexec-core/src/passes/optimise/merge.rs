//! Puts runs of tiny ops into one workgroup, with barriers in place of dispatches.

use std::rc::Rc;

use super::bindings::Bindings;
use super::division::{Thresholds, can_be_repeated, check_loop_limit, common_workgroup, is_cheap};
use super::group::{Context, Group};
use super::launches::launch_linked_ops;
use super::member::Member;
use super::sequence::{Dispatch, Footprint, Sequence, Unit, commit};
use crate::base::arena::Arena;
use crate::ir::{Cycle, Driver, Ir, Linked, OpId, OpKind, Stage, Target, Value, Work};
use crate::schedule::CycleId;
use crate::shader::{Division, Loops, Obstacle, Spread};

/// The sizes below the largest for a workgroup that runs several stages. They are few, so that a
/// buffer that grows seldom needs a new pipeline.
const SMALL_WORKGROUPS: [u32; 2] = [32, 256];

/// A loop with more stages than this in all its turns stays a loop of dispatches. One dispatch of
/// it could take long enough for the system to reset the GPU.
const MOST_STAGE_RUNS: u64 = 1 << 16;
/// A bound on the iterations of the loops that begin and end a sweep.
const SWEEP_ITERATIONS: u64 = 128;

/// Dispatches that become the stages of one.
#[derive(Clone)]
struct Run {
    /// The ops that it replaces.
    ops: Vec<OpId>,
    stages: Vec<Rc<Group>>,
    /// The stages are one turn of this cycle.
    cycle: Option<CycleId>,
}

/// Assumes a flat IR in which each op has its launch.
///
/// Leaves a linked op in place of each run of tiny ops, scalar ops among them, and of each cycle that
/// is one such run. They may have different domains and gates, and may depend on each other in any
/// way.
pub(in crate::passes) fn merge_tiny_ops(ir: &mut Ir, target: &Target, thresholds: Thresholds) {
    // No store becomes a register here, so nothing asks for its users.
    let context = Context { ir, target, thresholds, users: &Arena::default() };
    let mut sequence = Sequence::new();
    for op in ir.dispatched_ops() {
        if !merge_cycle(&context, &mut sequence, op) {
            append(&context, &mut sequence, op);
        }
    }
    let mut replaced = Vec::new();
    let dispatch = |unit: Unit<Run>| match unit.shared.filter(|run| run.ops.len() > 1) {
        Some(run) => {
            replaced.extend_from_slice(&run.ops);
            Dispatch::Linked(linked(&context, &run))
        }
        None => Dispatch::Op(unit.op),
    };
    let dispatches = sequence.units.into_iter().map(dispatch).collect();
    let linked = commit(ir, dispatches);
    for op in replaced {
        let op = &mut ir.ops[op];
        op.is_dead = matches!(op.kind, OpKind::Linked(_));
        op.is_member = !op.is_dead;
    }
    if !linked.is_empty() {
        launch_linked_ops(ir, target, &linked);
    }
}

/// Joins `op` to the latest run that it can meet, or else gives it a unit of its own.
fn append(context: &Context<'_>, sequence: &mut Sequence<Run>, op: OpId) {
    let mut footprint = Footprint::of_op(context.ir, op);
    let Some(stage) = tiny_stage(context, op).map(Rc::new) else {
        return sequence.units.push(Unit { footprint, op, shared: None });
    };
    footprint.add(&footprint_of(&stage));
    // Only the latest run is tried, so that a full one is not tried again for every later op.
    let latest = sequence.recent().rev().find_map(|index| {
        let mut run = sequence.units[index].shared.clone().filter(|run| run.cycle.is_none())?;
        run.ops.push(op);
        run.stages.push(stage.clone());
        Some((index, run))
    });
    if let Some((index, run)) = latest
        && let Some(place) = sequence.meeting_place(index, &footprint)
        && divide(context, &run.stages).is_ok()
    {
        return sequence.join(index, place, &footprint, run);
    }
    let shared = Some(Run { ops: vec![op], stages: vec![stage], cycle: None });
    sequence.units.push(Unit { footprint, op, shared });
}

/// If `op` ends a cycle that is a single run, makes that run take all turns and returns true.
fn merge_cycle(context: &Context<'_>, sequence: &mut Sequence<Run>, op: OpId) -> bool {
    let OpKind::CycleEnd(cycle) = context.ir.ops[op].kind else { return false };
    let [.., start, Unit { shared: Some(run), .. }] = &mut sequence.units[..] else { return false };
    let is_whole_turn =
        matches!(context.ir.ops[start.op].kind, OpKind::CycleStart(other) if other == cycle);
    if !is_whole_turn || run.cycle.is_some() || !can_repeat(context, run, cycle) {
        return false;
    }
    run.ops.extend([start.op, op]);
    run.cycle = Some(cycle);
    // The start's footprint stays, so that nothing passes the loop.
    start.shared = Some(run.clone());
    sequence.units.pop();
    true
}

fn can_repeat(context: &Context<'_>, run: &Run, cycle: CycleId) -> bool {
    let Cycle { most_turns, state, .. } = context.ir.cycles[cycle];
    let Ok(division) = divide(context, &run.stages) else { return false };
    let iterations = |stage: &Rc<Group>| {
        let items = stage.work().most_items(&context.ir.values).unwrap_or(u64::MAX);
        let sweeps = stage.members.iter().filter(|member| member.is_sweep()).count() as u64;
        items.div_ceil(division.workgroup[0].into()) + 4 + sweeps * SWEEP_ITERATIONS
    };
    let in_all = u64::from(most_turns) * (1 + run.stages.iter().map(iterations).sum::<u64>());
    let members = run.stages.iter().flat_map(|stage| &stage.members).map(|member| &**member);
    u64::from(most_turns) * run.stages.len() as u64 <= MOST_STAGE_RUNS
        && context.thresholds.loop_limit.is_none_or(|limit| in_all < limit)
        && check_loop_limit(context, members, false).is_ok()
        // FXC refuses a barrier in a loop whose end it cannot prove to be uniform.
        && !(context.target.is_fxc && state.is_some())
}

fn footprint_of(stage: &Group) -> Footprint {
    Footprint::of_members(stage.members.iter().map(|member| &**member))
}

/// `op` as one stage, if one workgroup can do its work in about the time of a dispatch.
fn tiny_stage(context: &Context<'_>, op: OpId) -> Option<Group> {
    let ir = context.ir;
    let work = ir.ops[op].kind.work().unwrap_or(Work::Grid([Value::ONE; 3]));
    if work.most_items(&ir.values)? > context.thresholds.tiny_items {
        return None;
    }
    let stage = match &ir.ops[op].kind {
        OpKind::Linked(linked) if linked.host().is_none() => {
            let stage = &linked.stages[0];
            let members =
                stage.members.iter().map(|&member| Member::of(ir, member).ok().map(Rc::new));
            let members = members.collect::<Option<_>>().filter(|_| stage.filtered.is_empty())?;
            Group { members, registers: stage.registers.clone(), ..Group::default() }
        }
        _ => {
            let member = Member::of(ir, op).ok()?;
            let is_usable = member.form.is_none() || member.is_sweep();
            Group { members: is_usable.then(|| vec![Rc::new(member)])?, ..Group::default() }
        }
    };
    // FXC refuses a barrier under any condition that it cannot prove to be uniform.
    let has_barriers = stage.has_sweeps() && context.target.is_fxc;
    (!has_barriers && stage.members.iter().all(|member| is_cheap(context, member))).then_some(stage)
}

/// The workgroup that runs `stages`, if they can share one.
fn divide(context: &Context<'_>, stages: &[Rc<Group>]) -> Result<Division, Obstacle> {
    let members = || stages.iter().flat_map(|stage| &stage.members).map(|member| &**member);
    let items = stages.iter().filter_map(|stage| stage.work().most_items(&context.ir.values)).max();
    let (items, most) = (items.unwrap_or(1) as u32, context.thresholds.serial_invocations);
    let small = SMALL_WORKGROUPS.into_iter().find(|&size| items <= size && size <= most);
    let fitting = [small.unwrap_or(most), 1, 1];
    let of_sweeps = common_workgroup(members().filter(|member| member.is_sweep()))?;
    let workgroup = of_sweeps.unwrap_or(fitting);
    check_loop_limit(context, members(), of_sweeps.is_none() && items <= workgroup[0])?;
    Bindings::of_serial(stages.iter().map(|stage| &**stage)).check(context)?;
    Ok(Division { workgroup, spread: Spread::Serial, workgroups: (1, 1) })
}

fn linked(context: &Context<'_>, Run { stages, cycle, .. }: &Run) -> Linked {
    let division = divide(context, stages).expect("they were joined because they fit");
    let has_several_items = |stage: &Group| {
        stage.work().most_items(&context.ir.values) > Some(division.workgroup[0].into())
    };
    // Unrolling lets the loads of an invocation's items overlap.
    let larger = stages.iter().filter(|stage| has_several_items(stage));
    let unrolls = !context.target.is_fxc
        && can_be_repeated(larger.flat_map(|stage| &stage.members).map(|member| &**member));
    let mut since_barrier = Footprint::default();
    let with_barrier = |stage: &Rc<Group>| {
        let footprint = footprint_of(stage);
        let follows_barrier = footprint.conflicts_with(&since_barrier);
        if follows_barrier {
            since_barrier = Footprint::default();
        }
        since_barrier.add(&footprint);
        let is_unrolled = unrolls
            && has_several_items(stage)
            && stage.members.iter().all(|member| member.loops == Loops::None);
        Stage { follows_barrier, is_unrolled, ..stage.to_stage() }
    };
    Linked {
        stages: stages.iter().map(with_barrier).collect(),
        driver: Driver::Own(division),
        work: Work::Grid([Value::ONE; 3]),
        cycle: *cycle,
        effects: Bindings::of_serial(stages.iter().map(|stage| &**stage)).effects(),
    }
}

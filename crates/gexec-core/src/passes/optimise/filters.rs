//! Fuses a compaction with the reductions that are its only readers. They then visit the kept items
//! where they are, and nothing is scanned or moved.

use std::rc::Rc;

use super::division::divide;
use super::fuse_items::Fusion;
use super::group::{Context, Group};
use super::member::{Member, Use};
use super::sequence::{Footprint, Sequence};
use crate::ir::{OpId, OpKind, Via, Work};
use crate::shader::{Indexing, ItemForm};

/// Joins each such compaction with its group of sweeps, and tells whether there was one.
pub(super) fn fuse_into_sweeps(context: &Context<'_>, sequence: &mut Sequence<Fusion>) -> bool {
    let count = sequence.units.len();
    for unit in std::mem::take(&mut sequence.units) {
        let joined = match &unit.shared {
            Some(Fusion::Group(sweeps)) if matches!(sweeps.work(), Work::Counted(_)) => {
                sequence.recent().rev().find_map(|index| {
                    let earlier =
                        Some(&sequence.units[index]).filter(|unit| unit.shared.is_none())?;
                    let group = filtered_group(context, earlier.op, sweeps)?;
                    Some((index, sequence.meeting_place(index, &unit.footprint)?, group))
                })
            }
            _ => None,
        };
        let Some((index, place, group)) = joined else {
            sequence.units.push(unit);
            continue;
        };
        let mut footprint = Footprint::of_members([&*group.members[0]]);
        footprint.add(&unit.footprint);
        sequence.join(index, place, &footprint, Fusion::Group(group));
    }
    sequence.units.len() < count
}

/// The group of the compaction `op` and `sweeps`, if they run over all that it keeps.
fn filtered_group(context: &Context<'_>, op: OpId, sweeps: &Group) -> Option<Group> {
    let ir = context.ir;
    let OpKind::Run(run) = &ir.ops[op].kind else { return None };
    if run.shader.spec.item_form != Some(ItemForm::Filter) || !run.shader.spec.never_overflows {
        return None;
    }
    let field = run.analysis.fields.iter().position(|facts| facts.writes_length)?;
    let output = run.buffer(field)?;
    let counter = ir.stores[output.counter?.address.store].resource;
    let reader = &ir.ops[sweeps.members[0].op];
    let is_their_domain = sweeps.work() == Work::Counted(output.counter?)
        && (reader.block, reader.enabled) == (ir.ops[op].block, ir.ops[op].enabled)
        && !ir.stores[output.counter?.address.store].outlives_the_run()
        && context.users[counter] == 1 + sweeps.members.len();
    // An item has another index before the compaction than after it.
    let ignores_indices = |member: &Member| {
        let OpKind::Run(run) = &ir.ops[member.op].kind else { return false };
        let is_other_item =
            |each: &Use| each.indexing == Indexing::OwnItem && each.store != output.store;
        member.is_sweep()
            && !member.uses.iter().any(|each| is_other_item(each) || each.resource == counter)
            && !run.fused.iter().flat_map(|load| load.expression.maps()).any(|map| map.uses_index())
            && run.analysis.linkable.as_ref().is_ok_and(|linkable| !linkable.uses_item_count)
    };
    let readers = Vec::from_iter(sweeps.members.iter().map(|member| member.without_domain()));
    if !is_their_domain || !readers.iter().all(ignores_indices) {
        return None;
    }
    let mut filter = Member::of(ir, op).ok()?;
    filter.uses.retain(|each| each.indexing != Indexing::Never && each.via != Via::Counter(field));
    filter.workgroups = (0, u32::MAX);
    let filtered = readers.iter().map(|member| member.op).collect();
    let members = [filter].into_iter().chain(readers).map(Rc::new).collect();
    let group = Group::new(context, members, filtered).ok()?;
    let is_never_stored = group.register(output.store)?.is_private();
    (is_never_stored && divide(context, &group).is_ok()).then_some(group)
}

//! Joins the ops that run over the same items, so that each item passes through all of them at once.

use std::rc::Rc;

use super::bindings::{Bindings, TOO_LONG};
use super::division::{Thresholds, divide};
use super::group::{Context, Group};
use super::hosts::Hosted;
use super::launches::{drop_unused_helpers, launch_linked_ops};
use super::member::{Member, Use};
use super::sequence::{Dispatch, Footprint, Sequence, Unit, commit, count_users};
use super::{filters, hosts};
use crate::ir::{Driver, Ir, KeptApart, Linked, OpId, OpKind, OpOrigin, Target, Via};
use crate::shader::{ItemForm, Obstacle, Spread};

/// A dispatch that the pass has made, or may make.
#[derive(Clone, Debug)]
pub(super) enum Fusion {
    Group(Group),
    Hosted(Hosted),
    /// Hosts have taken over all of its work.
    Absorbed,
}

/// Assumes a flat IR in which each op has its launch.
///
/// Leaves a linked op for each set of ops that can take turns on each item, and for each large op
/// that gains from several items to an invocation. The helpers that only they needed are dead.
pub(in crate::passes) fn fuse_items(ir: &mut Ir, target: &Target, thresholds: Thresholds) {
    let users = count_users(ir);
    let context = Context { ir, target, thresholds, users: &users };
    let mut kept_apart = Vec::new();
    let units = ir.dispatched_ops().into_iter().map(|op| unit_of(&context, op));
    let mut sequence = join_groups(&context, units, &mut kept_apart);
    if filters::fuse_into_sweeps(&context, &mut sequence) {
        // A compaction that has become a group can now join its producer.
        sequence = join_groups(&context, sequence.units.into_iter(), &mut Vec::new());
    }
    let sequence = hosts::fuse_into_hosts(&context, sequence);

    let dispatch = |unit: Unit<Fusion>| match unit.shared {
        Some(Fusion::Group(group)) => {
            Some(linked_group(&context, &group).map_or(Dispatch::Op(unit.op), Dispatch::Linked))
        }
        Some(Fusion::Hosted(hosted)) => Some(Dispatch::Linked(hosted.to_linked())),
        Some(Fusion::Absorbed) => None,
        None => Some(Dispatch::Op(unit.op)),
    };
    let dispatches = sequence.units.into_iter().filter_map(dispatch).collect();
    let linked = commit(ir, dispatches);
    ir.optimised.kept_apart = kept_apart;
    if !linked.is_empty() {
        launch_linked_ops(ir, target, &linked);
        drop_unused_helpers(ir);
    }
}

fn unit_of(context: &Context<'_>, op: OpId) -> Unit<Fusion> {
    let is_candidate =
        |member: &Member| !member.is_scalar_op(context.ir) && member.form != Some(ItemForm::Filter);
    let member = Member::of(context.ir, op).ok().filter(is_candidate);
    let mut footprint = Footprint::of_op(context.ir, op);
    // In a group it tests its gate itself, so it must stay in order with the flag too.
    footprint.add(&Footprint::of_members(&member));
    let group =
        member.and_then(|member| Group::new(context, vec![Rc::new(member)], Vec::new()).ok());
    Unit { footprint, op, shared: group.map(Fusion::Group) }
}

fn join_groups(
    context: &Context<'_>,
    units: impl Iterator<Item = Unit<Fusion>>,
    kept_apart: &mut Vec<KeptApart>,
) -> Sequence<Fusion> {
    let mut sequence = Sequence::new();
    for unit in units {
        if let Some(Fusion::Group(later)) = &unit.shared
            && let Some((earlier, place, group)) = best_partner(context, &sequence, later)
        {
            sequence.join(earlier, place, &unit.footprint, Fusion::Group(group));
            continue;
        }
        kept_apart.extend(why_apart(context, &sequence, &unit));
        sequence.units.push(unit);
    }
    sequence
}

/// The unit that `later` should join, with the place where they meet and the group that they make.
/// One that shares a buffer with it comes before one that would only save a dispatch.
fn best_partner(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    later: &Group,
) -> Option<(usize, usize, Group)> {
    let ir = context.ir;
    let is_own =
        |group: &Group| group.members.iter().any(|each| ir.ops[each.op].origin == OpOrigin::User);
    let is_small = later
        .work()
        .most_items(&ir.values)
        .is_some_and(|items| items < context.thresholds.many_items);
    let groups = sequence.recent().rev().filter_map(|index| match &sequence.units[index].shared {
        Some(Fusion::Group(group)) if group.work() == later.work() => Some((index, group)),
        _ => None,
    });
    let shares_items = |group: &Group| {
        let items = |each: &&Use| matches!(each.via, Via::Field(_));
        group.uses().filter(items).any(|a| later.uses().any(|b| a.resource == b.resource))
    };
    let related = groups.clone().filter(|(_, group)| shares_items(group));
    let is_other =
        |group: &Group| is_small && is_own(later) && is_own(group) && !shares_items(group);
    related.chain(groups.filter(|(_, group)| is_other(group))).find_map(|(index, earlier)| {
        let (place, group) = try_join(context, sequence, (index, earlier), later).ok()?;
        Some((index, place, group))
    })
}

fn try_join(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    (index, earlier): (usize, &Group),
    later: &Group,
) -> Result<(usize, Group), Obstacle> {
    let [first, second] = [earlier, later].map(|group| &*group.members[0]);
    let predicate = |member: &Member| {
        let op = &context.ir.ops[member.op];
        (op.block, op.enabled)
    };
    if (first.work, first.rank) != (second.work, second.rank) {
        return Err("they run over different items");
    }
    if predicate(first) != predicate(second) {
        return Err("they run under different conditions");
    }
    if !earlier.filtered.is_empty() && !later.filtered.is_empty() {
        return Err("each has a compaction");
    }
    if earlier.members.len() + later.members.len() > context.thresholds.most_members {
        return Err(TOO_LONG);
    }
    let footprint = Footprint::of_members(later.members.iter().map(|member| &**member));
    let place =
        sequence.meeting_place(index, &footprint).ok_or("another node must run between them")?;
    let members = earlier.members.iter().chain(&later.members).cloned().collect();
    let group = Group::new(context, members, [&earlier.filtered[..], &later.filtered].concat())?;
    divide(context, &group)?;
    Ok((place, group))
}

/// Why the op of `unit` did not join the last node that wrote something that it uses.
fn why_apart(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    unit: &Unit<Fusion>,
) -> Option<KeptApart> {
    let (ir, reader) = (context.ir, unit.op);
    let is_node = |op: &OpId| ir.ops[*op].origin == OpOrigin::User;
    let feeds = |op: &OpId| is_node(op) && Footprint::of_op(ir, *op).feeds(&unit.footprint);
    let (index, writer) =
        sequence.recent().rev().filter(|_| is_node(&reader)).find_map(|index| {
            let earlier = Some(&sequence.units[index])
                .filter(|each| each.footprint.feeds(&unit.footprint))?;
            let writer = match &earlier.shared {
                Some(Fusion::Group(group)) => group.members.iter().map(|each| each.op).rfind(feeds),
                _ => Some(earlier.op).filter(is_node),
            };
            Some((index, writer?))
        })?;
    let obstacle = match (&sequence.units[index].shared, &unit.shared) {
        (Some(Fusion::Group(earlier)), Some(Fusion::Group(later))) => {
            try_join(context, sequence, (index, earlier), later).err()?
        }
        _ => [writer, reader]
            .into_iter()
            .find_map(|op| Member::of(ir, op).err())
            .unwrap_or("a compaction has its own entry point"),
    };
    Some(KeptApart { writer, reader, obstacle })
}

/// The linked op for `group`, unless it is a single op that would gain nothing.
fn linked_group(context: &Context<'_>, group: &Group) -> Option<Linked> {
    let is_alone = group.members.len() == 1;
    if let [member] = &group.members[..]
        && !matches!(&context.ir.ops[member.op].kind, OpKind::Run(run) if run.shader.spec.is_per_item())
    {
        return None;
    }
    let division =
        divide(context, group).ok().filter(|each| !is_alone || each.spread != Spread::Items(1))?;
    Some(Linked {
        stages: vec![group.to_stage()],
        driver: Driver::Own(division),
        work: group.work(),
        cycle: None,
        effects: Bindings::of([group], false).effects(),
    })
}

//! Fuses programs into the loads and stores of a kernel such as a scan, which is then their *host*.
//!
//! A look-back may load an item again, so only a producer that stores nothing else can go into the
//! loads. A host stores each item once, so any cheap consumer can go into its stores.

use std::rc::Rc;

use super::bindings::Bindings;
use super::fuse_items::Fusion;
use super::group::{Context, Group};
use super::member::{Member, Use};
use super::sequence::{Footprint, Sequence, WINDOW};
use crate::ir::{
    Amount, Driver, Effect, Ir, Leaf, Linked, OpId, OpKind, Part, ProgramRun, StoreId, Via, Work,
};
use crate::shader::{Indexing, Loops};

/// A host repeats the code of its hooks for dozens of items.
const MOST_HOOK_TOKENS: usize = 400;

/// A host with the groups in its hooks.
#[derive(Clone, Debug)]
pub(super) struct Hosted {
    host: Rc<Member>,
    groups: Vec<Group>,
}

impl Hosted {
    fn bindings(&self) -> Bindings<'_> {
        let hooked =
            Vec::from_iter(self.groups.iter().flat_map(|group| group.hooked.iter().copied()));
        Bindings::of(&self.groups, true).with_host(&self.host, &hooked)
    }

    pub(super) fn to_linked(&self) -> Linked {
        Linked {
            stages: self.groups.iter().map(|group| group.to_stage()).collect(),
            driver: Driver::Host(self.host.op),
            work: self.host.work,
            cycle: None,
            effects: self.bindings().effects(),
        }
    }

    /// The same with `group` in a hook, if nothing that it uses in memory is written by another part
    /// of the dispatch, or the other way round.
    fn with(&self, context: &Context<'_>, group: Group) -> Option<Self> {
        let others = || self.host.uses.iter().chain(self.groups.iter().flat_map(Group::uses));
        let clashes = |own: &Use| {
            let is_hook = |other: &Use| {
                group.hooked.contains(&own.store)
                    && self.host.uses.iter().any(|each| std::ptr::eq(each, other))
            };
            others().any(|other| {
                other.resource == own.resource
                    && (own.is_exclusive || other.is_exclusive)
                    && !is_hook(other)
            })
        };
        if group.uses().any(clashes) {
            return None;
        }
        let mut this = self.clone();
        this.groups.push(group);
        this.bindings().check(context).is_ok().then_some(this)
    }
}

pub(super) fn fuse_into_hosts(
    context: &Context<'_>,
    mut sequence: Sequence<Fusion>,
) -> Sequence<Fusion> {
    for index in 0..sequence.units.len() {
        for (host, hosted) in hosts_of_producer(context, &sequence, index).unwrap_or_default() {
            let footprint = std::mem::take(&mut sequence.units[index].footprint);
            sequence.units[host].footprint.add(&footprint);
            sequence.units[host].shared = Some(Fusion::Hosted(hosted));
            sequence.units[index].footprint = footprint;
            sequence.units[index].shared = Some(Fusion::Absorbed);
        }
    }
    let mut joined = Sequence::new();
    for unit in sequence.units {
        let found = match &unit.shared {
            Some(Fusion::Group(consumer)) => host_of_consumer(context, &joined, consumer),
            _ => None,
        };
        match found {
            Some((host, place, hosted)) => {
                joined.join(host, place, &unit.footprint, Fusion::Hosted(hosted))
            }
            None => joined.units.push(unit),
        }
    }
    joined
}

fn run_of(ir: &Ir, op: OpId) -> Option<&ProgramRun> {
    match &ir.ops[op].kind {
        OpKind::Run(run) => Some(run),
        _ => None,
    }
}

/// The unit at `index`, if it is a host that runs under the same condition as `group`.
fn host_at(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    index: usize,
    group: &Group,
) -> Option<Hosted> {
    let (ir, unit) = (context.ir, &sequence.units[index]);
    let run = run_of(ir, unit.op)
        .filter(|run| run.shader.spec.is_host && !run.analysis.has_directives)?;
    // A linked module binds no textures.
    if run.leaves().any(|leaf| matches!(leaf, Leaf::Texture(_) | Leaf::Sampler(_))) {
        return None;
    }
    let [host, guest] =
        [unit.op, group.members[0].op].map(|op| (ir.ops[op].block, ir.ops[op].enabled));
    match &unit.shared {
        _ if host != guest => None,
        None => {
            Some(Hosted { host: Rc::new(Member::of_host(ir, unit.op, run)), groups: Vec::new() })
        }
        Some(Fusion::Hosted(hosted)) => Some(hosted.clone()),
        Some(_) => None,
    }
}

/// Whether `group` is small enough for a hook, and needs nothing from an entry point of its own.
fn fits_a_hook(context: &Context<'_>, group: &Group) -> bool {
    let is_plain = |member: &Rc<Member>| {
        member.form.is_none() && member.rank == 1 && member.loops == Loops::None
    };
    let size: usize = group.members.iter().map(|member| member.size).sum();
    group.members.iter().all(is_plain) && size <= MOST_HOOK_TOKENS && !context.target.is_fxc
}

/// Whether a program of `group` calls `item_count()`.
fn asks_for_count(ir: &Ir, group: &Group) -> bool {
    let runs = group.members.iter().filter_map(|member| run_of(ir, member.op));
    runs.filter_map(|run| run.analysis.linkable.as_ref().ok()).any(|it| it.uses_item_count)
}

/// Whether `host`, which runs over other items than `producer`, can load only items of the
/// producer's results that the producer has written.
fn writes_all_that_is_read(ir: &Ir, producer: &Group, host: &Member) -> bool {
    let runs = producer.members.iter().filter_map(|member| run_of(ir, member.op));
    let operands = runs.flat_map(|run| (0..run.operands.len()).filter_map(|at| run.buffer(at)));
    let written = Vec::from_iter(operands.map(|operand| (operand.store, operand.overwrites)));
    let is_result = |store| producer.uses().any(|each| each.writes && each.store == store);
    let effects = ir.effects(&ir.ops[host.op]);
    let is_written = |read: &Effect| {
        matches!(read.reach, Part::Words(Amount::Host(_)))
            && written.contains(&(read.store, Some(read.reach)))
    };
    effects.iter().filter(|effect| is_result(effect.store)).all(is_written)
        && !asks_for_count(ir, producer)
}

/// `host` as a member of a group, with only its uses of the `hooked` stores.
fn as_member(host: &Member, hooked: &[StoreId], work: Work) -> Rc<Member> {
    let by_item = |each: &Use| Use {
        indexing: if each.indexing == Indexing::Anywhere {
            Indexing::OwnItem
        } else {
            each.indexing
        },
        always_assigns: each.writes,
        is_plain: each.is_plain || each.writes,
        ..each.clone()
    };
    let uses = host.uses.iter().filter(|each| hooked.contains(&each.store)).map(by_item).collect();
    Rc::new(Member { uses, work, ..host.clone() })
}

/// If the unit at `index` is a group whose results only hosts load, each of those with the group in
/// its loads.
fn hosts_of_producer(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    index: usize,
) -> Option<Vec<(usize, Hosted)>> {
    let Some(Fusion::Group(producer)) = &sequence.units[index].shared else { return None };
    let is_result = |each: &&Use| {
        each.writes && !producer.register(each.store).is_some_and(|register| register.is_private())
    };
    let mut results = Vec::from_iter(producer.uses().filter(is_result).map(|each| each.store));
    results.sort_unstable();
    results.dedup();
    let is_materialized = |each: &Use| each.writes && context.ir.stores[each.store].is_materialized;
    if !fits_a_hook(context, producer) || producer.uses().any(is_materialized) {
        return None;
    }
    // Its inputs must stay as they are until the last host has run.
    let footprint = &sequence.units[index].footprint;
    let mut hosts = Vec::new();
    for later in index + 1..sequence.units.len().min(index + WINDOW) {
        let other = &sequence.units[later].footprint;
        if other.feeds(footprint) || other.is_fence() {
            break;
        }
        if footprint.feeds(other) {
            let hosted = host_at(context, sequence, later, producer)?;
            let is_same_work = hosted.host.work == producer.work();
            if !is_same_work && !writes_all_that_is_read(context.ir, producer, &hosted.host) {
                return None;
            }
            hosts.push((later, hosted));
        }
    }
    // Scattered loads are too dear to repeat.
    let gathers = producer.uses().any(|each| each.indexing == Indexing::Anywhere);
    if hosts.is_empty() || hosts.len() > if gathers { 1 } else { 2 } {
        return None;
    }
    let readers =
        hosts.iter().map(|(_, hosted)| as_member(&hosted.host, &results, producer.work()));
    let members = producer.members.iter().cloned().chain(readers).collect();
    let mut group = Group::new(context, members, Vec::new()).ok()?;
    if !results.iter().all(|&store| group.register(store).is_some_and(|each| each.is_private())) {
        return None;
    }
    group.members.truncate(producer.members.len());
    group.hooked = results;
    let with_group =
        |(later, hosted): (usize, Hosted)| Some((later, hosted.with(context, group.clone())?));
    hosts.into_iter().map(with_group).collect()
}

/// The host whose stores can take `consumer`, with the place where they meet.
fn host_of_consumer(
    context: &Context<'_>,
    sequence: &Sequence<Fusion>,
    consumer: &Group,
) -> Option<(usize, usize, Hosted)> {
    let ir = context.ir;
    let footprint = Footprint::of_members(consumer.members.iter().map(|member| &**member));
    if !fits_a_hook(context, consumer) || asks_for_count(ir, consumer) {
        return None;
    }
    sequence.recent().rev().find_map(|index| {
        let hosted = host_at(context, sequence, index, consumer)?;
        let (output, stored) = stored_items(run_of(ir, hosted.host.op)?, &hosted.host)?;
        if stored != consumer.work() || !consumer.uses().any(|each| each.store == output) {
            return None;
        }
        let guests = consumer.members.iter().map(|member| Rc::new(member.without_domain()));
        let members = [as_member(&hosted.host, &[output], stored)].into_iter().chain(guests);
        let mut group = Group::new(context, members.collect(), Vec::new()).ok()?;
        group.register(output).filter(|register| !register.is_loaded)?;
        group.members.remove(0);
        group.hooked = vec![output];
        Some((index, sequence.meeting_place(index, &footprint)?, hosted.with(context, group)?))
    })
}

/// The store of which `run` assigns each item once, with the items that those are.
fn stored_items(run: &ProgramRun, host: &Member) -> Option<(StoreId, Work)> {
    let spec = &run.shader.spec;
    let field =
        spec.fields.iter().position(|field| Some(&field.name) == spec.stored_once.as_ref())?;
    let output = host.uses.iter().find(|each| each.via == Via::Field(field) && each.writes)?.store;
    match run.analysis.fields[field].writes_length {
        true if spec.never_overflows => Some((output, Work::Counted(run.buffer(field)?.counter?))),
        true => None,
        false => Some((output, run.over)),
    }
}

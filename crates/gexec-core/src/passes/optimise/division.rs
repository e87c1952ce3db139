//! Whether fusing pays, and how a group's items are divided among the invocations.

use super::bindings::Bindings;
use super::group::{Context, Group};
use super::member::{Member, Use};
use crate::ir::Target;
use crate::shader::{Division, Indexing, ItemForm, Loops, Obstacle, Spread};

/// An invocation of a program that loops over ranges is taken to be cheap if no buffer holds more
/// words than this for each item of a tiny op.
const MOST_WORDS_IN_A_RANGE: u64 = 16;
/// A longer program is not repeated for several items.
const MOST_REPEATED_TOKENS: usize = 1500;
/// A program of this size does little more than load an item and store it, as a slice or a gather does.
const MOST_MOVING_TOKENS: usize = 64;

/// The sizes at which the optimiser changes its mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Thresholds {
    /// An op with room for at most this many items can share one workgroup with others.
    pub(crate) tiny_items: u64,
    /// The most invocations of that workgroup.
    pub(crate) serial_invocations: u32,
    /// From this many items on, there are enough to give each invocation several.
    pub(crate) many_items: u64,
    /// Bounds on the code of one linked module, and so on the time that a driver takes over it.
    pub(crate) most_members: usize,
    pub(crate) most_tokens: usize,
    /// Lavapipe silently ends a shader's loops after this many iterations in all.
    pub(crate) loop_limit: Option<u64>,
}

/// The thresholds that a test or a benchmark has set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThresholdChanges {
    pub(crate) tiny_items: Option<u64>,
    pub(crate) many_items: Option<u64>,
    pub(crate) ignores_loop_limit: bool,
    pub(crate) keeps_reads_apart: bool,
}

impl ThresholdChanges {
    pub(in crate::passes) fn applied_to(self, target: &Target) -> Thresholds {
        let limits = &target.limits;
        let allowed =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        // Metal allows a kernel that needs many registers fewer invocations than the device's limit.
        let serial_invocations = allowed.min(if target.is_metal { 256 } else { 1024 });
        Thresholds {
            tiny_items: self.tiny_items.unwrap_or(8 * u64::from(serial_invocations.min(512))),
            serial_invocations,
            many_items: self.many_items.unwrap_or(if target.is_software {
                1 << 16
            } else {
                1 << 20
            }),
            most_members: if target.is_fxc { 8 } else { 32 },
            most_tokens: if target.is_fxc { 2000 } else { 10_000 },
            loop_limit: (target.is_lavapipe && !self.ignores_loop_limit).then_some(65_535),
        }
    }
}

/// The division for `group` in a dispatch of its own. It fails if the group cannot have one, or
/// would be slower than its members.
pub(super) fn divide(context: &Context<'_>, group: &Group) -> Result<Division, Obstacle> {
    let members = || group.members.iter().map(|member| &**member);
    let least = members().map(|member| member.workgroups.0).max().unwrap_or(0);
    let most = members().map(|member| member.workgroups.1).min().unwrap_or(u32::MAX);
    if most == 1 && !members().all(|member| member.is_sweep() || is_cheap(context, member)) {
        return Err("a program with loops would run in the one workgroup of a small reduction");
    }
    let size = common_workgroup(members())?;
    let workgroup = context.target.default_workgroup().for_items(size, group.members[0].rank);
    let division = |spread| Division { workgroup, spread, workgroups: (least, most) };
    let fits = |is_wide| Bindings::of([group], is_wide).check(context);
    let spread = match spread(context, group, size.is_some()) {
        Spread::Quads { rows, .. } if fits(true).is_ok() => Spread::Quads { rows, is_wide: true },
        other => fits(false).map(|()| other)?,
    };
    let items = group.work().most_items(&context.ir.values).unwrap_or(u64::MAX);
    let takes_one_item = most == u32::MAX || items <= u64::from(workgroup[0]) * u64::from(most);
    check_loop_limit(context, members(), spread == Spread::Items(1) && takes_one_item)?;
    Ok(division(spread))
}

/// The workgroup size that some of `members` insist on.
pub(super) fn common_workgroup<'a>(
    members: impl Iterator<Item = &'a Member>,
) -> Result<Option<[u32; 3]>, Obstacle> {
    let mut sizes = members.filter_map(|member| member.workgroup);
    let first = sizes.next();
    match sizes.all(|size| Some(size) == first) {
        true => Ok(first),
        false => Err("their workgroups differ in size"),
    }
}

/// Several items to an invocation keep more loads in flight. That pays where the work only streams
/// through memory, and where enough invocations are left to fill the GPU.
fn spread(context: &Context<'_>, group: &Group, has_own_size: bool) -> Spread {
    let members = || group.members.iter().map(|member| &**member);
    // A program that only moves items is over before the GPU can start the next workgroup.
    let only_moves = !group.has_sweeps()
        && members().map(|member| member.size).sum::<usize>() <= MOST_MOVING_TOKENS;
    let is_streamed =
        |each: &Use| each.indexing < Indexing::Anywhere || (only_moves && !each.writes);
    let streams = |member: &Member| {
        member.loops == Loops::None && (member.is_sweep() || member.uses.iter().all(is_streamed))
    };
    if !members().all(streams) || !can_be_repeated(members()) {
        return Spread::Items(1);
    }
    let sweep_rows = group.members.iter().find_map(|member| match member.form {
        Some(ItemForm::Sweep { rows }) => Some(rows),
        _ => None,
    });
    if let Some(rows) = sweep_rows {
        return Spread::Quads { rows, is_wide: false };
    }
    let has_many = group
        .work()
        .most_items(&context.ir.values)
        .is_some_and(|items| items >= context.thresholds.many_items);
    let streamed = || group.uses().filter(|each| each.indexing == Indexing::OwnItem);
    if !has_many || has_own_size || group.members[0].rank > 1 || streamed().next().is_none() {
        Spread::Items(1)
    } else if streamed().all(|each| group.register(each.store).is_some()) {
        Spread::Quads { rows: 1, is_wide: false }
    } else if streamed().all(|each| each.view.stride() <= 8) {
        Spread::Items(4)
    } else {
        Spread::Items(1)
    }
}

/// Whether the code of `members` is short enough to be repeated for several items.
pub(super) fn can_be_repeated<'a>(members: impl Iterator<Item = &'a Member>) -> bool {
    members.map(|member| member.size).sum::<usize>() <= MOST_REPEATED_TOKENS
}

/// Whether one workgroup can do the work of `member` for a few thousand items in about the time of
/// a dispatch. That is false for an n-body step, for example.
pub(super) fn is_cheap(context: &Context<'_>, member: &Member) -> bool {
    let most_bytes = 4 * MOST_WORDS_IN_A_RANGE * context.thresholds.tiny_items;
    match member.loops {
        Loops::None => true,
        Loops::OverRanges => {
            member.uses.iter().all(|each| context.ir.stores[each.store].bytes <= most_bytes)
        }
        Loops::Any => false,
    }
}

/// Where the driver limits the iterations of a shader's loops, a program with loops gets all of
/// them to itself, as it does without the optimiser.
pub(super) fn check_loop_limit<'a>(
    context: &Context<'_>,
    members: impl Iterator<Item = &'a Member>,
    takes_one_item: bool,
) -> Result<(), Obstacle> {
    let with_loops = members.filter(|member| member.loops != Loops::None).count();
    match context.thresholds.loop_limit.is_some() && with_loops > usize::from(takes_one_item) {
        true => Err("lavapipe limits the iterations of all loops in a shader"),
        false => Ok(()),
    }
}

//! How an op takes buffers that are too large for one binding.
//!
//! Its items are cut into *sections*, and it is dispatched once for each. Such a dispatch binds only a
//! *window* of each large buffer: the part that the section's items can reach. It is still one op, so
//! ordering, taint and errors do not depend on its sections.

use super::amount::least_common_multiple;
use super::large_buffers::{BufferUse, large_uses};
use super::{Amount, GpuCount, Ir, Op, OpKind, StoreId, Target, Tiling, Value, Values, Work};
use crate::base::error::{Error, Limit, Result};
use crate::shader::Reach;

/// Where a binding has room for them, sections are multiples of this many items. They then consist of
/// whole workgroups and whole cache lines.
const PREFERRED_GRANULE: u64 = 1024;

/// The sections of one dispatched op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sections {
    /// The items of each.
    length: u64,
    /// At least two.
    count: u64,
    /// The op may run over more items than its buffers have, and the last section takes all of those.
    pub(crate) is_open_ended: bool,
    /// The windows of a [packed](Reach::Packed) buffer, or 1 if there is none. They are two
    /// sections long and start one apart, so one of them holds all that a section writes. Only the GPU
    /// knows which, so the section is dispatched for each that it could be.
    packed_windows: u64,
}

/// One dispatch of an op that has sections.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// Its first item.
    pub(crate) start: u64,
    /// Its most items, unless it takes all that are left.
    length: Option<u64>,
    /// It does its work if it would begin to write a packed buffer at an entry from this one to the
    /// `last_place`.
    pub(crate) first_place: u64,
    pub(crate) last_place: u64,
}

impl Sections {
    /// The sections of `op`, or `None` if one dispatch can bind all that it reaches.
    pub(crate) fn of(ir: &Ir, target: &Target, op: &Op) -> Result<Option<Self>> {
        match &op.kind {
            OpKind::Command(_) => Ok(None),
            OpKind::Linked(linked) => {
                let members = Vec::from_iter(linked.members().map(|member| &ir.ops[member]));
                let bound = || linked.effects.iter().map(|effect| effect.store);
                Self::shared_by(ir, target, &members, |store| {
                    bound().any(|bound| ir.is_same_memory(bound, store))
                })
            }
            _ => Self::of_single(ir, target, op, |_| true),
        }
    }

    /// The same for an `op` that is not linked, and binds only the stores that `is_bound` accepts.
    pub(crate) fn of_single(
        ir: &Ir,
        target: &Target,
        op: &Op,
        is_bound: impl Fn(StoreId) -> bool,
    ) -> Result<Option<Self>> {
        Self::for_uses(ir, target, &[op], &bound_uses(ir, target, &[op], is_bound))
    }

    /// The same for the members of a linked op, which runs over the items of the first.
    pub(crate) fn shared_by(
        ir: &Ir,
        target: &Target,
        ops: &[&Op],
        is_bound: impl Fn(StoreId) -> bool,
    ) -> Result<Option<Self>> {
        let uses = bound_uses(ir, target, ops, is_bound);
        let sections = Self::for_uses(ir, target, ops, &uses)?;
        // A linked module has one window of each store, even if it has a single member.
        let needs_another_window = |(_, own): &&(&Op, BufferUse)| {
            uses.iter().any(|(_, other)| {
                ir.is_same_memory(own.store, other.store)
                    && (own.stride, own.reach) != (other.stride, other.reach)
            })
        };
        match uses.iter().find(needs_another_window).filter(|_| sections.is_some()) {
            Some(&(op, used)) => Err(cannot_be_split(ir, target, op, used.store)),
            None => Ok(sections),
        }
    }

    /// The sections of `ops`, which make these `uses` of buffers that are too large for one binding.
    fn for_uses(
        ir: &Ir,
        target: &Target,
        ops: &[&Op],
        uses: &[(&Op, BufferUse)],
    ) -> Result<Option<Self>> {
        let mut unmet = uses.iter().filter(|(op, used)| !used.fits_from_start(ir, target, op));
        let Some(&(first_op, first_use)) = unmet.clone().next() else { return Ok(None) };
        if let Some(&(op, used)) = unmet.find(|(_, used)| !used.has_window()) {
            return Err(cannot_be_split(ir, target, op, used.store));
        }
        let granule = ops
            .iter()
            .try_fold(1, |all, op| granule_of(op).map(|own| least_common_multiple(all, own)))
            .ok_or_else(|| cannot_be_split(ir, target, first_op, first_use.store))?;
        let windows = Vec::from_iter(uses.iter().copied().filter(|(_, used)| used.has_window()));
        Self::for_windows(ir, target, ops[0], &windows, granule).map(Some)
    }

    /// The longest sections of the items of `first` for which all `windows` fit.
    fn for_windows(
        ir: &Ir,
        target: &Target,
        first: &Op,
        windows: &[(&Op, BufferUse)],
        granule: u64,
    ) -> Result<Self> {
        let uses = || windows.iter().map(|(_, used)| used);
        let granule = uses().map(|used| used.granule(target)).fold(granule, least_common_multiple);
        let tightest = windows.iter().min_by_key(|(_, used)| used.most_items(target));
        let &(op, tightest) = tightest.expect("a buffer that does not fit has a window");
        let fitting = tightest.most_items(target);
        let preferred = least_common_multiple(granule, PREFERRED_GRANULE);
        let length = fitting - fitting % if preferred <= fitting { preferred } else { granule };
        if length == 0 {
            let (buffer, node) = (ir.name_of(tightest.store), ir.labels.path(op.label));
            let what = format!("the least of `{buffer}` that node `{node}` can bind, in bytes,");
            let cure = "make the device with a higher limit, or use narrower items";
            let limit = Limit { cure, ..target.binding_size_limit() };
            return Err(limit.error(tightest.bytes_for(target, granule), what));
        }
        let held = uses().map(|used| used.items_held(ir)).max().unwrap_or(0);
        let most = first.most_items(&ir.values).unwrap_or(u64::MAX);
        let packed = uses().find(|used| used.reach == Some(Reach::Packed));
        // The input of a compaction may be computed, and have no window.
        let count = if packed.is_some() { most } else { most.min(held) }.div_ceil(length);
        Ok(Self {
            length,
            count,
            is_open_ended: most > count * length,
            packed_windows: packed.map_or(1, |used| used.items_held(ir).div_ceil(length) - 1),
        })
    }

    /// Its dispatches, in order.
    pub(crate) fn dispatches(self) -> impl Iterator<Item = Section> {
        let Self { length, count, packed_windows, .. } = self;
        (0..count).flat_map(move |index| {
            let windows = packed_windows.min(index + 1);
            (0..windows).map(move |window| Section {
                start: index * length,
                length: (index + 1 < count).then_some(length),
                first_place: window * length,
                last_place: if window + 1 < windows { (window + 1) * length - 1 } else { u64::MAX },
            })
        })
    }

    /// How many [`dispatches`](Self::dispatches) there are.
    pub(crate) fn dispatch_count(self) -> u64 {
        let windows = self.packed_windows.min(self.count);
        self.count.saturating_mul(windows) - windows * (windows - 1) / 2
    }

    /// The first section, which no other is longer than unless the last is open-ended.
    pub(crate) fn first(self) -> Section {
        self.dispatches().next().expect("there are several sections")
    }
}

impl Section {
    /// Its items among those of `work`. A count on the GPU still lacks the subtraction of
    /// [`counted_before`](Self::counted_before).
    pub(crate) fn items(self, work: Work, values: &mut Values) -> Amount {
        let mut own_part = |all: Value, start: u64, length: Option<u64>| {
            let start = values.constant(start);
            let rest = values.difference(all, start);
            let length = length.map(|length| values.constant(length));
            length.map_or(rest, |length| values.min(rest, length))
        };
        match work {
            Work::Counted(count) => {
                let length = self.length.map(|length| unscaled(count, length));
                let bound = own_part(count.bound, self.counted_before(work), length);
                Amount::Gpu(GpuCount { bound, ..count })
            }
            Work::Grid([items, Value::ONE, Value::ONE]) => {
                Amount::Host(own_part(items, self.start, self.length))
            }
            Work::Grid(grid) => {
                let volume = values.volume(grid);
                self.items(Work::of(Amount::Host(volume)), values)
            }
            Work::Workgroups(_) | Work::Indirect(_) => unreachable!("a whole shader is not split"),
        }
    }

    /// What the counter of `work` holds if the items end where this section starts.
    pub(crate) fn counted_before(self, work: Work) -> u64 {
        match work {
            Work::Counted(count) => unscaled(count, self.start),
            _ => self.start,
        }
    }

    /// Its items, and how the workgroups of `tiling` divide them. A section of a grid is a list.
    pub(crate) fn work(self, work: Work, tiling: Tiling, values: &mut Values) -> (Work, Tiling) {
        let tile = [tiling.tile.into_iter().product(), 1, 1];
        (Work::of(self.items(work, values)), Tiling { tile, rank: 1, ..tiling })
    }

    /// The first entry of its window of a buffer.
    pub(crate) fn window_start(self, target: &Target, used: BufferUse) -> u64 {
        let entry = match used.reach {
            Some(Reach::OwnItems) => self.start,
            Some(Reach::OnePer(per)) => self.start / u64::from(per),
            Some(Reach::Packed) => self.first_place,
            Some(Reach::Start) | None => 0,
        };
        entry - entry % used.aligned_entries(target)
    }
}

/// The [`large_uses`] of all `ops`, among the stores that `is_bound` accepts.
fn bound_uses<'a>(
    ir: &Ir,
    target: &Target,
    ops: &[&'a Op],
    is_bound: impl Fn(StoreId) -> bool,
) -> Vec<(&'a Op, BufferUse)> {
    let uses_of = |&op: &&'a Op| large_uses(ir, target, op).into_iter().map(move |used| (op, used));
    ops.iter().flat_map(uses_of).filter(|(_, used)| is_bound(used.store)).collect()
}

/// The number of items of which the start of each section of `op` must be a multiple, if it can be split.
fn granule_of(op: &Op) -> Option<u64> {
    let own = match &op.kind {
        OpKind::Run(run) => run.shader.granule()?.into(),
        OpKind::Fill { pattern, .. } => pattern.len() as u64 / 4,
        OpKind::Copy { .. } => 1,
        _ => return None,
    };
    // Items are loaded four at a time, and a counter counts whole items of the buffer that it came with.
    let of_counter = match op.kind.work()? {
        Work::Counted(count) => count.times.into(),
        _ => 1,
    };
    Some([4, of_counter].into_iter().fold(own, least_common_multiple))
}

/// What the counter of `count` holds for this many `items`.
fn unscaled(count: GpuCount, items: u64) -> u64 {
    items / u64::from(count.times) * u64::from(count.per)
}

fn cannot_be_split(ir: &Ir, target: &Target, op: &Op, store: StoreId) -> Error {
    let (buffer, node) = (ir.name_of(store), ir.labels.path(op.label));
    let what = format!("binding `{buffer}` to node `{node}`, in bytes,");
    target.binding_size_limit().error(ir.stores[store].bytes, what)
}

//! What an op reaches of each buffer that is too large for one binding, and how much of that fits one.

use super::amount::least_common_multiple;
use super::{Ir, Leaf, Op, OpKind, Part, ProgramRun, StoreId, Target, Via, Work};
use crate::shader::{Reach, ReadAt, Source};

/// A buffer, as an op reaches it through one binding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferUse {
    pub(crate) store: StoreId,
    /// The bytes of an entry.
    pub(crate) stride: u64,
    /// `None` if any item can reach any of `part`.
    pub(crate) reach: Option<Reach>,
    /// What the whole op can reach.
    part: Part,
}

impl BufferUse {
    /// Whether each section binds another part of it, if it is too large to bind whole.
    pub(super) fn has_window(self) -> bool {
        matches!(self.reach, Some(Reach::OwnItems | Reach::OnePer(_) | Reach::Packed))
    }

    /// Whether one binding from the start of the buffer holds all that `op` reaches.
    pub(super) fn fits_from_start(self, ir: &Ir, target: &Target, op: &Op) -> bool {
        let words = match self.part {
            Part::Word(word) => Some(u64::from(word) + 1),
            Part::Words(words) => Work::of(words).most_items(&ir.values),
            _ => None,
        };
        let entries = match self.reach {
            Some(Reach::OnePer(per)) => op.most_items(&ir.values).map(|it| it.div_ceil(per.into())),
            Some(Reach::OwnItems | Reach::Packed) => op.most_items(&ir.values),
            Some(Reach::Start) => return true,
            None => None,
        };
        words.is_some_and(|words| words <= target.binding_bytes() / 4)
            || entries.is_some_and(|entries| entries <= target.binding_bytes() / self.stride)
    }

    /// A window can start at each multiple of this many entries.
    pub(super) fn aligned_entries(self, target: &Target) -> u64 {
        let alignment = u64::from(target.limits.min_storage_buffer_offset_alignment).max(16);
        least_common_multiple(alignment, self.stride) / self.stride
    }

    /// What it adds to the granule of the sections.
    pub(super) fn granule(self, target: &Target) -> u64 {
        match self.reach {
            Some(Reach::OnePer(per)) => per.into(),
            _ => self.aligned_entries(target),
        }
    }

    /// The most items of a section whose window fits a binding.
    pub(super) fn most_items(self, target: &Target) -> u64 {
        let entries = target.binding_bytes() / self.stride;
        match self.reach {
            // Such a window starts at the aligned entry before the section's first.
            Some(Reach::OnePer(per)) => {
                entries.saturating_sub(self.aligned_entries(target) - 1) * u64::from(per)
            }
            Some(Reach::Packed) => entries / 2,
            _ => entries,
        }
    }

    /// The bytes of the window for a section of this many `items`.
    pub(super) fn bytes_for(self, target: &Target, items: u64) -> u64 {
        let entries = match self.reach {
            Some(Reach::OnePer(per)) => items / u64::from(per) + self.aligned_entries(target) - 1,
            Some(Reach::Packed) => 2 * items,
            _ => items,
        };
        entries.saturating_mul(self.stride)
    }

    /// The items that the whole buffer has entries for.
    pub(super) fn items_held(self, ir: &Ir) -> u64 {
        let entries = ir.stores[self.store].bytes / self.stride;
        match self.reach {
            Some(Reach::OnePer(per)) => entries.saturating_mul(per.into()),
            _ => entries,
        }
    }
}

impl ProgramRun {
    /// The buffers of its fields and of its fused maps that are too large for one binding.
    fn large_buffers(&self, ir: &Ir, target: &Target) -> Vec<(Source, BufferUse)> {
        let mut buffers = Vec::new();
        let mut add = |source, store, stride, reach, part| {
            if !target.can_bind_whole(&ir.stores[store]) {
                buffers.push((source, BufferUse { store, stride, reach, part }));
            }
        };
        for (field, facts) in self.analysis.fields.iter().enumerate() {
            let is_stored = self.fused.iter().all(|load| load.field != field);
            if let Some(buffer) =
                self.buffer(field).filter(|_| is_stored && facts.binding.is_some())
            {
                let stride = buffer.stride.into();
                add(Source::Field(field), buffer.store, stride, facts.section_reach, buffer.reach);
            }
        }
        let mut sources = (0..).map(Source::Leaf);
        for load in &self.fused {
            let mut items = load.expression.leaf_items().into_iter();
            for (leaf, source) in load.leaves.iter().zip(&mut sources) {
                let &Leaf::Buffer { store, reach: part, at } = leaf else { continue };
                let stride = items.next().expect("each buffer has an item type").size() as u64;
                let reach = match at {
                    // The source may be wider than the map, so its start need not fit where the map's does.
                    ReadAt::OwnIndex => self.analysis.fields[load.field]
                        .section_reach
                        .filter(|&reach| reach != Reach::Start),
                    ReadAt::FirstItem => Some(Reach::Start),
                };
                add(source, store, stride, reach, part);
            }
        }
        buffers
    }

    /// The buffers of which each of its sections binds a window.
    pub(crate) fn windows(&self, ir: &Ir, target: &Target) -> Vec<(Source, BufferUse)> {
        let mut buffers = self.large_buffers(ir, target);
        buffers.retain(|(_, used)| used.has_window());
        buffers
    }
}

/// Each use that `op` makes of a buffer that is too large for one binding.
pub(super) fn large_uses(ir: &Ir, target: &Target, op: &Op) -> Vec<BufferUse> {
    let mut effects = ir.effects(op);
    effects.retain(|effect| !target.can_bind_whole(&ir.stores[effect.store]));
    let mut uses = Vec::new();
    if let (OpKind::Run(run), false) = (&op.kind, effects.is_empty()) {
        uses.extend(run.large_buffers(ir, target).into_iter().map(|(_, used)| used));
        effects.retain(|effect| !matches!(effect.via, Via::Field(_) | Via::Map));
    }
    // The fields that are left are those of a fill or a copy, which runs over words.
    uses.extend(effects.iter().map(|effect| BufferUse {
        store: effect.store,
        stride: 4,
        reach: matches!(effect.via, Via::Field(_)).then_some(Reach::OwnItems),
        part: effect.reach,
    }));
    uses
}

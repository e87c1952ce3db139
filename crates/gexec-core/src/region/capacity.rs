//! Changing the capacity and the usages of a buffer, which moves it to a new wgpu buffer.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::taint::Spans;
use super::{Allocation, BufferKind, GBufferRegion, SlotContents, Storage, allocate};
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, HandleId};
use crate::base::next_serial;
use crate::device::taint::{Author, Cause, Mark, MarkKind, Recording};
use crate::device::{Backing, Gpu, Signal};

impl GBufferRegion {
    /// How many items `buffer` has room for.
    pub fn capacity<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<usize> {
        Ok((self.buffer_slot(buffer.id)?.shape.bytes() / u64::from(stride_of::<T>())) as usize)
    }

    /// Raises the capacity to at least `capacity` items. The handle, the contents and the length
    /// stay. The contents move at once, so first submit any encoder that writes them.
    pub fn reserve<T: GStruct>(&mut self, buffer: GBuffer<T>, capacity: usize) -> Result<()> {
        let bytes = (capacity as u64).saturating_mul(stride_of::<T>().into());
        self.reserve_bytes(buffer.id, bytes, bytes)
    }

    /// Lowers the capacity to `capacity` items, and frees the rest. It stops at a host-known length.
    /// The contents move at once, as in [`reserve`](Self::reserve).
    ///
    /// If a length on the GPU turns out to be larger, the buffer has overflowed.
    pub fn shrink_to<T: GStruct>(&mut self, buffer: GBuffer<T>, capacity: usize) -> Result<()> {
        let (id, slot) = (buffer.id, self.buffer_slot(buffer.id)?);
        let cure = match slot.shape.kind {
            BufferKind::Imported => Some("it is imported, so `reimport` a smaller one"),
            BufferKind::Exported => Some("it is a plan's result, so `shrink` that plan"),
            _ => None,
        };
        if let Some(cure) = cure {
            return Err(Error::invalid(self.describe(id), format!("it cannot shrink; {cure}")));
        }
        let mut bytes = (capacity as u64).saturating_mul(stride_of::<T>().into());
        for &counted in &slot.shape.counts {
            let words = self.buffer_slot(counted)?.shape.counter.map_or(0, |(_, word)| word + 1);
            bytes = bytes.max(4 * u64::from(words));
        }
        let len = if slot.shape.counter.is_some() { 0 } else { slot.length.most() };
        let capacity = bytes.div_ceil(slot.shape.stride.into()).max(len);
        if capacity >= slot.shape.capacity {
            return Ok(());
        }
        let counter = self.lasting_counter(id)?;
        self.set_capacity(id, capacity)?;
        counter.map_or(Ok(()), |counter| self.taint_if_overflowed(id, &counter))
    }

    /// Gives `buffer` more usages, such as `VERTEX` or `INDIRECT`. Its contents stay.
    pub fn add_usages<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        usages: BufferUsages,
    ) -> Result<()> {
        let id = self.storage_owner(buffer.id)?;
        let slot = self.buffer_slot(id)?;
        let all = slot.extra_usages | usages;
        match &slot.storage {
            Storage::Own(own) if own.backing.buffer.usage().contains(usages) => return Ok(()),
            _ if slot.shape.kind == BufferKind::Imported => {
                let problem = format!("it is imported without {usages:?}; create it with them");
                return Err(Error::invalid(self.describe(id), problem));
            }
            Storage::Own(own) => self.reallocate(id, own.bytes, all)?,
            _ => {}
        }
        self.buffer_slot_mut(id)?.extra_usages = all;
        Ok(())
    }

    /// Raises the capacity to the bytes `wanted`, of which those past the bytes `needed` are spare room.
    pub(crate) fn reserve_bytes(&mut self, id: HandleId, needed: u64, wanted: u64) -> Result<()> {
        let shape = &self.buffer_slot(id)?.shape;
        let [needed, wanted] = [needed, wanted].map(|bytes| bytes.div_ceil(shape.stride.into()));
        let had = shape.capacity;
        let cure = match shape.kind {
            BufferKind::Imported | BufferKind::Exported if needed <= had => return Ok(()),
            BufferKind::Imported => {
                "it is imported, so its owner must make a larger one to `reimport`"
            }
            BufferKind::Exported => "it is a plan's result, so grow that plan's input",
            _ => {
                if wanted > had {
                    self.set_capacity(id, wanted)?;
                }
                return self.buffer_slot_mut(id).map(|slot| slot.note_asked(needed));
            }
        };
        let problem = format!("{needed} items do not fit its capacity of {had}; {cure}");
        Err(Error::invalid(self.describe(id), problem))
    }

    /// Sets the capacity of a buffer that the region owns, in the items that it was made with.
    pub(crate) fn set_capacity(&mut self, id: HandleId, capacity: u64) -> Result<()> {
        let slot = self.buffer_slot(id)?;
        if let Storage::Own(_) = slot.storage {
            let bytes = capacity.saturating_mul(slot.shape.stride.into());
            self.reallocate(id, bytes, slot.extra_usages)?;
        }
        let slot = self.buffer_slot_mut(id)?;
        slot.shape.set_capacity(capacity);
        slot.asked_capacity = slot.asked_capacity.min(capacity);
        self.fit_views(id)
    }

    /// Gives `id` a new buffer of its own, with the contents and the taint of the one that it had.
    pub(super) fn reallocate(
        &mut self,
        id: HandleId,
        bytes: u64,
        usages: BufferUsages,
    ) -> Result<()> {
        let slot = self.buffer_slot(id)?;
        let what = || match slot.shape.kind {
            BufferKind::Exported => format!("the result {}", self.describe(id)),
            _ => self.describe(id),
        };
        let buffer = allocate(&self.gpu, bytes, usages, what)?;
        let new = Allocation::new(&self.gpu, Backing { buffer, offset: 0 }, bytes);
        if let Storage::Own(old) = &slot.storage {
            move_contents(&self.gpu, old, &new)?;
            old.note_successor(&new);
        }
        self.buffer_slot_mut(id)?.storage = Storage::Own(new);
        self.epoch += 1;
        Ok(())
    }

    /// Keeps the results that are views of `id` within its storage, after that has changed.
    pub(super) fn fit_views(&mut self, id: HandleId) -> Result<()> {
        self.epoch += 1;
        let Ok(own) = self.allocation(id) else { return Ok(()) };
        let (bytes, can_be_copied) =
            (own.bytes, own.backing.buffer.usage().contains(BufferUsages::COPY_SRC));
        let mut views = Vec::from_iter(self.buffer_slot(id)?.views.iter().copied());
        while let Some(view) = views.pop() {
            // A view whose plan has been dropped needs no care.
            let Ok(slot) = self.buffer_slot_mut(view) else { continue };
            if let Storage::Of { capacity, .. } = slot.storage {
                slot.shape.set_capacity(capacity.min(bytes / u64::from(slot.shape.stride)));
                slot.shape.can_be_copied = can_be_copied;
                views.extend(&slot.views);
            }
        }
        Ok(())
    }

    /// Makes `id` no view of another handle, if it is one.
    pub(super) fn leave_owner(&mut self, id: HandleId) {
        if let Some(SlotContents::Buffer(view)) =
            self.slots.get_mut(&id).map(|slot| &mut slot.contents)
            && let Storage::Of { owner, .. } = view.storage
        {
            view.storage = Storage::Absent;
            if let Ok(owner) = self.buffer_slot_mut(owner) {
                owner.views.remove(&id);
            }
        }
    }

    /// Where the counter of `id` can be read, if it has one that outlives a run.
    pub(super) fn lasting_counter(&self, id: HandleId) -> Result<Option<Backing>> {
        match self.buffer_slot(id)?.shape.counter {
            Some((counter, _)) if self.allocation(counter).is_ok() => {
                self.counter_place(id, BufferUsages::COPY_SRC)
            }
            _ => Ok(None),
        }
    }

    /// Taints `id` and its `counter` if that is past the capacity after all work so far.
    pub(super) fn taint_if_overflowed(&self, id: HandleId, counter: &Backing) -> Result<()> {
        let (gpu, capacity) = (&self.gpu, self.buffer_slot(id)?.shape.capacity as usize);
        let buffer = self.name_of(id)?;
        let [mut items, mut length] = [(); 2].map(|()| Spans::default());
        items.add_all(self, id)?;
        length.add_counter(self, id)?;
        let pending = Vec::from_iter(
            items.iter().chain(length.iter()).map(|(taint, _)| taint.expect_marks()),
        );

        let mut encoder = gpu.encoder("gexec shrink");
        let count = gpu.staging().download_words(gpu, &mut encoder, 4, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&counter.buffer, counter.offset, staging, 0, 4);
        })?;
        let run = next_serial();
        gpu.ledger().record(gpu, &mut Recording::own(&mut encoder), count, move |count| {
            let needed = count.map_or(0, |words| words[0] as usize);
            if needed > capacity {
                let error = Error::Overflow { buffer, needed, capacity };
                let cause = Arc::new(Cause { error, run, cures: Vec::new() });
                for (spans, kind) in [(items, MarkKind::Truncated), (length, MarkKind::Counter)] {
                    let mark = Mark { author: Author::default(), kind, cause: cause.clone(), run };
                    spans
                        .iter()
                        .for_each(|(taint, bytes)| taint.marks().add(mark.clone(), bytes.clone()));
                }
            }
            drop(pending);
        })?;
        gpu.submit("shrinking a buffer", encoder).map(drop)
    }
}

/// Copies as much of `old` as fits to `new`. Both start at the start of their wgpu buffers.
fn move_contents(gpu: &Gpu, old: &Allocation, new: &Allocation) -> Result<()> {
    let (from, to) = (&old.backing.buffer, &new.backing.buffer);
    let mut encoder = gpu.encoder("gexec reserve");
    let kept = from.size().min(new.bytes);
    encoder.copy_buffer_to_buffer(from, 0, to, 0, kept);
    let (from, to) = (old.memory.taint().clone(), new.memory.taint().clone());
    if from.may_have_marks() {
        let (done, pending) = (Signal::after(&encoder), to.expect_marks());
        gpu.ledger().record(gpu, &mut Recording::own(&mut encoder), done, move |_| {
            let mut marks = from.marks().clone();
            marks.remove(&(kept..u64::MAX));
            *to.marks() = marks;
            drop(pending);
        })?;
    }
    gpu.submit("moving a buffer", encoder).map(drop)
}

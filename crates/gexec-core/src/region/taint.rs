//! What the host's reads and writes have to do with taint.

use std::ops::Range;
use std::sync::Arc;

use super::{GBufferRegion, SlotContents, Storage};
use crate::base::error::Result;
use crate::base::handle::{Handle, HandleId, TextureHandle};
use crate::base::next_serial;
use crate::device::taint::{Recording, Submitter, Taint};
use crate::device::{Gpu, Signal};

/// Some ranges of memory, in any resources.
#[derive(Debug, Default)]
pub(super) struct Spans {
    spans: Vec<(Taint, Range<u64>)>,
    /// Cleaning also takes the marks off these, where growth has cured their cause.
    after_growth: Vec<(Taint, Range<u64>)>,
}

impl Spans {
    /// Adds `bytes` of the buffer `id`, unless it has no storage.
    pub(super) fn add(
        &mut self,
        region: &GBufferRegion,
        id: HandleId,
        bytes: Range<u64>,
    ) -> Result<()> {
        if !matches!(region.buffer_slot(id)?.storage, Storage::Absent) {
            let (taint, offset) = region.taint_of(id)?;
            self.spans.push((taint.clone(), offset + bytes.start..offset + bytes.end));
        }
        Ok(())
    }

    /// Adds all items within the capacity of `id`, if it is a buffer.
    pub(super) fn add_all(&mut self, region: &GBufferRegion, id: HandleId) -> Result<()> {
        match &region.slot(id)?.contents {
            SlotContents::Buffer(buffer) => self.add(region, id, 0..buffer.shape.bytes()),
            _ => Ok(()),
        }
    }

    /// Adds the levels and layers that `handle` stands for.
    pub(super) fn add_texture(
        &mut self,
        region: &GBufferRegion,
        handle: TextureHandle,
    ) -> Result<()> {
        let (slot, view) = region.texture_view(handle)?;
        let taint = slot.memory.taint();
        self.spans.extend(view.by_level().map(|layers| (taint.clone(), layers.units())));
        Ok(())
    }

    /// Adds the word that holds the length of the buffer `id`, if it is counted.
    pub(super) fn add_counter(&mut self, region: &GBufferRegion, id: HandleId) -> Result<()> {
        match region.buffer_slot(id)?.shape.counter {
            Some((counter, word)) if region.slot(counter).is_ok() => {
                let start = 4 * u64::from(word);
                self.add(region, counter, start..start + 4)
            }
            _ => Ok(()),
        }
    }

    /// Lets cleaning end the marks on all of the buffer `id` whose cause growth has cured.
    pub(super) fn add_all_after_growth(
        &mut self,
        region: &GBufferRegion,
        id: HandleId,
    ) -> Result<()> {
        let mut all = Self::default();
        all.add_all(region, id).map(|()| self.after_growth.extend(all.spans))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(Taint, Range<u64>)> {
        self.spans.iter()
    }

    /// Whether work that is recorded now may find marks here. By the time that the application
    /// submits an encoder, anything may be tainted.
    fn may_have_marks(&self, submitter: Submitter) -> bool {
        self.iter().any(|(taint, _)| submitter == Submitter::Application || taint.may_have_marks())
    }

    /// Ends the taint of these spans at this point of `encoder`, or else after all work so far.
    pub(super) fn clean(self, gpu: &Gpu, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        match encoder {
            Some(encoder) => self.clean_in(gpu, &mut Recording::of_application(encoder)),
            None if self.may_have_marks(Submitter::Gexec) => {
                let mut encoder = gpu.encoder("gexec taint");
                self.clean_in(gpu, &mut Recording::own(&mut encoder))?;
                gpu.submit("ending a taint", encoder).map(drop)
            }
            None => Ok(()),
        }
    }

    fn clean_in(self, gpu: &Gpu, recording: &mut Recording<'_>) -> Result<()> {
        if self.spans.is_empty() {
            return Ok(());
        }
        let (done, serial) = (Signal::after(recording.encoder), next_serial());
        gpu.ledger().record(gpu, recording, done, move |outcome| {
            if outcome.is_ok() {
                for (taint, bytes) in &self.after_growth {
                    taint.marks().remove_if(bytes, |mark| mark.cause.was_cured_before(serial));
                }
                for (taint, bytes) in self.iter() {
                    taint.marks().remove(bytes);
                    taint.note_write(bytes, None);
                }
            }
        })
    }

    /// A signal that fails if these spans are tainted at this point of the encoder, or `None` if
    /// they cannot be.
    pub(super) fn verdict(
        self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
    ) -> Result<Option<Arc<Signal>>> {
        if !self.may_have_marks(recording.submitter) {
            return Ok(None);
        }
        let ((verdict, trigger), done) = (Signal::new(), Signal::after(recording.encoder));
        gpu.ledger().record(gpu, recording, done, move |outcome| {
            let error_of =
                |(taint, bytes): &(Taint, _)| Some(taint.marks().find(bytes)?.cause.error.clone());
            let error = outcome.err().or_else(|| self.iter().find_map(error_of));
            trigger.fire(error.map_or(Ok(Vec::new()), Err));
        })?;
        Ok(Some(verdict))
    }
}

impl GBufferRegion {
    /// The taint of the resource behind a buffer or a texture, with the offset of the buffer in it.
    pub(crate) fn taint_of(&self, id: HandleId) -> Result<(&Taint, u64)> {
        match &self.slot(id)?.contents {
            SlotContents::Texture(texture) => Ok((texture.memory.taint(), 0)),
            _ => self.allocation(id).map(|own| (own.memory.taint(), own.backing.offset)),
        }
    }

    pub(crate) fn accept_taint_of(&self, handles: &[Handle]) -> Result<()> {
        let mut spans = Spans::default();
        for handle in handles {
            match *handle {
                Handle::Length(_) => {}
                Handle::Texture(texture) => spans.add_texture(self, texture)?,
                _ => spans.add_all(self, handle.id())?,
            }
            if matches!(handle, Handle::Buffer { .. } | Handle::Length(_)) {
                spans.add_counter(self, handle.id())?;
            }
        }
        spans.clean(&self.gpu, None)
    }
}

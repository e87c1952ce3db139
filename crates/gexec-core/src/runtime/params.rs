//! The one buffer that holds a plan's uniforms and host-known numbers.
//!
//! Each run copies it from a staging buffer of its own, within the encoder. A queue write would
//! land before all runs of a submission, and they would all see the last one's values.
//!
//! A uniform that holds the iteration number of a rolled loop has a row for each turn. One bind
//! group serves them all, with a dynamic offset.

use crate::base::arena::Arena;
use crate::base::error::Result;
use crate::codegen::{Lowered, UniformBinding, UniformId};
use crate::device::{Backing, Gpu};
use crate::ir::{Numbers, UniformData, Value};
use crate::region::{GBufferRegion, allocate};
use crate::schedule::{Cursor, CycleId};

pub(super) struct ParamBuffer {
    buffer: wgpu::Buffer,
    places: Arena<UniformId, Place>,
    bytes: Vec<u8>,
    /// Whether the GPU's copy is known to equal `bytes`.
    is_uploaded: bool,
}

/// Where one uniform lies in the buffer.
#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    /// The cycle for each of whose turns it has a row, if it has more than one.
    cycle: Option<CycleId>,
    rows: usize,
    /// The bytes from one row to the next.
    row_bytes: usize,
}

impl ParamBuffer {
    /// Shares the buffer of an `earlier` form of the plan if that is large enough.
    pub(super) fn new(gpu: &Gpu, lowered: &Lowered, earlier: Option<&Self>) -> Result<Self> {
        let alignment = gpu.limits().min_uniform_buffer_offset_alignment as usize;
        let (mut places, mut len) = (Arena::default(), 0_usize);
        for (_, uniform) in lowered.uniforms.iter() {
            let (offset, bytes) = (len.next_multiple_of(alignment), uniform.bytes as usize);
            let cycle = uniform.cycle(&lowered.ir.values);
            let rows = cycle.map_or(1, |cycle| lowered.ir.cycles[cycle].most_turns as usize);
            let row_bytes = bytes.next_multiple_of(alignment);
            places.push(Place { offset, cycle, rows, row_bytes });
            len = offset + (rows - 1) * row_bytes + bytes;
        }
        let buffer = match earlier.filter(|earlier| earlier.buffer.size() >= len as u64) {
            Some(earlier) => earlier.buffer.clone(),
            None => allocate(gpu, len as u64, wgpu::BufferUsages::empty(), || {
                "gexec parameters".to_owned()
            })?,
        };
        Ok(Self { buffer, places, bytes: vec![0; len], is_uploaded: false })
    }

    pub(super) fn shares_buffer_with(&self, other: &Self) -> bool {
        self.buffer == other.buffer
    }

    /// The buffer, offset and size of a uniform.
    pub(super) fn place(&self, lowered: &Lowered, id: UniformId) -> (&wgpu::Buffer, u64, u64) {
        (&self.buffer, self.places[id].offset as u64, lowered.uniforms[id].bytes)
    }

    /// The first `len` bytes of a uniform, as they are for the run that is being recorded.
    pub(super) fn bytes_of(&self, id: UniformId, len: u32) -> &[u8] {
        &self.bytes[self.places[id].offset..][..len as usize]
    }

    /// The dynamic offset of a uniform, for the dispatch that `cursor` has reached.
    pub(super) fn offset_at(&self, id: UniformId, cursor: &Cursor) -> u32 {
        let Place { cycle, row_bytes, .. } = self.places[id];
        cycle.map_or(0, |cycle| cursor.turn_of(cycle) * row_bytes as u32)
    }

    pub(super) fn update(
        &mut self,
        region: &GBufferRegion,
        lowered: &Lowered,
        numbers: &Numbers,
    ) -> Result<()> {
        let (ir, mut words) = (&lowered.ir, Vec::<u32>::new());
        for (id, UniformBinding { data, bytes }) in lowered.uniforms.iter() {
            let Place { offset, rows, row_bytes, .. } = self.places[id];
            for turn in 0..rows {
                let word = |&value: &Value| {
                    let rise = ir.values.cycle_of(value).map_or(0, |cycle| ir.cycles[cycle].period);
                    let number = numbers[value].saturating_add(turn as u64 * u64::from(rise));
                    u32::try_from(number).unwrap_or(u32::MAX)
                };
                let contents = match data {
                    UniformData::Region(id) => region.uniform_bytes(*id)?,
                    UniformData::Bytes(bytes) => bytes,
                    UniformData::Words(values) => {
                        words.clear();
                        words.extend(values.iter().map(word));
                        bytemuck::cast_slice(&words)
                    }
                };
                // A shader may bind only the start of a uniform.
                let contents = &contents[..contents.len().min(*bytes as usize)];
                let target = &mut self.bytes[offset + turn * row_bytes..][..contents.len()];
                // The rows change all together or not at all.
                if turn > 0 && target == contents {
                    break;
                }
                self.is_uploaded &= target == contents;
                target.copy_from_slice(contents);
            }
        }
        Ok(())
    }

    /// Records the upload, unless the GPU has these bytes and no other encoder can replace them first.
    pub(super) fn encode(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        is_alone: bool,
    ) -> Result<()> {
        if self.is_uploaded && is_alone {
            return Ok(());
        }
        gpu.staging().upload(
            gpu,
            encoder,
            &self.bytes,
            &Backing { buffer: self.buffer.clone(), offset: 0 },
        )
    }

    pub(super) fn mark_uploaded(&mut self) {
        self.is_uploaded = true;
    }

    /// Another form of the plan may have written the buffer.
    pub(super) fn forget_upload(&mut self) {
        self.is_uploaded = false;
    }
}

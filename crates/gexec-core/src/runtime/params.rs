//! The one buffer that holds a plan's uniforms and host-known numbers.
//!
//! Each run copies it from a staging buffer of its own, within the encoder. A queue write would
//! land before all runs of a submission, and they would all see the last one's values.

use crate::base::arena::Arena;
use crate::base::error::Result;
use crate::codegen::{Lowered, UniformBinding, UniformId};
use crate::device::{Backing, Gpu};
use crate::ir::{Numbers, UniformData};
use crate::region::{GBufferRegion, allocate};

pub(super) struct ParamBuffer {
    buffer: wgpu::Buffer,
    offsets: Arena<UniformId, usize>,
    bytes: Vec<u8>,
    /// Whether the GPU's copy is known to equal `bytes`.
    is_uploaded: bool,
}

impl ParamBuffer {
    pub(super) fn new(gpu: &Gpu, lowered: &Lowered) -> Result<Self> {
        let alignment = gpu.limits().min_uniform_buffer_offset_alignment as usize;
        let (mut offsets, mut len) = (Arena::default(), 0_usize);
        for (_, uniform) in lowered.uniforms.iter() {
            let offset = len.next_multiple_of(alignment);
            offsets.push(offset);
            len = offset + uniform.bytes as usize;
        }
        let buffer = allocate(gpu, len as u64, wgpu::BufferUsages::empty(), || {
            "gexec parameters".to_owned()
        })?;
        Ok(Self { buffer, offsets, bytes: vec![0; len], is_uploaded: false })
    }

    /// The buffer, offset and size of a uniform.
    pub(super) fn place(&self, lowered: &Lowered, id: UniformId) -> (&wgpu::Buffer, u64, u64) {
        (&self.buffer, self.offsets[id] as u64, lowered.uniforms[id].bytes)
    }

    pub(super) fn update(
        &mut self,
        region: &GBufferRegion,
        lowered: &Lowered,
        numbers: &Numbers,
    ) -> Result<()> {
        let mut words: Vec<u32> = Vec::new();
        for (id, UniformBinding { data, bytes }) in lowered.uniforms.iter() {
            let contents = match data {
                UniformData::Region(id) => region.uniform_bytes(*id)?,
                UniformData::Bytes(bytes) => bytes,
                UniformData::Words(values) => {
                    words.clear();
                    words.extend(
                        values
                            .iter()
                            .map(|&value| u32::try_from(numbers[value]).unwrap_or(u32::MAX)),
                    );
                    bytemuck::cast_slice(&words)
                }
            };
            // A shader may bind only the start of a uniform.
            let contents = &contents[..contents.len().min(*bytes as usize)];
            let target = &mut self.bytes[self.offsets[id]..][..contents.len()];
            self.is_uploaded &= target == contents;
            target.copy_from_slice(contents);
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
}

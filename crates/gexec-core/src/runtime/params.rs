//! The one buffer that holds a plan's uniforms and host-known numbers.
//!
//! Each run copies it from a staging buffer of its own, within the encoder. A queue write would
//! land before all runs of a submission, and they would all see the last one's values.

use std::collections::HashMap;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::graph::{Arg, Block, Lowered, Node};
use crate::region::{Backing, GBufferRegion, allocate};

pub(super) struct Params {
    buffer: wgpu::Buffer,
    /// The offset of each block that a node binds.
    offsets: HashMap<usize, u64>,
    /// The blocks that can change between runs, with their offsets.
    varying: Vec<(usize, usize)>,
    bytes: Vec<u8>,
    /// Whether the GPU's copy is known to equal `bytes`.
    is_uploaded: bool,
}

impl Params {
    pub(super) fn new<'a>(
        gpu: &Gpu,
        lowered: &Lowered,
        nodes: impl Iterator<Item = &'a Node>,
    ) -> Result<Self> {
        let alignment = gpu.limits().min_uniform_buffer_offset_alignment as usize;
        let (mut offsets, mut varying, mut bytes) = (HashMap::new(), Vec::new(), Vec::new());
        for arg in nodes.flat_map(|node| &node.args) {
            let &Arg::Block(index) = arg else { continue };
            offsets.entry(index).or_insert_with(|| {
                let offset = bytes.len().next_multiple_of(alignment);
                bytes.resize(offset + bound_size(lowered, index) as usize, 0);
                match &lowered.blocks[index].0 {
                    Block::Bytes(constant) => {
                        overwrite(&mut bytes[offset..], lowered, index, constant);
                    }
                    _ => varying.push((index, offset)),
                }
                offset as u64
            });
        }
        let buffer = allocate(gpu, bytes.len() as u64, wgpu::BufferUsages::empty(), || {
            "gexec parameters".to_owned()
        })?;
        Ok(Self { buffer, offsets, varying, bytes, is_uploaded: false })
    }

    /// The buffer, offset and size of a block.
    pub(super) fn place(&self, lowered: &Lowered, block: usize) -> (&wgpu::Buffer, u64, u64) {
        (&self.buffer, self.offsets[&block], bound_size(lowered, block))
    }

    pub(super) fn update(
        &mut self,
        region: &GBufferRegion,
        lowered: &Lowered,
        numbers: &[u64],
    ) -> Result<()> {
        let mut words: Vec<u32> = Vec::new();
        for &(index, offset) in &self.varying {
            let contents = match &lowered.blocks[index].0 {
                Block::Uniform(id) => region.uniform_bytes(*id)?,
                Block::Bytes(bytes) => bytes,
                Block::Words(values) => {
                    words.clear();
                    words.extend(
                        values
                            .iter()
                            .map(|value| u32::try_from(value.of(numbers)).unwrap_or(u32::MAX)),
                    );
                    bytemuck::cast_slice(&words)
                }
            };
            self.is_uploaded &= !overwrite(&mut self.bytes[offset..], lowered, index, contents);
        }
        Ok(())
    }

    /// Records the upload, unless the GPU has these bytes and nothing else can replace them first.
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

fn bound_size(lowered: &Lowered, block: usize) -> u64 {
    lowered.blocks[block].1.next_multiple_of(16)
}

/// Writes as much of `contents` as the block binds, and tells whether that changed it.
fn overwrite(target: &mut [u8], lowered: &Lowered, block: usize, contents: &[u8]) -> bool {
    let contents = &contents[..contents.len().min(bound_size(lowered, block) as usize)];
    let target = &mut target[..contents.len()];
    let changes = target != contents;
    target.copy_from_slice(contents);
    changes
}

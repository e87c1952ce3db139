//! The programs and shorthands that several topics use.

use std::fmt::Debug;

use gexec::prelude::*;
use gexec::texel::R32Uint;
use gexec::{Error, Result, wgpu};
use gexec_tests::baseline;

pub(crate) type Words = GBuffer<u32>;
pub(crate) type Count = GUniform<u32>;
pub(crate) type Image = GTexture<R32Uint, 2>;

pub(crate) fn new_region() -> GBufferRegion {
    GBufferRegion::new(baseline())
}

pub(crate) fn encoder(region: &GBufferRegion) -> wgpu::CommandEncoder {
    region.gpu().device().create_command_encoder(&Default::default())
}

pub(crate) fn submit(region: &GBufferRegion, encoder: wgpu::CommandEncoder) {
    region.gpu().queue().submit([encoder.finish()]);
}

/// A zeroed buffer of the application's own.
pub(crate) fn own_buffer(region: &GBufferRegion, bytes: u64) -> wgpu::Buffer {
    use wgpu::BufferUsages as Usages;
    region.gpu().device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes,
        usage: Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST,
        mapped_at_creation: false,
    })
}

pub(crate) fn push_ones(count: u32) -> GProgram<(), Words> {
    GProgram::each("push", move |_| count, "data_push(1u);").unwrap()
}

/// Pushes ten ones into room for four, and writes their sum, which is therefore tainted.
pub(crate) fn truncated_sum() -> GExecution<(), Words, ()> {
    GExecution::build(|graph, _, total| {
        let ones = graph.transient(Size::counted(4))?;
        graph.add(push_ones(10), ones)?;
        let sum = graph.add(reduce::sum(), ones)?;
        graph.copy(sum, total)
    })
}

/// Asserts that a read failed because of an overflow.
#[track_caller]
pub(crate) fn assert_tainted<T: Debug>(outcome: Result<T>) {
    assert!(matches!(outcome, Err(Error::Overflow { .. })), "not an overflow: {outcome:?}");
}

pub(crate) fn plan_of<R: GLayout>(
    region: &mut GBufferRegion,
    build: impl Fn(&mut Graph<'_>) -> Result<R> + Send + Sync + 'static,
) -> Result<GPlan<R>> {
    GExecution::<(), ()>::build(move |graph, _, ()| build(graph)).compile(region, &(), ())
}

/// Pushes as many ones as its uniform says.
pub(crate) fn push_count() -> GProgram<(), (Count, Words)> {
    GProgram::<(), (Count, Words)>::each("push", |l| l.0, "_1_push(1u);").unwrap()
}

/// Empties `found`, and pushes `n` ones to it.
pub(crate) fn refill(graph: &mut Graph<'_>, n: Count, found: Words) -> Result<()> {
    graph.set_len(found, 0)?;
    graph.add(push_count(), (n, found)).map(drop)
}

/// `n` ones in a transient with room for four.
pub(crate) fn ones_in_room_for_four(graph: &mut Graph<'_>, n: Count) -> Result<Words> {
    let found = graph.transient(Size::counted(4))?;
    refill(graph, n, found).map(|()| found)
}

/// `body`, in one invocation.
pub(crate) fn once<L: GLayout>(name: &str, body: &str) -> GProgram<(), L> {
    GProgram::<(), L>::each(name, |_| 1, body).unwrap()
}

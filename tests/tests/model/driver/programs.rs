//! The model's own programs. They are few, so that nearly every pipeline comes from the cache.
//! Most take a pointer to `src`, which keeps maps from being fused into them in ever new ways.

use std::sync::LazyLock;

use gexec::ShaderFiles;
use gexec::prelude::*;

pub(super) type Words = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(super) struct Transfer<T = u32> {
    pub src: Words,
    pub dst: GBuffer<T>,
    pub addend: GUniform<u32>,
}

type Program<L> = LazyLock<GProgram<(), L>>;

/// Each plan has a file of its own for this program, which [`edit_assign`] writes.
pub(super) fn assign(files: &ShaderFiles) -> GProgram<(), Transfer> {
    let builder = GProgram::<(), Transfer>::builder("assign").over(|_, l| l.src);
    builder.each_file(files, "assign.wgsl").unwrap()
}

/// Without a factor, the text has an error.
pub(super) fn edit_assign(files: &ShaderFiles, factor: Option<u32>) {
    let factor = factor.map_or("missing".to_owned(), |factor| format!("{factor}u"));
    files.set("assign.wgsl", format!("dst[i] = src[i] * {factor} + addend;"));
}

/// Its workgroups are so small that a large capacity makes its dispatch indirect.
pub(super) static MIX: Program<Transfer> = LazyLock::new(|| {
    let body = "if src_len() > 0u { dst[i] = dst[i] * 5u + src[i % src_len()]; }";
    let builder = GProgram::<(), Transfer>::builder("mix").over(|_, l| l.dst);
    builder.workgroup_size([1; 3]).each(body).unwrap()
});

pub(super) static MIRROR: Program<Transfer> = LazyLock::new(|| {
    let kernel = "@compute @workgroup_size(8)
        fn main(@builtin(local_invocation_index) lane: u32) {
            let i = 8u * workgroup_index + lane;
            if i >= item_count() { return; }
            var item = 1u;
            if src_len() > 0u { item = *(&src[src_len() - 1u - i % src_len()]); }
            dst[i] = item;
        }";
    let builder = GProgram::<(), Transfer>::builder("mirror").over(|_, l| l.dst);
    builder.overwrites("dst").kernel(kernel).unwrap()
});

pub(super) static SPARSE: Program<Transfer> = LazyLock::new(|| {
    let body = "let x = *(&src[i]); if x % 3u == 0u && i < dst_len() { dst[i] = x + 1u; }";
    GProgram::<(), Transfer>::each("sparse", |l| l.src, body).unwrap()
});

pub(super) static DECIDE: Program<Transfer> = LazyLock::new(|| {
    let body = "var sum = loop_iteration();
        for (var j = 0u; j < src_len(); j++) { sum += *(&src[j]); }
        dst[0] = sum % 2u;";
    GProgram::<(), Transfer>::each("decide", |_| 1, body).unwrap()
});

pub(super) static PUSH: Program<Transfer> = LazyLock::new(push);

pub(super) static PUSH_PAIRS: Program<Transfer<[u32; 2]>> = LazyLock::new(push);

/// One invocation pushes all the items, so their order is fixed.
fn push<T: GStruct>() -> GProgram<(), Transfer<T>> {
    let body = "for (var j = 0u; j < min(src_len(), 9u) && dst_len() < 20u; j++) {
        let x = *(&src[j]);
        if x % 4u != 1u { dst_push(dst_item(x + 2u)); }
    }";
    GProgram::<(), Transfer<T>>::each("push", |_| 1, body).unwrap()
}

pub(super) static PREFIX: Program<(Words, GUniform<u32>)> = LazyLock::new(|| {
    GProgram::<(), (Words, GUniform<u32>)>::each("prefix", |l| l.1, "_0[i] = i + 9u;").unwrap()
});

pub(super) static BUMP: Program<(Words, GLength)> = LazyLock::new(|| {
    let shader = "@group(0) @binding(0) var<storage, read_write> _0: array<u32>;
        @group(1) @binding(5) var<uniform> _1: u32;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x < _1 { _0[id.x] += 7u; }
        }";
    GProgram::<(), (Words, GLength)>::builder("bump").over(|_, l| l.0).wgsl(shader).unwrap()
});

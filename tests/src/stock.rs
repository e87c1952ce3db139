//! Ways to put one stock program through many lengths without compiling it again.

use std::fmt::Debug;

use gexec::Result;
use gexec::prelude::*;
use gexec_primitives::tuning::with_overrides;

use crate::*;

/// More than one workgroup takes alone, on any device.
pub const LARGE: usize = 70_001;

/// Both `on_both_paths` and [`with_stalls`].
pub fn also_with_stalls(mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    on_both_paths(&mut test);
    with_stalls(test);
}

/// Like `on_both_paths`, with every third tile withholding its results.
pub fn with_stalls(mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    println!("with stalled tiles");
    on_both_paths(|region| {
        with_overrides(&[("stall_period", 3), ("chain_polls", 2)], || {
            assert_tiles_stall(region)?;
            test(region)
        })
    });
}

/// Both kernels that look back must do so for [`LARGE`] inputs, and withhold results while they do.
fn assert_tiles_stall(region: &mut GBufferRegion) -> Result<()> {
    let input = region.buffer::<u32>(LARGE)?;
    let can_sort = region.gpu().limits().max_storage_buffer_binding_size >= 4 * LARGE as u64;
    for program in [Some(scan::inclusive()), can_sort.then(sort::keys)].into_iter().flatten() {
        let explanation = program.compile(region, &(), input)?.explain();
        let stalls = |wgsl: &str| {
            wgsl.contains("const STALL_PERIOD = 3u") && wgsl.contains("tile % STALL_PERIOD != 0u")
        };
        assert!(explanation.shaders().any(|(_, wgsl)| stalls(wgsl)), "no stalls in {explanation}");
    }
    region.free(&input)
}

/// Lengths round the edges of quads and of every tile size in use, up to `most`, longest first so
/// that a stale tail would show.
pub fn edge_lengths(most: usize) -> Vec<usize> {
    let tiles = [256, 512, 1024, 1536, 2048, 3072, 4096, 6144, 7680, 8192, 16384];
    let edges = tiles.into_iter().flat_map(|tile| [tile - 1, tile, tile + 1]);
    let mut lengths: Vec<usize> =
        (0..6).chain(edges).chain([most]).filter(|&len| len <= most).collect();
    lengths.reverse();
    lengths
}

/// Compares `program` with `twin` on prefixes of `data`: in a small buffer, and in large ones with
/// the length on the host and on the GPU.
pub fn check<T: GStruct, U: GStruct + PartialEq + Debug>(
    region: &mut GBufferRegion,
    program: &GExecution<(), GBuffer<T>, GBuffer<U>>,
    data: &[T],
    twin: impl Fn(&[T]) -> Vec<U>,
) -> Result<()> {
    let inputs = [
        ("small", region.upload(&data[..300])?),
        ("host", region.upload(data)?),
        ("GPU", counted(region, data, 9)?),
    ];
    for (kind, input) in inputs {
        check_lengths(region, program, input, data, &twin, kind)?;
    }
    Ok(())
}

/// Like [`check`], in the large buffer with its length on the host alone.
pub fn check_large<T: GStruct, U: GStruct + PartialEq + Debug>(
    region: &mut GBufferRegion,
    program: &GExecution<(), GBuffer<T>, GBuffer<U>>,
    data: &[T],
    twin: impl Fn(&[T]) -> Vec<U>,
) -> Result<()> {
    let input = region.upload(data)?;
    let mut plan = program.compile(region, &(), input)?;
    for len in [data.len(), 4097, 3, 0] {
        region.set_len(input, len)?;
        plan.run(region)?.wait()?;
        assert_same(
            &read(region, plan.output())?,
            &twin(&data[..len]),
            format_args!("{len} items"),
        );
    }
    Ok(())
}

fn check_lengths<T: GStruct, U: GStruct + PartialEq + Debug>(
    region: &mut GBufferRegion,
    program: &GExecution<(), GBuffer<T>, GBuffer<U>>,
    input: GBuffer<T>,
    data: &[T],
    twin: impl Fn(&[T]) -> Vec<U>,
    kind: &str,
) -> Result<()> {
    let mut plan = program.compile(region, &(), input)?;
    for len in edge_lengths(region.capacity(input)?.min(data.len())) {
        region.set_len(input, len)?;
        plan.run(region)?.wait()?;
        assert_same(
            &read(region, plan.output())?,
            &twin(&data[..len]),
            format_args!("{len} items, {kind} buffer"),
        );
    }
    Ok(())
}

/// The inclusive scan on the CPU.
pub fn running<T: Copy>(data: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let step = |total: &mut T, &item| {
        *total = combine(*total, item);
        Some(*total)
    };
    data.iter().scan(identity, step).collect()
}

/// Seeded items of any bits.
pub fn random<T: GStruct>(seed: u64, len: usize) -> Vec<T> {
    bytemuck::pod_collect_to_vec(&random_words(seed, len * size_of::<T>() / 4))
}

/// Seeded floats from −1 to 1.
pub fn random_floats(seed: u64, len: usize) -> Vec<f32> {
    random::<i32>(seed, len).into_iter().map(|word| word as f32 / i32::MAX as f32).collect()
}

/// The sum of arrays of more than four words, each word on its own, as a loop.
pub fn sum_of_arrays<const WORDS: usize>() -> Operator<[u32; WORDS]> {
    Operator::new("add(a, b)", [0; WORDS]).helpers(&format!(
        "fn add(a: array<u32, {WORDS}>, b: array<u32, {WORDS}>) -> array<u32, {WORDS}> {{
            var sum = a;
            for (var k = 0u; k < {WORDS}u; k++) {{ sum[k] += b[k]; }}
            return sum;
        }}"
    ))
}

/// [`sum_of_arrays`] on the CPU.
pub fn add_arrays<const WORDS: usize>(a: [u32; WORDS], b: [u32; WORDS]) -> [u32; WORDS] {
    std::array::from_fn(|k| a[k].wrapping_add(b[k]))
}

/// The map `x ↦ scale · x + shift`. Composing these does not commute.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, GStruct)]
pub struct Affine {
    /// The factor.
    pub scale: u32,
    /// What is then added.
    pub shift: i32,
}

impl Affine {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self { scale: 1, shift: 0 };

    /// Seeded maps.
    pub fn random(seed: u64, len: usize) -> Vec<Self> {
        // Odd scales, so that no product forgets the items before it.
        random::<Self>(seed, len)
            .into_iter()
            .map(|item| Self { scale: item.scale | 1, ..item })
            .collect()
    }

    /// [`Self::then`] on the GPU.
    pub fn operator() -> Operator<Self> {
        let helper = "fn then(a: Affine, b: Affine) -> Affine {
            return Affine(a.scale * b.scale, a.shift * i32(b.scale) + b.shift);
        }";
        Operator::new("then(a, b)", Self::IDENTITY).helpers(helper)
    }

    /// This map, and then `next`.
    pub fn then(self, next: Self) -> Self {
        let shift = self.shift.wrapping_mul(next.scale as i32).wrapping_add(next.shift);
        Self { scale: self.scale.wrapping_mul(next.scale), shift }
    }
}

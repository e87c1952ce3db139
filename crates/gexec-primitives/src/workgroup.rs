use gexec::{GLayout, GStruct, Gpu, Params, ProgramBuilder};
use gexec_shaders::shared as wgsl;

use crate::operator::Operator;
use crate::stock::words_of;
use crate::tuning::{Lanes, Tuning};

/// Larger items are combined in loops, because every copy of their operator takes long to compile.
const MOST_UNROLLED_WORDS: u32 = 4;

/// Gives a [`kernel`](ProgramBuilder::kernel) the scans and reductions that the stock programs
/// are made of. They use subgroup operations where the device has them.
///
/// | WGSL | Meaning |
/// | --- | --- |
/// | `workgroup_ids` | the type of a parameter that the entry point must take |
/// | `join_workgroup(ids) -> u32` | to be called first; gives the invocation's place in every scan |
/// | `workgroup_scan(item)` | a struct of `exclusive`, `inclusive` and `total` |
/// | `workgroup_reduce(item)` | the total, for every invocation |
/// | `subgroup_scan(item)`, `subgroup_reduce(item)` | the same within a subgroup |
/// | `subgroup_lanes()`, `subgroup_lane` | the subgroup's size, 1 without subgroups, and the place in it |
/// | `op_combine(a, b)`, `op_identity()` | the operator |
/// | `WORKGROUP_THREADS` | the size to give `@workgroup_size` |
///
/// All invocations must make each call together, as for `workgroupBarrier`. Names that start with
/// `workgroup_`, `subgroup_` or `op_` are reserved.
///
/// ```
/// use gexec::prelude::*;
///
/// // Each item's share of its tile of 64.
/// let shares = GProgram::<(), GBuffer<f32>>::builder("shares")
///     .over(|_, data| *data)
///     .collectives(&Operator::<f32>::sum(), 64)
///     .kernel(
///         "@compute @workgroup_size(WORKGROUP_THREADS)
///         fn main(ids: workgroup_ids) {
///             let i = workgroup_index * WORKGROUP_THREADS + join_workgroup(ids);
///             var item = 0.0;
///             if i < item_count() { item = data[i]; }
///             let total = workgroup_reduce(item);
///             if i < item_count() { data[i] = item / total; }
///         }",
///     )?;
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(shares.apply(&gpu, &[1.0, 3.0])?, [0.25, 0.75]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub trait Collectives: sealed::Sealed {
    /// Declares them for `operator` and a workgroup of `threads` invocations: a power of two, or a
    /// multiple of 128. Any other number is an error when the program is made.
    #[must_use]
    fn collectives<T: GStruct>(self, operator: &Operator<T>, threads: u32) -> Self;
}

mod sealed {
    pub trait Sealed {}
}

impl<P, L> sealed::Sealed for ProgramBuilder<P, L> {}

impl<P: Params, L: GLayout> Collectives for ProgramBuilder<P, L> {
    fn collectives<T: GStruct>(self, operator: &Operator<T>, threads: u32) -> Self {
        declare(self, operator, threads, Lanes::ANY).helpers(wgsl::THREADS_CHECK)
    }
}

/// Like [`Collectives::collectives`], for the lanes that `gpu` can have.
pub(crate) fn collectives_for<P: Params, L: GLayout, T: GStruct>(
    gpu: &Gpu,
    builder: ProgramBuilder<P, L>,
    operator: &Operator<T>,
    threads: u32,
) -> ProgramBuilder<P, L> {
    let tuning = Tuning::of(gpu);
    let builder = declare(builder, operator, threads, tuning.lanes()).uninit_workgroup_memory();
    match tuning.unrolls_collectives {
        0 => builder.constant("workgroup_unrolls", false),
        _ => builder,
    }
}

fn declare<P: Params, L: GLayout, T: GStruct>(
    builder: ProgramBuilder<P, L>,
    operator: &Operator<T>,
    threads: u32,
    lanes: Lanes,
) -> ProgramBuilder<P, L> {
    operator
        .declare(builder)
        .constant("WORKGROUP_THREADS", threads)
        .constant("workgroup_unrolls", words_of::<T>() <= MOST_UNROLLED_WORDS)
        .constant("SUBGROUP_LEAST", lanes.least)
        .constant("SUBGROUP_MOST", lanes.most)
        .helpers(wgsl::SUBGROUP)
        .helpers(wgsl::WORKGROUP)
}

/// The workgroup memory that collectives of `T` take, at most.
pub(crate) fn collective_bytes<T>(tuning: &Tuning, threads: u32) -> u32 {
    let slots = threads.div_ceil(if tuning.has_subgroups == 1 { tuning.least_lanes } else { 1 });
    (slots + slots.div_ceil(8)).saturating_mul(size_of::<T>() as u32).saturating_add(32)
}

/// `wanted` threads, or as many fewer as let collectives of `T` fit the device.
pub(crate) fn threads_for<T>(tuning: &Tuning, wanted: u32) -> u32 {
    let mut threads = wanted.min(tuning.most_threads);
    while threads > 4 && collective_bytes::<T>(tuning, threads) + 64 > tuning.workgroup_bytes {
        threads = threads.next_power_of_two() / 2;
    }
    threads
}

//! What the solver's programs have in common.

use gexec::ProgramBuilder;
use gexec::prelude::*;

use crate::wgsl;

/// A program over a grid, whose layout has a field `grid`.
pub(crate) fn over_grid<L: GLayout>(
    name: &str,
    size: [u32; 3],
    helpers: &[&str],
) -> ProgramBuilder<(), L> {
    let builder = GProgram::builder(name).over(move |_, _| size).workgroup_size(workgroup(size));
    helpers.iter().fold(builder.helpers(wgsl::GRID), |builder, source| builder.helpers(source))
}

/// `THREADS` in the solver's kernels: 256, or 128 on a device that allows no more.
pub(crate) fn kernel_threads(gpu: &Gpu) -> u32 {
    let limits = gpu.limits();
    let most =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    if most >= 256 { 256 } else { 128 }
}

/// One of few shapes, so that grids share pipelines, and none that is wasted on a flat axis.
fn workgroup(size: [u32; 3]) -> [u32; 3] {
    match size {
        [1, _, z] if z > 1 => [1, 16, 16],
        [_, 1, z] if z > 1 => [16, 1, 16],
        [x, _, z] if x % 32 == 0 && z > 1 => [32, 4, 2],
        _ => [16, 16, 1],
    }
}

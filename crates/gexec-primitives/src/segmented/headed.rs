//! What a segmented kernel scans.

use bytemuck::{Pod, Zeroable};
use gexec::{GBuffer, GLayout, GLength, GStruct, Graph, Result, WgslType};
use gexec_shaders::segmented as wgsl;

use crate::marks::Marks;
use crate::operator::Operator;
use crate::tiles::{Builder, Shape, Tiles, is_wide};

/// A `value` and a count of `heads`: see `operator.wgsl`. The count is padded to the size of a
/// value, which meets any alignment that WGSL gives `T`.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Headed<T>([T; 2]);

impl<T: GStruct> GStruct for Headed<T> {
    fn wgsl_type() -> WgslType {
        WgslType::structure::<Self>("op_headed")
            .field::<T>("value", 0)
            .field::<u32>("heads", size_of::<T>())
            .finish()
    }
}

/// A kernel on `loads.wgsl`, whose layout `L` has `input` and `marks`.
pub(super) struct Kernel<'a, T, K, L> {
    pub(super) operator: &'a Operator<T>,
    pub(super) marks: Marks<K>,
    pub(super) over: GLength,
    /// The most items that `over` can have.
    pub(super) capacity: usize,
    pub(super) layout: L,
    /// The output whose length is the number of segments, if there is one.
    pub(super) counted: Option<GBuffer<T>>,
}

impl<T: GStruct, K: GStruct, L: GLayout> Kernel<'_, T, K, L> {
    /// `finish` adds the kernel's `tile_finish`, constants and promises.
    pub(super) fn add(
        self,
        graph: &mut Graph<'_>,
        finish: impl Fn(Builder<Headed<T>, L>) -> Builder<Headed<T>, L>,
    ) -> Result<()> {
        let Self { operator, marks, over, capacity, layout, counted } = self;
        let operator = &operator
            .lifted("op_combine_segments(a, b)", |identity| Headed([identity, T::zeroed()]))
            .helpers(wgsl::OPERATOR);
        let describe = &|builder| finish(marks.declare(builder).helpers(wgsl::LOADS));
        let shape = Shape::of_scan::<Headed<T>>(graph);
        let kernel = Tiles { name: "tiles", operator, shape, over, capacity, layout, describe };
        if operator.needs_fixed_order || is_wide::<Headed<T>>(graph) || kernel.counts_apart(graph) {
            // Two kernels then read the marks, and must agree on them.
            graph.materialize(marks.buffer)?;
        }
        match counted {
            Some(output) => kernel.add_counting(graph, output, "x.heads"),
            None => kernel.add(graph),
        }
    }
}

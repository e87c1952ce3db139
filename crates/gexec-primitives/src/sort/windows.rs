//! The kernel that sorts short segments in workgroup memory.

use gexec::{GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::sort as wgsl;

use super::Order;
use super::column::Column;
use crate::stock::words_of;
use crate::tiles::with_votes;
use crate::tuning::Tuning;

#[derive(Clone, Copy, GLayout)]
struct Layout<I, V> {
    offsets: GBuffer<u32>,
    heads: GBuffer<u32>,
    items: GBuffer<I>,
    sorted_items: GBuffer<I>,
    /// These two are unbound in a sort without values.
    values: GBuffer<V>,
    sorted_values: GBuffer<V>,
}

/// The shape of a window, fitted to the device and to what is sorted.
#[derive(Clone, Copy)]
pub(super) struct Windows {
    order: Order,
    threads: u32,
    rows: u32,
    /// There is more to move than the bits that count.
    has_payload: bool,
}

impl Windows {
    pub(super) fn new<I>(tuning: &Tuning, order: Order, has_values: bool) -> Self {
        let has_payload = has_values || 32 * words_of::<I>() != order.bits;
        // The bounds of the segments take less than another byte for each item.
        let item_bytes = 4 * (order.key_words + u32::from(has_payload)) + 1;
        let rows = tuning.window_rows.min(16);
        let fitting = (tuning.workgroup_bytes / (item_bytes * rows)).min(tuning.most_threads);
        Self { order, threads: tuning.window_threads.min(fitting) / 32 * 32, rows, has_payload }
    }

    /// The length of the longest segment that it sorts.
    pub(super) fn items(self) -> u32 {
        self.threads * self.rows
    }

    /// Writes all of the output but the longer segments. `heads` has a bit for each offset.
    pub(super) fn add<I: GStruct, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        (offsets, heads): (GBuffer<u32>, GBuffer<u32>),
        items: Column<I>,
        values: Option<Column<V>>,
    ) -> Result<()> {
        let builder = self.order.declare_ordinals(GProgram::<(), Layout<I, V>>::builder("windows"));
        let program = with_votes(builder, &Tuning::of(graph.gpu()))
            .over(|_, layout| layout.sorted_items)
            .tile(self.items() / 2)
            .alias::<I>("sort_item")
            .constant("WORKGROUP_THREADS", self.threads)
            .constant("ROWS", self.rows)
            .constant("HAS_PAYLOAD", self.has_payload)
            .constant("HAS_VALUES", values.is_some())
            .overwrites("sorted_items")
            .overwrites("sorted_values")
            .uninit_workgroup_memory()
            .helpers(wgsl::WINDOW_BOUNDS)
            .kernel(wgsl::WINDOWS)?;
        let layout = Layout {
            offsets,
            heads,
            items: items.input,
            sorted_items: items.output,
            values: values.map_or(heads.cast(), |values| values.input),
            sorted_values: values.map_or(heads.cast(), |values| values.output),
        };
        graph.add(program, layout).map(drop)
    }
}

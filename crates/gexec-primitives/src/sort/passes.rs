//! The passes of a radix sort, each of which moves all items by one digit.

use bytemuck::{Pod, Zeroable};
use gexec::unstable::Hooks;
use gexec::{
    Atomic, GBuffer, GLayout, GLength, GProgram, GStruct, GUniform, Graph, ProgramBuilder, Result,
    Size,
};
use gexec_derive::{GLayout, GStruct};
use gexec_shaders::sort as wgsl;

use super::Order;
use super::column::Column;
use super::shape::{DIGITS, SortShape};
use crate::operator::Operator;
use crate::stock::words_of;
use crate::tiles::with_chain;
use crate::tuning::Tuning;
use crate::workgroup::collectives_for;

/// The storage bindings of a pass that moves items and values.
pub(super) const BINDINGS_WITH_VALUES: u32 = 6;
/// The words of a cache line, with which `counts`, `chain` and the tiles of segments are padded.
const LINE_WORDS: usize = 32;

/// The uniform `order` of `digits.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[gexec(rename = "sort_order")]
pub(super) struct Digits {
    flip: [u32; 2],
    bits: u32,
    rounds: u32,
    pass_index: u32,
    _padding: u32,
}

impl Digits {
    pub(super) fn of(order: Order, pass_index: u32) -> Self {
        let flip = [order.flip as u32, (order.flip >> 32) as u32];
        Self { flip, bits: order.bits, rounds: order.rounds(), pass_index, _padding: 0 }
    }
}

/// Declares `digits.wgsl` and `chain_layout.wgsl`.
pub(super) fn declare_digits<I: GStruct, L: GLayout>(
    builder: ProgramBuilder<(), L>,
    order: Order,
    value_words: u32,
    is_segmented: bool,
) -> ProgramBuilder<(), L> {
    builder
        .alias::<I>("sort_item")
        .constant("ITEM_WORDS", words_of::<I>())
        .constant("VALUE_WORDS", value_words)
        .constant("KEY_WORDS", order.key_words)
        .constant("IS_FLOAT", order.is_float)
        .constant("IS_SEGMENTED", is_segmented)
        .helpers(wgsl::DIGITS)
        .helpers(wgsl::CHAIN_LAYOUT)
}

/// The size of `counts` for that many `segments`.
pub(super) fn counts_words(order: Order, segments: Size) -> Size {
    segments * (order.rounds() * DIGITS) as usize + LINE_WORDS
}

/// The size of `chain` for that many `tiles`.
pub(super) fn chain_words(tiles: usize, is_segmented: bool) -> usize {
    LINE_WORDS + tiles * (DIGITS as usize + if is_segmented { LINE_WORDS } else { 0 })
}

/// How the items are cut into tiles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tiling {
    /// They are one tile, so one pass does all rounds.
    Alone,
    /// From the first item to the last.
    Whole,
    /// `chain` describes each tile, and the items outside those are left alone.
    Segments,
}

/// What all passes of one sort share.
#[derive(Clone, Copy)]
pub(super) struct Passes {
    pub(super) order: Order,
    pub(super) shape: SortShape,
    pub(super) tiling: Tiling,
    /// The items, or the tiles of segments.
    pub(super) over: GLength,
    pub(super) counts: GBuffer<u32>,
    pub(super) chain: GBuffer<u32>,
}

/// One pass from items of `I` to items of `O`, each with values of `V` or without.
pub(super) struct Pass<I, O, V> {
    pub(super) index: u32,
    pub(super) from: (GBuffer<I>, Option<GBuffer<V>>),
    pub(super) to: (GBuffer<O>, Option<GBuffer<V>>),
    /// It writes only the values.
    pub(super) drops_items: bool,
}

/// A pass without values, or of one tile, leaves some of these unbound.
#[derive(Clone, Copy, GLayout)]
struct Layout<I, O, V> {
    items: GBuffer<I>,
    sorted_items: GBuffer<O>,
    values: GBuffer<V>,
    sorted_values: GBuffer<V>,
    counts: GBuffer<u32>,
    chain: GBuffer<Atomic<u32>>,
    order: GUniform<Digits>,
}

impl Passes {
    /// Adds all passes, which write a spare buffer and the output in turn.
    pub(super) fn add_all<I: GStruct, V: GStruct>(
        &self,
        graph: &mut Graph<'_>,
        items: Column<I>,
        values: Option<Column<V>>,
    ) -> Result<()> {
        let passes = if self.tiling == Tiling::Alone { 1 } else { self.order.rounds() };
        let items = items.stations(graph, passes)?;
        let values = values.map(|values| values.stations(graph, passes)).transpose()?;
        let station = |at: u32| (items[at as usize], values.as_ref().map(|all| all[at as usize]));
        (0..passes).try_for_each(|index| {
            let (from, to) = (station(index), station(index + 1));
            self.add(graph, Pass { index, from, to, drops_items: false })
        })
    }

    pub(super) fn add<I: GStruct, O: GStruct, V: GStruct>(
        &self,
        graph: &mut Graph<'_>,
        pass: Pass<I, O, V>,
    ) -> Result<()> {
        let program = self.program(graph, &pass)?;
        let layout = Layout {
            items: pass.from.0,
            sorted_items: pass.to.0,
            values: pass.from.1.unwrap_or(self.counts.cast()),
            sorted_values: pass.to.1.unwrap_or(self.counts.cast()),
            counts: self.counts,
            chain: self.chain.atomic(),
            order: graph.uniform(Digits::of(self.order, pass.index))?,
        };
        graph.add(program, layout).map(drop)
    }

    fn program<I: GStruct, O: GStruct, V: GStruct>(
        &self,
        graph: &Graph<'_>,
        pass: &Pass<I, O, V>,
    ) -> Result<GProgram<(), Layout<I, O, V>>> {
        let (tuning, Self { order, shape, tiling, over, .. }) = (Tuning::of(graph.gpu()), *self);
        let value_words = pass.from.1.map_or(0, |_| words_of::<V>());
        let is_bare_key = 32 * (words_of::<I>() + value_words) == order.bits;
        let is_indexed_word = order.has_indices && (order.key_words, order.bits) == (1, 32);
        let can_be_checked = is_bare_key || is_indexed_word;
        let by_atomics = can_be_checked && tiling != Tiling::Alone && tuning.sort_by_atomics == 1;

        let builder = GProgram::builder(if tiling == Tiling::Alone { "rounds" } else { "round" });
        let builder =
            declare_digits::<I, _>(builder, order, value_words, tiling == Tiling::Segments);
        let sums = Operator::<[u32; 2]>::sum();
        let mut builder = collectives_for(graph.gpu(), builder, &sums, shape.threads)
            .over(move |_, _| over)
            .alias::<O>("sorted_item")
            .alias::<V>("sort_value")
            .constant("SORTED_ITEM_WORDS", words_of::<O>())
            .constant("DROPS_ITEMS", pass.drops_items)
            .constant("ROWS", shape.rows)
            .constant("WANTS_BALLOTS", shape.by_ballots)
            .constant("RANKS_BY_ATOMICS", by_atomics)
            .constant("IS_ALONE", tiling == Tiling::Alone)
            .helpers(wgsl::RANK);
        builder = match tiling {
            Tiling::Segments => builder.tile(1),
            Tiling::Alone | Tiling::Whole => builder
                .tile(shape.items())
                .overwrites("sorted_items")
                .overwrites("sorted_values")
                .may_be_left_out(),
        };
        if tiling != Tiling::Alone {
            builder = with_chain(builder, &tuning, tuning.sort_window);
            builder = builder.helpers(wgsl::LOOK_BACK).helpers(wgsl::PASSES);
        }
        if by_atomics {
            builder = builder.constant("REVERSES_ATOMICS", tuning.reverses_atomics == 1);
            builder = builder.helpers(wgsl::REPAIR);
        }
        builder.kernel(wgsl::SCATTER)
    }
}

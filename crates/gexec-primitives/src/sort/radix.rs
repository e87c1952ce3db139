//! The dispatches of a radix sort: one count of all digits, and a round for each 8 bits.

use bytemuck::{Pod, Zeroable};
use gexec::unstable::Hooks;
use gexec::{
    Atomic, Error, GBuffer, GLayout, GProgram, GStruct, GUniform, Graph, ProgramBuilder, Result,
};
use gexec_derive::{GLayout, GStruct};
use gexec_shaders::{shared, sort as wgsl};

use super::Order;
use super::shape::{DIGITS, SortShape};
use crate::operator::Operator;
use crate::stock::{output_like, words_of};
use crate::tiles::{Shape, with_chain};
use crate::tuning::Tuning;
use crate::workgroup::collectives_for;

/// The words that link tiles have 30 bits for a count.
const MOST_ITEMS: usize = (1 << 30) - 1;
/// `CHAIN_HEAD` in WGSL.
const CHAIN_HEAD: usize = 32;
/// The storage bindings of a [`Round`] that uses all its fields.
pub(super) const BINDINGS_WITH_VALUES: u32 = 6;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[gexec(rename = "sort_order")]
struct Digits {
    flip: u64,
    bits: u32,
    round: u32,
}

impl Digits {
    fn of(order: Order, round: u32) -> Self {
        Self { flip: order.flip, bits: order.bits, round }
    }
}

fn declare_digits<I: GStruct, L: GLayout>(
    order: Order,
    builder: ProgramBuilder<(), L>,
) -> ProgramBuilder<(), L> {
    builder
        .alias::<I>("sort_item")
        .constant("ITEM_WORDS", words_of::<I>())
        .constant("KEY_WORDS", order.key_words)
        .constant("IS_FLOAT", order.is_float)
        .helpers(wgsl::DIGITS)
}

/// The items, or the values, of a sort.
#[derive(Clone, Copy)]
pub(super) struct Column<T> {
    pub(super) input: GBuffer<T>,
    pub(super) output: GBuffer<T>,
    is_in_place: bool,
}

impl<T: GStruct> Column<T> {
    pub(super) fn new(
        graph: &mut Graph<'_>,
        input: GBuffer<T>,
        given: Option<GBuffer<T>>,
        keys: GBuffer<impl GStruct>,
    ) -> Result<Self> {
        Ok(Self {
            input,
            output: output_like(graph, given, keys)?,
            is_in_place: given == Some(input),
        })
    }

    pub(super) fn cast<U: GStruct>(self) -> Column<U> {
        Column {
            input: self.input.cast(),
            output: self.output.cast(),
            is_in_place: self.is_in_place,
        }
    }

    /// The buffer before each of `rounds` rounds, and the output after the last.
    fn stations(self, graph: &mut Graph<'_>, rounds: u32) -> Result<Vec<GBuffer<T>>> {
        let spare = graph.uninit(self.output)?;
        let mut stations: Vec<_> = (0..=rounds)
            .rev()
            .map(|left| if left % 2 == 0 { self.output } else { spare })
            .collect();
        if self.is_in_place && rounds % 2 == 1 {
            let input = graph.fit(self.input, self.output)?;
            graph.copy(input, spare)?;
        } else {
            stations[0] = self.input;
        }
        Ok(stations)
    }
}

#[derive(Clone, Copy, GLayout)]
struct Counting<I> {
    input: GBuffer<I>,
    counts: GBuffer<Atomic<u32>>,
    chain: GBuffer<u32>,
    order: GUniform<Digits>,
}

/// A sort without values, or of one tile, leaves some of these unbound.
#[derive(Clone, Copy, GLayout)]
struct Round<I, V> {
    items: GBuffer<I>,
    sorted_items: GBuffer<I>,
    values: GBuffer<V>,
    sorted_values: GBuffer<V>,
    counts: GBuffer<u32>,
    chain: GBuffer<Atomic<u32>>,
    order: GUniform<Digits>,
}

pub(super) fn add<I: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    order: Order,
    items: Column<I>,
    values: Option<Column<V>>,
) -> Result<()> {
    let capacity = graph.capacity(items.input)?.min(graph.capacity(items.output)?);
    if capacity > MOST_ITEMS {
        return Err(Error::invalid(
            "a sort",
            format!("its capacity is {capacity}, but it takes at most {MOST_ITEMS} items"),
        ));
    }
    let value_words = values.map_or(0, |_| words_of::<V>());
    let shape = SortShape::new(&Tuning::of(graph.gpu()), words_of::<I>() + value_words);
    let tiles = capacity.div_ceil(shape.items() as usize);
    let is_alone = tiles <= 1;
    let counts = graph.transient::<u32>((order.rounds() * DIGITS) as usize)?;
    let chain = graph.uninit::<u32>(CHAIN_HEAD + tiles * DIGITS as usize)?;
    if !is_alone {
        // The count and the first round must see the same bits.
        graph.materialize(items.input)?;
        let layout = Counting {
            input: items.input,
            counts: counts.atomic(),
            chain,
            order: graph.uniform(Digits::of(order, 0))?,
        };
        graph.add(counting(graph, order, shape, items.output)?, layout)?;
    }

    let dispatches = if is_alone { 1 } else { order.rounds() };
    let program = round::<I, V>(graph, order, shape, value_words, is_alone)?;
    let item_stations = items.stations(graph, dispatches)?;
    let value_stations = match values {
        Some(values) => values.stations(graph, dispatches)?,
        None => vec![counts.cast(); item_stations.len()],
    };
    for (round, (items, values)) in
        (0..).zip(item_stations.windows(2).zip(value_stations.windows(2)))
    {
        let order = graph.uniform(Digits::of(order, round))?;
        let (items, sorted_items, values, sorted_values) =
            (items[0], items[1], values[0], values[1]);
        graph.add(
            &program,
            Round {
                items,
                sorted_items,
                values,
                sorted_values,
                counts,
                chain: chain.atomic(),
                order,
            },
        )?;
    }
    Ok(())
}

fn counting<I: GStruct>(
    graph: &Graph<'_>,
    order: Order,
    sort: SortShape,
    over: GBuffer<I>,
) -> Result<GProgram<(), Counting<I>>> {
    let tuning = Tuning::of(graph.gpu());
    let shape = Shape::fitted::<I>(&tuning, tuning.count_threads, tuning.count_rows);
    let fitting =
        (tuning.workgroup_bytes / (4 * DIGITS * order.rounds())).min(tuning.count_copies).max(1);
    declare_digits::<I, _>(order, GProgram::builder("count"))
        .over(move |_, _| over)
        .tile(shape.items())
        .workgroups(0..=tuning.count_workgroups)
        .constant("WORKGROUP_THREADS", shape.threads)
        .constant("ROWS", shape.rows)
        .constant("ROUNDS", order.rounds())
        .constant("COPIES", 1_u32 << fitting.ilog2())
        .constant("SORT_TILE", sort.items())
        .uninit_workgroup_memory()
        .sweeps(shape.rows)
        .helpers(shared::SWEEP)
        .kernel(wgsl::COUNT)
}

fn round<I: GStruct, V: GStruct>(
    graph: &Graph<'_>,
    order: Order,
    shape: SortShape,
    value_words: u32,
    is_alone: bool,
) -> Result<GProgram<(), Round<I, V>>> {
    let tuning = Tuning::of(graph.gpu());
    let builder = GProgram::<(), Round<I, V>>::builder(if is_alone { "rounds" } else { "round" });
    let builder = collectives_for(
        graph.gpu(),
        declare_digits::<I, _>(order, builder),
        &Operator::<[u32; 2]>::sum(),
        shape.threads,
    )
    .over(|_, layout| layout.sorted_items)
    .tile(shape.items())
    .alias::<V>("sort_value")
    .constant("VALUE_WORDS", value_words)
    .constant("ROWS", shape.rows)
    .constant("WANTS_BALLOTS", shape.by_ballots)
    .constant("IS_ALONE", is_alone)
    .overwrites("sorted_items")
    .overwrites("sorted_values")
    .helpers(wgsl::RANK);
    let builder = if is_alone {
        builder
    } else {
        with_chain(builder, &tuning, tuning.sort_window).helpers(wgsl::LOOK_BACK)
    };
    builder.kernel(wgsl::SCATTER)
}

//! One pass that scans the marks, and moves the marked items or writes the marks out as ranks.

use gexec::unstable::{Hooks, Reach};
use gexec::{GBuffer, GLength, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::{compact as wgsl, shared};

use super::ranks::{Ranks, Unmarked, declare_moves};
use crate::marks::Marks;
use crate::operator::Operator;
use crate::stock::{counted_output, fits_one_binding, items_in_a_binding};
use crate::tiles::{Builder, Shape, Tiles, can_chain};
use crate::tuning::Tuning;

/// The storage bindings of a kernel with an input, marks, an output, its counter, and the chain.
const BINDINGS_WITH_MOVES: u32 = 5;

/// A kernel that moves no items, or writes no ranks, leaves those unbound.
#[derive(Clone, Copy, GLayout)]
struct Marking<T, K> {
    input: GBuffer<T>,
    marks: GBuffer<K>,
    output: GBuffer<T>,
    ranks: GBuffer<[u32; 2]>,
}

/// The marked items of `input`.
pub(crate) fn add<T: GStruct, K: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    marks: Marks<K>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(marks.buffer, input)?;
    let output = counted_output(graph, given, input)?;
    let tuning = Tuning::of(graph.gpu());
    let capacity = graph.capacity(input)?;
    // One workgroup needs no chain.
    let is_small = capacity <= (tuning.serial_tiles * shape_of(graph).items()) as usize;
    let has_bindings = is_small || tuning.storage_bindings >= BINDINGS_WITH_MOVES;
    if has_bindings && can_move_in_one_pass(graph, input, output)? {
        add_kernel(graph, (input.length(), capacity), marks, Some((input, output)), None)?;
    } else {
        add_with_ranks(graph, input, marks, output)?;
    }
    Ok(output)
}

/// Writes the marked items of `input` to `output`, and gives the marks' ranks.
pub(crate) fn add_with_ranks<T: GStruct, K: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    marks: Marks<K>,
    output: GBuffer<T>,
) -> Result<Ranks> {
    let has_bindings = Tuning::of(graph.gpu()).storage_bindings > BINDINGS_WITH_MOVES;
    if !has_bindings || !can_move_in_one_pass(graph, input, output)? {
        let ranks = add_ranks(graph, input, marks)?;
        return ranks.move_items(graph, input, output, Unmarked::Dropped).map(|()| ranks);
    }
    let (ranks, capacity) = (Ranks::new(graph, input)?, graph.capacity(input)?);
    add_kernel(graph, (input.length(), capacity), marks, Some((input, output)), Some(ranks))?;
    Ok(ranks)
}

/// The ranks of the marks of as many items as `over` has.
pub(crate) fn add_ranks<K: GStruct>(
    graph: &mut Graph<'_>,
    over: GBuffer<impl GStruct>,
    marks: Marks<K>,
) -> Result<Ranks> {
    let (ranks, capacity) = (Ranks::new(graph, over)?, graph.capacity(over)?);
    add_kernel::<u32, K>(graph, (over.length(), capacity), marks, None, Some(ranks))?;
    Ok(ranks)
}

/// Each invocation takes the marks of eight quads. A section has whole tiles, so a tile of flags must
/// fit a binding, and two should.
fn shape_of(graph: &Graph<'_>) -> Shape {
    let tuning = Tuning::of(graph.gpu());
    let fitting = 1 << (items_in_a_binding::<u32>(graph.gpu()) / 64).clamp(32, 1024).ilog2();
    Shape::fitted::<u32>(&tuning, tuning.compact_threads.min(fitting), 8)
}

/// Whether the kernel that scans the marks can also take `input` and `output`, whole or in sections.
fn can_move_in_one_pass<T: GStruct>(
    graph: &Graph<'_>,
    input: GBuffer<T>,
    output: GBuffer<T>,
) -> Result<bool> {
    let (capacity, tile) = (graph.capacity(input)?, shape_of(graph).items() as usize);
    let tiles = capacity.div_ceil(tile);
    // One workgroup is not split, and the window of the output is two sections long.
    let can_be_split = tiles > Tuning::of(graph.gpu()).serial_tiles as usize
        && 2 * tile <= items_in_a_binding::<T>(graph.gpu())
        && can_chain::<u32>(graph, tiles);
    Ok(can_be_split || (fits_one_binding(graph, input)? && fits_one_binding(graph, output)?))
}

fn add_kernel<T: GStruct, K: GStruct>(
    graph: &mut Graph<'_>,
    (over, capacity): (GLength, usize),
    marks: Marks<K>,
    moves: Option<(GBuffer<T>, GBuffer<T>)>,
    ranks: Option<Ranks>,
) -> Result<()> {
    let tuning = Tuning::of(graph.gpu());
    let unused = graph.uninit::<u32>(0)?;
    let (input, output) = moves.unwrap_or((unused.cast(), unused.cast()));
    let always_fits = graph.capacity(output)? >= capacity;
    let describe = |builder: Builder<u32, Marking<T, K>>| {
        let builder = marks
            .declare(builder)
            .constant("MOVES_ITEMS", moves.is_some())
            .constant("HAS_RANKS", ranks.is_some())
            .helpers(shared::RANKS)
            .helpers(wgsl::COMPACT);
        if moves.is_none() {
            return builder;
        }
        let builder = declare_moves::<T, _>(builder, &tuning, Unmarked::Dropped);
        let builder = builder.overwrites("output").stores_once("output");
        let builder = if ranks.is_none() { builder.filters() } else { builder };
        if always_fits { builder.never_overflows() } else { builder }
    };
    let ranks = ranks.map_or(unused.cast(), |ranks| ranks.buffer);
    let mut reaches = vec![("input", Reach::OwnItems), ("ranks", Reach::OnePer(32))];
    reaches.extend(marks.are_flags().then_some(("marks", Reach::OwnItems)));
    if !fits_one_binding(graph, output)? {
        reaches.push(("output", Reach::Packed));
    }
    let kernel = Tiles {
        name: if moves.is_some() { "tiles" } else { "ranks" },
        operator: &Operator::sum(),
        shape: shape_of(graph),
        tile_scan: shared::MARKED_TILES,
        over,
        capacity,
        layout: Marking { input, marks: marks.buffer, output, ranks },
        reaches: &reaches,
        describe: &describe,
    };
    kernel.add(graph)
}

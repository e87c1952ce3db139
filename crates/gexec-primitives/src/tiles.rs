//! Adds a kernel that scans a whole buffer, in as few dispatches as its input allows.
//!
//! | Input | Dispatches |
//! | --- | --- |
//! | a few tiles | one workgroup takes them in turn |
//! | more | a clear, and one chained pass |
//! | more, with sums of floats | the tiles' totals, their scan, and the pass |
//! | too many for their chain to fit a binding | the same |
//! | wide items | the same, with `chunks.wgsl` in place of `tiles.wgsl` |

use gexec::unstable::{Hooks, Reach};
use gexec::{
    Atomic, Declarations, GBuffer, GLayout, GLength, GProgram, GStruct, Graph, ProgramBuilder,
    Result, Size, Visitor,
};
use gexec_shaders::shared as wgsl;

use crate::operator::Operator;
use crate::scan;
use crate::stock::{items_in_a_binding, words_of};
use crate::tuning::Tuning;
use crate::workgroup::{collectives_for, threads_for};

/// The items that each invocation of `chunks.wgsl` takes, and the most invocations of its workgroups.
const CHUNK: u32 = 16;
const CHUNK_THREADS: u32 = 64;

/// `MODE` in WGSL.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Serial,
    Chained,
    Totals,
    Offsets,
}

/// A kernel's own fields, and beside them those that link its tiles.
#[derive(Clone)]
pub(crate) struct Tiled<T, L> {
    own: L,
    chain: GBuffer<Atomic<u32>>,
    totals: GBuffer<T>,
}

impl<T: GStruct, L: GLayout> GLayout for Tiled<T, L> {
    fn declare(declarations: &mut Declarations) {
        L::declare(declarations);
        declarations.field::<GBuffer<Atomic<u32>>>("chain");
        declarations.field::<GBuffer<T>>("totals");
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.own.visit(visitor);
        visitor.field("chain", &self.chain);
        visitor.field("totals", &self.totals);
    }
}

pub(crate) type Builder<T, L> = ProgramBuilder<(), Tiled<T, L>>;

/// The threads of a workgroup, and the rows of four items that each takes.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) threads: u32,
    pub(crate) rows: u32,
}

impl Shape {
    /// A shape that was tuned for items of one word, shrunk for `T`.
    pub(crate) fn fitted<T>(tuning: &Tuning, threads: u32, rows: u32) -> Self {
        Self { threads: threads_for::<T>(tuning, threads), rows: (rows / words_of::<T>()).max(1) }
    }

    pub(crate) fn of_scan<T>(graph: &Graph<'_>) -> Self {
        let tuning = Tuning::of(graph.gpu());
        let mut shape = Self::fitted::<T>(&tuning, tuning.scan_threads, tuning.scan_rows);
        // A section has whole tiles, so a tile must fit a binding.
        while shape.items() as usize > items_in_a_binding::<T>(graph.gpu()) && shape.threads > 4 {
            shape = match shape.rows {
                1 => Self { threads: shape.threads.next_power_of_two() / 2, rows: 1 },
                rows => Self { rows: rows / 2, ..shape },
            };
        }
        shape
    }

    pub(crate) fn items(self) -> u32 {
        4 * self.threads * self.rows
    }
}

/// Whether items of `T` are too wide for tiles, and so are scanned in chunks.
pub(crate) fn is_wide<T>(graph: &Graph<'_>) -> bool {
    words_of::<T>() > Tuning::of(graph.gpu()).most_tiled_words
}

/// A kernel that scans items of `T`, with the layout `L`.
pub(crate) struct Tiles<'a, T, L> {
    pub(crate) name: &'a str,
    pub(crate) operator: &'a Operator<T>,
    pub(crate) shape: Shape,
    /// The WGSL that scans one tile. Chunks have no use for it.
    pub(crate) tile_scan: &'static str,
    pub(crate) over: GLength,
    /// The most items that `over` can have.
    pub(crate) capacity: usize,
    pub(crate) layout: L,
    /// What a tile reaches of the fields that may be too large for a binding.
    pub(crate) reaches: &'a [(&'a str, Reach)],
    /// Adds the kernel's hooks, constants and promises.
    pub(crate) describe: &'a dyn Fn(Builder<T, L>) -> Builder<T, L>,
}

impl<T: GStruct, L: GLayout> Tiles<'_, T, L> {
    pub(crate) fn add(&self, graph: &mut Graph<'_>) -> Result<()> {
        if self.is_small(graph) {
            return self.add_serial(graph);
        }
        if !self.is_chained(graph) {
            let totals = self.add_totals(graph)?;
            return self.add_after_totals(graph, totals);
        }
        let chain = graph.transient::<u32>(chain_words::<T>(graph, self.tiles(graph)))?;
        self.dispatch(graph, Mode::Chained, chain, chain.cast())
    }

    /// Whether an input that is not small takes a single pass.
    fn is_chained(&self, graph: &Graph<'_>) -> bool {
        !self.operator.needs_fixed_order
            && !is_wide::<T>(graph)
            && can_chain::<T>(graph, self.tiles(graph))
    }

    /// Whether one workgroup is best. Sums of floats must not depend on the capacity, and the
    /// ways of bracketing them agree only within one tile.
    pub(crate) fn is_small(&self, graph: &Graph<'_>) -> bool {
        let takes_one = self.operator.needs_fixed_order || is_wide::<T>(graph);
        let most = if takes_one { 1 } else { Tuning::of(graph.gpu()).serial_tiles };
        self.tiles(graph) <= most as usize && self.capacity <= items_in_a_binding::<T>(graph.gpu())
    }

    pub(crate) fn add_serial(&self, graph: &mut Graph<'_>) -> Result<()> {
        let unused = graph.uninit::<u32>(0)?;
        self.dispatch(graph, Mode::Serial, unused, unused.cast())
    }

    /// The total of each tile, or of each chunk.
    pub(crate) fn add_totals(&self, graph: &mut Graph<'_>) -> Result<GBuffer<T>> {
        let totals = graph.uninit(Size::counted(self.tiles(graph)))?;
        self.dispatch(graph, Mode::Totals, totals.cast(), totals)?;
        Ok(totals)
    }

    fn add_after_totals(&self, graph: &mut Graph<'_>, totals: GBuffer<T>) -> Result<()> {
        let offsets = scan::add_spine(graph, self.operator, totals)?;
        self.dispatch(graph, Mode::Offsets, offsets.cast(), offsets)
    }

    /// The most tiles, or chunks, that the input can have.
    fn tiles(&self, graph: &Graph<'_>) -> usize {
        self.capacity.div_ceil(self.items_per_total(graph) as usize).max(1)
    }

    fn items_per_total(&self, graph: &Graph<'_>) -> u32 {
        if is_wide::<T>(graph) { CHUNK } else { self.shape.items() }
    }

    /// Each mode uses at most one of `chain` and `totals`, and the other is never bound.
    fn dispatch(
        &self,
        graph: &mut Graph<'_>,
        mode: Mode,
        chain: GBuffer<u32>,
        totals: GBuffer<T>,
    ) -> Result<()> {
        let (tuning, over, Shape { threads, rows }) =
            (Tuning::of(graph.gpu()), self.over, self.shape);
        let in_chunks = is_wide::<T>(graph);
        let builder = GProgram::builder(if mode == Mode::Totals { "totals" } else { self.name })
            .over(move |_, _| over)
            .workgroups(1..=if mode == Mode::Serial { 1 } else { u32::MAX })
            .constant("MODE", mode as u32)
            .constant("IN_CHUNKS", in_chunks)
            .helpers(wgsl::MODES);
        let chunk_threads = (items_in_a_binding::<T>(graph.gpu()) / CHUNK as usize).max(1);
        let chunk_threads = 1_u32 << chunk_threads.min(CHUNK_THREADS as usize).ilog2();
        let tile = if in_chunks { CHUNK * chunk_threads } else { self.shape.items() };
        let builder = self.with_sections(graph, builder.tile(tile), mode, tile);
        let (builder, entry_point) = if in_chunks {
            let builder = self.operator.declare(builder).constant("CHUNK", CHUNK);
            (builder.constant("WORKGROUP_THREADS", chunk_threads), wgsl::CHUNKS)
        } else {
            let builder = collectives_for(graph.gpu(), builder, self.operator, threads);
            let builder = builder.constant("ROWS", rows);
            (builder.helpers(self.tile_scan).hosts_producers(), wgsl::TILES)
        };
        let builder = (self.describe)(builder);
        let builder = match mode {
            Mode::Chained => with_chain(builder, &tuning, tuning.chain_window.min(threads))
                .constant("CHAIN_STRIDE", chain_stride::<T>(&tuning))
                .helpers(wgsl::CHAIN),
            Mode::Totals => builder.overwrites("totals").never_overflows(),
            Mode::Serial | Mode::Offsets => builder,
        };
        let layout = Tiled { own: self.layout.clone(), chain: chain.atomic(), totals };
        graph.add(builder.kernel(entry_point)?, layout).map(drop)
    }

    /// Lets the kernel run in sections of whole tiles. One workgroup takes only an input that fits a binding.
    fn with_sections(
        &self,
        graph: &Graph<'_>,
        builder: Builder<T, L>,
        mode: Mode,
        tile: u32,
    ) -> Builder<T, L> {
        let is_packed = self.reaches.iter().any(|&(_, reach)| reach == Reach::Packed);
        let builder = builder.constant("IS_PACKED", is_packed);
        let builder = self.reaches.iter().fold(builder, |builder, &(field, reach)| {
            builder.reaches(field, if mode == Mode::Serial { Reach::Start } else { reach })
        });
        if mode == Mode::Serial {
            return builder;
        }
        builder.splits(tile).reaches("totals", Reach::OnePer(self.items_per_total(graph)))
    }
}

/// Adds `ticket.wgsl`, `vote.wgsl`, and the constants of a look-back that polls `window` tiles at once.
pub(crate) fn with_chain<L: GLayout>(
    builder: ProgramBuilder<(), L>,
    tuning: &Tuning,
    window: u32,
) -> ProgramBuilder<(), L> {
    with_votes(builder, tuning)
        .constant("TAKES_TICKETS", tuning.takes_tickets == 1)
        .constant("STALL_PERIOD", tuning.stall_period)
        .constant("CHAIN_POLLS", tuning.chain_polls)
        .constant("CHAIN_WINDOW", window)
        .helpers(wgsl::TICKET)
}

/// Adds `vote.wgsl`.
pub(crate) fn with_votes<L: GLayout>(
    builder: ProgramBuilder<(), L>,
    tuning: &Tuning,
) -> ProgramBuilder<(), L> {
    builder
        .constant("LOADS_ATOMICS_UNIFORMLY", tuning.loads_atomics_uniformly == 1)
        .helpers(wgsl::VOTE)
}

/// Whether the chain for this many `tiles` fits a binding. A look-back can reach any of it.
pub(crate) fn can_chain<T>(graph: &Graph<'_>, tiles: usize) -> bool {
    chain_words::<T>(graph, tiles) <= items_in_a_binding::<u32>(graph.gpu())
}

fn chain_words<T>(graph: &Graph<'_>, tiles: usize) -> usize {
    (tiles + 1).saturating_mul(chain_stride::<T>(&Tuning::of(graph.gpu())) as usize)
}

/// The words of each tile's entry in the chain.
fn chain_stride<T>(tuning: &Tuning) -> u32 {
    (2 * words_of::<T>()).max(tuning.chain_stride)
}

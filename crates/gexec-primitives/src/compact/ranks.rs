//! Marks that have been scanned and written out, for the kernels that follow. All of those then
//! agree on the marks, however a predicate of floats is rounded.

use gexec::unstable::{Hooks, Reach};
use gexec::{GBuffer, GLayout, GLength, GProgram, GStruct, Graph, ProgramBuilder, Result};
use gexec_derive::GLayout;
use gexec_shaders::{compact as wgsl, shared};

use crate::stock::words_of;
use crate::tuning::Tuning;

/// What `ranks.wgsl` describes.
#[derive(Clone, Copy)]
pub(crate) struct Ranks {
    pub(crate) buffer: GBuffer<[u32; 2]>,
    /// Only a length: the one that the items had. Their own may change, if they share their counter
    /// with an output.
    pub(crate) items: GBuffer<u32>,
}

/// What a move does with the items that are not marked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unmarked {
    Dropped,
    /// They follow the marked ones.
    Kept,
}

#[derive(Clone, Copy, GLayout)]
struct Moving<T> {
    input: GBuffer<T>,
    ranks: GBuffer<[u32; 2]>,
    output: GBuffer<T>,
}

#[derive(Clone, Copy, GLayout)]
struct Counting<T> {
    ranks: GBuffer<[u32; 2]>,
    items: GLength,
    output: GBuffer<T>,
}

/// Declares `moves.wgsl` for items of `T`.
pub(super) fn declare_moves<T, L: GLayout>(
    builder: ProgramBuilder<(), L>,
    tuning: &Tuning,
    unmarked: Unmarked,
) -> ProgramBuilder<(), L> {
    let batch = (tuning.compact_words / words_of::<T>()).clamp(1, 32);
    builder
        .constant("BATCH", 1_u32 << batch.ilog2())
        .constant("KEEPS_UNMARKED", unmarked == Unmarked::Kept)
        .helpers(wgsl::MOVES)
}

impl Ranks {
    /// Room for the ranks of `items`.
    pub(super) fn new(graph: &mut Graph<'_>, items: GBuffer<impl GStruct>) -> Result<Self> {
        let words = graph.capacity(items)?.div_ceil(32);
        Ok(Self { buffer: graph.uninit(words)?, items: graph.uninit(items)? })
    }

    /// Writes the items of `input` to `output`, with the marked ones first. If the others are
    /// dropped, it also sets the length.
    pub(crate) fn move_items<T: GStruct>(
        self,
        graph: &mut Graph<'_>,
        input: GBuffer<T>,
        output: GBuffer<T>,
        unmarked: Unmarked,
    ) -> Result<()> {
        let tuning = Tuning::of(graph.gpu());
        let threads = tuning.compact_threads.min(tuning.most_threads);
        let builder = declare_moves::<T, Moving<T>>(GProgram::builder("move"), &tuning, unmarked)
            .over(move |_, _| self.items)
            .tile(32 * threads)
            .constant("WORKGROUP_THREADS", threads)
            .constant("HAS_RANKS", true)
            .overwrites("output")
            .helpers(shared::RANKS);
        let builder = match unmarked {
            Unmarked::Kept => builder,
            Unmarked::Dropped => builder
                .workgroups(1..=u32::MAX)
                .splits(32)
                .reaches("input", Reach::OwnItems)
                .reaches("ranks", Reach::OnePer(32))
                .reaches("output", Reach::Packed),
        };
        let always_fits = graph.capacity(output)? >= graph.capacity(self.items)?;
        let builder = if always_fits { builder.never_overflows() } else { builder };
        let program = builder.kernel(wgsl::RANKED)?;
        graph.add(program, Moving { input, ranks: self.buffer, output }).map(drop)
    }

    /// Sets the length of `output` to the number of marks.
    pub(crate) fn set_len<T: GStruct>(
        self,
        graph: &mut Graph<'_>,
        output: GBuffer<T>,
    ) -> Result<()> {
        self.add_count(graph, output, true)
    }

    /// Writes the number of marks to `output[0]`.
    pub(crate) fn store_count(self, graph: &mut Graph<'_>, output: GBuffer<u32>) -> Result<()> {
        self.add_count(graph, output, false)
    }

    fn add_count<T: GStruct>(
        self,
        graph: &mut Graph<'_>,
        output: GBuffer<T>,
        is_length: bool,
    ) -> Result<()> {
        let builder = GProgram::<(), Counting<T>>::builder("count")
            .over(|_, _| 1)
            .constant("HAS_RANKS", true)
            .constant("IS_LENGTH", is_length)
            .helpers(shared::RANKS);
        let always_fits = graph.capacity(output)? >= graph.capacity(self.items)?;
        let builder = if is_length && always_fits { builder.never_overflows() } else { builder };
        let builder = if is_length { builder } else { builder.overwrites("output") };
        let layout = Counting { ranks: self.buffer, items: self.items.length(), output };
        graph.add(builder.each(wgsl::COUNT)?, layout).map(drop)
    }
}

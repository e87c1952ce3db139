//! Which items a kernel singles out: those to keep, or those that start a segment.

use gexec::{GBuffer, GLayout, GProgram, GStruct, Graph, ProgramBuilder, Result};
use gexec_derive::GLayout;
use gexec_shaders::shared as wgsl;

use crate::stock::words_of;

/// A buffer, which the kernel binds as `marks`, and how to read marks from it.
#[derive(Clone, Copy)]
pub(crate) struct Marks<K> {
    pub(crate) buffer: GBuffer<K>,
    are_keys: bool,
    /// Item 0 is marked whatever its flag.
    marks_first_item: bool,
}

#[derive(Clone, Copy, GLayout)]
struct RunHeads<K> {
    marks: GBuffer<K>,
    heads: GBuffer<u32>,
}

impl Marks<u32> {
    /// Like [`runs_of`](Self::runs_of), but a pass of its own compares the keys and writes flags.
    /// That keeps wide keys out of the unrolled code of the kernels that read the marks.
    pub(crate) fn flag_runs_of<K: GStruct>(
        graph: &mut Graph<'_>,
        keys: GBuffer<K>,
    ) -> Result<Self> {
        let builder = GProgram::<(), RunHeads<K>>::builder("heads").over(|_, layout| layout.marks);
        let program = Marks::runs_of(keys).declare(builder).each(wgsl::RUN_HEADS)?;
        let heads = graph.uninit(keys)?;
        graph.add(program, RunHeads { marks: keys, heads })?;
        Ok(Self::flags(heads))
    }

    /// Marks the items whose flags are not zero.
    pub(crate) fn flags(buffer: GBuffer<u32>) -> Self {
        Self { buffer, are_keys: false, marks_first_item: false }
    }

    /// Marks the same items, and item 0.
    pub(crate) fn heads(buffer: GBuffer<u32>) -> Self {
        Self { marks_first_item: true, ..Self::flags(buffer) }
    }
}

impl<K: GStruct> Marks<K> {
    /// Marks the first item of each run of equal keys.
    pub(crate) fn runs_of(buffer: GBuffer<K>) -> Self {
        Self { buffer, are_keys: true, marks_first_item: false }
    }

    /// Whether the mark of each item comes from its own entry of the buffer alone.
    pub(crate) fn are_flags(self) -> bool {
        !self.are_keys
    }

    /// Declares `marks_at` and `marks_at_quad`.
    pub(crate) fn declare<L: GLayout>(
        self,
        builder: ProgramBuilder<(), L>,
    ) -> ProgramBuilder<(), L> {
        let builder = builder.constant("MARKS_FIRST_ITEM", self.marks_first_item);
        if !self.are_keys {
            return builder.helpers(wgsl::FLAG_MARKS);
        }
        builder
            .alias::<K>("marks_key")
            .constant("MARKS_KEY_WORDS", words_of::<K>())
            .helpers(wgsl::KEY_MARKS)
    }
}

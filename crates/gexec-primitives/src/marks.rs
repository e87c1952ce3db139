//! Which items a kernel singles out: those to keep, or those that start a segment.

use gexec::{GBuffer, GLayout, GStruct, ProgramBuilder};
use gexec_shaders::shared as wgsl;

use crate::stock::words_of;

/// A buffer, which the kernel binds as `marks`, and how to read marks from it.
#[derive(Clone, Copy)]
pub(crate) struct Marks<K> {
    pub(crate) buffer: GBuffer<K>,
    are_keys: bool,
}

impl Marks<u32> {
    /// Marks the items whose flags are not zero.
    pub(crate) fn flags(buffer: GBuffer<u32>) -> Self {
        Self { buffer, are_keys: false }
    }
}

impl<K: GStruct> Marks<K> {
    /// Marks the first item of each run of equal keys.
    pub(crate) fn runs_of(buffer: GBuffer<K>) -> Self {
        Self { buffer, are_keys: true }
    }

    /// Declares `marks_at` and `marks_at_quad`.
    pub(crate) fn declare<L: GLayout>(
        self,
        builder: ProgramBuilder<(), L>,
    ) -> ProgramBuilder<(), L> {
        if !self.are_keys {
            return builder.helpers(wgsl::FLAG_MARKS);
        }
        builder
            .alias::<K>("marks_key")
            .constant("MARKS_KEY_WORDS", words_of::<K>())
            .helpers(wgsl::KEY_MARKS)
    }
}

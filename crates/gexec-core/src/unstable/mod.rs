//! Hooks by which the stock programs and the tests talk to the graph and its optimiser.
//!
//! They are not part of the API: any version may change or remove them.

use crate::base::error::Result;
use crate::device::Gpu;
use crate::front::execution::Params;
use crate::front::graph::{Flag, Graph};
use crate::front::layout::{GLayout, Visitor};
use crate::front::program::ProgramBuilder;
use crate::runtime::CompileOptions;
use crate::shader::ItemForm;
pub use crate::shader::Reach;

/// Promises about a `kernel`, which let it share a dispatch with other programs.
pub trait Hooks {
    /// The kernel visits each item of its domain once, in any order, with `rows` loads of four items
    /// in flight. It also has its work as three functions, which others can call in its place:
    ///
    /// - `sweep_begin(workgroup: u32, thread: u32, lanes: u32)`, where `thread` counts the
    ///   invocations subgroup by subgroup if the kernel uses subgroups, and `lanes` is their size
    /// - `sweep_item(i: u32)`
    /// - `sweep_end(workgroup: u32, thread: u32)`
    ///
    /// No barrier in them depends on a length, and they read no workgroup memory that they have not
    /// written. They work with as many workgroups as give each invocation one item, within the range
    /// of `workgroups`.
    #[must_use]
    fn sweeps(self, rows: u32) -> Self;

    /// The kernel keeps some items of its domain in the one buffer whose length it sets. Its
    /// function `filter_item(i: u32) -> bool` assigns item `i` of that buffer as if all items were
    /// kept, and tells whether this one is.
    #[must_use]
    fn filters(self) -> Self;

    /// The kernel loads each item of its inputs about once, so a producer can compute it there.
    #[must_use]
    fn hosts_producers(self) -> Self;

    /// The kernel never reads `field`, and plainly assigns each of its items once: those within the
    /// length that it sets, or else those of its domain.
    #[must_use]
    fn stores_once(self, field: &str) -> Self;

    /// Two dispatches of the kernel may both do nothing, where the second would only restore what
    /// the first reads. So checked mode must not poison what it promises to overwrite.
    #[must_use]
    fn may_be_left_out(self) -> Self;

    /// The kernel can be dispatched for one section of its items after another, each of which starts at
    /// a multiple of `granule`. gexec does that if a field that it [`reaches`](Self::reaches) in order is
    /// too large for a binding.
    ///
    /// Indices and `item_count()` stay those of the whole buffers. `workgroup_index` and
    /// `workgroup_count()` are those of the section, which has the `gexec_section_items()` items from
    /// `gexec_section_start()` up to `gexec_section_end()`. Only the first section runs if it is empty.
    #[must_use]
    fn splits(self, granule: u32) -> Self;

    /// The kernel reaches no more of the buffer `field` than `reach` says.
    #[must_use]
    fn reaches(self, field: &str, reach: Reach) -> Self;
}

impl<P: Params, L: GLayout> Hooks for ProgramBuilder<P, L> {
    fn sweeps(mut self, rows: u32) -> Self {
        self.spec.item_form = Some(ItemForm::Sweep { rows });
        self
    }

    fn filters(mut self) -> Self {
        self.spec.item_form = Some(ItemForm::Filter);
        self
    }

    fn hosts_producers(mut self) -> Self {
        self.spec.is_host = true;
        self
    }

    fn stores_once(mut self, field: &str) -> Self {
        self.spec.stored_once = Some(field.to_owned());
        self
    }

    fn may_be_left_out(mut self) -> Self {
        self.spec.may_be_left_out = true;
        self
    }

    fn splits(mut self, granule: u32) -> Self {
        self.spec.granule = Some(granule);
        self
    }

    fn reaches(mut self, field: &str, reach: Reach) -> Self {
        self.spec.reaches.push((field.to_owned(), reach));
        self
    }
}

/// What the stock programs need of a graph, besides its public methods.
pub trait GraphHooks {
    /// Calls `body`, within which the `inputs` keep their present lengths even if they share a
    /// counter with one of the `outputs`.
    fn keeping_lengths<R>(
        &mut self,
        inputs: &impl GLayout,
        outputs: &impl GLayout,
        body: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R>;

    /// Like [`Graph::ensure`], for a `problem` that an overflow can cause. A run that has one reports
    /// that instead, so that its plan can grow.
    fn ensure_unless_overflowed(&mut self, flag: Flag, problem: &str) -> Result<()>;
}

impl GraphHooks for Graph<'_> {
    fn keeping_lengths<R>(
        &mut self,
        inputs: &impl GLayout,
        outputs: &impl GLayout,
        body: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.with_shared_lengths_frozen([Visitor::of(inputs), Visitor::of(outputs)], body)
    }

    fn ensure_unless_overflowed(&mut self, flag: Flag, problem: &str) -> Result<()> {
        self.add_ensure(flag, problem, true)
    }
}

/// Changes the sizes at which the optimiser changes its mind, so that tests can reach all its paths
/// with little data, and benchmarks can look for better sizes.
pub trait Thresholds {
    /// An op with room for at most this many `items` can share one workgroup with others.
    #[must_use]
    fn tiny_items(self, items: u64) -> Self;

    /// From this many `items` on, an invocation may take several.
    #[must_use]
    fn many_items(self, items: u64) -> Self;

    /// Fuses programs with loops on lavapipe as on a GPU. It is for programs whose loops stay far
    /// below that driver's limit.
    #[must_use]
    fn ignore_loop_limit(self) -> Self;

    /// Writes fused programs as for NVIDIA's driver, on any other too.
    #[must_use]
    fn keep_reads_apart(self) -> Self;
}

impl Thresholds for CompileOptions {
    fn tiny_items(mut self, items: u64) -> Self {
        self.thresholds.tiny_items = Some(items);
        self
    }

    fn many_items(mut self, items: u64) -> Self {
        self.thresholds.many_items = Some(items);
        self
    }

    fn ignore_loop_limit(mut self) -> Self {
        self.thresholds.ignores_loop_limit = true;
        self
    }

    fn keep_reads_apart(mut self) -> Self {
        self.thresholds.keeps_reads_apart = true;
        self
    }
}

/// How many wgpu buffers gexec has created on `gpu`, staging buffers included.
pub fn buffers_created(gpu: &Gpu) -> u64 {
    gpu.buffers_created()
}

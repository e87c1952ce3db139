//! Every case, by name.

mod cg;
pub mod fluid;
mod graph;
mod groups;
mod histograms;
mod indexing;
mod joins;
mod kmeans;
mod ordered;
mod pipelines;
mod pyramid;
mod queries;
mod queue;
mod reductions;
mod scans;
mod segmented_sorts;
mod segments;
mod selection;
mod sorts;
mod streams;
mod transfers;
mod wide_items;

use std::time::Duration;

use anyhow::{Context, Result};
use gexec::Gpu;
use gexec::wgpu::Features;

use crate::{Contender, Devices, Workload, is_software, lampshade_peer};

/// Makes and checks the contenders of a case for a number of items.
type Contenders = fn(&Gpu, usize) -> Result<Vec<Contender>>;

/// Does and checks a case for a number of items, and gives the time that counts.
type Measure = fn(&Gpu, usize) -> Result<Duration>;

/// How a case is made, and at what size.
#[derive(Clone, Copy)]
enum Kind {
    /// A stock program at the sizes asked for, beside lampshade where that has it.
    Stock(fn(&Gpu, usize) -> Result<Workload>),
    /// Stock programs at a size of their own, which is as for `Fixed`.
    Application(fn(&Gpu, usize) -> Result<Workload>, usize, usize),
    /// Any contenders, at the sizes asked for.
    Sized(Contenders),
    /// Any contenders at one size, or at the second on an adapter that runs on the CPU.
    Fixed(Contenders, usize, usize),
    /// Something that is slow only the first time, and times itself. The sizes are as for `Fixed`.
    Once(Measure, usize, usize),
}

/// One row of the comparison.
#[derive(Clone, Copy)]
pub struct Case {
    /// Its name in the output.
    pub name: &'static str,
    kind: Kind,
    /// What a device must have to run it.
    features: Features,
}

const fn case(name: &'static str, kind: Kind) -> Case {
    Case { name, kind, features: Features::empty() }
}

/// All cases, in the order in which they run.
pub const ALL: &[Case] = &[
    case("copy", Kind::Stock(indexing::copy)),
    case("take", Kind::Stock(indexing::take)),
    case("slice", Kind::Stock(indexing::slice)),
    case("concat", Kind::Stock(indexing::concat)),
    case("gather", Kind::Stock(indexing::gather)),
    case("scatter", Kind::Stock(indexing::scatter)),
    case("iota", Kind::Stock(indexing::iota)),
    case("expand", Kind::Stock(indexing::expand)),
    case("scan", Kind::Stock(scans::scan)),
    case("scan_f32", Kind::Stock(scans::scan_f32)),
    case("scan_max_f32", Kind::Stock(scans::scan_max_f32)),
    case("scan_rows_8", Kind::Stock(scans::scan_rows::<8>)),
    case("scan_rows_32", Kind::Stock(scans::scan_rows::<32>)),
    case("scan_rows_128", Kind::Stock(scans::scan_rows::<128>)),
    case("reduce", Kind::Stock(reductions::reduce)),
    case("reduce_f32", Kind::Stock(reductions::reduce_f32)),
    case("reduce_u64", Kind::Stock(reductions::reduce_u64)),
    case("reduce_f64", Kind::Stock(reductions::reduce_f64)).needing(Features::SHADER_F64),
    case("reduce_min_f32", Kind::Stock(reductions::reduce_min_f32)),
    case("argmin", Kind::Stock(reductions::argmin)),
    case("map_map_reduce", Kind::Stock(reductions::map_map_reduce)),
    case("histogram256", Kind::Stock(histograms::histogram256)),
    case("histogram256_equal", Kind::Stock(histograms::histogram256_equal)),
    case("histogram65536", Kind::Stock(histograms::histogram65536)),
    case("histogram_even", Kind::Stock(histograms::histogram_even)),
    case("histogram_weighted", Kind::Stock(histograms::histogram_weighted)),
    case("compact", Kind::Stock(selection::compact)),
    case("partition", Kind::Stock(selection::partition)),
    case("unique", Kind::Stock(segments::unique)),
    case("run_length", Kind::Stock(segments::run_length)),
    case("ranges", Kind::Stock(segments::ranges)),
    case("reduce_by_key", Kind::Stock(segments::reduce_by_key)),
    case("reduce_by_key_f32", Kind::Stock(segments::reduce_by_key_f32)),
    case("segmented_reduce_8", Kind::Stock(segments::reduce::<8>)),
    case("segmented_reduce_1000", Kind::Stock(segments::reduce::<1000>)),
    case("segmented_scan", Kind::Stock(segments::scan)),
    case("segmented_argmax", Kind::Stock(segments::argmax)),
    case("sort_keys", Kind::Stock(sorts::sort_keys)),
    case("sort_keys_16bit_values", Kind::Stock(sorts::sort_keys_16bit_values)),
    case("sort_i32", Kind::Stock(sorts::sort_i32)),
    case("sort_f32", Kind::Stock(sorts::sort_f32)),
    case("sort_u64", Kind::Stock(sorts::sort_u64)),
    case("sort_sorted", Kind::Stock(sorts::sort_sorted)),
    case("sort_reversed", Kind::Stock(sorts::sort_reversed)),
    case("sort_equal", Kind::Stock(sorts::sort_equal)),
    case("sort_few", Kind::Stock(sorts::sort_few)),
    case("sort_pairs", Kind::Stock(sorts::sort_pairs)),
    case("sort_interleaved", Kind::Stock(sorts::sort_interleaved)),
    case("argsort", Kind::Stock(sorts::argsort)),
    case("segmented_sort_32", Kind::Stock(segmented_sorts::keys::<32>)),
    case("segmented_sort_1000", Kind::Stock(segmented_sorts::keys::<1000>)),
    case("segmented_sort_100000", Kind::Stock(segmented_sorts::keys::<100_000>)),
    case("segmented_sort_mixed_pairs", Kind::Stock(segmented_sorts::mixed_pairs)),
    case("merge", Kind::Stock(ordered::merge)),
    case("merge_random", Kind::Stock(ordered::merge_random)),
    case("merge_pairs", Kind::Stock(ordered::merge_pairs)),
    case("lower_bound", Kind::Stock(ordered::lower_bound)),
    case("upper_bound", Kind::Stock(ordered::upper_bound)),
    case("top_10", Kind::Stock(ordered::top::<10>)),
    case("top_1024", Kind::Stock(ordered::top::<1024>)),
    case("group_by_index_6", Kind::Stock(groups::by_index::<6>)),
    case("group_by_index_4096", Kind::Stock(groups::by_index::<4096>)),
    case("group_by_key_few", Kind::Stock(groups::by_few_keys)),
    case("group_by_key_many", Kind::Stock(groups::by_many_keys)),
    case("group_counts", Kind::Stock(groups::counts)),
    case("contains", Kind::Stock(joins::contains)),
    case("join", Kind::Stock(joins::join)),
    case("scan_in_sections", Kind::Application(scans::scan, 1_000_000_000, 200_000)),
    case("reduce_in_sections", Kind::Application(reductions::reduce, 1_000_000_000, 200_000)),
    case(
        "histogram_in_sections",
        Kind::Application(histograms::histogram256, 1_000_000_000, 200_000),
    ),
    case("compact_in_sections", Kind::Application(selection::compact, 1_000_000_000, 200_000)),
    case("q1", Kind::Application(queries::q1, 30_000_000, 200_000)),
    case("q3", Kind::Application(queries::q3, 30_000_000, 200_000)),
    case("kmeans_iteration", Kind::Application(kmeans::iteration, 10_000_000, 20_000)),
    case("each", Kind::Sized(pipelines::each)),
    case("double_add", Kind::Sized(pipelines::double_add)),
    case("chain8", Kind::Sized(pipelines::chain8)),
    case("each_reduce", Kind::Sized(pipelines::each_reduce)),
    case("min_max_sum", Kind::Sized(pipelines::min_max_sum)),
    case("compact_reduce", Kind::Sized(pipelines::compact_reduce)),
    case("upload", Kind::Sized(transfers::upload)),
    case("readback", Kind::Sized(transfers::readback)),
    case("sort_vec", Kind::Sized(transfers::sort_vec)),
    case("stream_reduce", Kind::Fixed(streams::reduce, 2_000_000_000, 2_000_000)),
    case("stream_compact", Kind::Fixed(streams::compact, 2_000_000_000, 2_000_000)),
    case("queue_push", Kind::Fixed(queue::push, 16_000_000, 500_000)),
    case("queue_pop", Kind::Fixed(queue::pop, 16_000_000, 500_000)),
    case("queue_push_stock", Kind::Fixed(queue::push_stock, 16_000_000, 500_000)),
    case("queue_pop_stock", Kind::Fixed(queue::pop_stock, 16_000_000, 500_000)),
    case("pyramid", Kind::Fixed(pyramid::means, 4096 * 4096, 512 * 512)),
    case("fluid_step", Kind::Fixed(fluid::jacobi_step, 1 << 21, 1 << 15)),
    case("fluid_step_multigrid", Kind::Fixed(fluid::multigrid_step, 1 << 21, 1 << 15)),
    case("graph_chain", Kind::Fixed(graph::chain, 1000, 1000)),
    case("stencil_chain", Kind::Fixed(graph::stencil_chain, 1000, 1000)),
    case("cg_64", Kind::Fixed(cg::solve::<2000>, 64 * 64, 16 * 16)),
    case("cg_512", Kind::Fixed(cg::solve::<2000>, 512 * 512, 32 * 32)),
    case("cg_512_stock", Kind::Fixed(cg::solve_by_stock::<2000>, 512 * 512, 32 * 32)),
    case("cg_1024", Kind::Fixed(cg::solve::<4000>, 1024 * 1024, 64 * 64)),
    case("compile_cg", Kind::Fixed(cg::compile::<2000>, 64 * 64, 64 * 64)),
    case("compile_q3", Kind::Once(queries::compile_q3, 30_000_000, 200_000)),
    case("compile_wide_128", Kind::Once(wide_items::compile::<128>, 3000, 3000)),
    case("compile_wide_768", Kind::Once(wide_items::compile::<768>, 3000, 3000)),
    case("compile_1000", Kind::Fixed(graph::compile, 1000, 1000)),
    case("compile_10000", Kind::Fixed(graph::compile, 10_000, 10_000)),
    case("skipped_nodes", Kind::Fixed(graph::skipped_nodes, 1000, 100)),
    case("sort_live_tight", Kind::Fixed(graph::sort_live, 10_000, 10_000)),
    case("sort_live_roomy", Kind::Fixed(graph::sort_live, 100_000_000, 10_000_000)),
];

impl Case {
    const fn needing(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// Whether the device has the optional features that the case needs.
    pub fn runs_on(self, gpu: &Gpu) -> bool {
        gpu.device().features().contains(self.features)
    }

    /// The case called `name`.
    pub fn named(name: &str) -> Result<Self> {
        let names = || Vec::from_iter(ALL.iter().map(|case| case.name)).join(", ");
        ALL.iter()
            .copied()
            .find(|case| case.name == name)
            .with_context(|| format!("there is no case `{name}`, only {}", names()))
    }

    /// `stock` for a case that must have a peer, `once` for one that is slow only the first time,
    /// and `other` for the rest.
    pub fn kind_name(self) -> &'static str {
        match self.kind {
            Kind::Stock(_) | Kind::Application(..) => "stock",
            Kind::Once(..) => "once",
            Kind::Sized(_) | Kind::Fixed(..) => "other",
        }
    }

    /// The size that it always has, if it has one.
    pub fn fixed_size(self, devices: &Devices) -> Option<usize> {
        match self.kind {
            Kind::Application(_, full, small)
            | Kind::Fixed(_, full, small)
            | Kind::Once(_, full, small) => {
                Some(if is_software(&devices.gpu) { small } else { full })
            }
            _ => None,
        }
    }

    /// The measurement of a case that can be timed only once, and so has no contenders.
    pub fn once(self) -> Option<Measure> {
        match self.kind {
            Kind::Once(measure, ..) => Some(measure),
            _ => None,
        }
    }

    /// gexec's side of a case that is made of stock programs.
    pub fn workload(self, gpu: &Gpu, items: usize) -> Result<Workload> {
        match self.kind {
            Kind::Stock(workload) | Kind::Application(workload, ..) => workload(gpu, items),
            _ => anyhow::bail!("`{}` is not made of stock programs", self.name),
        }
    }

    /// gexec and its peers, with their results checked.
    pub fn contenders(self, devices: &Devices, items: usize) -> Result<Vec<Contender>> {
        if let Kind::Sized(contenders) | Kind::Fixed(contenders, ..) = self.kind {
            return contenders(&devices.gpu, items);
        }
        let workload = self.workload(&devices.gpu, items)?;
        let peer = match &devices.lampshade {
            Some(context) => lampshade_peer::contender(context, self.name, &workload)?,
            None => None,
        };
        Ok([workload.contender()?].into_iter().chain(peer).collect())
    }
}

//! The shapes of tiles, chosen from a device's vendor, limits and features.
//!
//! The rows are in `tables`. `cargo run --release -p gexec-benches --bin sweep` times the
//! alternatives, which is how a row is made. Kernels shrink a shape that does not fit the device
//! or the element, so every row is right everywhere and only speed differs.

#[cfg(feature = "tuning")]
mod overrides;
mod tables;

use gexec::{Gpu, wgpu};
#[cfg(feature = "tuning")]
pub use overrides::{as_backend, as_device, with_overrides};

/// The range of a device's subgroup sizes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub(crate) least: u32,
    pub(crate) most: u32,
}

impl Lanes {
    /// All that WGSL allows.
    pub(crate) const ANY: Self = Self { least: 4, most: 128 };
}

macro_rules! knobs {
    ($($(#[$doc:meta])* $knob:ident,)*) => {
        /// Every number that tunes a stock kernel. Switches are 0 or 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct Tuning {
            $($(#[$doc])* pub(crate) $knob: u32,)*
        }

        #[cfg(feature = "tuning")]
        impl Tuning {
            fn knob(&mut self, name: &str) -> Option<&mut u32> {
                match name {
                    $(stringify!($knob) => Some(&mut self.$knob),)*
                    _ => None,
                }
            }
        }
    };
}

knobs! {
    has_subgroups,
    least_lanes,
    most_lanes,
    most_threads,
    workgroup_bytes,
    /// The storage buffers that one kernel can bind.
    storage_bindings,
    /// `workgroupUniformLoad` takes an atomic, which it does not in older browsers.
    loads_atomics_uniformly,

    /// Workgroups take their tiles from a counter, for devices that may start them in any order.
    takes_tickets,
    /// Every tile whose number this divides withholds its results, unless it is 0. For tests.
    stall_period,
    /// How often a silent tile is polled before it is computed again.
    chain_polls,
    /// How many earlier tiles a scan polls at once.
    chain_window,
    /// The least words between the entries of two tiles.
    chain_stride,
    /// Up to this many tiles, one workgroup scans them all.
    serial_tiles,
    /// Unrolls the loops over workgroup memory, which is a little faster, but slow to compile.
    unrolls_collectives,
    /// Items of more words than this are scanned in chunks, one to an invocation, and not in tiles.
    most_tiled_words,

    scan_threads,
    /// The 16-byte loads of each invocation.
    scan_rows,
    compact_threads,
    /// The words of the items that each invocation loads before it stores them.
    compact_words,

    /// A segmented reduction takes items of up to this many words through workgroup memory.
    most_staged_words,
    segment_threads,
    /// The words of the items of each invocation.
    segment_words,
    /// From this many spans on, a workgroup reduces `looped_spans` of them, which is at most 15.
    least_looped_spans,
    looped_spans,
    /// The spans that one workgroup joins.
    carry_threads,

    group_threads,
    /// A workgroup gets fewer invocations, down to 16, to keep its totals within this many bytes.
    group_bytes,
    /// The words of the items that each invocation loads before it adds them.
    group_words,
    group_workgroups,
    /// From this many keys on, a grouping looks at a sample of `sampled_items` before it sorts.
    least_sampled_items,
    sampled_items,

    reduce_threads,
    reduce_rows,
    reduce_workgroups,

    histogram_threads,
    histogram_rows,
    histogram_workgroups,
    /// The most copies of the bins in workgroup memory.
    histogram_copies,

    count_threads,
    count_rows,
    count_workgroups,
    count_copies,

    /// For items of one word.
    sort_threads,
    /// The items of each invocation.
    sort_rows,
    /// For items and values of two words together.
    pairs_threads,
    pairs_rows,
    /// Ranks by subgroup ballots where the lanes allow, and not by masks in workgroup memory.
    sort_by_ballots,
    /// Ranks bare or indexed keys by atomics, and checks the result. It pays where those come in order.
    sort_by_atomics,
    /// Makes those atomics come in the wrong order. For tests.
    reverses_atomics,
    /// From this many pairs on, keys and values are moved together between the first and last pass.
    least_paired_items,
    /// A segmented sort's window has this many invocations, with this many items each.
    window_threads,
    window_rows,
    /// How many earlier tiles each digit polls at once.
    sort_window,

    merge_threads,
    /// The outputs of each invocation, for keys of one word. An even number is lowered by one.
    merge_rows,
    /// The same for keys with values.
    merge_pairs_rows,

    top_k_threads,
    /// The 16-byte loads of each invocation.
    top_k_rows,
    top_k_workgroups,
    /// The most copies of the bins in workgroup memory.
    top_k_copies,
    /// The least room for candidates. More can save a read of the input, but takes longer to sort.
    top_k_room,
}

impl Tuning {
    pub(crate) fn of(gpu: &Gpu) -> Self {
        let (info, limits) = (gpu.info(), gpu.limits());
        #[cfg(feature = "tuning")]
        let info = &overrides::disguised(info);
        let has_subgroups = gpu.features().contains(wgpu::Features::SUBGROUP);
        // Only Vulkan promises that every pipeline keeps within the range.
        let is_trusted =
            info.backend == wgpu::Backend::Vulkan || info.vendor == tables::NVIDIA_VENDOR;
        let is_plausible = Lanes::ANY.least <= info.subgroup_min_size
            && info.subgroup_min_size <= info.subgroup_max_size
            && info.subgroup_max_size <= Lanes::ANY.most;
        let reported = Lanes { least: info.subgroup_min_size, most: info.subgroup_max_size };
        let lanes = if is_trusted && is_plausible { reported } else { Lanes::ANY };
        let most_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let tuning = Self {
            has_subgroups: has_subgroups.into(),
            least_lanes: lanes.least,
            most_lanes: lanes.most,
            most_threads: 1 << most_threads.max(1).ilog2(),
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            storage_bindings: limits.max_storage_buffers_per_shader_stage,
            loads_atomics_uniformly: (info.backend != wgpu::Backend::BrowserWebGpu).into(),
            ..tables::row(info, has_subgroups)
        };
        #[cfg(feature = "tuning")]
        let tuning = overrides::applied(tuning);
        tuning
    }

    pub(crate) fn lanes(&self) -> Lanes {
        Lanes { least: self.least_lanes, most: self.most_lanes }
    }
}

//! One row for each kind of device.

use gexec::wgpu::{AdapterInfo, Backend, DeviceType};

use super::Tuning;

pub(super) const NVIDIA_VENDOR: u32 = 0x10de;

pub(super) fn row(info: &AdapterInfo, has_subgroups: bool) -> Tuning {
    let row = match info.device_type {
        DeviceType::Cpu => SOFTWARE,
        DeviceType::DiscreteGpu if info.vendor == NVIDIA_VENDOR && has_subgroups => NVIDIA,
        _ => PORTABLE,
    };
    // wgpu does not tell which compiler Direct3D 12 has, but only DXC has subgroups.
    if info.backend == Backend::Dx12 && !has_subgroups { for_fxc(row) } else { row }
}

/// Shorter kernels, because the time that FXC takes grows faster than their length.
fn for_fxc(row: Tuning) -> Tuning {
    Tuning {
        unrolls_collectives: 0,
        most_tiled_words: 4,
        scan_rows: 2,
        compact_words: 4,
        most_staged_words: 2,
        segment_words: 4,
        group_words: 8,
        window_rows: 4,
        count_rows: row.count_rows.min(2),
        sort_rows: 12,
        pairs_rows: 8,
        sort_window: 2,
        merge_rows: row.merge_rows.min(7),
        merge_pairs_rows: row.merge_pairs_rows.min(5),
        top_k_rows: 1,
        ..row
    }
}

/// Fits the default limits, and assumes nothing about scheduling.
pub(super) const PORTABLE: Tuning = Tuning {
    has_subgroups: 0,
    least_lanes: 4,
    most_lanes: 128,
    most_threads: 256,
    workgroup_bytes: 16384,
    storage_bindings: 8,
    loads_atomics_uniformly: 0,

    takes_tickets: 1,
    stall_period: 0,
    chain_polls: 32,
    chain_window: 32,
    chain_stride: 8,
    serial_tiles: 4,
    unrolls_collectives: 1,
    most_tiled_words: 32,

    scan_threads: 256,
    scan_rows: 4,
    compact_threads: 256,
    compact_words: 8,

    most_staged_words: 4,
    segment_threads: 256,
    segment_words: 8,
    least_looped_spans: 8192,
    looped_spans: 7,
    carry_threads: 256,

    group_threads: 128,
    group_bytes: 16384,
    group_words: 32,
    group_workgroups: 512,
    least_sampled_items: 1 << 19,
    sampled_items: 2048,

    reduce_threads: 256,
    reduce_rows: 4,
    reduce_workgroups: 1024,

    histogram_threads: 256,
    histogram_rows: 4,
    histogram_workgroups: 1024,
    histogram_copies: 16,

    count_threads: 256,
    count_rows: 4,
    count_workgroups: 1024,
    count_copies: 2,

    sort_threads: 256,
    sort_rows: 16,
    pairs_threads: 256,
    pairs_rows: 12,
    sort_by_ballots: 1,
    sort_by_atomics: 0,
    reverses_atomics: 0,
    least_paired_items: u32::MAX,
    window_threads: 256,
    window_rows: 8,
    sort_window: 4,

    merge_threads: 256,
    merge_rows: 11,
    merge_pairs_rows: 7,

    top_k_threads: 256,
    top_k_rows: 4,
    top_k_workgroups: 512,
    top_k_copies: 1,
    top_k_room: 8192,
};

/// Measured on an H100 and an H200. Vulkan gives each of their multiprocessors 64 KiB of workgroup
/// memory, so what a workgroup takes of it decides how many run at once.
const NVIDIA: Tuning = Tuning {
    takes_tickets: 0,
    chain_polls: 256,
    chain_stride: 16,
    serial_tiles: 2,
    scan_rows: 8,
    segment_threads: 128,
    segment_words: 16,
    carry_threads: 1024,
    group_words: 208,
    group_workgroups: 1320,
    least_sampled_items: 1 << 21,
    sampled_items: 8192,
    reduce_threads: 512,
    reduce_workgroups: 2048,
    histogram_threads: 512,
    histogram_workgroups: 396,
    count_copies: 1,
    sort_threads: 512,
    sort_rows: 22,
    pairs_threads: 512,
    pairs_rows: 22,
    sort_by_atomics: 1,
    least_paired_items: 1 << 22,
    merge_pairs_rows: 11,
    top_k_threads: 512,
    top_k_workgroups: 264,
    top_k_copies: 2,
    ..PORTABLE
};

/// Small shapes, because a driver that runs on the CPU takes long to compile unrolled code.
const SOFTWARE: Tuning = Tuning {
    chain_polls: 4,
    chain_window: 16,
    most_tiled_words: 16,
    scan_threads: 128,
    scan_rows: 2,
    compact_threads: 128,
    compact_words: 2,
    segment_threads: 128,
    segment_words: 4,
    least_looped_spans: 64,
    looped_spans: 3,
    carry_threads: 128,
    group_threads: 32,
    group_words: 4,
    group_workgroups: 64,
    window_rows: 4,
    reduce_rows: 2,
    reduce_workgroups: 64,
    histogram_rows: 1,
    histogram_workgroups: 64,
    histogram_copies: 1,
    count_rows: 1,
    count_workgroups: 64,
    count_copies: 1,
    sort_rows: 12,
    sort_window: 2,
    merge_threads: 128,
    merge_rows: 5,
    merge_pairs_rows: 5,
    top_k_rows: 1,
    top_k_workgroups: 16,
    top_k_room: 1024,
    ..PORTABLE
};

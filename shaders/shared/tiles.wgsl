// The entry point of every kernel that scans a whole buffer, a tile to a workgroup. It is given:
//
//   TILE, tile_scan(tile)             from `rows.wgsl`, or from `marked_tiles.wgsl`
//   tile_finish(tile, prefix, total)  the rest; it is called for tile 0 of an empty input too

fn tile_is_whole(tile: u32) -> bool {
    return (tile + 1u) * TILE <= item_count();
}

fn tile_is_last(tile: u32) -> bool {
    return (tile + 1u) * TILE >= item_count();
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    @if(MODE == SERIAL) {
        var prefix = op_identity();
        for (var tile = 0u; tile == 0u || tile * TILE < item_count(); tile++) {
            let total = tile_scan(tile);
            tile_finish(tile, prefix, total);
            prefix = op_combine(prefix, total);
        }
    }
    @if(MODE == CHAINED) {
        let tile = take_tile(workgroup_index, 0u);
        let total = chain_scan(tile);
        tile_finish(tile, chain_prefix, total);
    }
    @if(MODE == TOTALS) {
        let total = tile_scan(workgroup_index);
        if workgroup_thread == 0u {
            totals[workgroup_index] = total;
            if workgroup_index == 0u {
                totals_set_len(workgroup_count());
            }
        }
    }
    @if(MODE == OFFSETS) {
        let prefix = totals[workgroup_index];
        let total = tile_scan(workgroup_index);
        tile_finish(workgroup_index, prefix, total);
    }
}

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
    @if(MODE != SERIAL) let first_tile = gexec_section_start() / TILE;
    @if(MODE == CHAINED) {
        @if(IS_PACKED) if !chain_holds_section(first_tile) {
            return;
        }
        let tile = take_tile(first_tile + workgroup_index, 0u);
        let total = chain_scan(tile);
        tile_finish(tile, chain_prefix, total);
    }
    @if(MODE == TOTALS) {
        let tile = first_tile + workgroup_index;
        let total = tile_scan(tile);
        if workgroup_thread == 0u {
            totals[tile] = total;
            if workgroup_index == 0u {
                totals_set_len(first_tile + workgroup_count());
            }
        }
    }
    @if(MODE == OFFSETS) {
        let tile = first_tile + workgroup_index;
        let prefix = totals[tile];
        let total = tile_scan(tile);
        tile_finish(tile, prefix, total);
    }
}

// Marks where segment `i` starts. If it is too long for a window, it also gets a set of digit counts
// and its tiles. Which ones it gets depends on timing, and the result does not depend on that.
let start = offsets[i];
let end = offsets[min(i + 1u, item_count() - 1u)];
if start > end || end > input_length {
    // A lone offset is no segment, so nothing is wrong with it.
    atomicStore(&found[IS_DISORDERED], u32(item_count() > 1u));
    return;
}
atomicOr(&heads[start / 32u], 1u << (start % 32u));
// After an overflow, the output is the shorter of the two.
@if(HAS_LONG_SEGMENTS) if end - start > WINDOW && end <= output_length {
    let tiles = (end - start + TILE - 1u) / TILE;
    let segment = atomicAdd(&found[LONG_SEGMENTS], 1u);
    let first_tile = atomicAdd(&found[TILES], tiles);
    // Only segments that overlap can pass the room for tiles, and they make the run fail.
    for (var k = 0u; k < tiles && chain_start(first_tile + k) < chain_capacity(); k++) {
        describe_tile(first_tile + k, tile_place(start, end - start, segment, k));
    }
}

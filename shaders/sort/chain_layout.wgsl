// Where things are in `chain`.
//
// It starts with a ticket counter for each pass, padded to a whole cache line. Each tile then has a
// word for each of the 256 digits. In a segmented sort, a line that describes the tile follows.

const CHAIN_HEAD = 32u;
const CHAIN_STRIDE = select(256u, 288u, IS_SEGMENTED);

// A tile is a part of a segment. In a plain sort, the whole input is the one segment.
struct tile_place {
    segment_start: u32,
    segment_len: u32,
    // Which of the sets of digit counts is that of the segment.
    segment: u32,
    // How many tiles of the segment come before this one.
    earlier_tiles: u32,
}

fn chain_start(tile: u32) -> u32 {
    return CHAIN_HEAD + tile * CHAIN_STRIDE;
}

@if(IS_SEGMENTED) fn describe_tile(tile: u32, place: tile_place) {
    let at = chain_start(tile) + 256u;
    atomicStore(&chain[at], place.segment_start);
    atomicStore(&chain[at + 1u], place.segment_len);
    atomicStore(&chain[at + 2u], place.segment);
    atomicStore(&chain[at + 3u], place.earlier_tiles);
}

fn place_of_tile(tile: u32) -> tile_place {
    @if(IS_SEGMENTED) {
        let at = chain_start(tile) + 256u;
        return tile_place(atomicLoad(&chain[at]), atomicLoad(&chain[at + 1u]), atomicLoad(&chain[at + 2u]), atomicLoad(&chain[at + 3u]));
    }
    @else return tile_place(0u, item_count(), 0u, tile);
}

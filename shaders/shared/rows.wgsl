// The scan of one tile of items, for `tiles.wgsl`.
//
// Each subgroup owns a block of the tile, in `ROWS` rows of four items to a lane, so loads are
// 16 bytes wide and neighbouring lanes are neighbours in memory. The kernel supplies the items by
// `tile_load(at)` and `tile_load4(quad)`.

const TILE = WORKGROUP_THREADS * ROWS * 4u;

// Past the end of the input these are the identity.
var<private> tile_items: array<array<op_item, 4>, ROWS>;
// For each row, all that comes before its four items within the tile.
var<private> tile_before: array<op_item, ROWS>;

fn tile_quad(tile: u32, row: u32) -> u32 {
    return tile * (TILE / 4u) + (subgroup_index * ROWS + row) * subgroup_lanes() + subgroup_lane;
}

// Fills `tile_items` and `tile_before`, and gives the tile's total.
fn tile_scan(tile: u32) -> op_item {
    if tile_is_whole(tile) {
        @unroll for (var row = 0u; row < ROWS; row++) {
            tile_items[row] = tile_load4(tile_quad(tile, row));
        }
    } else {
        @unroll for (var row = 0u; row < ROWS; row++) {
            @unroll for (var k = 0u; k < 4u; k++) {
                let at = 4u * tile_quad(tile, row) + k;
                tile_items[row][k] = op_identity();
                if at < item_count() {
                    tile_items[row][k] = tile_load(at);
                }
            }
        }
    }
    var run = op_identity();
    @unroll for (var row = 0u; row < ROWS; row++) {
        let four = tile_items[row];
        let scanned = subgroup_scan(op_combine(op_combine(op_combine(four[0], four[1]), four[2]), four[3]));
        tile_before[row] = op_combine(run, scanned.exclusive);
        run = op_combine(run, scanned.total);
    }
    let across = workgroup_scan_subgroups(run);
    @unroll for (var row = 0u; row < ROWS; row++) {
        tile_before[row] = op_combine(across.exclusive, tile_before[row]);
    }
    return across.total;
}

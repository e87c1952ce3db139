// The scan of one tile of marks, for `tiles.wgsl`. The kernel supplies `marks_at` and `marks_at_quad`.
//
// Each invocation ends up with the marks of 32 consecutive items as the bits of one word. So a tile
// takes few registers while it waits for its prefix, and many tiles can wait at once.

const TILE = 32u * WORKGROUP_THREADS;

var<workgroup> loaded_marks: array<u32, WORKGROUP_THREADS>;
var<private> own_marks: u32;
// The marks that come before those within the tile.
var<private> marks_before: u32;

// Neighbouring invocations load neighbouring quads, in eight rows, and then trade them.
fn load_own_marks(tile: u32) {
    let quads = item_count() / 4u;
    var loaded = 0u;
    if quads > 0u {
        @unroll(workgroup_unrolls) for (var row = 0u; row < 8u; row++) {
            // Clamped and not guarded, because a branch round each load would make them take turns.
            let four = marks_at_quad(min(tile * (TILE / 4u) + row * WORKGROUP_THREADS + workgroup_thread, quads - 1u));
            loaded |= (four[0] | (four[1] << 1u) | (four[2] << 2u) | (four[3] << 3u)) << (4u * row);
        }
    }
    loaded_marks[workgroup_thread] = loaded;
    workgroupBarrier();
    own_marks = 0u;
    let own_row = 8u * workgroup_thread / WORKGROUP_THREADS;
    @unroll for (var turn = 0u; turn < 8u; turn++) {
        // Invocations start at different quads, so that they read different banks.
        let quad = (turn + workgroup_thread / 4u) % 8u;
        let four = (loaded_marks[8u * workgroup_thread % WORKGROUP_THREADS + quad] >> (4u * own_row)) & 15u;
        own_marks |= four << (4u * quad);
    }
    let first = tile * TILE + 32u * workgroup_thread;
    if first + 32u > 4u * quads {
        let end_of_quads = max(first, 4u * quads);
        own_marks &= (1u << (end_of_quads - first)) - 1u;
        // FXC refuses a loop of uneven length here, because of the barriers that follow.
        @unroll for (var k = 0u; k < 3u; k++) {
            if end_of_quads + k < item_count() {
                own_marks |= marks_at(end_of_quads + k) << (end_of_quads + k - first);
            }
        }
    }
    @if(MARKS_FIRST_ITEM) own_marks |= u32(first == 0u && item_count() > 0u);
}

fn tile_scan(tile: u32) -> u32 {
    load_own_marks(tile);
    let scanned = workgroup_scan(countOneBits(own_marks));
    marks_before = scanned.exclusive;
    return scanned.total;
}

// Solves the coarsest level in one workgroup, by Chebyshev iteration, which needs no sums.

const CELLS_EACH = MAX_CELLS / THREADS;

// Two copies, so that one barrier an iteration is enough.
var<workgroup> values: array<f32, 2u * MAX_CELLS>;

struct Row {
    coupling: Couplings,
    low: vec3u,
    high: vec3u,
    excess: f32,
    value: f32,
    change: f32,
}

fn row_of(at: u32) -> Row {
    var row: Row;
    let size = vec3u(grid.size);
    if at < size.x * size.y * size.z {
        let cell = vec3i(vec3(at % size.x, at / size.x % size.y, at / (size.x * size.y)));
        row.coupling = couplings[at];
        row.excess = excess[at];
        @unroll for (var axis = 0u; axis < 3u; axis++) {
            row.low[axis] = index_of(beside(cell, axis, -1));
            row.high[axis] = index_of(beside(cell, axis, 1));
        }
    }
    return row;
}

fn gathered(at: vec3u) -> vec3f {
    return vec3(values[at.x], values[at.y], values[at.z]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) local: u32) {
    // Scaled by the diagonal, the eigenvalues are at most 2, and the longest wave gives the least.
    let longest = u32(max(grid.size.x, max(grid.size.y, grid.size.z)));
    let least = 0.4 / f32(longest * longest);
    let centre = 1.0 + 0.5 * least;
    let radius = 1.0 - 0.5 * least;

    var rows: array<Row, CELLS_EACH>;
    @unroll for (var k = 0u; k < CELLS_EACH; k++) {
        rows[k] = row_of(k * THREADS + local);
        rows[k].change = rows[k].coupling.inverse * rows[k].excess / centre;
        rows[k].value = rows[k].change;
    }
    var ratio = radius / centre;
    for (var iteration = 0u; iteration < 3u * longest; iteration++) {
        let copy = (iteration & 1u) * MAX_CELLS;
        @unroll for (var k = 0u; k < CELLS_EACH; k++) {
            values[copy + k * THREADS + local] = rows[k].value;
        }
        workgroupBarrier();
        let next_ratio = 1.0 / (2.0 * centre / radius - ratio);
        @unroll for (var k = 0u; k < CELLS_EACH; k++) {
            let row = rows[k];
            let rise = dot(row.coupling.low, gathered(copy + row.low) - row.value)
                + dot(row.coupling.high, gathered(copy + row.high) - row.value);
            let remaining = row.coupling.inverse * (row.excess + rise - row.coupling.leak * row.value);
            rows[k].change = next_ratio * (ratio * row.change + 2.0 * remaining / radius);
            rows[k].value += rows[k].change;
        }
        ratio = next_ratio;
    }
    @unroll for (var k = 0u; k < CELLS_EACH; k++) {
        if k * THREADS + local < potential_len() {
            potential[k * THREADS + local] = rows[k].value;
        }
    }
}

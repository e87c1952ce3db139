// Follows the flow through a sample of field `FIELD`, and interpolates along the way. Points are
// in cells, counted from a field's first sample. `LAYERS` is 1 if the grid is one cell deep.

// The two samples round a point along each axis, as terms of their indices.
struct Taps {
    low: vec3u,
    high: vec3u,
    weight: vec3f,
}

fn taps_round(point: vec3f) -> Taps {
    let size = vec3f(grid.size);
    let wraps = grid.wraps != vec3(0u);
    let inside = select(clamp(point, vec3(0.0), size - 1.0), point - floor(point / size) * size, wraps);
    let last = grid.size - 1;
    let low = clamp(vec3i(inside), vec3(0), last);
    let high = select(low + 1, select(last, vec3(0), wraps), low == last);
    let stride = vec3(1, grid.size.x, grid.size.x * grid.size.y);
    return Taps(vec3u(low * stride), vec3u(high * stride), inside - vec3f(low));
}

fn tap(taps: Taps, corner: u32) -> u32 {
    let terms = select(taps.low, taps.high, (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u));
    return terms.x + terms.y + terms.z;
}

fn pull_of(field: u32, point: vec3f) -> vec3f {
    let edges = grid.edges[field];
    return saturate(max(-point * edges.low_pull.xyz, (point - vec3f(grid.size - 1)) * edges.high_pull.xyz));
}

// How far the sides draw a field at `point` towards their own values. Nothing flows through a
// wall, so a wall hands on its sliding by friction alone, and never by advection.
fn pull_at(field: u32, point: vec3f) -> vec3f {
    let own = pull_of(field, point);
    return select(min(own, pull_of(3u, point)), own, unit(field) != vec3(0));
}

fn edge_at(field: u32, point: vec3f) -> vec3f {
    return select(grid.edges[field].high_value.xyz, grid.edges[field].low_value.xyz, point < vec3(0.0));
}

fn interpolated_velocity(component: u32, point: vec3f) -> f32 {
    let taps = taps_round(point);
    var layers = vec2(0.0);
    @unroll for (var z = 0u; z < LAYERS; z++) {
        var values: vec4f;
        @unroll for (var k = 0u; k < 4u; k++) {
            values[k] = velocity_by_index(component, tap(taps, 4u * z + k));
        }
        let rows = mix(values.xz, values.yw, taps.weight.x);
        layers[z] = mix(rows.x, rows.y, taps.weight.y);
    }
    var value = mix(layers.x, layers[LAYERS - 1u], taps.weight.z);
    let pull = pull_at(component, point);
    let edge = edge_at(component, point);
    @unroll for (var axis = 0u; axis < 1u + LAYERS; axis++) {
        value = mix(value, edge[axis], pull[axis]);
    }
    return value;
}

// Where the fluid at the sample of `cell` was a step ago, and where it will be a step from now.
struct Path {
    behind: vec3f,
    ahead: vec3f,
    // How many cells it strays from a straight line.
    bend: f32,
}

// The midpoint rule. A path bends alike both ways, so one midpoint gives both ends.
fn path_through(cell: vec3i) -> Path {
    var here = vec3(0.0);
    @unroll for (var component = 0u; component < 1u + LAYERS; component++) {
        @if(component == FIELD) here[component] = velocity_at(component, cell);
        @else here[component] = centred_component(component, cell);
        @if(component != FIELD && FIELD < 3u) {
            here[component] = 0.5 * (here[component] + centred_component(component, beside(cell, FIELD, -1)));
        }
    }
    let cells_per_speed = settings.time_step / grid.cell_size;
    let start = vec3f(cell);
    let middle = start - 0.5 * (vec3f(unit(FIELD)) + cells_per_speed * here);
    var there = vec3(0.0);
    @unroll for (var component = 0u; component < 1u + LAYERS; component++) {
        there[component] = interpolated_velocity(component, middle + 0.5 * vec3f(unit(component)));
    }
    let ahead = start + cells_per_speed * (2.0 * here - there);
    return Path(start - cells_per_speed * there, ahead, cells_per_speed * distance(here, there));
}

// An interpolated value, with the range of the samples that it came from.
struct Blend {
    value: Item,
    least: Item,
    most: Item,
}

fn blend(corners: array<Item, 8>, weight: vec3f) -> Blend {
    var layers: array<Item, 2>;
    var least = corners[0];
    var most = corners[0];
    @unroll for (var z = 0u; z < LAYERS; z++) {
        let near = mix(corners[4u * z], corners[4u * z + 1u], weight.x);
        let far = mix(corners[4u * z + 2u], corners[4u * z + 3u], weight.x);
        layers[z] = mix(near, far, weight.y);
    }
    @unroll for (var k = 1u; k < 4u * LAYERS; k++) {
        least = min(least, corners[k]);
        most = max(most, corners[k]);
    }
    return Blend(mix(layers[0], layers[LAYERS - 1u], weight.z), least, most);
}

fn with_edges(inside: Blend, point: vec3f, pull: vec3f) -> Blend {
    var value = inside.value;
    let edge = edge_at(FIELD, point);
    @unroll for (var axis = 0u; axis < 1u + LAYERS; axis++) {
        value = mix(value, Item(edge[axis]), pull[axis]);
    }
    return Blend(value, min(inside.least, value), max(inside.most, value));
}

fn source_at(point: vec3f) -> Blend {
    let taps = taps_round(point);
    var corners: array<Item, 8>;
    @unroll for (var k = 0u; k < 4u * LAYERS; k++) {
        corners[k] = source[tap(taps, k)];
    }
    // What comes in through an outlet is still as well as clear, or it would speed up for ever.
    return with_edges(blend(corners, taps.weight), point, max(pull_at(FIELD, point), pull_of(3u, point)));
}

fn predicted_at(point: vec3f) -> Item {
    let taps = taps_round(point);
    var corners: array<Item, 8>;
    @unroll for (var k = 0u; k < 4u * LAYERS; k++) {
        corners[k] = predicted[tap(taps, k)];
    }
    // What the flow carries out of the grid has not met the clear air outside.
    @if(FIELD == 3u) return blend(corners, taps.weight).value;
    @else return with_edges(blend(corners, taps.weight), point, pull_at(FIELD, point)).value;
}

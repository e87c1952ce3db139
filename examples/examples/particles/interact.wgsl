// Neighbours push each other apart, and share their velocities and colours.
var own = particles[i];
var push = vec3f();
var slip = vec3f();
var tint = vec3f();
own.crowding = 0.0;

let cell = cell_of(own.position, world);
let low = max(cell, vec3(1u)) - 1u;
let high = min(cell + 1u, vec3(world.cells_a_side - 1u));
for (var z = low.z; z <= high.z; z++) {
    for (var y = low.y; y <= high.y; y++) {
        // The three cells of a row lie side by side in `particles`.
        let end = cells[index_of(vec3(high.x, y, z), world)].end;
        for (var at = cells[index_of(vec3(low.x, y, z), world)].start; at < end; at++) {
            let other = particles[at];
            let away = (own.position - other.position) / world.reach;
            let nearness = max(1.0 - length(away), 0.0);
            push += nearness * nearness * away / (length(away) + 0.01);
            slip += nearness * (other.velocity - own.velocity);
            tint += nearness * (other.colour - own.colour);
            own.crowding += nearness;
        }
    }
}
own.velocity += 0.15 * push + 0.4 * slip / own.crowding;
own.velocity.y -= world.gravity * world.time_step;
own.colour += 0.5 * world.time_step * tint / own.crowding;

// The floor and the wall of the basin take away whatever motion would cross them.
var next = own.position + world.time_step * own.velocity;
let inward = 1.0 / max(length(next.xz), 1.0);
next = vec3(next.x * inward, max(next.y, 0.0), next.z * inward);
own.velocity = (next - own.position) / world.time_step;
own.position = next;
own.frames_left--;
moved[i] = own;

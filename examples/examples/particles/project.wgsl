let particle = particles[i];
let seen = (particle.position - world.eye) * axes(world);
let scale = FOCAL_LENGTH * f32(screen.pixels.y) / seen.z;
let centre = 0.5 * vec2f(screen.pixels) + scale * seen.xy;

// Particles shrink before they die, and little light reaches those in a crowd.
let size = min(4.0 * f32(particle.frames_left) * world.time_step, 1.0);
let light = 1.0 / (1.0 + 0.04 * particle.crowding * particle.crowding);
let sparkle = 0.8 + f32(particle.seed % 64u) / 128.0;
sprites[i] = Sprite(light * sparkle * particle.colour, 0.36 * world.reach * size * scale, centre);

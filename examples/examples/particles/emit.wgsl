let emitter = emitters[births[i].item];
let seed = hash(hash(hash(world.frame) + births[i].item) + births[i].rank);
let position = emitter.position + emitter.radius * jitter(seed);
let lifetime = around(emitter.lifetime, hash(seed));
particles_push(Particle(position, lifetime, emitter.velocity, seed, emitter.colour, 0.0));

//! The same simulation on the CPU, where every particle meets every other.

use std::array::from_fn;

use gexec::Result;
use gexec::prelude::*;

use crate::frame::frame;
use crate::world::{Emitter, Particle, Scene, World};

fn hash(seed: u32) -> u32 {
    let bits = (seed ^ seed >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

fn around(average: u32, seed: u32) -> u32 {
    average - average / 2 + seed % (average / 2 * 2 + 1)
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|k| a[k] * b[k]).sum()
}

fn emitted(emitter: &Emitter, emitter_seed: u32) -> impl Iterator<Item = Particle> {
    (0..around(emitter.rate, emitter_seed)).map(move |rank| {
        let seed = hash(emitter_seed.wrapping_add(rank));
        let jitter = |k: usize| (seed >> (10 * k) & 1023) as f32 / 511.5 - 1.0;
        Particle {
            position: from_fn(|k| emitter.position[k] + emitter.radius * jitter(k)),
            frames_left: around(emitter.lifetime, hash(seed)),
            velocity: emitter.velocity,
            seed,
            colour: emitter.colour,
            crowding: 0.0,
        }
    })
}

fn moved(own: &Particle, all: &[Particle], world: &World) -> Particle {
    let ([mut push, mut slip, mut tint], mut crowding) = ([[0.0; 3]; 3], 0.0);
    for other in all {
        let away = from_fn(|k| (own.position[k] - other.position[k]) / world.reach);
        let distance = dot(away, away).sqrt();
        let nearness = (1.0 - distance).max(0.0);
        for k in 0..3 {
            push[k] += nearness * nearness * away[k] / (distance + 0.01);
            slip[k] += nearness * (other.velocity[k] - own.velocity[k]);
            tint[k] += nearness * (other.colour[k] - own.colour[k]);
        }
        crowding += nearness;
    }
    let step = world.time_step;
    let mut velocity: [f32; 3] =
        from_fn(|k| own.velocity[k] + 0.15 * push[k] + 0.4 * slip[k] / crowding);
    velocity[1] -= world.gravity * step;
    let [x, y, z] = from_fn(|k| own.position[k] + step * velocity[k]);
    let inward = 1.0 / x.hypot(z).max(1.0);
    let position = [x * inward, y.max(0.0), z * inward];
    Particle {
        position,
        frames_left: own.frames_left - 1,
        velocity: from_fn(|k| (position[k] - own.position[k]) / step),
        seed: own.seed,
        colour: from_fn(|k| own.colour[k] + 0.5 * step * tint[k] / crowding),
        crowding,
    }
}

fn step(mut particles: Vec<Particle>, emitters: &[Emitter], world: &World) -> Vec<Particle> {
    for (index, emitter) in (0..).zip(emitters) {
        particles.extend(emitted(emitter, hash(hash(world.frame).wrapping_add(index))));
    }
    particles.retain(|particle| particle.frames_left > 0);
    particles.iter().map(|own| moved(own, &particles, world)).collect()
}

fn assert_close(mut found: Vec<Particle>, mut expected: Vec<Particle>, tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    found.sort_by_key(|particle| (particle.seed, particle.frames_left));
    expected.sort_by_key(|particle| (particle.seed, particle.frames_left));
    for (a, b) in found.iter().zip(&expected) {
        let floats = |p: &Particle| [p.position, p.velocity, p.colour, [p.crowding; 3]].concat();
        let is_close = floats(a).iter().zip(floats(b)).all(|(a, b)| (a - b).abs() < tolerance);
        assert!(is_close && (a.seed, a.frames_left) == (b.seed, b.frames_left), "{a:?}\n{b:?}");
    }
}

/// Collisions magnify rounding, so a whole run is compared only while it is short. After that,
/// each frame is compared from the state that the GPU left.
#[test]
fn the_frames_are_those_of_the_cpu() -> Result<()> {
    const SHORT: u32 = 6;
    let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
    let world = World::for_about(400);
    let emitters = world.emitters(400);
    let scene = Scene::new(&mut region, world, &emitters)?;
    let mut plan = frame(&world, &emitters)?.compile(&mut region, &(), scene)?;
    let (mut expected, mut deaths) = (Vec::new(), 0);
    for frame in 0..80 {
        let world = World { frame, ..world };
        region.set(scene.world, world)?;
        plan.run(&mut region)?;
        let found = region.read(scene.particles)?.wait()?;
        let depth = |particle: &Particle| dot(particle.position, world.forward);
        assert!(found.is_sorted_by(|a, b| depth(a) <= depth(b) + 1e-5), "frame {frame}");
        deaths += found.iter().filter(|particle| particle.frames_left == 0).count();
        expected = step(expected, &emitters, &world);
        assert_close(found.clone(), expected.clone(), 2e-3);
        if frame >= SHORT {
            expected = found;
        }
    }
    assert!(deaths > 100 && expected.len() > 300, "{deaths} died, {} live", expected.len());
    Ok(())
}

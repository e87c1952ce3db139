//! The data: three fountains in a round basin, two units wide.

use std::f32::consts::TAU;

use gexec::Result;
use gexec::prelude::*;

/// The seconds that a particle lives, on average.
const LIFETIME: f32 = 2.6;
const COLOURS: [[f32; 3]; 3] = [[1.0, 0.04, 0.12], [1.0, 0.42, 0.02], [0.01, 0.35, 1.0]];

#[gexec::element]
#[derive(Debug)]
pub(crate) struct Particle {
    pub(crate) position: [f32; 3],
    pub(crate) frames_left: u32,
    pub(crate) velocity: [f32; 3],
    pub(crate) seed: u32,
    pub(crate) colour: [f32; 3],
    /// How closely its neighbours surround it.
    pub(crate) crowding: f32,
}

#[gexec::element]
pub(crate) struct Emitter {
    pub(crate) position: [f32; 3],
    /// The particles of a frame, on average.
    pub(crate) rate: u32,
    pub(crate) velocity: [f32; 3],
    /// The frames that they live, on average.
    pub(crate) lifetime: u32,
    pub(crate) colour: [f32; 3],
    pub(crate) radius: f32,
}

#[gexec::element]
pub(crate) struct World {
    pub(crate) eye: [f32; 3],
    pub(crate) frame: u32,
    /// The way that the eye looks, of length 1.
    pub(crate) forward: [f32; 3],
    pub(crate) time_step: f32,
    /// The distance within which particles are neighbours, and the width of a cell.
    pub(crate) reach: f32,
    pub(crate) cells_a_side: u32,
    pub(crate) gravity: f32,
    pub(crate) _padding: u32,
}

impl World {
    /// With more particles, each is smaller and a frame is shorter.
    pub(crate) fn for_about(particles: u32) -> Self {
        let cells_a_side = (2.3 * (particles as f32).cbrt()) as u32;
        let reach = 2.0 / cells_a_side as f32;
        let (sin, cos) = 0.5_f32.sin_cos();
        Self {
            eye: [0.0, 0.18 + 3.65 * sin, -3.65 * cos],
            frame: 0,
            forward: [0.0, -sin, cos],
            time_step: reach / 3.0,
            reach,
            cells_a_side,
            gravity: 3.0,
            _padding: 0,
        }
    }

    /// Emitters that keep about this many particles alive.
    pub(crate) fn emitters(&self, particles: u32) -> [Emitter; 3] {
        let lifetime = (LIFETIME / self.time_step) as u32;
        [0, 1, 2].map(|k| {
            let (sin, cos) = (TAU * k as f32 / 3.0 + 1.4).sin_cos();
            Emitter {
                position: [0.85 * cos, 0.15, 0.85 * sin],
                rate: particles.div_ceil(3 * lifetime),
                velocity: [-0.7 * cos - 0.27 * sin, 1.95, -0.7 * sin + 0.27 * cos],
                lifetime,
                colour: COLOURS[k],
                radius: 0.06,
            }
        })
    }
}

/// All that lives on the GPU from frame to frame.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct Scene {
    pub(crate) world: GUniform<World>,
    pub(crate) emitters: GBuffer<Emitter>,
    /// Only the GPU knows how many there are.
    pub(crate) particles: GBuffer<Particle>,
}

impl Scene {
    pub(crate) fn new(
        region: &mut GBufferRegion,
        world: World,
        emitters: &[Emitter],
    ) -> Result<Self> {
        // Rates and lifetimes are at most half above their averages.
        let most = emitters.iter().map(|emitter| 3 * emitter.rate * emitter.lifetime).sum::<u32>();
        Ok(Self {
            world: region.uniform(world)?,
            emitters: region.upload(emitters)?,
            particles: region.counted(most as usize)?,
        })
    }

    /// A WGSL expression that can read `world` and call the functions of `helpers`.
    pub(crate) fn expression(&self, source: &str, helpers: &str) -> Expression {
        Expression::new(source).uniform("world", self.world).helpers(helpers)
    }
}

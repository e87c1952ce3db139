//! What can change from one step to the next.

use gexec::prelude::*;
use gexec::{Error, Result};

use crate::emitter::EmitterData;
use crate::{Emitter, Grid, check};

const MAX_EMITTERS: usize = 16;

/// Viscous diffusion takes up to this many pairs of stages.
pub(crate) const DIFFUSION_PAIRS: usize = 16;

/// The time step, the material, the forces and the emitters. All but the time step start at zero.
/// [`Fluid::set`](crate::Fluid::set) checks them, and changes them without compiling.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Settings {
    time_step: f32,
    viscosity: f32,
    confinement: f32,
    acceleration: [f32; 3],
    buoyancy: [f32; 3],
    weight: [f32; 3],
    wind: [f32; 3],
    drag: f32,
    fading: f32,
    cooling: f32,
    emitters: Vec<Emitter>,
}

impl Settings {
    /// An inviscid fluid without forces, which each step advances by `time_step`.
    pub fn new(time_step: f32) -> Self {
        Self {
            time_step,
            viscosity: 0.0,
            confinement: 0.0,
            acceleration: [0.0; 3],
            buoyancy: [0.0; 3],
            weight: [0.0; 3],
            wind: [0.0; 3],
            drag: 0.0,
            fading: 0.0,
            cooling: 0.0,
            emitters: Vec::new(),
        }
    }

    /// The time by which a step advances.
    pub fn time_step(self, time_step: f32) -> Self {
        Self { time_step, ..self }
    }

    /// The kinematic viscosity.
    pub fn viscosity(self, viscosity: f32) -> Self {
        Self { viscosity, ..self }
    }

    /// The strength of vorticity confinement, per unit of time. It keeps small eddies alive.
    pub fn confinement(self, confinement: f32) -> Self {
        Self { confinement, ..self }
    }

    /// An acceleration of all the fluid.
    pub fn acceleration(self, acceleration: [f32; 3]) -> Self {
        Self { acceleration, ..self }
    }

    /// The acceleration for each unit of temperature.
    pub fn buoyancy(self, buoyancy: [f32; 3]) -> Self {
        Self { buoyancy, ..self }
    }

    /// The acceleration for each unit of density.
    pub fn weight(self, weight: [f32; 3]) -> Self {
        Self { weight, ..self }
    }

    /// Draws the velocity towards `wind`: their difference decays at the rate `drag`.
    pub fn wind(self, wind: [f32; 3], drag: f32) -> Self {
        Self { wind, drag, ..self }
    }

    /// The rate at which density and dye decay.
    pub fn fading(self, fading: f32) -> Self {
        Self { fading, ..self }
    }

    /// The rate at which the temperature decays.
    pub fn cooling(self, cooling: f32) -> Self {
        Self { cooling, ..self }
    }

    /// Adds an emitter. There can be 16.
    pub fn emitter(mut self, emitter: Emitter) -> Self {
        self.emitters.push(emitter);
        self
    }

    fn check(&self) -> Result<()> {
        check::positive("the time step", self.time_step)?;
        check::not_negative("the viscosity", self.viscosity)?;
        check::not_negative("the confinement", self.confinement)?;
        check::finite("the acceleration", &self.acceleration)?;
        check::finite("the buoyancy", &self.buoyancy)?;
        check::finite("the weight", &self.weight)?;
        check::finite("the wind", &self.wind)?;
        check::not_negative("the wind's drag", self.drag)?;
        check::not_negative("the fading", self.fading)?;
        check::not_negative("the cooling", self.cooling)?;
        if self.emitters.len() > MAX_EMITTERS {
            let problem =
                format!("there are {}, but at most {MAX_EMITTERS} fit", self.emitters.len());
            return Err(Error::invalid("the emitters", problem));
        }
        Ok(())
    }

    /// The fewest pairs of stages with which diffusion is stable, and what one stage diffuses.
    fn diffusion(&self, grid: &Grid) -> Result<(usize, f32)> {
        let number = self.viscosity * self.time_step / grid.cell_size() / grid.cell_size();
        let gain = |pairs: usize| (pairs * (2 * pairs + 1)) as f32;
        // Four fifths of the explicit limit, so that the finest ripples decay too.
        let stable = |pairs| 0.4 / grid.dimensions().max(1) as f32 * gain(pairs);
        match (0..=DIFFUSION_PAIRS).find(|&pairs| number <= stable(pairs)) {
            Some(pairs) => Ok((pairs, number / gain(pairs.max(1)))),
            None => Err(Error::invalid(
                "the viscosity",
                format!(
                    "viscosity × time step / cell size² is {number}, but can be at most {}; \
                     shorten the time step",
                    stable(DIFFUSION_PAIRS)
                ),
            )),
        }
    }

    pub(crate) fn data(&self, grid: &Grid) -> Result<SettingsData> {
        self.check()?;
        let (pairs, diffusion_per_stage) = self.diffusion(grid)?;
        let kept = |rate: f32| (-rate * self.time_step).exp();
        let mut emitters = [EmitterData::zeroed(); MAX_EMITTERS];
        for (data, emitter) in emitters.iter_mut().zip(&self.emitters) {
            *data = emitter.data()?;
        }
        Ok(SettingsData {
            acceleration: self.acceleration,
            time_step: self.time_step,
            buoyancy: self.buoyancy,
            confinement: self.confinement,
            weight: self.weight,
            diffusion_per_stage,
            wind: self.wind,
            wind_grip: 1.0 - kept(self.drag),
            smoke_kept: kept(self.fading),
            heat_kept: kept(self.cooling),
            diffusion_pairs: pairs as u32,
            emitter_count: self.emitters.len() as u32,
            emitters,
        })
    }
}

#[gexec::element]
#[gexec(rename = "fluid_settings")]
pub(crate) struct SettingsData {
    acceleration: [f32; 3],
    time_step: f32,
    buoyancy: [f32; 3],
    pub(crate) confinement: f32,
    weight: [f32; 3],
    diffusion_per_stage: f32,
    wind: [f32; 3],
    wind_grip: f32,
    smoke_kept: f32,
    heat_kept: f32,
    pub(crate) diffusion_pairs: u32,
    emitter_count: u32,
    emitters: [EmitterData; MAX_EMITTERS],
}

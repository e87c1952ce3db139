//! Sources of smoke, heat and flow.

use gexec::Result;
use gexec::prelude::*;

use crate::check;

/// A ball that gives off smoke and heat, and can blow. Its strength is full within half its
/// radius, and eases to nothing at its rim. In 2-D it is a disc.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Emitter(EmitterData);

impl Emitter {
    /// An emitter that does nothing yet.
    pub fn new(centre: [f32; 3], radius: f32) -> Self {
        Self(EmitterData { centre, radius, dye: [1.0; 3], ..EmitterData::zeroed() })
    }

    /// The density that it adds in a unit of time.
    pub fn density(self, density: f32) -> Self {
        Self(EmitterData { density, ..self.0 })
    }

    /// The colour of its smoke, in linear RGB. The default is white.
    pub fn dye(self, dye: [f32; 3]) -> Self {
        Self(EmitterData { dye, ..self.0 })
    }

    /// The temperature that it adds in a unit of time. It cools if this is negative.
    pub fn heat(self, heat: f32) -> Self {
        Self(EmitterData { heat, ..self.0 })
    }

    /// Sets the fluid within it to this velocity in each step.
    pub fn velocity(self, velocity: [f32; 3]) -> Self {
        Self(EmitterData { velocity, blows: 1.0, ..self.0 })
    }

    pub(crate) fn data(self) -> Result<EmitterData> {
        let Self(data) = self;
        check::finite("an emitter's centre", &data.centre)?;
        check::positive("an emitter's radius", data.radius)?;
        check::not_negative("an emitter's density", data.density)?;
        check::finite("an emitter's dye", &data.dye)?;
        check::finite("an emitter's heat", &[data.heat])?;
        check::finite("an emitter's velocity", &data.velocity)?;
        Ok(data)
    }
}

#[gexec::element]
#[derive(Debug, PartialEq)]
#[gexec(rename = "fluid_emitter")]
pub(crate) struct EmitterData {
    centre: [f32; 3],
    radius: f32,
    velocity: [f32; 3],
    blows: f32,
    dye: [f32; 3],
    density: f32,
    heat: f32,
    _padding: [f32; 3],
}

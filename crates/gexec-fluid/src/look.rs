//! What the renderer shows, and from where.

use std::f32::consts::FRAC_PI_2;

use gexec::prelude::*;
use gexec::{Error, Result};

use crate::{Grid, check};

/// The tangent of half the camera's angle of view, across the image's shorter side.
const LENS: f32 = 0.3;

/// A field that the renderer can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// The smoke in its colours.
    #[default]
    Dye,
    /// The smoke in white.
    Density,
    /// Hot fluid from red to yellow, and cold fluid in blue.
    Temperature,
    /// The length of the velocity.
    Speed,
    /// The length of the velocity's curl.
    Vorticity,
    /// High pressure from red to yellow, and low pressure in blue.
    Pressure,
}

impl Field {
    /// Every field.
    pub const ALL: &[Self] = &[
        Self::Dye,
        Self::Density,
        Self::Temperature,
        Self::Speed,
        Self::Vorticity,
        Self::Pressure,
    ];
}

/// The field, the camera and the light of a [`View`](crate::View). The camera looks at the middle
/// of the grid, with y up. A 2-D grid is drawn face on, without camera or light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Look {
    field: Field,
    scale: f32,
    yaw: f32,
    pitch: f32,
    zoom: f32,
    sun: [f32; 3],
}

impl Look {
    /// The smoke, seen from the front and a little above, and lit from the upper left.
    pub fn new() -> Self {
        Self {
            field: Field::Dye,
            scale: 1.0,
            yaw: 0.0,
            pitch: 0.2,
            zoom: 1.0,
            sun: [-0.6, 0.7, 0.4],
        }
    }

    /// Shows `field`. Where it reaches `scale`, it is bright and nearly opaque.
    pub fn field(self, field: Field, scale: f32) -> Self {
        Self { field, scale, ..self }
    }

    /// Turns the camera by `yaw` radians from the +z side towards +x, and raises it by `pitch`,
    /// which stops at straight up and down.
    pub fn orbit(self, yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch, ..self }
    }

    /// Moves the camera closer by this factor. At 1, the grid about fills the image.
    pub fn zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// The direction towards the sun.
    pub fn sun(self, sun: [f32; 3]) -> Self {
        Self { sun, ..self }
    }

    pub(crate) fn data(&self, grid: &Grid) -> Result<LookData> {
        check::positive("the scale of the field", self.scale)?;
        check::finite("the camera's orbit", &[self.yaw, self.pitch])?;
        check::finite("the direction of the sun", &self.sun)?;
        // From further away, the steps of a ray would be lost to rounding.
        if !(0.01..f32::INFINITY).contains(&self.zoom) {
            let problem = format!("it must be finite and at least 0.01, but is {}", self.zoom);
            return Err(Error::invalid("the zoom", problem));
        }
        let sun_length = self.sun.into_iter().fold(0.0, f32::hypot);
        check::positive("the length of the direction of the sun", sun_length)?;

        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.clamp(-FRAC_PI_2, FRAC_PI_2).sin_cos();
        let back = [sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch];
        let size = grid.size().map(|side| side as f32);
        let distance = 0.45 * size.into_iter().fold(0.0, f32::hypot) / (LENS * self.zoom);
        Ok(LookData {
            eye: [0, 1, 2].map(|axis| 0.5 * size[axis] + distance * back[axis]),
            field: self.field as u32,
            forward: back.map(|part| -part),
            scale: self.scale,
            right: [cos_yaw, 0.0, -sin_yaw].map(|part| LENS * part),
            up: [-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch].map(|part| LENS * part),
            sun: self.sun.map(|part| part / sun_length),
            ..LookData::zeroed()
        })
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::new()
    }
}

/// Lengths are in cells.
#[gexec::element]
#[gexec(rename = "fluid_look")]
pub(crate) struct LookData {
    eye: [f32; 3],
    field: u32,
    forward: [f32; 3],
    scale: f32,
    right: [f32; 3],
    _right: f32,
    up: [f32; 3],
    _up: f32,
    sun: [f32; 3],
    _sun: f32,
}

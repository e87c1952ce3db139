//! The sliders, and what they mean for the fluid.

use std::f32::consts::{FRAC_PI_2, TAU};

use eframe::egui::{Slider, Ui, Vec2};
use gexec_fluid::{Emitter, Field, Look, Settings};

const DYES: [[f32; 3]; 3] = [[1.0, 0.1, 0.16], [1.0, 0.55, 0.08], [0.04, 0.5, 1.0]];

/// Each with the value at which it is bright.
const FIELDS: [(Field, f32); 4] =
    [(Field::Dye, 0.5), (Field::Temperature, 0.8), (Field::Speed, 0.8), (Field::Vorticity, 30.0)];

#[derive(Clone, Copy)]
pub(crate) struct Controls {
    pub(crate) is_paused: bool,
    buoyancy: f32,
    swirl: f32,
    wind: f32,
    fading: f32,
    shown: (Field, f32),
    yaw: f32,
    pitch: f32,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            is_paused: false,
            buoyancy: 0.9,
            swirl: 2.0,
            wind: 0.0,
            fading: 0.2,
            shown: FIELDS[0],
            yaw: 0.3,
            pitch: 0.15,
        }
    }
}

impl Controls {
    pub(crate) fn show(&mut self, ui: &mut Ui) {
        ui.heading("Smoke");
        ui.add(Slider::new(&mut self.buoyancy, 0.0..=3.0).text("buoyancy"));
        ui.add(Slider::new(&mut self.swirl, 0.0..=6.0).text("swirl"));
        ui.add(Slider::new(&mut self.wind, -1.0..=1.0).text("wind"));
        ui.add(Slider::new(&mut self.fading, 0.0..=2.0).text("fading"));
        ui.checkbox(&mut self.is_paused, "paused");
        ui.separator();
        for shown @ (field, _) in FIELDS {
            ui.radio_value(&mut self.shown, shown, format!("{field:?}"));
        }
    }

    pub(crate) fn orbit(&mut self, drag: Vec2) {
        self.yaw -= 0.01 * drag.x;
        self.pitch = (self.pitch + 0.01 * drag.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub(crate) fn settings(&self, time_step: f32) -> Settings {
        let air = Settings::new(time_step)
            .buoyancy([0.0, self.buoyancy, 0.0])
            .confinement(self.swirl)
            .wind([self.wind, 0.0, 0.0], self.wind.abs())
            .fading(self.fading)
            .cooling(0.7);
        (0..).zip(DYES).fold(air, |settings, (plume, dye)| {
            let (sin, cos) = (TAU * plume as f32 / 3.0).sin_cos();
            let emitter = Emitter::new([0.5 + 0.1 * cos, 0.06, 0.5 + 0.1 * sin], 0.06);
            settings.emitter(emitter.density(9.0).dye(dye).heat(4.0).velocity([0.0, 0.35, 0.0]))
        })
    }

    pub(crate) fn look(&self) -> Look {
        let (field, scale) = self.shown;
        Look::new().field(field, scale).orbit(self.yaw, self.pitch).zoom(1.3)
    }
}

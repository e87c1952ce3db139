//! The renderer, on scenes whose pictures can be worked out.

use gexec::Result;
use gexec::prelude::*;
use gexec_fluid::{Field, Fluid, Look, Settings, View, render};
use gexec_tests::*;

use crate::scene::*;

const WIDTH: usize = 41;
const HEIGHT: usize = 33;

struct Picture(Vec<[u8; 4]>);

impl Picture {
    fn of(region: &mut GBufferRegion, fluid: Fluid, look: Look) -> Result<Self> {
        let image = region.texture([WIDTH as u32, HEIGHT as u32])?;
        let view = View::new(region, fluid, image, &Look::new())?;
        view.set(region, &look)?;
        let (plan, _) = run(region, render(), view)?;
        assert_eq!(plan.output(), view.image());
        view.free(region)?;
        assert_error(view.set(region, &look), &["freed"]);
        Ok(Self(region.read_texture(image)?.wait()?))
    }

    /// The pixel that far to the right of the middle, and above it.
    fn at(&self, right: isize, up: isize) -> [u8; 4] {
        self.0[(self.0.len() / 2).strict_add_signed(right - up * WIDTH as isize)]
    }
}

fn draw(region: &mut GBufferRegion, scene: &Scene, look: Look) -> Result<Picture> {
    let fluid = scene.upload(region, &Settings::new(0.1))?;
    Picture::of(region, fluid, look.orbit(0.0, 0.0))
}

fn clear(size: Cell) -> Scene {
    Scene::new(size, 1.0 / 16.0, WALLS)
}

/// Undoes the sRGB encoding and the tone curve.
fn light(byte: u8) -> f32 {
    -(1.0 - ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4)).ln()
}

#[test]
fn black_smoke_dims_the_backdrop_exponentially() {
    on_both_paths(|region| {
        let backdrop = light(draw(region, &clear([16; 3]), Look::new())?.at(0, 0)[2]);
        for density in [0.01, 0.03] {
            let scene = clear([16; 3]).with([DENSITY], |_, _| density);
            let through = light(draw(region, &scene, Look::new())?.at(0, 0)[2]) / backdrop;
            assert!(
                (through - (-40.0 * density).exp()).abs() < 0.04,
                "{density} lets {through} through"
            );
        }
        Ok(())
    });
}

#[test]
fn dye_shows_in_its_colour_and_place_in_3d_and_in_2d() {
    on_both_paths(|region| {
        for size in [[16; 3], [16, 16, 1]] {
            // Red at the upper left, and blue at the upper right.
            let scene = clear(size).with([SMOKE, SMOKE + 2, DENSITY], |field, [x, y, _]| {
                f32::from(y >= 8 && (field == DENSITY || (field == SMOKE) == (x < 8)))
            });
            let picture = draw(region, &scene, Look::new())?;
            let (left, right, below) = (picture.at(-6, 6), picture.at(6, 6), picture.at(0, -6));
            assert!(matches!(left, [100..=255, ..40, ..40, 255]), "{left:?}");
            assert!(matches!(right, [..40, ..40, 100..=255, 255]), "{right:?}");
            assert!(matches!(below, [..90, ..90, ..90, 255]), "{below:?}");
        }
        Ok(())
    });
}

#[test]
fn an_obstacle_is_bright_towards_the_sun() {
    on_both_paths(|region| {
        let fluid = clear([16; 3]).upload(region, &Settings::new(0.1))?;
        fluid.set_obstacles(region, |point| {
            point.iter().fold(0.0, |sum: f32, x| sum.hypot(x - 0.5)) - 0.35
        })?;
        for side in [-1, 1] {
            let picture = Picture::of(region, fluid, Look::new().sun([side as f32, 0.0, 0.0]))?;
            let (lit, shaded) = (picture.at(5 * side, 0), picture.at(-5 * side, 0));
            assert!(lit[0] > 150 && shaded[0] < 90, "{lit:?} and {shaded:?}");
        }
        Ok(())
    });
}

#[test]
fn each_field_shows_its_own_data_alone() {
    let filled = |field| clear([16; 3]).with([field], |_, _| 1.0);
    let sheared = clear([16; 3]).with([0], |_, [_, y, _]| (y - 8) as f32 / 16.0);
    let cases = [
        (Field::Density, filled(DENSITY)),
        (Field::Temperature, filled(TEMPERATURE)),
        (Field::Pressure, filled(PRESSURE)),
        (Field::Speed, filled(1)),
        (Field::Vorticity, sheared),
    ];
    let region = &mut GBufferRegion::new(baseline());
    for (field, scene) in &cases {
        let mut brightness = |scene| {
            let pixel = draw(region, scene, Look::new().field(*field, 1.0)).unwrap().at(0, 0);
            pixel[0].max(pixel[2])
        };
        let other = &cases[usize::from(*field == Field::Density)].1;
        assert!(brightness(scene) > 100 && brightness(other) < 60, "{field:?}");
    }
}

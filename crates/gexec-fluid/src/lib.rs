//! An incompressible Navier–Stokes solver and its renderer, as [`gexec`] executions that an
//! application composes with its own programs.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec_fluid::{Emitter, Fluid, Grid, Look, Pressure, Settings, View, render, step};
//!
//! let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
//! let chimney = Emitter::new([0.5, 0.2, 0.5], 0.15).density(4.0).heat(8.0);
//! let settings = Settings::new(1.0 / 60.0).buoyancy([0.0, 1.0, 0.0]).emitter(chimney);
//! let fluid = Fluid::new(&mut region, &Grid::new([16; 3], 1.0 / 16.0), &settings)?;
//! let image = region.texture([64, 64])?;
//! let view = View::new(&mut region, fluid, image, &Look::new())?;
//!
//! let frame = step(Pressure::jacobi(20)).contramap(View::fluid).zip(render());
//! let mut plan = frame.compile(&mut region, &(), view)?;
//! plan.run(&mut region)?.wait()?;
//! assert_eq!(region.read_texture(image)?.wait()?.len(), 64 * 64);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Lengths and times are in any one system of units. The grid's low corner is the origin, and
//! the renderer takes y as up.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod check;
mod emitter;
mod fluid;
mod grid;
mod look;
mod pressure;
mod program;
mod render;
mod settings;
pub mod stages;
mod wgsl;

pub use emitter::Emitter;
pub use fluid::Fluid;
pub use grid::{Axis, Boundary, Grid};
pub use look::{Field, Look};
pub use pressure::Pressure;
pub use render::{View, render};
pub use settings::Settings;
pub use stages::step;

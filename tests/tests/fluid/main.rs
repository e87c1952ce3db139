//! The fluid solver: each stage against its CPU twin, the physics, the renderer, and bad input.

mod composing;
mod errors;
mod physics;
mod pressure;
mod rendering;
mod scene;
mod stages;
mod twin;

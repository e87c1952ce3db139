//! The optimiser: what shares a dispatch, and that no result can tell.

mod common;
mod inspecting;
mod items;
mod loops;
mod random;
mod rounding;
mod stock;

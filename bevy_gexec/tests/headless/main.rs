//! Runs whole Bevy applications with no window, and with rendering on its own thread.

mod assets;
mod drawing;
mod faults;
mod frames;
mod harness;
mod shaders;

//! Tests on a Vulkan driver that wraps lavapipe, and can hold work back or lose the device.
//!
//! They need lavapipe and a C compiler. Each one runs in a process of its own.

#![cfg(target_os = "linux")]

mod awaiting;
mod batches;
mod command_buffers;
mod common;
mod driver;
mod loss;
mod process;

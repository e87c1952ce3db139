//! Makes a complaint of the Vulkan validation layer fail the tests.
//!
//! wgpu turns the layer on, with its synchronization checks, in debug builds wherever it is
//! installed, and `WGPU_VALIDATION=0` or `1` overrides that. It only logs what the layer says.

use std::io::Write;

use log::{Level, LevelFilter, Log, Metadata, Record};

/// Older layers do not know that a shader's debug information can be in WGSL.
const OLD_LAYER: &str = "Invalid source language operand: 10";

struct Watcher;

impl Log for Watcher {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() == Level::Error && metadata.target() == "wgpu_hal::vulkan::instance"
    }

    fn log(&self, record: &Record<'_>) {
        crate::logged::keep(record);
        let message = record.args().to_string();
        let is_complaint = message.starts_with("VALIDATION") && !message.contains(OLD_LAYER);
        if self.enabled(record.metadata()) && is_complaint {
            // wgpu catches a panic here, and exiting loses the output that the harness captures.
            let test = std::thread::current().name().unwrap_or("a thread").to_owned();
            let _ = writeln!(std::io::stderr(), "\nVulkan validation failed in {test}: {message}");
            std::process::exit(1);
        }
    }

    fn flush(&self) {}
}

pub(crate) fn watch() {
    if log::set_logger(&Watcher).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

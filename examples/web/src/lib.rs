//! gexec in a browser: runs stock programs, a queue and a GPU loop, and checks them against the
//! CPU. `scripts/test-web --serve` builds the page and serves it.
//!
//! A browser cannot block, so every result is awaited. All else is as on a native device.

#![cfg(target_family = "wasm")]

mod checks;

use gexec::prelude::*;
use gexec::wgpu;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Adds a row to the page.
    fn show(device: &str, check: &str, problem: Option<String>);
}

/// Runs every check on the fastest device, and again on one without optional features.
#[wasm_bindgen]
pub async fn check_all() -> Result<(), JsError> {
    std::panic::set_hook(Box::new(|panic| show("", "panic", Some(panic.to_string()))));
    let baseline = Gpu::request_with(|descriptor| *descriptor = Default::default());
    for (name, gpu) in [("fastest", Gpu::request().await?), ("baseline", baseline.await?)] {
        let has_subgroups = gpu.features().contains(wgpu::Features::SUBGROUP);
        let subgroups = if has_subgroups { "with subgroups" } else { "without subgroups" };
        let device = format!("{name} device, {subgroups}");
        macro_rules! run {
            ($($check:ident),*) => {$(
                let outcome = checks::$check(&mut GBufferRegion::new(&gpu)).await;
                show(&device, stringify!($check), outcome.err().map(|error| error.to_string()));
            )*};
        }
        run!(
            compaction,
            sorting,
            scanning,
            reduction,
            binning,
            pipeline,
            queue_loop,
            long_loop,
            least_float,
            large_buffer,
            stream_of_chunks
        );
        run!(older_webgpu, late_error, lost_device);
    }
    Ok(())
}

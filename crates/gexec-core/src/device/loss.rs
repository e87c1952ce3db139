//! Finds out whether the device is lost.
//!
//! wgpu makes this hard in three ways. Error scopes never report a loss. The device-lost callback
//! belongs to whoever made the device, which may be the application. And `Device::poll` panics if
//! the driver reports the loss to it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

use super::gpu::if_ready;
use crate::base::error::{Error, Result};

thread_local! {
    /// Whether this thread is inside [`Loss::catch`].
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// What gexec knows about the loss of one device.
#[derive(Debug, Default)]
pub(crate) struct Loss {
    /// Empty until the device is known to be lost.
    reason: Arc<OnceLock<String>>,
    has_callback: bool,
}

impl Loss {
    /// Sets the device-lost callback, so it is only for a device that gexec opened itself.
    pub(crate) fn with_callback(device: &wgpu::Device) -> Self {
        let this = Self { reason: Arc::default(), has_callback: true };
        let reason = this.reason.clone();
        device.set_device_lost_callback(move |kind, message| {
            if kind == wgpu::DeviceLostReason::Destroyed {
                reason.get_or_init(|| "it was destroyed".to_owned());
                return;
            }
            reason.get_or_init(|| format!("wgpu says {message:?}"));
            if IS_CATCHING.get() {
                // `poll` would panic as soon as this callback returned. Unwinding from here
                // reaches the same `catch`, but does not run the application's panic hook.
                resume_unwind(Box::new("the device is lost"));
            }
        });
        this
    }

    /// Whether [`catch`](Self::catch) works without running the panic hook.
    pub(super) fn can_catch_silently(&self) -> bool {
        self.has_callback && cfg!(panic = "unwind")
    }

    /// Fails if `device` is lost. This does not call the driver.
    pub(crate) fn check(&self, device: &wgpu::Device) -> Result<()> {
        if self.reason.get().is_none() && !is_alive(device) {
            self.reason.get_or_init(|| "its driver failed, or it was destroyed".to_owned());
        }
        self.reason.get().map_or(Ok(()), |reason| Err(Error::device_lost(reason)))
    }

    /// Calls `poll`, and turns wgpu's panic on a lost device into an error.
    pub(super) fn catch<T>(&self, device: &wgpu::Device, poll: impl FnOnce() -> T) -> Result<T> {
        let was_catching = IS_CATCHING.replace(true);
        let outcome = catch_unwind(AssertUnwindSafe(poll));
        IS_CATCHING.set(was_catching);
        outcome.or_else(|panic| {
            self.check(device)?;
            // The device is alive, so the panic came from a callback of the application's.
            resume_unwind(panic)
        })
    }
}

/// WebGPU has no call that asks this, but a lost device stops reporting validation errors. So a
/// device is alive exactly if it refuses a buffer without usages.
fn is_alive(device: &wgpu::Device) -> bool {
    // A browser would answer too late. There, the loss shows when a readback cannot be mapped.
    if cfg!(target_family = "wasm") {
        return true;
    }
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    }));
    if_ready(scope.pop()).is_none_or(|error| error.is_some())
}

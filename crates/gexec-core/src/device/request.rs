use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::base::error::{Error, Result};
use crate::device::Gpu;

/// A device on its way, from [`Gpu::request`]. [`block_on`](Self::block_on) it, or `.await` it on
/// any executor.
#[must_use = "a request does nothing until it is awaited or blocked on"]
pub struct GpuRequest<F>(Pin<Box<F>>);

impl<F: Future<Output = Result<Gpu>>> GpuRequest<F> {
    pub(crate) fn new(opening: F) -> Self {
        Self(Box::pin(opening))
    }

    /// Blocks until the device is open. A browser cannot block: `.await` it there.
    pub fn block_on(self) -> Result<Gpu> {
        if cfg!(target_family = "wasm") {
            return Err(Error::invalid("opening a GPU", "a browser cannot block; `.await` it"));
        }
        pollster::block_on(self)
    }
}

impl<F: Future<Output = Result<Gpu>>> Future for GpuRequest<F> {
    type Output = Result<Gpu>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<Gpu>> {
        self.0.as_mut().poll(context)
    }
}

impl<F> fmt::Debug for GpuRequest<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuRequest").finish_non_exhaustive()
    }
}

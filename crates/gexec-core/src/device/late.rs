//! What a browser refuses, which it tells only after the call has returned.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Mutex;

use super::gpu::if_ready;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;

/// What a popped error scope will hold.
pub(crate) trait Verdict: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}

impl<F: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Verdict for F {}

/// Refused work leaves its buffers as they were, so the next readback fails in its place.
#[derive(Default)]
pub(crate) struct LateErrors(Mutex<State>);

#[derive(Default)]
struct State {
    /// Oldest first, each with the work that it is about.
    awaited: VecDeque<(String, Pin<Box<dyn Verdict>>)>,
    first: Option<Error>,
}

impl LateErrors {
    pub(crate) fn watch(&self, what: String, verdict: Pin<Box<dyn Verdict>>) {
        let mut state = lock(&self.0);
        state.collect();
        state.awaited.push_back((what, verdict));
    }

    /// The first error since the last call.
    pub(crate) fn take(&self) -> Result<()> {
        let mut state = lock(&self.0);
        state.collect();
        state.first.take().map_or(Ok(()), Err)
    }
}

impl State {
    fn collect(&mut self) {
        while let Some((what, verdict)) = self.awaited.front_mut()
            && let Some(outcome) = if_ready(verdict)
        {
            let error = outcome.map(|error| Error::device(std::mem::take(what), error));
            self.first = self.first.take().or(error);
            self.awaited.pop_front();
        }
    }
}

//! The one thread of a [`Gpu`] that polls the device for all awaited readbacks.
//!
//! Native wgpu runs callbacks only when it is polled, which no executor knows to do. The thread
//! never blocks in the driver, because a wait for one submission cannot be interrupted when a
//! readback of an earlier submission is awaited next.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Instant;

use super::gpu::{Gpu, WeakGpu};
use super::progress;
use super::signal::{Awaited, Signal};
use crate::base::error::{Error, Result};
use crate::base::sync::lock;

/// Starts the thread on first use, and ends it when dropped.
#[derive(Debug, Default)]
pub(crate) struct Poller(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    /// What the thread has not collected yet.
    newly_awaited: Vec<Weak<Awaited>>,
    has_thread: bool,
    is_closed: bool,
}

impl Poller {
    /// Polls the device until the signal of `awaited` settles, or `awaited` is dropped.
    pub(super) fn watch(&self, gpu: &Gpu, awaited: &Arc<Awaited>) -> Result<()> {
        let mut state = lock(&self.0.state);
        if !state.has_thread {
            let (shared, gpu) = (self.0.clone(), gpu.downgrade());
            std::thread::Builder::new()
                .name("gexec readback".to_owned())
                .spawn(move || shared.serve(&gpu))
                .map_err(|error| Error::device("starting a thread for `.await`", error))?;
            state.has_thread = true;
        }
        state.newly_awaited.push(Arc::downgrade(awaited));
        self.0.changed.notify_one();
        Ok(())
    }
}

impl Drop for Poller {
    /// The thread is not joined, because it may be the one that drops the last `Gpu`.
    fn drop(&mut self) {
        lock(&self.0.state).is_closed = true;
        self.0.changed.notify_one();
    }
}

impl Shared {
    fn serve(&self, gpu: &WeakGpu) {
        let mut awaited = Vec::new();
        let mut last_arrival = Instant::now();
        while let Some(newly_awaited) = self.collect(awaited.is_empty()) {
            if !newly_awaited.is_empty() {
                last_arrival = Instant::now();
            }
            awaited.extend(newly_awaited);
            // Polling runs the application's callbacks and wakers too. If one of them panics,
            // the panic hook reports it, and the other readbacks must still be served.
            let _ = catch_unwind(AssertUnwindSafe(|| poll(gpu, &awaited)));
            awaited.retain(|awaited| pending_signal(awaited).is_some());
            if !awaited.is_empty() {
                progress::pause(last_arrival.elapsed());
            }
        }
    }

    /// What was awaited since the last call, or `None` once the poller is dropped. An idle thread
    /// sleeps here until there is something.
    fn collect(&self, is_idle: bool) -> Option<Vec<Weak<Awaited>>> {
        let should_sleep =
            |state: &mut State| is_idle && state.newly_awaited.is_empty() && !state.is_closed;
        let woken = self.changed.wait_while(lock(&self.state), should_sleep);
        let mut state = woken.unwrap_or_else(PoisonError::into_inner);
        (!state.is_closed).then(|| std::mem::take(&mut state.newly_awaited))
    }
}

/// The callbacks of a lost device may never run, so its error settles every awaited signal.
fn poll(gpu: &WeakGpu, awaited: &[Weak<Awaited>]) {
    let Some(gpu) = gpu.upgrade() else { return };
    if let Err(error) = progress::poll(&gpu) {
        for signal in awaited.iter().filter_map(pending_signal) {
            signal.fail(error.clone());
        }
    }
}

fn pending_signal(awaited: &Weak<Awaited>) -> Option<Arc<Signal>> {
    awaited.upgrade().map(|awaited| awaited.0.clone()).filter(|signal| !signal.is_settled())
}

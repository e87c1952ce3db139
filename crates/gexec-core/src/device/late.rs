//! What a browser refuses, which it tells only after the call has returned.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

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
    /// How many verdicts have come.
    arrived: u64,
    first: Option<Error>,
    waiting: Arc<Waiting>,
}

/// The tasks that wait for a verdict. A future wakes only the last task that polled it, so this
/// takes the place of that one.
#[derive(Default)]
struct Waiting(Mutex<Vec<Waker>>);

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        let wakers = std::mem::take(&mut *lock(&self.0));
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl LateErrors {
    pub(crate) fn watch(&self, what: String, verdict: Pin<Box<dyn Verdict>>) {
        let mut state = lock(&self.0);
        state.collect();
        state.awaited.push_back((what, verdict));
    }

    /// How many verdicts have been watched so far.
    pub(crate) fn watched(&self) -> u64 {
        let state = lock(&self.0);
        state.arrived + state.awaited.len() as u64
    }

    /// Whether the first `count` verdicts have come. If not, `waker` is woken when the next does.
    pub(crate) fn have_arrived(&self, count: u64, waker: Option<&Waker>) -> bool {
        let mut state = lock(&self.0);
        state.collect();
        let have_arrived = state.arrived >= count;
        // Only a browser is late, and there no verdict can come while this runs.
        lock(&state.waiting.0).extend(waker.filter(|_| !have_arrived).cloned());
        have_arrived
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
        let waker = Waker::from(self.waiting.clone());
        while let Some((what, verdict)) = self.awaited.front_mut()
            && let Poll::Ready(outcome) = verdict.as_mut().poll(&mut Context::from_waker(&waker))
        {
            let error = outcome.map(|error| Error::device(std::mem::take(what), error));
            self.first = self.first.take().or(error);
            self.awaited.pop_front();
            self.arrived += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[derive(Default)]
    struct Task(AtomicBool);

    impl Wake for Task {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    #[test]
    fn every_task_that_waits_for_a_verdict_is_woken_whoever_polled_last() {
        let (errors, promise) = (LateErrors::default(), Arc::new(Mutex::new((false, None))));
        let shared = promise.clone();
        let verdict = std::future::poll_fn(move |context| {
            let (is_resolved, waker) = &mut *lock(&shared);
            *waker = Some(context.waker().clone());
            if *is_resolved { Poll::Ready(None) } else { Poll::Pending }
        });
        errors.watch("reading".to_owned(), Box::pin(verdict));
        let (count, tasks) = (errors.watched(), [(); 2].map(|()| Arc::new(Task::default())));
        for task in &tasks {
            assert!(!errors.have_arrived(count, Some(&task.clone().into())));
        }
        assert!(errors.have_arrived(count - 1, None));

        let (_, waker) = std::mem::replace(&mut *lock(&promise), (true, None));
        waker.unwrap().wake();
        assert!(tasks.iter().all(|task| task.0.load(Ordering::Relaxed)));
        assert!(errors.have_arrived(count, None));
    }
}

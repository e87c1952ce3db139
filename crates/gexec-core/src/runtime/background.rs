//! One job on a thread of its own, whose end can be tested, awaited or blocked on.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::thread::JoinHandle;

use wgpu::WasmNotSend;

use crate::base::sync::lock;

trait Job<T>: FnOnce() -> T + WasmNotSend {}

impl<T, F: FnOnce() -> T + WasmNotSend> Job<T> for F {}

/// Dropping it waits for the job.
pub(crate) struct Background<T> {
    state: Arc<Mutex<State<T>>>,
    thread: Option<JoinHandle<()>>,
}

struct State<T> {
    /// It waits here, so that it is not lost if no thread can be started.
    job: Option<Box<dyn Job<T>>>,
    /// What the job gave, or its panic.
    outcome: Option<std::thread::Result<T>>,
    waker: Option<Waker>,
}

impl<T: WasmNotSend + 'static> Background<T> {
    /// Starts `job`. If it may not or cannot have a thread of its own, this one does it now.
    pub(crate) fn start(
        may_have_thread: bool,
        job: impl FnOnce() -> T + WasmNotSend + 'static,
    ) -> Self {
        let state = State { job: Some(Box::new(job)), outcome: None, waker: None };
        let state = Arc::new(Mutex::new(state));
        let thread = match may_have_thread {
            #[cfg(not(target_family = "wasm"))]
            true => {
                let state = state.clone();
                crate::base::parallel::worker_thread().spawn(move || run(&state)).ok()
            }
            _ => None,
        };
        if thread.is_none() {
            run(&state);
        }
        Self { state, thread }
    }
}

impl<T> Background<T> {
    pub(crate) fn is_done(&self) -> bool {
        lock(&self.state).outcome.is_some()
    }

    pub(crate) fn poll_done(&mut self, context: &Context<'_>) -> Poll<()> {
        let mut state = lock(&self.state);
        if state.outcome.is_some() {
            return Poll::Ready(());
        }
        state.waker = Some(context.waker().clone());
        Poll::Pending
    }

    /// Blocks until the job has ended, and gives its value.
    pub(crate) fn take(mut self) -> T {
        self.join();
        let outcome = lock(&self.state).outcome.take().expect("the job has ended");
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn join(&mut self) {
        // A waker may run its task at once, and so bring this call to the job's own thread.
        let is_other =
            |thread: &JoinHandle<()>| thread.thread().id() != std::thread::current().id();
        if let Some(thread) = self.thread.take().filter(is_other) {
            // A panic of the job is in its outcome.
            let _ = thread.join();
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.join();
    }
}

fn run<T>(state: &Mutex<State<T>>) {
    let job = lock(state).job.take().expect("a job runs once");
    let outcome = catch_unwind(AssertUnwindSafe(job));
    let waker = {
        let mut state = lock(state);
        state.outcome = Some(outcome);
        state.waker.take()
    };
    if let Some(waker) = waker {
        waker.wake();
    }
}

//! The chunks that are under way: what to submit, what to wait for, and what to run again.
//!
//! The host keeps each chunk until its result is there, because a run may change its input.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::columns::{Chunk, Columns};
use super::ring::{MOST_UNDER_WAY, Outcome, Ring};
use crate::base::error::{Error, Result};
use crate::device::Readback;
use crate::runtime::Background;

/// From this many items on, copying a result into its `Vec`s takes longer than starting a thread.
const LEAST_ITEMS_FOR_A_THREAD: usize = 1 << 18;

enum Stage<T> {
    /// It is new, or must run again after an overflow.
    Unsubmitted,
    Running(Readback<Outcome>),
    /// Its run was whole, and so were those before it.
    ReadingBack(Delivery<T>),
    /// The error waits for the results before it.
    Failed(Error),
}

/// A result on its way to the host.
enum Delivery<T> {
    Small(Readback<T>),
    /// Another thread copies it out of its mapping, while this one uploads the next chunk. It is `None`
    /// once it has been taken.
    Large(Option<Background<Result<T>>>),
}

impl<T: Send + 'static> Delivery<T> {
    fn start(readback: Readback<T>, items: usize) -> Self {
        if items < LEAST_ITEMS_FOR_A_THREAD || cfg!(target_family = "wasm") {
            return Self::Small(readback);
        }
        Self::Large(Some(Background::start(true, move || pollster::block_on(readback))))
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<T>> {
        match self {
            Self::Small(readback) => Pin::new(readback).poll(context),
            Self::Large(job) => {
                let done = job.take_if(|job| job.poll_done(context).is_ready());
                done.map_or(Poll::Pending, |job| Poll::Ready(job.take()))
            }
        }
    }
}

struct Flight<C, T> {
    chunk: C,
    stage: Stage<T>,
}

/// One pass of some chunks through a ring.
pub(super) struct Flights<'a, C, L, R: Columns, S> {
    ring: &'a mut Ring<L, R, S>,
    /// The number of the first chunk in `flights`, which is how many results have been given.
    finished: &'a mut u64,
    flights: VecDeque<Flight<C, R::Vecs>>,
    /// The chunks have run out, or one has failed.
    is_closed: bool,
}

impl<'a, C: Chunk<L>, L: Columns, R: Columns, S: Columns> Flights<'a, C, L, R, S> {
    pub(super) fn new(ring: &'a mut Ring<L, R, S>, finished: &'a mut u64) -> Self {
        Self { ring, finished, flights: VecDeque::new(), is_closed: false }
    }

    /// The next result. It first fills the ring from `next_chunk`, so that the GPU has work while the
    /// result is used.
    pub(super) fn poll_next(
        &mut self,
        context: &mut Context<'_>,
        mut next_chunk: impl FnMut(&mut Context<'_>) -> Poll<Option<C>>,
    ) -> Poll<Option<Result<R::Vecs>>> {
        if self.flights.is_empty()
            && !self.is_closed
            && let Err(error) = self.ring.recover()
        {
            self.is_closed = true;
            return Poll::Ready(Some(Err(error)));
        }
        // A readback that starts before an upload does not queue behind it.
        self.advance(None);
        while !self.is_closed && self.flights.len() < MOST_UNDER_WAY {
            match next_chunk(context) {
                Poll::Ready(Some(chunk)) => {
                    self.flights.push_back(Flight { chunk, stage: Stage::Unsubmitted })
                }
                Poll::Ready(None) => self.is_closed = true,
                Poll::Pending => break,
            }
            self.advance(None);
        }
        let result = self.poll_oldest(context);
        if result.is_ready() {
            return result;
        }
        // Only now is a run awaited, because the thread that then polls the device slows uploads down.
        self.advance(Some(context));
        self.poll_oldest(context)
    }

    /// Takes the result of the oldest chunk, if it is there.
    fn poll_oldest(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<R::Vecs>>> {
        let result = match self.flights.front_mut().map(|flight| &mut flight.stage) {
            None if self.is_closed => return Poll::Ready(None),
            None | Some(Stage::Unsubmitted | Stage::Running(_)) => return Poll::Pending,
            Some(Stage::ReadingBack(delivery)) => std::task::ready!(delivery.poll(context)),
            Some(Stage::Failed(error)) => Err(error.clone()),
        };
        if result.is_ok() {
            self.flights.pop_front();
            *self.finished += 1;
        } else {
            self.flights.clear();
            self.is_closed = true;
        }
        let index = *self.finished;
        Poll::Ready(Some(result.map_err(|cause| Error::Chunk { index, cause: Box::new(cause) })))
    }

    /// Submits what is due, and takes the outcomes that have arrived. The oldest chunk that is still
    /// running will wake the task of `context`, if that is given.
    fn advance(&mut self, mut context: Option<&mut Context<'_>>) {
        loop {
            self.submit();
            let is_unsettled =
                |flight: &Flight<C, _>| !matches!(flight.stage, Stage::ReadingBack(_));
            let Some(at) = self.flights.iter().position(is_unsettled) else { return };
            let Stage::Running(run) = &mut self.flights[at].stage else { return };
            let outcome = match &mut context {
                Some(context) => Pin::new(run).poll(context),
                None => run.try_take().transpose().map_or(Poll::Pending, Poll::Ready),
            };
            let Poll::Ready(outcome) = outcome else { return };
            let stage = outcome.and_then(|outcome| self.after_run(at, outcome));
            self.flights[at].stage = stage.unwrap_or_else(Stage::Failed);
        }
    }

    /// Submits the chunks that wait for it, up to the first that has failed.
    fn submit(&mut self) {
        for (flight, number) in self.flights.iter_mut().zip(*self.finished..) {
            if let Stage::Unsubmitted = flight.stage {
                flight.stage = self
                    .ring
                    .submit(number, &flight.chunk)
                    .map_or_else(Stage::Failed, Stage::Running);
            }
            if let Stage::Failed(_) = flight.stage {
                return;
            }
        }
    }

    /// The next stage of the chunk `at` this place, whose run has ended.
    fn after_run(&mut self, at: usize, (report, lengths): Outcome) -> Result<Stage<R::Vecs>> {
        let number = *self.finished + at as u64;
        if report.overflows().is_empty() {
            let items = lengths.iter().sum();
            let readback = self.ring.read_result(number, lengths)?;
            return Ok(Stage::ReadingBack(Delivery::start(readback, items)));
        }
        self.ring.grow(number, &report)?;
        // The later chunks have started from a state that was cut short.
        self.flights.range_mut(at..).for_each(|flight| flight.stage = Stage::Unsubmitted);
        Ok(Stage::Unsubmitted)
    }
}

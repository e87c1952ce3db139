//! The public API of streams.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;

use super::columns::{Chunk, Columns};
use super::flights::Flights;
use super::ring::{Ring, Step};
use crate::base::error::{Error, Result};
use crate::device::{Gpu, Readback};
use crate::front::execution::GExecution;

/// Runs an execution on one chunk of host data after another, and gives its results in order. It comes
/// from [`GExecution::pipe`] or [`GExecution::stateful_pipe`].
///
/// Chunks are `L`, results are `R`, and `S` is the state that passes from each chunk to the next.
/// Upload, compute and readback overlap. At most three chunks are taken ahead of the results, so memory
/// is bounded, and a slow consumer slows the producer.
///
/// A chunk that overflows is grown for and run again, from the state before it. Any other error ends the
/// results as an [`Error::Chunk`], after all earlier ones.
pub struct Pipe<L, R, S = ()> {
    ring: Ring<L, R, S>,
    /// How many results it has given.
    finished: u64,
}

impl<L: Columns, R: Columns> GExecution<(), L, R> {
    /// A pipe that runs this execution on each chunk by itself.
    pub fn pipe(&self, gpu: &Gpu) -> Result<Pipe<L, R>> {
        let step = self.contramap(|(input, ()): &(L, ())| input.clone()).map(|result| (result, ()));
        step.stateful_pipe(gpu)
    }
}

impl<L: Columns, R: Columns, S: Columns> Step<L, R, S> {
    /// A pipe that runs this execution from each chunk and the state before it, to a result and the
    /// state after it. The state's buffers are counted, start empty, and grow as they must. The
    /// execution may change them in place.
    pub fn stateful_pipe(&self, gpu: &Gpu) -> Result<Pipe<L, R, S>> {
        Ok(Pipe { ring: Ring::new(gpu, self.clone())?, finished: 0 })
    }

    /// Passes all `chunks` through a [`stateful_pipe`](Self::stateful_pipe), and blocks until it can
    /// give the last state. No chunks count as one empty chunk.
    pub fn fold(&self, gpu: &Gpu, chunks: impl IntoIterator<Item: Chunk<L>>) -> Result<S::Vecs> {
        let mut pipe = self.clone().map(|(_, state)| ((), state)).stateful_pipe(gpu)?;
        pipe.iter(chunks).collect::<Result<()>>()?;
        if pipe.finished == 0 {
            pipe.iter([L::empty_vecs()]).collect::<Result<()>>()?;
        }
        pipe.state()?.wait()
    }
}

impl<L: Columns, R: Columns, S: Columns> Pipe<L, R, S> {
    /// The result of each of `chunks`. The iterator blocks, so in a browser use [`stream`](Self::stream).
    ///
    /// Dropping it is harmless. The chunks that it has taken ahead then have no effect, and the pipe
    /// can go on with others.
    pub fn iter(
        &mut self,
        chunks: impl IntoIterator<Item: Chunk<L>>,
    ) -> impl Iterator<Item = Result<R::Vecs>> {
        let (mut flights, mut chunks) =
            (Flights::new(&mut self.ring, &mut self.finished), chunks.into_iter());
        let mut refusal = Some(Error::invalid("`iter`", "a browser cannot block; use `stream`"));
        std::iter::from_fn(move || {
            if cfg!(target_family = "wasm") {
                return refusal.take().map(Err);
            }
            let next = |context: &mut Context<'_>| {
                flights.poll_next(context, |_| Poll::Ready(chunks.next()))
            };
            pollster::block_on(std::future::poll_fn(next))
        })
    }

    /// Like [`iter`](Self::iter), from a `futures` stream to another, on any executor.
    pub fn stream(
        &mut self,
        chunks: impl Stream<Item: Chunk<L>>,
    ) -> impl Stream<Item = Result<R::Vecs>> + Unpin {
        let (mut flights, mut chunks) =
            (Flights::new(&mut self.ring, &mut self.finished), Box::pin(chunks));
        PolledBy(Box::new(move |context: &mut Context<'_>| {
            flights.poll_next(context, |context| chunks.as_mut().poll_next(context))
        }))
    }

    /// The state after the last chunk whose result has been given.
    pub fn state(&self) -> Result<Readback<S::Vecs>> {
        self.ring.read_state(self.finished)
    }

    /// Replaces the state that the next chunk starts from.
    pub fn set_state(&mut self, state: impl Chunk<S>) -> Result<()> {
        self.ring.write_state(self.finished, &state)
    }
}

impl<L: Columns, R: Columns, S: Columns> fmt::Debug for Pipe<L, R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipe")
            .field("finished", &self.finished)
            .field("allocated_bytes", &self.ring.allocated_bytes())
            .finish_non_exhaustive()
    }
}

/// A stream that calls a function to poll.
struct PolledBy<F>(Box<F>);

impl<T, F: FnMut(&mut Context<'_>) -> Poll<Option<T>>> Stream for PolledBy<F> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        (self.0)(context)
    }
}

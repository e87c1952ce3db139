//! Applies events on the host in the order in which the GPU ran them.
//!
//! gexec submits its own encoders at once, so their order is that of its calls. The application may
//! submit its encoders in any order or never, and wgpu may run their callbacks on several threads. So
//! while any event is in such an encoder, every new event *stamps* a word on the GPU with its serial
//! number, and reads back the number that it replaced. That names the event before it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Wake, Waker};

use wgpu::BufferUsages;

use crate::base::error::{Error, Result};
use crate::base::next_serial;
use crate::base::sync::lock;
use crate::device::{Gpu, Signal};

const STAMP_BYTES: u64 = size_of::<u64>() as u64;

/// Who submits an encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Submitter {
    /// It is submitted before the call that records it returns.
    Gexec,
    Application,
}

/// An encoder that gexec is recording into.
pub(crate) struct Recording<'a> {
    pub(crate) encoder: &'a mut wgpu::CommandEncoder,
    pub(crate) submitter: Submitter,
}

impl<'a> Recording<'a> {
    pub(crate) fn own(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, submitter: Submitter::Gexec }
    }

    pub(crate) fn of_application(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, submitter: Submitter::Application }
    }
}

type Apply = Box<dyn FnOnce(Result<&[u32]>) + Send>;

struct Event {
    /// It settles when the GPU has run the event's encoder, with the words that `apply` takes.
    done: Arc<Signal>,
    apply: Apply,
}

#[derive(Default)]
pub(crate) struct Ledger {
    events: Arc<Mutex<Events>>,
    /// The word that is stamped. It is made on first use.
    stamp: Mutex<Option<wgpu::Buffer>>,
}

impl Ledger {
    /// Calls `apply` with the outcome of `done`, which is a signal of the encoder, after all events
    /// that the GPU runs before this point of the encoder.
    pub(crate) fn record(
        &self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
        done: Arc<Signal>,
        apply: impl FnOnce(Result<&[u32]>) + Send + 'static,
    ) -> Result<()> {
        let serial = next_serial();
        let arrival =
            Waker::from(Arc::new(Arrival { events: Arc::downgrade(&self.events), serial }));
        done.wake_when_settled(&arrival);
        let event = Event { done, apply: Box::new(apply) };
        {
            let mut events = lock(&self.events);
            if recording.submitter == Submitter::Gexec && !events.has_stamped() {
                events.unstamped.push_back(event);
                return Ok(());
            }
        }
        let stamps = self.stamp(gpu, recording.encoder, serial)?;
        stamps.wake_when_settled(&arrival);
        lock(&self.events).unplaced.insert(serial, (event, stamps));
        Ok(())
    }

    /// Records the stamping. The signal delivers the stamp as it was before and after.
    fn stamp(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        serial: u64,
    ) -> Result<Arc<Signal>> {
        let stamp = self.stamp_buffer(gpu)?;
        gpu.staging().upload_with(gpu, encoder, &serial.to_le_bytes(), |encoder, upload| {
            gpu.staging().download_words(gpu, encoder, 2 * STAMP_BYTES, |encoder, download| {
                encoder.copy_buffer_to_buffer(&stamp, 0, download, 0, STAMP_BYTES);
                encoder.copy_buffer_to_buffer(upload, 0, &stamp, 0, STAMP_BYTES);
                encoder.copy_buffer_to_buffer(&stamp, 0, download, STAMP_BYTES, STAMP_BYTES);
            })
        })?
    }

    fn stamp_buffer(&self, gpu: &Gpu) -> Result<wgpu::Buffer> {
        let mut stamp = lock(&self.stamp);
        if let Some(buffer) = &*stamp {
            return Ok(buffer.clone());
        }
        let descriptor = wgpu::BufferDescriptor {
            label: Some("gexec stamp"),
            size: STAMP_BYTES,
            usage: BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Ok(stamp.insert(gpu.create_buffer(&descriptor, || "gexec's stamp".to_owned())?).clone())
    }
}

/// The events that are still to be applied.
#[derive(Default)]
struct Events {
    /// In order. They all come before the stamped ones.
    unstamped: VecDeque<Event>,
    /// The stamped events whose stamps have not arrived, by their serial numbers.
    unplaced: HashMap<u64, (Event, Arc<Signal>)>,
    /// The other stamped events with their serial numbers, by the number of the event before each.
    placed: HashMap<u64, (u64, Event)>,
    last_applied: u64,
    /// Events that did not run, with the reason. Their order does not matter.
    failed: Vec<(Event, Error)>,
    /// The device is lost, so an event may be missing from the order.
    loss: Option<Error>,
    /// A thread is applying an event outside the lock, and will look for more afterwards.
    is_applying: bool,
}

impl Events {
    fn has_stamped(&self) -> bool {
        !self.unplaced.is_empty() || !self.placed.is_empty()
    }

    /// Gives the event `serial` its place in the order, if both its signals have settled.
    fn place(&mut self, serial: u64) {
        let has_arrived =
            |(event, stamps): &(Event, Arc<Signal>)| event.done.is_settled() && stamps.is_settled();
        if !self.unplaced.get(&serial).is_some_and(has_arrived) {
            return;
        }
        let (event, stamps) = self.unplaced.remove(&serial).expect("it was just found");
        let stamps =
            stamps.words().map(|words| bytemuck::pod_read_unaligned(bytemuck::cast_slice(words)));
        match stamps {
            Ok::<[u64; 2], _>([before, after]) if after == serial => {
                drop(self.placed.insert(before, (serial, event)))
            }
            // A browser maps the buffers of a submission that it has refused.
            Ok(_) => self.failed.push((event, Error::NotSubmitted {})),
            Err(error) => self.failed.push((event, error)),
        }
    }

    /// The next event that can be applied, with the reason if it must fail.
    fn take_next(&mut self) -> Option<(Event, Option<Error>)> {
        if let Some((event, error)) = self.failed.pop() {
            self.note_loss(&error);
            return Some((event, Some(error)));
        }
        let event = match self.unstamped.front() {
            Some(oldest) if oldest.done.is_settled() || self.loss.is_some() => {
                self.unstamped.pop_front()?
            }
            Some(_) => return None,
            None => {
                let any = self.loss.as_ref().and_then(|_| self.placed.keys().next().copied());
                let (serial, event) = self.placed.remove(&any.unwrap_or(self.last_applied))?;
                self.last_applied = serial;
                event
            }
        };
        if let Err(error) = event.done.words() {
            self.note_loss(&error);
        }
        Some((event, self.loss.clone()))
    }

    fn note_loss(&mut self, error: &Error) {
        if let Error::DeviceLost { .. } = error {
            self.loss.get_or_insert_with(|| error.clone());
        }
    }
}

/// What the signals of one event wake.
struct Arrival {
    events: Weak<Mutex<Events>>,
    serial: u64,
}

impl Wake for Arrival {
    fn wake(self: Arc<Self>) {
        let Some(shared) = self.events.upgrade() else { return };
        let mut events = lock(&shared);
        events.place(self.serial);
        // An event may wake the application's tasks, which may record more. So it runs unlocked.
        while !events.is_applying
            && let Some((event, failure)) = events.take_next()
        {
            events.is_applying = true;
            drop(events);
            let turn = Turn(&shared);
            (event.apply)(failure.map_or_else(|| event.done.words(), Err));
            drop(turn);
            events = lock(&shared);
        }
    }
}

/// Ends a thread's turn to apply events, even if a waker of the application's panics.
struct Turn<'a>(&'a Mutex<Events>);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(self.0).is_applying = false;
    }
}

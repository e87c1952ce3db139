//! What the host does with a queue. All of it is ordered on the device's queue, and none blocks.

use gexec::{GBufferRegion, GStruct, Readback, Result};

use super::commit::check_capacity;
use super::state::{COUNTER_WORD, State};
use super::{Counts, GQueue};

impl<T: GStruct> GQueue<T> {
    /// An empty queue with room for `capacity` items, which keeps its items between runs.
    /// [`GBufferRegion::free`] frees it.
    pub fn new(region: &mut GBufferRegion, capacity: usize) -> Result<Self> {
        Self::starting_at(region, capacity, 0)
    }

    /// Like [`new`](Self::new), as if `position` items had already passed through. A test can
    /// start just before the ring or a 32-bit count wraps round.
    pub fn starting_at(region: &mut GBufferRegion, capacity: usize, position: u32) -> Result<Self> {
        let state = State::after(position, check_capacity(capacity)?);
        let ring = region.buffer(capacity)?;
        let state = region.upload(&[state]).or_else(|error| region.free(&ring).and(Err(error)))?;
        region.set_counter(ring, state.cast(), COUNTER_WORD)?;
        Ok(Self { ring, state })
    }

    /// How many items the queue has room for.
    pub fn capacity(self, region: &GBufferRegion) -> Result<usize> {
        region.capacity(self.ring)
    }

    /// Raises the capacity to at least `capacity`. The items and their order stay.
    pub fn reserve(self, region: &mut GBufferRegion, capacity: usize) -> Result<()> {
        check_capacity(capacity)?;
        region.reserve(self.ring, capacity)
    }

    /// Starts afresh with `items`, oldest first, and raises the capacity if it must. To add to
    /// what is there, run [`extend`](super::extend).
    pub fn write(self, region: &mut GBufferRegion, items: &[T]) -> Result<()> {
        let state = State::holding(check_capacity(items.len())?);
        // A queue's capacity is a bound that kernels see, so it gets no spare room.
        region.reserve(self.ring, items.len())?;
        region.write(self.ring, items)?;
        region.write_at(self.state, 0, &[state])
    }

    /// Starts afresh with no items. Within a run, use [`clear`](super::clear).
    pub fn clear(self, region: &mut GBufferRegion) -> Result<()> {
        self.write(region, &[])
    }

    /// The items, oldest first. They stay in the queue, and the whole ring is copied.
    ///
    /// The result is [`Error::Overflow`](gexec_core::Error::Overflow) from an overflow until the
    /// queue starts afresh.
    pub fn read(self, region: &GBufferRegion) -> Result<Readback<Vec<T>>> {
        let both = self.read_state(region)?.zip(region.read_range(self.ring, ..)?);
        Ok(both.map(|(state, ring)| state.items(ring)))
    }

    /// The length and the totals, after an overflow too.
    pub fn counts(self, region: &GBufferRegion) -> Result<Readback<Counts>> {
        Ok(self.read_state(region)?.map(|state| state.counts()))
    }

    fn read_state(self, region: &GBufferRegion) -> Result<Readback<State>> {
        Ok(region.read_truncated(self.state)?.map(|states| states[0]))
    }
}

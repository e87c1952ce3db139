//! The methods of [`Graph`] that set, check and publish lengths.

use super::{Graph, domains};
use crate::base::element::GStruct;
use crate::base::error::Result;
use crate::base::handle::GBuffer;
use crate::front::layout::Visitor;
use crate::front::program::Domain;
use crate::trace::{Builder, lengths};

impl Graph<'_> {
    /// Sets the length of a counted `buffer` to the items of `len`: a number, a uniform, another
    /// buffer or any other [`Domain`]. More than the capacity is reported as overflow.
    pub fn set_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: impl Domain) -> Result<()> {
        let view = self.tracer.argument(buffer, "set_len")?;
        let items = domains::items(&mut self.tracer, len.extent(), "set_len")?;
        let node = lengths::caller(&mut self.tracer.builder, "set_len");
        lengths::set_length(&mut self.tracer.builder, view, items, node)
    }

    /// Makes a run fail with [`Error::TooShort`](crate::Error::TooShort) if `buffer`
    /// has fewer items than `len`.
    pub fn require_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: impl Domain) -> Result<()> {
        let view = self.tracer.argument(buffer, "require_len")?;
        let needed = domains::items(&mut self.tracer, len.extent(), "require_len")?;
        let node = lengths::caller(&mut self.tracer.builder, "require_len");
        lengths::require_items(&mut self.tracer.builder, view, needed, node)
    }

    /// Prepares an output for the items of `len`, and gives it with exactly that length.
    ///
    /// A counted buffer has its length [set](Self::set_len). Any other must be
    /// [long enough](Self::require_len), and the result is a view of its first items.
    pub fn fit<T: GStruct>(&mut self, output: GBuffer<T>, len: impl Domain) -> Result<GBuffer<T>> {
        let view = self.tracer.argument(output, "fit")?;
        let items = domains::items(&mut self.tracer, len.extent(), "fit")?;
        let node = lengths::caller(&mut self.tracer.builder, "fit");
        let fitted = lengths::fit(&mut self.tracer.builder, view, items, node)?;
        Ok(if fitted == view { output } else { self.tracer.handle_of(fitted) })
    }

    /// See [`GraphHooks::keeping_lengths`](crate::unstable::GraphHooks::keeping_lengths).
    pub(crate) fn with_shared_lengths_frozen<R>(
        &mut self,
        [inputs, outputs]: [Visitor; 2],
        body: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let frozen = self.tracer.freeze_shared_lengths(&inputs.handles, &outputs.handles)?;
        let result = body(self);
        self.tracer.restore(frozen);
        result
    }

    /// Writes the number of items of `len` to `words[word]`, such as a count in draw arguments.
    pub fn store_len(&mut self, len: impl Domain, words: GBuffer<u32>, word: usize) -> Result<()> {
        let items = domains::items(&mut self.tracer, len.extent(), "store_len")?;
        let what =
            |builder: &Builder| format!("the buffer given to {}", builder.place("store_len"));
        let address = self.tracer.address(words, word, 1, &what)?;
        lengths::store_count(&mut self.tracer.builder, items, address, "store_len")
    }

    /// A view of `buffer` whose length is `counter[word]`, whenever a node uses it: the graph's
    /// form of [`GBufferRegion::set_counter`](crate::GBufferRegion::set_counter).
    pub fn counted_by<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        counter: GBuffer<u32>,
        word: usize,
    ) -> Result<GBuffer<T>> {
        let view = self.tracer.argument(buffer, "counted_by")?;
        let what =
            |builder: &Builder| format!("the counter given to {}", builder.place("counted_by"));
        let counter = self.tracer.address(counter, word, 1, &what)?;
        let counted = lengths::counted_by(&mut self.tracer.builder, view, counter);
        Ok(self.tracer.handle_of(counted))
    }
}

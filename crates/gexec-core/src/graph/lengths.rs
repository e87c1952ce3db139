//! Setting, checking and publishing lengths.

use std::sync::Arc;

use super::builtin::{self, Operands};
use super::counts::{Amount, GpuCount, Length};
use super::resources::{Buffer, Known, View};
use super::{Graph, Label};
use crate::element::GStruct;
use crate::error::{Error, Result};
use crate::handle::GBuffer;
use crate::program::Domain;

/// The cure for a length that cannot be written.
pub(super) const NOT_COUNTED: &str = "its length is fixed for the run; make it with \
    `GBufferRegion::counted` or `Size::counted`, or give it a counter";

impl Graph<'_> {
    /// Sets the length of a counted `buffer` to the items of `len`: a number, a uniform, another
    /// buffer or any other [`Domain`]. More than the capacity is reported as overflow.
    pub fn set_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: impl Domain) -> Result<()> {
        let (view, amount) = (self.view_for(buffer, "set_len")?, self.items_for(&len, "set_len")?);
        self.write_length(view, amount, "set_len")
    }

    /// Makes a run fail with [`Error::TooShort`] if `buffer` has fewer items than `len`.
    pub fn require_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: impl Domain) -> Result<()> {
        let (view, needed) =
            (self.view_for(buffer, "require_len")?, self.items_for(&len, "require_len")?);
        let node = self.current_label("require_len");
        self.require_items(view, needed, node)
    }

    /// Prepares an output for the items of `len`, and gives it with exactly that length.
    ///
    /// A counted buffer has its length [set](Self::set_len). Any other must be
    /// [long enough](Self::require_len), and the result is a view of its first items.
    pub fn fit<T: GStruct>(&mut self, output: GBuffer<T>, len: impl Domain) -> Result<GBuffer<T>> {
        let (view, amount) = (self.view_for(output, "fit")?, self.items_for(&len, "fit")?);
        let node = self.current_label("fit");
        let fitted = self.fit_view(view, amount, node)?;
        Ok(if fitted == view {
            output
        } else {
            GBuffer::new(self.new_handle(Known::Buffer(fitted.buffer)))
        })
    }

    /// Writes the number of items of `len` to `words[word]`, such as a count in draw arguments.
    pub fn store_len(&mut self, len: impl Domain, words: GBuffer<u32>, word: usize) -> Result<()> {
        let amount = self.items_for(&len, "store_len")?;
        let what = |graph: &Self| format!("the buffer given to {}", graph.place("store_len"));
        let (store, word) = self.word_of(words, word, 1, &what)?;
        self.write_count(amount, store, word, "store_len")
    }

    /// A view of `buffer` whose length is `counter[word]`, whenever a node uses it: the graph's
    /// form of [`GBufferRegion::set_counter`](crate::GBufferRegion::set_counter).
    pub fn counted_by<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        counter: GBuffer<u32>,
        word: usize,
    ) -> Result<GBuffer<T>> {
        let view = self.view_for(buffer, "counted_by")?;
        let what = |graph: &Self| format!("the counter given to {}", graph.place("counted_by"));
        let (counter, word) = self.word_of(counter, word, 1, &what)?;
        // Each write to the counter checks all its views, so a loop must not make one each time.
        let (store, capacity) = (self.buffer(view).store, self.capacity_of(view));
        let known = self.counted_in(counter, Some(word)).into_iter().find(|&index| {
            let known = self.tables.buffers[index];
            (known.store, known.stride, known.capacity) == (store, view.stride, capacity)
                && matches!(known.length, Length::Counted { store, .. } if store == counter)
        });
        let counted = match known {
            Some(buffer) => View { buffer, ..view },
            None => self.with_length(view, Length::Counted { store: counter, word }),
        };
        // The counter can reach past the buffer's own length.
        self.out.stores[store].extent = None;
        if !self.out.stores[counter].needs_clear {
            self.check_overflow(counted.buffer, None)?;
        }
        Ok(GBuffer::new(self.new_handle(Known::Buffer(counted.buffer))))
    }

    /// The innermost group, which is the stock program or stage that a check belongs to.
    pub(super) fn current_label(&mut self, method: &str) -> Label {
        self.names.group().unwrap_or_else(|| self.label(&method.into()))
    }

    pub(super) fn fit_view(&mut self, view: View, amount: Amount, node: Label) -> Result<View> {
        if self.amount(view) == amount {
            return Ok(view);
        }
        if let Length::Counted { .. } = self.buffer(view).length {
            self.write_length(view, amount, "set_len")?;
            return Ok(view);
        }
        self.require_items(view, amount, node)?;
        let length = self.frozen(amount)?;
        Ok(self.with_length(view, length))
    }

    pub(super) fn with_length(&mut self, view: View, length: Length) -> View {
        let (store, capacity, scope) =
            (self.buffer(view).store, self.capacity_of(view), self.gate().scope);
        View {
            buffer: self.new_buffer(Buffer { store, stride: view.stride, capacity, length, scope }),
            ..view
        }
    }

    pub(super) fn require_items(&mut self, view: View, needed: Amount, node: Label) -> Result<()> {
        let (found, store) = (self.amount(view), self.buffer(view).store);
        let binding = self.out.name_of(store).into();
        if let Some(check) = self.require_length(needed, found, node, binding)? {
            let spoiled = [store].into_iter().chain(counter_of(needed));
            spoiled.for_each(|store| self.blame(check, check.step, store));
        }
        Ok(())
    }

    pub(super) fn write_length(&mut self, view: View, amount: Amount, method: &str) -> Result<()> {
        let Buffer { length: Length::Counted { store, word }, stride, .. } = self.buffer(view)
        else {
            let name = self.out.name_of(self.buffer(view).store);
            return Err(Error::invalid(
                format!("`{name}`, given to {}", self.place(method)),
                NOT_COUNTED,
            ));
        };
        let amount = self.scaled(amount, view.stride, stride)?;
        self.write_count(amount, store, word, method)
    }

    pub(super) fn write_count(
        &mut self,
        amount: Amount,
        store: usize,
        word: u32,
        name: &str,
    ) -> Result<()> {
        let amount = match amount {
            Amount::Gpu(count) if self.resource(count.store) == self.resource(store) => {
                let snapshot = self.snapshot(count)?;
                Amount::Gpu(GpuCount { bound: self.most(amount), ..self.raw_count(snapshot, 0) })
            }
            _ => amount,
        };
        let word_value = self.out.values.constant(word);
        let operands = Operands::new().count(self, amount).store(store).words([word_value]);
        let node =
            self.add_builtin(Arc::from(name), &builtin::STORE_COUNT, operands, self.gate())?;
        let most = self.most(amount);
        for buffer in self.counted_in(store, Some(word)) {
            let capacity = self.tables.buffers[buffer].capacity;
            if self.out.values.as_constant(most).is_none_or(|most| most > capacity) {
                self.check_overflow(buffer, Some(node))?;
            }
        }
        Ok(())
    }
}

fn counter_of(amount: Amount) -> Option<usize> {
    match amount {
        Amount::Host(_) => None,
        Amount::Gpu(count) => Some(count.store),
    }
}

//! Taps: copies of what a buffer holds just after a node, kept as extra results.
//!
//! A tap's length is on the GPU and starts each run at zero. It is written, like its items, under
//! the node's own gate, so a tap holds what the last iteration that ran left, or nothing.

use super::counts::Amount;
use super::node::{Call, Operand};
use super::{Export, Graph, Value};
use crate::error::Result;
use crate::handle::Handle;
use crate::inspect::Tap;
use crate::plan::Lifetime;

/// Where one tap's copies go.
pub(super) struct Sink {
    items: usize,
    counter: usize,
    /// How many times its node has been added.
    passed: usize,
}

impl Graph<'_> {
    pub(super) fn open_taps(&mut self) {
        for tap in &self.options.taps {
            let [items, counter] = [("items", 0), ("length", 4)].map(|(part, bytes)| {
                let index = self.scratch(bytes);
                let store = &mut self.out.stores[index];
                store.name =
                    Some(format!("tapped {part} of {}.{}", tap.node, tap.field.name).into());
                store.lifetime = Lifetime::Kept;
                index
            });
            self.out.stores[counter].needs_clear = true;
            self.sinks.push(Sink { items, counter, passed: 0 });
        }
    }

    /// Adds the copies for the taps of a node that has just been added.
    pub(super) fn feed_taps(&mut self, call: &Call<'_>) -> Result<()> {
        if call.is_helper || self.sinks.is_empty() {
            return Ok(());
        }
        let path = self.path(call.label);
        for (index, tap) in self.options.taps.iter().enumerate().filter(|(_, tap)| tap.node == path)
        {
            let sink = &mut self.sinks[index];
            let is_meant = tap.iteration.is_none_or(|iteration| iteration == sink.passed);
            sink.passed += 1;
            let field = call.shader.spec.fields.iter().position(|field| *field == tap.field);
            if let (true, Some(field)) = (is_meant, field) {
                // In a group of their own, its helpers change the ordinal of no other node.
                self.named("(tap)", |graph| graph.feed(index, tap, call, &call.operands[field]))?;
            }
        }
        Ok(())
    }

    fn feed(&mut self, index: usize, tap: &Tap, call: &Call<'_>, operand: &Operand) -> Result<()> {
        let Some(source) = self.store_of(operand) else { return Ok(()) };
        let words = match *operand {
            Operand::Buffer(view) => self.words_of(view)?,
            _ => self.items(call.work).unwrap_or(Amount::Host(Value::ZERO)),
        };
        let Sink { items, counter, .. } = self.sinks[index];
        self.out.stores[items].bytes =
            self.out.stores[items].bytes.max(self.out.stores[source].bytes);
        let length = self.scaled(words, 4, tap.stride)?;
        self.write_count(length, counter, 0, "length")?;
        self.copy_aside(source, items, words)
    }

    /// Puts the taps after the execution's own results.
    pub(super) fn export_taps(&mut self) -> Result<()> {
        for (tap, Sink { items, counter, .. }) in
            self.options.taps.iter().zip(std::mem::take(&mut self.sinks))
        {
            self.initialise(counter)?;
            let export = Export::Buffer {
                store: items,
                stride: tap.stride,
                capacity: self.out.stores[items].bytes / u64::from(tap.stride),
                length: Value::ZERO,
                counter: Some((counter, 0)),
            };
            self.out.results.push((Handle::Buffer { id: tap.id, stride: tap.stride }, export));
        }
        Ok(())
    }
}

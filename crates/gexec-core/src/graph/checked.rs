//! Checked mode: poison where nothing is cleared, and bounds for the indices of `each` programs.

use super::checks::Check;
use super::control::Gate;
use super::counts::{Amount, Length};
use super::node::{Call, Operand};
use super::resources::View;
use super::status::Failure;
use super::{Graph, Value};
use crate::error::Result;
use crate::plan::Lifetime;
use crate::shader::{Form, Source, Variant, VariantKey, Word};

/// A NaN as `f32`, and past the end of any buffer as `u32` or `i32`.
const POISON: u32 = 0x7fff_dead;

impl Graph<'_> {
    /// Poisons `store` if this is the first use of an `uninit` transient.
    pub(super) fn poison_uninit(&mut self, store: usize) -> Result<()> {
        if !(self.options.is_checked && std::mem::take(&mut self.out.stores[store].is_uninit)) {
            return Ok(());
        }
        let (gate, words) = (self.gates[self.out.stores[store].scope.depth], self.all_words(store));
        self.poison(store, words, gate)
    }

    /// Whether what a node promises to overwrite in `store` is poisoned first. The node must then
    /// not count as a full write, or the poison would be culled.
    pub(super) fn doubts_overwrites(&self, store: usize) -> bool {
        self.options.is_checked && self.out.stores[store].lifetime == Lifetime::Scratch
    }

    /// Poisons the items of transients that `call` promises to overwrite.
    pub(super) fn poison_promised(&mut self, call: &Call<'_>) -> Result<()> {
        for (operand, facts) in call.operands.iter().zip(&self.analysis(call).fields) {
            // A field that the program never writes is not bound, and its promise has no effect.
            let is_promised = facts.declared_full && facts.writes;
            let (&Operand::Buffer(view), true) = (operand, is_promised) else { continue };
            let buffer = self.buffer(view);
            let store = &self.out.stores[buffer.store];
            let words = match buffer.length {
                _ if !self.doubts_overwrites(buffer.store) => continue,
                // The node may set any length, so only what no one has written yet is forfeit.
                Length::Counted { .. } if store.needs_clear && store.growth_key.is_some() => {
                    self.all_words(buffer.store)
                }
                Length::Counted { .. } => continue,
                _ => self.words_of(view)?,
            };
            self.poison(buffer.store, words, call.gate)?;
        }
        Ok(())
    }

    fn all_words(&mut self, store: usize) -> Amount {
        Amount::Host(self.out.values.constant(self.out.stores[store].bytes / 4))
    }

    fn poison(&mut self, store: usize, words: Amount, gate: Gate) -> Result<()> {
        self.named("(poison)", |graph| graph.prepare("fill", store, words, POISON, gate))
    }

    /// `key` with index checks, if `call` should have them.
    pub(super) fn checked_key(&mut self, call: &Call<'_>, key: &VariantKey) -> Option<VariantKey> {
        if !self.options.is_checked || call.is_helper || call.shader.spec.form != Form::Each {
            return None;
        }
        let mut key = VariantKey { checked: true, ..key.clone() };
        for (index, field) in key.fields.iter_mut().enumerate() {
            if let Operand::Buffer(view) = call.operands[index] {
                field.bound = self.bound_of(call, index, view).key();
            }
        }
        Some(key)
    }

    /// A counted buffer can be written up to its capacity, and have its length set afterwards.
    fn bound_of(&mut self, call: &Call<'_>, field: usize, view: View) -> Amount {
        let analysis = self.analysis(call);
        if analysis.fields[field].reads_capacity {
            Amount::Host(self.out.values.constant(self.capacity_of(view)))
        } else if analysis.fields[field].writes || analysis.fields[field].writes_length {
            self.room(view)
        } else {
            self.amount(view)
        }
    }

    /// The value of [`Word::Bound`].
    pub(super) fn bound_word(&mut self, call: &Call<'_>, field: usize) -> Value {
        match call.operands[field] {
            Operand::Buffer(view) => self.bound_of(call, field, view).word(),
            _ => unreachable!("only buffers have bounds"),
        }
    }

    /// The index and the first status word of the fault of indexing `field` out of range.
    pub(super) fn index_fault(&mut self, call: &Call<'_>, field: usize) -> (usize, u32) {
        let binding = self.binding_name(call, Source::Field(field));
        self.out.status.failure(Failure::OutOfRange { node: call.label, binding })
    }

    /// Notes that a bad index spoils all that `step` writes, and what could not be checked.
    pub(super) fn note_index_checks(&mut self, call: &Call<'_>, variant: &Variant, step: usize) {
        if !self.options.is_checked || call.is_helper || call.shader.spec.form != Form::Each {
            return;
        }
        for field in 0..call.operands.len() {
            let is_checked = variant.words.contains(&Word::CheckSlot(field));
            if is_checked {
                let check = Check { fault: self.index_fault(call, field).0, step };
                let accesses = self.out.steps[step].accesses.clone();
                for access in accesses.iter().filter(|access| access.writes()) {
                    self.blame(check, step + 1, access.resource);
                }
            }
            let facts = &self.analysis(call).fields[field];
            if facts.has_unchecked_indices || (facts.has_index_checks && !is_checked) {
                let name = &call.shader.spec.fields[field].name;
                self.out.unchecked.insert(format!("{}.{name}", self.path(call.label)));
            }
        }
    }
}

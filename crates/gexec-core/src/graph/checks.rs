//! Checks of lengths, limits and overflow.
//!
//! What the host can check is a [`Requirement`], tested before each run. The rest is tested by
//! helper nodes, which write the status words.

use std::sync::Arc;

use super::builtin::{self, Operands};
use super::control::Gate;
use super::counts::{Amount, Length};
use super::node::Call;
use super::resources::Origin;
use super::status::{Failure, Growth, Requirement};
use super::{Flag, Graph, Label, Value};
use crate::error::{Limit, Result};
use crate::plan::Role;

/// A helper node that can report a fault.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    pub(super) fault: usize,
    pub(super) step: usize,
}

impl Graph<'_> {
    /// Makes the [run](crate::Run) end in [`Error::Unmet`](crate::Error::Unmet) with `problem`
    /// unless `flag` is set.
    ///
    /// The rest of the run goes on, except under [`Flag::NO_OVERFLOW`], and its buffers can be read.
    pub fn ensure(&mut self, flag: impl Into<Flag>, problem: &str) -> Result<()> {
        let node = self.label(&"ensure".into());
        let (_, slot) = self.out.status.failure(Failure::Unmet { node, problem: problem.into() });
        self.when(!flag.into(), (), |graph, ()| {
            let (one, none) = (Amount::Host(Value::ONE), Amount::Host(Value::ZERO));
            graph.compare("fail", one, none, slot, graph.gate()).map(drop)
        })
    }

    /// Notes that the fault of `check` spoils `store` from `step` on.
    pub(super) fn blame(&mut self, check: Check, step: usize, store: usize) {
        let resource = self.resource(store);
        self.out.status.faults[check.fault].origins.push((step, resource));
    }

    fn require(
        &mut self,
        needed: Value,
        found: Value,
        enabled: Value,
        failure: Failure,
    ) -> Result<()> {
        let values = &mut self.out.values;
        let is_short = values.less(found, needed);
        let fails = values.product(is_short, enabled);
        match values.as_constant(fails) {
            Some(0) => {}
            Some(_) => {
                return Err(failure.error(
                    &self.out.labels,
                    values.estimate(needed),
                    values.estimate(found),
                ));
            }
            None if self.out.status.required.insert([needed, found, enabled]) => {
                self.out.status.requirements.push(Requirement { needed, found, enabled, failure });
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn require_within(
        &mut self,
        needed: Value,
        limit: Limit,
        unit: &'static str,
        call: &Call<'_>,
    ) -> Result<()> {
        let allowed = self.out.values.constant(limit.allowed);
        self.require(
            needed,
            allowed,
            call.gate.host,
            Failure::Limit { node: call.label, limit, unit },
        )
    }

    pub(super) fn require_host_length(
        &mut self,
        needed: Value,
        found: Value,
        enabled: Value,
        node: Label,
        binding: Arc<str>,
    ) -> Result<()> {
        self.require(needed, found, enabled, Failure::TooShort { node, binding })
    }

    /// Makes a run fail if `needed` passes `found`. Gives the node that checks it on the GPU, if
    /// the host cannot.
    pub(super) fn require_length(
        &mut self,
        needed: Amount,
        found: Amount,
        node: Label,
        binding: Arc<str>,
    ) -> Result<Option<Check>> {
        let mut gate = self.gate();
        match (needed, found) {
            _ if needed == found => return Ok(None),
            (Amount::Host(needed), Amount::Host(found)) => {
                return self
                    .require_host_length(needed, found, gate.host, node, binding)
                    .map(|()| None);
            }
            (_, Amount::Host(found)) => {
                let most = self.most(needed);
                let may_be_short = self.out.values.less(found, most);
                gate.host = self.out.values.product(gate.host, may_be_short);
            }
            _ => {}
        }
        if gate.host == Value::ZERO {
            return Ok(None);
        }
        let (fault, slot) = self.out.status.failure(Failure::TooShort { node, binding });
        Ok(Some(Check { fault, step: self.compare("check length", needed, found, slot, gate)? }))
    }

    fn compare(
        &mut self,
        name: &str,
        needed: Amount,
        found: Amount,
        slot: u32,
        gate: Gate,
    ) -> Result<usize> {
        let settings = self.constants([slot]);
        let operands =
            Operands::new().count(self, needed).count(self, found).status().words(settings);
        self.add_builtin(name, &builtin::REQUIRE, operands, gate)
    }

    /// The buffers whose lengths are in `store`, or in one `word` of it.
    pub(super) fn counted_in(&self, store: usize, word: Option<u32>) -> Vec<usize> {
        let is_meant = |&buffer: &usize| {
            let buffer = self.tables.buffers[buffer];
            let Length::Counted { store: counter, word: at } = buffer.length else { return false };
            self.is_in_scope(buffer.scope) && word.is_none_or(|word| counter != store || at == word)
        };
        self.out.stores[self.resource(store)].counts.iter().copied().filter(is_meant).collect()
    }

    /// Checks the lengths in `store`, or in one `word` of it, after the step `writer`.
    pub(super) fn check_counters(
        &mut self,
        store: usize,
        word: Option<u32>,
        writer: usize,
    ) -> Result<()> {
        self.counted_in(store, word)
            .into_iter()
            .try_for_each(|buffer| self.check_overflow(buffer, Some(writer)))
    }

    /// The counter is left as it is, so that later pushes add to the capacity needed.
    pub(super) fn check_overflow(&mut self, index: usize, writer: Option<usize>) -> Result<()> {
        let buffer = self.tables.buffers[index];
        let Length::Counted { store: counter, word } = buffer.length else { return Ok(()) };
        let store = &self.out.stores[buffer.store];
        let growth = match (store.origin, &store.growth_key) {
            (Origin::Region(id), _) => Growth::Region { id, stride: buffer.stride },
            (_, Some(key)) => Growth::Made(key.clone()),
            _ => Growth::Fixed(buffer.store),
        };
        let (fault, slot) = self.out.status.overflow(buffer.store, growth);
        let (count, capacity) =
            (self.raw_count(counter, word), self.out.values.constant(buffer.capacity));
        let step = self.compare(
            "check overflow",
            Amount::Gpu(count),
            Amount::Host(capacity),
            slot,
            self.gate(),
        )?;
        if let Some(writer) = writer {
            self.out.steps[step].role = Role::Observe(writer);
        }
        [buffer.store, counter]
            .into_iter()
            .for_each(|store| self.blame(Check { fault, step }, step, store));
        self.tables.unclamped.insert(index);
        Ok(())
    }
}

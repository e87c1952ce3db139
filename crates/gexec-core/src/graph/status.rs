//! Checks, and the words in which a run reports.
//!
//! What the host can check is a [`Requirement`], tested before each run. The rest is tested by
//! helper nodes, which write the status words. Word 0 tells whether there was any fault. Each
//! fault then has two words, what was needed and what was found, and each loop has two, its
//! iterations and whether it was cut off. All iterations of a loop share their words.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::builtin::{self, Operands};
use super::control::Gate;
use super::counts::{Amount, Length};
use super::labels::Labels;
use super::node::Call;
use super::resources::Origin;
use super::{Flag, Graph, Label, Value};
use crate::error::{Error, Limit, Result};
use crate::handle::HandleId;
use crate::plan::Role;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Failure {
    TooShort { node: Label, binding: Arc<str> },
    OutOfRange { node: Label, binding: Arc<str> },
    Limit { node: Label, limit: Limit, unit: &'static str },
    Unmet { node: Label, problem: Arc<str> },
}

impl Failure {
    pub(crate) fn error(&self, labels: &Labels, needed: u64, found: u64) -> Error {
        match self {
            Self::Unmet { node, problem } => {
                Error::Unmet { check: labels.path(*node), problem: problem.to_string() }
            }
            Self::TooShort { node, binding } => {
                let (node, binding) = (labels.path(*node), binding.to_string());
                Error::TooShort { node, binding, needed: needed as usize, found: found as usize }
            }
            // Its words are the inverted bound and the index.
            Self::OutOfRange { node, binding } => Error::OutOfRange {
                node: labels.path(*node),
                binding: binding.to_string(),
                index: found as u32,
                bound: !(needed as u32),
            },
            &Self::Limit { node, limit: Limit { name: limit, allowed, cure }, unit } => {
                Error::Limit {
                    what: format!("node `{}`, in {unit},", labels.path(node)),
                    limit,
                    needed,
                    allowed,
                    cure,
                }
            }
        }
    }
}

/// `needed` must not pass `found` in a run in which `enabled` is not zero.
#[derive(Debug)]
pub(crate) struct Requirement {
    pub(crate) needed: Value,
    pub(crate) found: Value,
    pub(crate) enabled: Value,
    pub(crate) failure: Failure,
}

/// How a buffer that overflowed gets more room.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Growth {
    Region {
        id: HandleId,
        stride: u32,
    },
    /// By its key in `Options::capacities`.
    Made(String),
    /// Only its execution can size this store.
    Fixed(usize),
}

#[derive(Debug)]
pub(crate) enum FaultKind {
    Failure(Failure),
    Overflow { store: usize, growth: Growth },
}

#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) slot: u32,
    /// The steps from which on it spoils resources.
    pub(crate) origins: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) label: Label,
    pub(crate) slot: u32,
    pub(crate) max: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Status {
    pub(crate) faults: Vec<Fault>,
    pub(crate) loops: Vec<Loop>,
    pub(crate) requirements: Vec<Requirement>,
    required: HashSet<[Value; 3]>,
    failures: HashMap<Failure, usize>,
    overflows: HashMap<Growth, usize>,
    loop_indices: HashMap<Label, usize>,
}

impl Status {
    pub(crate) fn words(&self) -> u32 {
        1 + 2 * (self.faults.len() + self.loops.len()) as u32
    }

    fn new_fault(&mut self, kind: FaultKind) -> usize {
        self.faults.push(Fault { kind, slot: self.words(), origins: Vec::new() });
        self.faults.len() - 1
    }

    /// The fault's index and its first word.
    pub(super) fn failure(&mut self, failure: Failure) -> (usize, u32) {
        let known = self.failures.get(&failure).copied();
        let fault = known.unwrap_or_else(|| self.new_fault(FaultKind::Failure(failure.clone())));
        self.failures.insert(failure, fault);
        (fault, self.faults[fault].slot)
    }

    fn overflow(&mut self, store: usize, growth: Growth) -> (usize, u32) {
        let known = self.overflows.get(&growth).copied();
        let fault = known.unwrap_or_else(|| {
            self.new_fault(FaultKind::Overflow { store, growth: growth.clone() })
        });
        self.overflows.insert(growth, fault);
        (fault, self.faults[fault].slot)
    }

    /// The loop's index and its first word.
    pub(super) fn loop_of(&mut self, label: Label, max: u32) -> (usize, u32) {
        let (slot, next) = (self.words(), self.loops.len());
        let index = *self.loop_indices.entry(label).or_insert(next);
        if index == next {
            self.loops.push(Loop { label, slot, max });
        }
        self.loops[index].max = self.loops[index].max.max(max);
        (index, self.loops[index].slot)
    }
}

/// A helper node that can report a fault.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    pub(super) fault: usize,
    pub(super) step: usize,
}

impl Graph<'_> {
    /// Makes the [run](crate::Run) end in [`Error::Unmet`] with `problem` unless `flag` is set.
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

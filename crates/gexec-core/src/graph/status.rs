//! The faults and loops of a graph, and the words in which a run reports them.
//!
//! Word 0 tells whether there was any fault. Each fault then has two words, what was needed and
//! what was found, and each loop has two, its iterations and whether it was cut off. All
//! iterations of a loop share their words.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::labels::Labels;
use super::{Label, Value};
use crate::error::{Error, Limit};
use crate::handle::HandleId;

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
            Self::Limit { node, limit, unit } => {
                limit.error(needed, format!("node `{}`, in {unit},", labels.path(*node)))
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
    pub(super) required: HashSet<[Value; 3]>,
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

    pub(super) fn overflow(&mut self, store: usize, growth: Growth) -> (usize, u32) {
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

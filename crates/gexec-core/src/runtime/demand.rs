//! What a plan's earlier runs have needed, as far as their reports have arrived.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Overflow;
use super::report::StatusWords;
use crate::base::FastMap;
use crate::codegen::Lowered;
use crate::device::Signal;
use crate::ir::Growth;

/// Bounds the work for an application that records many runs before it submits them.
const MOST_AWAITED: usize = 64;

/// It only looks at signals that have settled, so it never waits and never polls the device.
#[derive(Default)]
pub(super) struct Demand {
    /// The runs that can overflow and have not reported yet, oldest first.
    awaited: VecDeque<(Arc<Signal>, Arc<Lowered>)>,
    /// The largest overflow of each buffer.
    overflows: IndexMap<Growth, Overflow>,
    /// For each transient that could not grow by itself, the items that it needed then.
    refused: FastMap<Growth, usize>,
}

impl Demand {
    /// `run` is the signal that delivers the status words of a run of `lowered`.
    pub(super) fn watch(&mut self, run: &Arc<Signal>, lowered: &Arc<Lowered>) {
        if lowered.status_words == 0 || lowered.ir.status.growths().next().is_none() {
            return;
        }
        self.collect();
        if self.awaited.len() == MOST_AWAITED {
            self.awaited.pop_front();
        }
        self.awaited.push_back((run.clone(), lowered.clone()));
    }

    /// Takes the overflows of all buffers.
    pub(super) fn take_all(&mut self) -> Vec<Overflow> {
        self.collect();
        std::mem::take(&mut self.overflows).into_values().collect()
    }

    /// Takes the overflows of the buffers that `may_grow`, except for those that are known to ask for
    /// more than the device can give.
    pub(super) fn take_some(&mut self, may_grow: impl Fn(&Growth) -> bool) -> Vec<Overflow> {
        self.collect();
        let is_worth_trying = |growth: &Growth, overflow: &mut Overflow| {
            may_grow(growth)
                && self.refused.get(growth).is_none_or(|&refused| overflow.needed < refused)
        };
        self.overflows.extract_if(.., is_worth_trying).map(|(_, overflow)| overflow).collect()
    }

    /// Puts back an `overflow` that could not be cured.
    pub(super) fn refuse(&mut self, overflow: Overflow) {
        self.refused.insert(overflow.growth.clone(), overflow.needed);
        self.overflows.insert(overflow.growth.clone(), overflow);
    }

    /// Gives the refused overflows another try. What fits depends on the plan's other sizes.
    pub(super) fn forget_refusals(&mut self) {
        self.refused.clear();
    }

    fn collect(&mut self) {
        self.awaited.retain(|(run, lowered)| {
            let Some(outcome) = run.outcome() else { return true };
            let status = StatusWords::new(&lowered.ir, outcome.as_deref().unwrap_or_default());
            for overflow in status.overflows() {
                // A refused demand gives way to a smaller one, which the device may be able to meet.
                let refused = self.refused.get(&overflow.growth);
                let stays = |known: &Overflow| {
                    known.needed >= overflow.needed
                        && refused.is_none_or(|&refused| known.needed < refused)
                };
                if !self.overflows.get(&overflow.growth).is_some_and(stays) {
                    self.overflows.insert(overflow.growth.clone(), overflow);
                }
            }
            false
        });
    }
}

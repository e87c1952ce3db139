//! Makes it an error to read what an overflow has spoiled, without waiting for any run.
//!
//! Whether a run had a fault is known only later. So each run that can have one leaves a
//! [`Suspect`] on all that it writes, and hands on the suspects of what it reads. A read looks at
//! them when its own data has arrived, by which time those runs have reported.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::compiled::Compiled;
use super::exports::{Exports, Homes};
use super::report::overflow_or_error;
use super::signal::Signal;
use crate::error::{Error, Result};
use crate::graph::{Fault, FaultKind, Lowered};
use crate::handle::HandleId;
use crate::plan::flow::{Origin, reach};
use crate::region::GBufferRegion;

/// A run whose faults, if it has any, may have reached some data.
#[derive(Clone)]
pub(crate) struct Suspect {
    run: Arc<Signal>,
    lowered: Arc<Lowered>,
    /// The resource through which the data left that run.
    resource: usize,
    /// A later run that replaces the data, unless its encoder is dropped.
    replaced_by: Option<Arc<Signal>>,
}

impl Suspect {
    pub(crate) fn signals(&self) -> impl Iterator<Item = &Arc<Signal>> {
        [&self.run].into_iter().chain(&self.replaced_by)
    }

    /// The fault that spoiled the data, if one is known to have.
    pub(crate) fn check(&self) -> Result<()> {
        let words = match self.run.outcome() {
            Some(Ok(words)) => words,
            // The run's status was lost with the device, so it may have had any fault.
            Some(Err(lost @ Error::DeviceLost { .. })) => return Err(lost.clone()),
            _ => return Ok(()),
        };
        if words.first().is_none_or(|&any_fault| any_fault == 0) || self.is_replaced() {
            return Ok(());
        }
        let Lowered { status, steps, stores, .. } = &*self.lowered;
        for (index, fault) in status.faults.iter().enumerate() {
            let error = match overflow_or_error(&self.lowered, index, words) {
                Ok(None) => continue,
                Ok(Some(overflow)) => overflow.into(),
                Err(error) => error,
            };
            let mut origins = fault.origins.clone();
            origins.sort_unstable();
            if reach(steps, stores.len(), &Origin::Fault(&origins))[self.resource] {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Notes that `encoder` replaces the data that has these `suspects`.
    pub(crate) fn replace_in(encoder: &wgpu::CommandEncoder, suspects: &mut Vec<Self>) {
        prune(suspects);
        if !suspects.is_empty() {
            let done = Signal::after(encoder);
            for suspect in suspects {
                suspect.replaced_by.get_or_insert_with(|| done.clone());
            }
        }
    }

    fn is_replaced(&self) -> bool {
        self.replaced_by.as_ref().is_some_and(|run| matches!(run.outcome(), Some(Ok(_))))
    }

    fn is_same(&self, other: &Self) -> bool {
        let replacer = |suspect: &Self| suspect.replaced_by.as_ref().map(Arc::as_ptr);
        Arc::ptr_eq(&self.run, &other.run)
            && self.resource == other.resource
            && replacer(self) == replacer(other)
    }
}

impl fmt::Debug for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suspect").field("resource", &self.resource).finish_non_exhaustive()
    }
}

/// Drops the suspects that are cleared, and all but the latest of those that are certain.
fn prune(suspects: &mut Vec<Suspect>) {
    for suspect in &mut *suspects {
        suspect.replaced_by.take_if(|run| matches!(run.outcome(), Some(Err(_))));
    }
    suspects.retain(|suspect| {
        !suspect.is_replaced() && (!suspect.run.is_settled() || suspect.check().is_err())
    });
    let is_certain = |suspect: &Suspect| suspect.run.is_settled() && suspect.replaced_by.is_none();
    if let Some(latest) = suspects.iter().rposition(is_certain) {
        let later = suspects.split_off(latest);
        suspects.retain(|suspect| !is_certain(suspect));
        suspects.extend(later);
    }
}

/// A resource of a plan that outlives its runs.
#[derive(Debug)]
struct Lasting {
    resource: usize,
    handles: Vec<HandleId>,
    is_written: bool,
}

/// How one plan hands suspects on.
#[derive(Debug)]
pub(super) struct Taints {
    lasting: Vec<Lasting>,
    can_fail: bool,
    /// For an index into `lasting`: which of them are spoiled after a run if it is before.
    reached: HashMap<usize, Vec<bool>>,
}

impl Taints {
    pub(super) fn new(compiled: &Compiled, homes: &Homes, exports: &Exports) -> Self {
        let lowered = &*compiled.lowered;
        let mut is_written = vec![false; lowered.stores.len()];
        for access in compiled.schedule.order.iter().flat_map(|&step| &lowered.steps[step].accesses)
        {
            is_written[access.resource] |= access.writes();
        }
        // An input that is too short spoils what is computed from it, but is itself whole.
        let is_overflow = |fault: &&Fault| matches!(fault.kind, FaultKind::Overflow { .. });
        let overflows = lowered.status.faults.iter().filter(is_overflow);
        for (_, resource) in overflows.flat_map(|fault| &fault.origins) {
            is_written[*resource] = true;
        }
        let lasting = lowered.stores.iter().enumerate().filter_map(|(index, store)| {
            let home = homes.of(lowered, index)?;
            let views = exports.views_of(lowered, index).filter(|&view| view != home);
            let handles = [home].into_iter().chain(views).collect();
            Some(Lasting {
                resource: store.resource,
                handles,
                is_written: is_written[store.resource],
            })
        });
        let can_fail = compiled.status.is_some() && !lowered.status.faults.is_empty();
        Self { lasting: lasting.collect(), can_fail, reached: HashMap::new() }
    }

    /// Updates the region's suspects for one `run`.
    pub(super) fn spread(
        &mut self,
        region: &mut GBufferRegion,
        lowered: &Arc<Lowered>,
        run: &Arc<Signal>,
    ) -> Result<()> {
        let mut before = Vec::new();
        for (index, lasting) in self.lasting.iter().enumerate() {
            let suspects = &mut region.slot_mut(lasting.handles[0])?.suspects;
            prune(suspects);
            before.extend((!suspects.is_empty()).then(|| (index, suspects.clone())));
        }
        for (source, _) in &before {
            self.reached.entry(*source).or_insert_with(|| {
                let origin = Origin::Input(self.lasting[*source].resource);
                let spoiled = reach(&lowered.steps, lowered.stores.len(), &origin);
                self.lasting.iter().map(|lasting| spoiled[lasting.resource]).collect()
            });
        }
        for (index, lasting) in self.lasting.iter().enumerate() {
            if !lasting.is_written && lasting.handles.len() == 1 {
                continue;
            }
            let mut after: Vec<Suspect> = Vec::new();
            for (source, suspects) in &before {
                let is_reached = self.reached[source][index];
                for suspect in suspects.iter().filter(|_| is_reached || *source == index) {
                    let mut suspect = suspect.clone();
                    if !is_reached {
                        suspect.replaced_by.get_or_insert_with(|| run.clone());
                    }
                    if !after.iter().any(|known| known.is_same(&suspect)) {
                        after.push(suspect);
                    }
                }
            }
            if self.can_fail && lasting.is_written {
                after.push(Suspect {
                    run: run.clone(),
                    lowered: lowered.clone(),
                    resource: lasting.resource,
                    replaced_by: None,
                });
            }
            for &handle in &lasting.handles {
                region.slot_mut(handle)?.suspects.clone_from(&after);
            }
        }
        Ok(())
    }
}

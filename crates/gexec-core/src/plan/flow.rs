//! Follows bad data, such as a truncated buffer, through a run.

use super::{Step, Write};

/// Where bad data enters a run.
pub(crate) enum Origin<'a> {
    /// This resource is bad before the run.
    Input(usize),
    /// Each `(step, resource)`, sorted by step, says that the resource is bad from that step on.
    Fault(&'a [(usize, usize)]),
}

/// For each resource, whether it is bad at the end of the run.
pub(crate) fn reach(steps: &[Step], resources: usize, origin: &Origin<'_>) -> Vec<bool> {
    let mut bad = vec![false; resources];
    let (mut stale, mut faults) = match *origin {
        Origin::Input(resource) => (Some(resource), &[][..]),
        Origin::Fault(faults) => (None, faults),
    };
    let first_fault = faults.first().map(|&(step, _)| step);
    for (index, step) in steps.iter().enumerate() {
        while let [(at, resource), later @ ..] = faults
            && *at <= index
        {
            bad[*resource] = true;
            faults = later;
        }
        if step.guarded_from.zip(first_fault).is_some_and(|(guard, fault)| fault <= guard) {
            continue;
        }
        let reads_bad = step
            .accesses
            .iter()
            .any(|access| access.reads && (bad[access.resource] || stale == Some(access.resource)));
        for access in step.accesses.iter().filter(|access| access.writes()) {
            bad[access.resource] =
                reads_bad || (bad[access.resource] && access.write != Write::Full);
            // An output that is written afresh in each run is rarely a full write by proof, so
            // any clean write ends what an earlier run left.
            stale.take_if(|resource| *resource == access.resource);
        }
    }
    for resource in faults.iter().map(|&(_, resource)| resource).chain(stale) {
        bad[resource] = true;
    }
    bad
}

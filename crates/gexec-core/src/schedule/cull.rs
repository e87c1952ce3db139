//! Finds the steps whose writes can be seen.

use super::{Lifetime, ResourceId, Resources, Role, StepId, Steps, Write};
use crate::base::arena::Arena;

/// Whether each step is live. This is a backward liveness analysis.
pub(crate) fn live_steps(steps: &Steps, resources: &Resources) -> Arena<StepId, bool> {
    // Whether a later step, or the application, sees what the resource holds at this point.
    let mut is_needed: Arena<ResourceId, bool> =
        resources.values().map(|resource| resource.lifetime != Lifetime::Scratch).collect();
    let mut is_live = Arena::filled(steps.len(), false);
    // The walk meets the companions that follow a step before it knows whether that step is live.
    let mut later_companions: Arena<StepId, Vec<StepId>> = Arena::filled(steps.len(), Vec::new());
    for (id, step) in steps.iter().rev() {
        is_live[id] = match step.role {
            Role::Accompany(earlier) if earlier < id => {
                later_companions[earlier].push(id);
                false
            }
            Role::Accompany(later) => is_live[later],
            _ => step.accesses.iter().any(|access| access.writes() && is_needed[access.resource]),
        };
        if !is_live[id] {
            continue;
        }
        for &companion in &later_companions[id] {
            is_live[companion] = true;
            for access in steps[companion].accesses.iter().filter(|access| access.reads) {
                is_needed[access.resource] = true;
            }
        }
        for access in &step.accesses {
            let is_transient = resources[access.resource].lifetime != Lifetime::Persistent;
            if access.reads {
                is_needed[access.resource] = true;
            } else if access.write == Write::Full && is_transient {
                is_needed[access.resource] = false;
            }
        }
    }
    is_live
}

//! Finds the steps whose writes can be seen.

use super::{Lifetime, Resource, Role, Step, Write};

/// The live steps, in the order written.
pub(super) fn live_steps(steps: &[Step], resources: &[Resource]) -> Vec<usize> {
    // Walking backwards: whether something later sees what the resource holds now.
    let mut needed: Vec<bool> = resources.iter().map(|r| r.lifetime != Lifetime::Scratch).collect();
    let mut live = vec![false; steps.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        let is_seen = step.accesses.iter().any(|access| access.writes() && needed[access.resource]);
        if !is_seen || matches!(step.role, Role::Observe(_)) {
            continue;
        }
        live[index] = true;
        for access in &step.accesses {
            let is_transient = resources[access.resource].lifetime != Lifetime::Persistent;
            if access.reads {
                needed[access.resource] = true;
            } else if access.write == Write::Full && is_transient {
                needed[access.resource] = false;
            }
        }
    }
    let runs = |index: usize| match steps[index].role {
        Role::Observe(observed) => live[observed],
        _ => live[index],
    };
    (0..steps.len()).filter(|&index| runs(index)).collect()
}

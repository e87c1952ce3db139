//! Finds the steps whose writes can be seen.

use super::{Lifetime, Resource, Role, Step, Write};

/// The live steps, in the order written.
pub(super) fn live_steps(steps: &[Step], resources: &[Resource]) -> Vec<usize> {
    // Walking backwards: whether something later sees what the resource holds now.
    let mut needed: Vec<bool> = resources.iter().map(|r| r.lifetime != Lifetime::Scratch).collect();
    let mut live = vec![false; steps.len()];
    // For each step, the checks after it, which are passed before it is known whether they run.
    let mut observers: Vec<Vec<usize>> = vec![Vec::new(); steps.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        live[index] = match step.role {
            Role::Observe(observed) if observed < index => {
                observers[observed].push(index);
                false
            }
            Role::Observe(observed) => live[observed],
            _ => step.accesses.iter().any(|access| access.writes() && needed[access.resource]),
        };
        if !live[index] {
            continue;
        }
        for &observer in &observers[index] {
            live[observer] = true;
            let read = steps[observer].accesses.iter().filter(|access| access.reads);
            read.for_each(|access| needed[access.resource] = true);
        }
        for access in &step.accesses {
            let is_transient = resources[access.resource].lifetime != Lifetime::Persistent;
            if access.reads {
                needed[access.resource] = true;
            } else if access.write == Write::Full && is_transient {
                needed[access.resource] = false;
            }
        }
    }
    (0..steps.len()).filter(|&index| live[index]).collect()
}

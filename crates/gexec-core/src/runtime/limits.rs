//! The maxima of a plan's loops, which the application can lower between runs.

use std::collections::HashMap;

use crate::base::arena::Arena;
use crate::base::error::{Error, Result};
use crate::ir::{Ir, LoopId};

#[derive(Debug, Default)]
pub(super) struct LoopLimits {
    /// What the application has set, by the path of each loop.
    by_path: HashMap<String, u32>,
    /// The maximum of each loop of the current IR.
    maxima: Arena<LoopId, u32>,
}

impl LoopLimits {
    pub(super) fn of(&self, id: LoopId) -> u32 {
        self.maxima[id]
    }

    /// `name` is the path of a loop, or of the group round it.
    pub(super) fn set(&mut self, ir: &Ir, name: &str, max: u32) -> Result<()> {
        let loops =
            Vec::from_iter(ir.status.loops().map(|(_, label, max)| (ir.labels.path(label), max)));
        let is_meant = |path: &str| path == name || path.strip_suffix("/loop") == Some(name);
        let problem = match loops.iter().find(|(path, _)| is_meant(path)) {
            Some((path, compiled)) if max <= *compiled => {
                self.by_path.insert(path.clone(), max);
                self.apply_to(ir);
                return Ok(());
            }
            Some((_, compiled)) => {
                format!("{max} is past its compiled maximum of {compiled}; compile it with more")
            }
            None => {
                let paths = Vec::from_iter(loops.iter().map(|(path, _)| path));
                format!("there is no such loop, only {paths:?}")
            }
        };
        Err(Error::invalid(format!("limiting the loop `{name}`"), problem))
    }

    pub(super) fn apply_to(&mut self, ir: &Ir) {
        let limit = |(_, label, max)| *self.by_path.get(&ir.labels.path(label)).unwrap_or(&max);
        self.maxima = ir.status.loops().map(limit).collect();
    }
}

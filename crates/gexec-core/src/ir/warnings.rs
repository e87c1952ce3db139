//! What a plan warns of.

use indexmap::IndexSet;

use super::{Ir, Op, OpKind};

impl Op {
    /// What is probably wrong in its program, if it runs one.
    pub(crate) fn warnings(&self) -> &[String] {
        match &self.kind {
            OpKind::Run(run) => &run.analysis.warnings,
            _ => &[],
        }
    }
}

impl Ir {
    /// The warnings of all nodes, each after its node's name. The iterations of a loop share theirs.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let of_ops = self.ops.values().flat_map(|op| op.warnings().iter().map(|it| (op.label, it)));
        let distinct: IndexSet<_> = of_ops.collect();
        let named = |(label, warning)| format!("node `{}`: {warning}", self.labels.path(label));
        distinct.into_iter().map(named).collect()
    }
}

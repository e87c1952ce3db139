//! Traces gates and loops. The caller traces their bodies into the blocks that these give.

use super::Builder;
use crate::base::error::Result;
use crate::ir::{
    Address, Amount, BlockId, Condition, GpuCount, Input, Iteration, OpId, OpKind, StoreId,
    Subject, Value,
};

/// Appends an `If`, and gives its body.
pub(crate) fn add_if(builder: &mut Builder, condition: Condition) -> Result<BlockId> {
    let holds = match condition.on_host(&mut builder.ir.values) {
        Some(holds) => holds,
        None => builder.size.add_node().map(|()| Value::ONE)?,
    };
    let outer = builder.enabled();
    let enabled = builder.ir.values.product(outer, holds);
    let body = builder.add_block(enabled);
    builder.append_helper("open gate", OpKind::If { condition, body });
    Ok(body)
}

/// A `Loop` op whose iterations are being traced.
pub(crate) struct LoopBuilder {
    op: OpId,
    state: StoreId,
    /// The maximum that the host sets for each run.
    limit: Value,
    added: u32,
}

impl LoopBuilder {
    /// Opens the loop's group, and appends a loop without iterations.
    pub(crate) fn new(builder: &mut Builder, max: u32) -> Self {
        let label = builder.open_group(&"loop".into());
        let id = builder.ir.status.add_loop(label, max);
        let limit = builder.ir.values.input(Input::LoopLimit(id), max.into());
        let state = builder.ir.add_scratch(8, builder.block);
        let op = builder.append_helper("test", OpKind::Loop { id, state, iterations: Vec::new() });
        Self { op, state, limit, added: 0 }
    }

    /// Adds an iteration that runs unless `done` holds, and gives its body.
    pub(crate) fn add_iteration(
        &mut self,
        builder: &mut Builder,
        done: Condition,
        phase: usize,
    ) -> Result<BlockId> {
        let outer = builder.enabled();
        let values = &mut builder.ir.values;
        let index = values.constant(self.added);
        let is_allowed = values.less(index, self.limit);
        let enabled = values.product(outer, is_allowed);
        let body = builder.add_block(enabled);
        self.added += 1;
        self.add_test(builder, Iteration { done, phase: phase as u32, body: Some(body) })?;
        Ok(body)
    }

    /// Adds the test that tells whether the loop finished or was cut off.
    pub(crate) fn add_last_test(
        &self,
        builder: &mut Builder,
        done: Condition,
        phase: usize,
    ) -> Result<()> {
        self.add_test(builder, Iteration { done, phase: phase as u32, body: None })
    }

    fn add_test(&self, builder: &mut Builder, test: Iteration) -> Result<()> {
        if let OpKind::Loop { iterations, .. } = &mut builder.ir.ops[self.op].kind {
            iterations.push(test);
        }
        builder.size.add_node()
    }

    /// Holds after the loop if it ended in `phase`.
    pub(crate) fn ended_in(&self, builder: &mut Builder, phase: usize) -> Condition {
        let address = Address { store: self.state, word: 1 };
        let number = Amount::Gpu(GpuCount::unbounded(address, &mut builder.ir.values));
        Condition { subject: Subject::Number(number), compared: phase as u32, negated: false }
    }
}

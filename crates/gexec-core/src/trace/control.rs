//! Traces gates and loops. The caller traces their bodies into the blocks that these give.

use super::Builder;
use crate::base::error::Result;
use crate::ir::{
    Address, Amount, BlockId, Condition, GpuCount, Input, Label, LoopGate, LoopId, OpKind,
    OpOrigin, ScalarOp, Subject, TracedLoop, Value,
};

/// Appends an `If`, and gives its body.
pub(crate) fn add_if(builder: &mut Builder, condition: Condition) -> Result<BlockId> {
    let on_host = condition.on_host(&mut builder.ir.values);
    let holds = match on_host {
        Some(holds) => holds,
        None => builder.size.add_node().map(|()| Value::ONE)?,
    };
    let outer = builder.enabled();
    let enabled = builder.ir.values.product(outer, holds);
    let body = builder.add_block(enabled, on_host.is_none());
    builder.append_helper("open gate", OpKind::If { condition, body });
    Ok(body)
}

/// A loop whose iterations are being traced. It notes where they lie, for the `roll` pass.
pub(crate) struct OpenLoop {
    traced: TracedLoop,
    outer_iteration: u32,
}

impl OpenLoop {
    pub(crate) fn end_iteration(&mut self, builder: &Builder) {
        self.traced.boundaries.push(builder.ir.ops.len());
    }
}

impl Builder {
    pub(crate) fn begin_loop(&mut self, gate: Option<LoopGate>) -> OpenLoop {
        self.loop_depth += 1;
        let (boundaries, first_store) = (vec![self.ir.ops.len()], self.ir.stores.next_id());
        let traced = TracedLoop { boundaries, first_store, depth: self.loop_depth, gate };
        OpenLoop { traced, outer_iteration: self.iteration }
    }

    pub(crate) fn begin_iteration(&mut self, index: u32) {
        self.iteration = index;
        self.naming.restart_group();
    }

    pub(crate) fn end_loop(&mut self, open: OpenLoop) {
        self.loop_depth -= 1;
        self.iteration = open.outer_iteration;
        self.ir.traced_loops.push(open.traced);
    }
}

/// A `repeat_until` that is being traced. It is a test, and then each iteration with a test after it.
pub(crate) struct LoopBuilder {
    id: LoopId,
    /// The label of all its tests.
    label: Label,
    pub(crate) gate: LoopGate,
    max: u32,
    added: u32,
    /// The host records a test if it recorded the iteration before it.
    test_enabled: Value,
}

impl LoopBuilder {
    /// Opens the loop's group.
    pub(crate) fn new(builder: &mut Builder, max: u32) -> Self {
        let group = builder.open_group("loop");
        let id = builder.ir.status.add_loop(group, max);
        let limit = builder.ir.values.input(Input::LoopLimit(id), max.into());
        let gate = LoopGate { state: builder.ir.add_scratch(12, builder.block), limit };
        let (label, test_enabled) = (builder.helper_label("test"), builder.enabled());
        Self { id, label, gate, max, added: 0, test_enabled }
    }

    /// Adds an iteration that runs if the test before it lets it, and gives its body.
    pub(crate) fn add_iteration(&mut self, builder: &mut Builder) -> BlockId {
        let outer = builder.enabled();
        let values = &mut builder.ir.values;
        let index = values.constant(self.added);
        let is_allowed = values.less(index, self.gate.limit);
        self.test_enabled = values.product(outer, is_allowed);
        self.added += 1;
        let body = builder.add_block(self.test_enabled, true);
        let iteration = OpKind::Iteration { state: self.gate.state, body };
        builder.append(builder.op(self.label, OpOrigin::Helper, iteration), &[]);
        body
    }

    /// Adds a test that ends the loop if `done` holds, or if the loop has reached its limit.
    pub(crate) fn add_test(
        &self,
        builder: &mut Builder,
        done: Condition,
        phase: usize,
    ) -> Result<()> {
        // A loop within a loop has one limit, even if its maximum differs from time to time.
        let max = builder.ir.values.constant(self.max);
        let test = ScalarOp::LoopTest {
            id: self.id,
            state: self.gate.state,
            done,
            phase: phase as u32,
            is_first: self.added == 0,
            limit: builder.ir.values.min(self.gate.limit, max),
        };
        let mut op = builder.op(self.label, OpOrigin::Helper, OpKind::Scalar(test));
        op.enabled = self.test_enabled;
        builder.append(op, &[]);
        builder.size.add_node()
    }

    /// Holds after the loop if it ended in `phase`.
    pub(crate) fn ended_in(&self, builder: &mut Builder, phase: usize) -> Condition {
        let address = Address { store: self.gate.state, word: 1 };
        let number = Amount::Gpu(GpuCount::unbounded(address, &mut builder.ir.values));
        Condition { subject: Subject::Number(number), compared: phase as u32, negated: false }
    }
}

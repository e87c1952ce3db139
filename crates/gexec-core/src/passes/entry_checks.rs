//! Checks the counters that the application may have set past a capacity before the run.

use std::collections::{HashMap, HashSet};

use crate::ir::{
    Address, Amount, BlockId, BufferId, Effect, EntryCounter, GpuCount, Ir, Op, OpId, OpKind,
    OpOrigin, Part, ScalarOp, StoreId, Subject, TaintedAs, TaintedPart, Value,
};

/// Assumes a flat IR without dead code.
///
/// Leaves a check for each such counter that the run may read before it overwrites it. The host
/// makes that check, on a copy in the status words, which costs no dispatch. It is a `Check` op only
/// if a gate must see its outcome, the counter is an import that cannot be copied, or a write under
/// a gate comes before the read.
pub(super) fn check_counters_on_entry(ir: &mut Ir) {
    let buffers = ir.buffers.iter().filter(|(_, buffer)| buffer.may_start_past_capacity);
    let doubted = Vec::from_iter(buffers.filter_map(|(id, buffer)| Some((id, buffer.counter()?))));
    if doubted.is_empty() {
        return;
    }
    let uses = CounterUses::find(ir, doubted.iter().map(|&(_, counter)| counter));
    let has_fault_gate = ir.live_ops().into_iter().any(|op| tests_for_faults(&ir.ops[op]));
    let mut first_checks = Vec::new();
    let mut checks_before: HashMap<OpId, Vec<OpId>> = HashMap::new();
    for (buffer, counter) in doubted {
        // The tracer also knows the buffers that only share a counter with one that the plan uses.
        let is_used = ir.stores[ir.buffers[buffer].store].last_mention.is_some();
        if !is_used && !uses.written_in.contains_key(&counter) {
            continue;
        }
        match uses.first_read.get(&counter) {
            None => {}
            Some(&FirstRead::AfterGatedWrite(reader)) => {
                checks_before.entry(reader).or_default().push(add_check(ir, buffer, counter));
            }
            Some(FirstRead::BeforeAnyWrite) => {
                if has_fault_gate || !ir.stores[counter.store].can_be_copied {
                    first_checks.push(add_check(ir, buffer, counter));
                } else {
                    let fault = ir.overflow_of(buffer);
                    ir.status.entry_counters.insert(fault, EntryCounter { counter, buffer, fault });
                }
            }
        }
    }
    let mut ops = first_checks;
    for &op in &ir.blocks[BlockId::ROOT].ops {
        ops.extend(checks_before.remove(&op).unwrap_or_default());
        ops.push(op);
    }
    ir.blocks[BlockId::ROOT].ops = ops;
}

/// The first read of a counter that may see what it held before the run.
#[derive(Clone, Copy)]
enum FirstRead {
    BeforeAnyWrite,
    /// This op reads it after a write that need not have run.
    AfterGatedWrite(OpId),
}

/// How the live ops use some counters.
#[derive(Default)]
struct CounterUses {
    first_read: HashMap<Address, FirstRead>,
    /// Each counter with the blocks that have written it. A write is followed by a check of its own,
    /// or cannot overflow.
    written_in: HashMap<Address, HashSet<BlockId>>,
}

impl CounterUses {
    fn find(ir: &Ir, counters: impl Iterator<Item = Address>) -> Self {
        let mut by_store: HashMap<StoreId, Vec<Address>> = HashMap::new();
        counters.for_each(|counter| by_store.entry(counter.store).or_default().push(counter));
        let counters_in = |effect: &Effect| by_store.get(&effect.store).into_iter().flatten();
        let mut this = Self::default();
        for op in ir.live_ops() {
            let effects = ir.effects(&ir.ops[op]);
            for effect in effects.iter().filter(|effect| effect.reads) {
                let read = counters_in(effect).find(|each| effect.reach == Part::Word(each.word));
                if let Some(&counter) = read {
                    this.note_read(ir, op, counter);
                }
            }
            for effect in effects.iter().filter(|effect| effect.writes) {
                for &counter in counters_in(effect) {
                    if !matches!(effect.reach, Part::Word(other) if other != counter.word) {
                        this.written_in.entry(counter).or_default().insert(ir.ops[op].block);
                    }
                }
            }
        }
        this
    }

    fn note_read(&mut self, ir: &Ir, reader: OpId, counter: Address) {
        let mut around = ir.blocks_around(ir.ops[reader].block);
        let read = match self.written_in.get(&counter) {
            None => FirstRead::BeforeAnyWrite,
            Some(written) if around.any(|block| written.contains(&block)) => return,
            Some(_) => FirstRead::AfterGatedWrite(reader),
        };
        self.first_read.entry(counter).or_insert(read);
    }
}

fn tests_for_faults(op: &Op) -> bool {
    match op.kind {
        OpKind::Scalar(ScalarOp::OpenGate { condition, .. }) => {
            matches!(condition.subject, Subject::AnyFault)
        }
        OpKind::Scalar(ScalarOp::LoopTest { done, .. }) => {
            matches!(done.subject, Subject::AnyFault)
        }
        _ => false,
    }
}

fn add_check(ir: &mut Ir, buffer: BufferId, counter: Address) -> OpId {
    let part = Part::Word(counter.word);
    let check = ScalarOp::Check {
        needed: Amount::Gpu(GpuCount::unbounded(counter, &mut ir.values)),
        found: Amount::Host(ir.values.constant(ir.buffers[buffer].capacity)),
        fault: ir.overflow_of(buffer),
        excess: None,
        taints: vec![TaintedPart { store: counter.store, part, kind: TaintedAs::Input }],
    };
    let label = ir.labels.fresh_helper(None, "check overflow");
    ir.ops.push(Op::new(label, OpOrigin::Helper, OpKind::Scalar(check), BlockId::ROOT, Value::ONE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Condition;
    use crate::passes::testing::Sketch;
    use crate::trace::{View, memory};

    /// A counter that the application can write, and its buffer.
    fn doubted() -> (Sketch, View, View) {
        let mut sketch = Sketch::new();
        let counter = sketch.buffer("counter", 1);
        let items = sketch.counted("items", 8, counter, 0);
        let ir = &mut sketch.builder.ir;
        ir.buffers[items.buffer].may_start_past_capacity = true;
        ir.stores[ir.buffers[items.buffer].store].last_mention = Some(0);
        (sketch, counter, items)
    }

    #[test]
    fn the_host_checks_a_counter_that_is_read_before_it_is_written() {
        for (clears_first, checks) in [(false, 1), (true, 0)] {
            let (mut sketch, counter, items) = doubted();
            if clears_first {
                memory::fill(&mut sketch.builder, "clear", counter, &[0; 4]).unwrap();
            }
            sketch.each("bump", "a[i] += 1u;", &[items]);
            let ir = sketch.through("entry_checks");
            assert_eq!(ir.status.entry_counters.len(), checks);
            assert!(!ir.to_string().contains("check"), "{ir}");
        }
    }

    #[test]
    fn the_gpu_checks_it_if_a_gate_tests_for_faults() {
        let (mut sketch, _, items) = doubted();
        let no_fault = Condition { subject: Subject::AnyFault, compared: 0, negated: false };
        sketch.when(no_fault, |sketch| sketch.each("bump", "a[i] += 1u;", &[items]));
        sketch.assert_after(
            "entry_checks",
            &[
                "check counter[0] <= 8",
                "s4 = gate faults == 0",
                "run bump(items) over min(counter[0], 8), if s4",
            ],
        );
    }
}

//! Checks the counters that the application may have set past a capacity before the run.

use std::collections::{HashMap, HashSet};

use crate::ir::{
    Address, Amount, BlockId, BufferId, EntryCounter, GpuCount, Ir, Op, OpKind, OpOrigin, Part,
    ScalarOp, StoreId, Subject, TaintedAs, TaintedPart, Value,
};

/// Assumes a flat IR without dead code.
///
/// Leaves a check for each such counter that the run reads before it overwrites it. The host makes
/// that check, on a copy in the status words, which costs no dispatch. It is a `Check` op only if a
/// gate must see its outcome, or the counter is an import that cannot be copied.
pub(super) fn check_counters_on_entry(ir: &mut Ir) {
    let buffers = ir.buffers.iter().filter(|(_, buffer)| buffer.may_start_past_capacity);
    let doubted = Vec::from_iter(buffers.filter_map(|(id, buffer)| Some((id, buffer.counter()?))));
    if doubted.is_empty() {
        return;
    }
    let read = read_on_entry(ir, doubted.iter().map(|&(_, counter)| counter));
    let has_fault_gate = ir.live_ops().into_iter().any(|op| tests_for_faults(&ir.ops[op]));
    let mut checks = Vec::new();
    for (buffer, counter) in doubted.into_iter().filter(|(_, counter)| read.contains(counter)) {
        if has_fault_gate || !ir.stores[counter.store].can_be_copied {
            let check = check_op(ir, buffer, counter);
            checks.push(ir.ops.push(check));
        } else {
            let fault = ir.overflow_of(buffer);
            ir.status.entry_counters.insert(fault, EntryCounter { counter, buffer, fault });
        }
    }
    ir.blocks[BlockId::ROOT].ops.splice(..0, checks);
}

/// Those of `counters` that an op may read as a count before any op has written them.
fn read_on_entry(ir: &Ir, counters: impl Iterator<Item = Address>) -> HashSet<Address> {
    let mut untouched: HashMap<StoreId, Vec<u32>> = HashMap::new();
    counters.for_each(|counter| untouched.entry(counter.store).or_default().push(counter.word));
    let mut read = HashSet::new();
    for op in ir.live_ops().into_iter().map(|op| &ir.ops[op]) {
        let effects = ir.effects(op);
        for effect in effects.iter().filter(|effect| effect.reads) {
            if let (Part::Word(word), Some(words)) = (effect.reach, untouched.get(&effect.store))
                && words.contains(&word)
            {
                read.insert(Address { store: effect.store, word });
            }
        }
        // A write is followed by a check of its own, or cannot overflow.
        for effect in effects.iter().filter(|effect| effect.writes && op.block == BlockId::ROOT) {
            untouched.entry(effect.store).and_modify(|words| {
                words.retain(|&word| matches!(effect.reach, Part::Word(other) if other != word));
            });
        }
    }
    read
}

fn tests_for_faults(op: &Op) -> bool {
    match op.kind {
        OpKind::Scalar(ScalarOp::OpenGate { condition, .. }) => {
            matches!(condition.subject, Subject::AnyFault)
        }
        OpKind::Scalar(ScalarOp::LoopTest { test, .. }) => {
            matches!(test.done.subject, Subject::AnyFault)
        }
        _ => false,
    }
}

fn check_op(ir: &mut Ir, buffer: BufferId, counter: Address) -> Op {
    let part = Part::Word(counter.word);
    let check = ScalarOp::Check {
        needed: Amount::Gpu(GpuCount::unbounded(counter, &mut ir.values)),
        found: Amount::Host(ir.values.constant(ir.buffers[buffer].capacity)),
        fault: ir.overflow_of(buffer),
        excess: None,
        taints: vec![TaintedPart { store: counter.store, part, kind: TaintedAs::Input }],
    };
    let label = ir.labels.fresh_helper(None, "check overflow");
    Op::new(label, OpOrigin::Helper, OpKind::Scalar(check), BlockId::ROOT, Value::ONE)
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
        sketch.builder.ir.buffers[items.buffer].may_start_past_capacity = true;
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

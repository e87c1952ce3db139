//! Each op as a dispatch of a program. The operands follow the fields in `builtin`.

use super::builtin::{self, Builtin};
use crate::ir::{
    Amount, BufferOperand, Condition, Ir, OpId, OpKind, Operand, ProgramRun, STATUS, ScalarOp,
    Status, StoreId, Subject, Target, UniformData, Value, Values, Work,
};
use crate::shader::FOLD_WIDTH;

/// The dispatch that does `op`. `nothing` is an empty store, for a buffer that is never read.
pub(super) fn of(ir: &mut Ir, target: &Target, op: OpId, nothing: StoreId) -> ProgramRun {
    let words_of = |store| Operand::Buffer(BufferOperand::words_of(store));
    let (op, workgroup) = (&ir.ops[op], target.default_workgroup());
    match &op.kind {
        OpKind::Run(run) => run.clone(),
        OpKind::Fill { destination, pattern } => {
            let operands = vec![
                words_of(destination.store),
                Operand::Uniform(UniformData::Bytes(pattern.clone())),
            ];
            let shader = builtin::fill(pattern.len() / 4, workgroup);
            ProgramRun::new(&shader, target, Work::of(destination.words), operands)
        }
        OpKind::Copy { source, destination } => {
            let operands = vec![words_of(*source), words_of(destination.store)];
            ProgramRun::new(
                &builtin::copy(workgroup),
                target,
                Work::of(destination.words),
                operands,
            )
        }
        OpKind::Scalar(scalar) => {
            let (list, gate) = (Vec::with_capacity(6), ir.blocks[op.block].flag);
            let mut operands = Operands { list, values: &mut ir.values, gate, nothing };
            let shader = scalar_operands(scalar, &ir.status, target, &mut operands);
            ProgramRun::new(shader, target, Work::Grid([Value::ONE; 3]), operands.list)
        }
        _ => unreachable!("a flat IR holds only dispatches"),
    }
}

/// Like [`of`], with a program that has a function for one item.
pub(super) fn as_member(ir: &mut Ir, target: &Target, op: OpId, nothing: StoreId) -> ProgramRun {
    let words_of = |store| Operand::Buffer(BufferOperand::words_of(store));
    let (shader, destination, first) = match &ir.ops[op].kind {
        OpKind::Fill { destination, pattern } => {
            let word = ir.values.constant(bytemuck::pod_read_unaligned::<u32>(pattern));
            (&builtin::FILL_ITEM, destination, Operand::Uniform(UniformData::Words(vec![word])))
        }
        OpKind::Copy { source, destination } => {
            (&builtin::COPY_ITEM, destination, words_of(*source))
        }
        _ => return of(ir, target, op, nothing),
    };
    let operands = vec![first, words_of(destination.store)];
    ProgramRun::new(shader, target, Work::of(destination.words), operands)
}

/// Fills `operands` for `op`, and gives its shader.
fn scalar_operands(
    op: &ScalarOp,
    status: &Status,
    target: &Target,
    operands: &mut Operands<'_>,
) -> &'static Builtin {
    let log_slot = operands.constant(status.log_slot() as u32);
    let most_workgroups = target.limits.max_compute_workgroups_per_dimension;
    match *op {
        ScalarOp::Snapshot { count, into } => {
            operands.count(count).store(into).words([Value::ZERO]);
            &builtin::STORE_COUNT
        }
        ScalarOp::StoreCount { count, into } => {
            let word = operands.constant(into.word);
            operands.count(count).store(into.store).words([word]);
            &builtin::STORE_COUNT
        }
        ScalarOp::Check { needed, found, fault, excess, .. } => {
            let excess_slot =
                operands.constant(excess.map_or(0, |excess| status.excess_slot(excess) as u32));
            let slot = operands.constant(status.fault_slot(fault) as u32);
            operands.count(needed).count(found).store(STATUS).words([slot, excess_slot, log_slot]);
            &builtin::REQUIRE
        }
        ScalarOp::Clamp { counter, capacity, only_if_at: None } => {
            let word = operands.constant(counter.word);
            operands.store(counter.store).words([word, capacity]);
            &builtin::CLAMP
        }
        ScalarOp::Clamp { counter, capacity, only_if_at: Some(excess) } => {
            let [word, slot] =
                operands.constants([counter.word, status.excess_slot(excess) as u32]);
            operands.store(counter.store).store(STATUS).words([word, capacity, slot]);
            &builtin::CLAMP_AFTER_FAULT
        }
        ScalarOp::OpenGate { condition, flag } => {
            let [tests_faults, compared, negated] = operands.condition(condition);
            operands.gate().store(flag).store(STATUS).words([
                tests_faults,
                compared,
                negated,
                log_slot,
            ]);
            &builtin::GATE
        }
        ScalarOp::LoopTest { id, state, done, phase, is_first, limit } => {
            let [tests_faults, compared, negated] = operands.condition(done);
            let [has_started, phase, slot] =
                operands.constants([(!is_first).into(), phase, status.loop_slot(id) as u32]);
            let settings =
                [tests_faults, compared, negated, log_slot, has_started, limit, phase, slot];
            operands.gate().store(state).store(STATUS).words(settings);
            &builtin::LOOP_TEST
        }
        ScalarOp::SizeDispatch { items, tiling, rest: [y, z], arguments } => {
            let [tile, least, most] = operands.constants([
                tiling.tile[0],
                tiling.least_workgroups,
                tiling.most_workgroups,
            ]);
            let fold_past = if tiling.is_guarded { most_workgroups } else { u32::MAX };
            let [fold_past, fold_width] = operands.constants([fold_past, FOLD_WIDTH]);
            let settings = [tile, least, most, y, z, fold_past, fold_width];
            operands.count(items).gate().store(arguments).words(settings);
            &builtin::LAUNCH
        }
        ScalarOp::GuardDispatch { source, arguments, fault } => {
            let [word, limit, slot] =
                operands.constants([source.word, most_workgroups, status.fault_slot(fault) as u32]);
            operands.store(source.store).gate().store(arguments).store(STATUS);
            operands.words([word, limit, slot, log_slot]);
            &builtin::GUARD_LAUNCH
        }
    }
}

/// The operands of a scalar op.
struct Operands<'a> {
    list: Vec<Operand>,
    values: &'a mut Values,
    /// The flag of the op's block.
    gate: Option<StoreId>,
    nothing: StoreId,
}

impl Operands<'_> {
    fn constant(&mut self, number: u32) -> Value {
        self.values.constant(number)
    }

    fn constants<const N: usize>(&mut self, numbers: [u32; N]) -> [Value; N] {
        numbers.map(|number| self.constant(number))
    }

    fn store(&mut self, store: StoreId) -> &mut Self {
        self.list.push(Operand::Buffer(BufferOperand::words_of(store)));
        self
    }

    fn words(&mut self, words: impl Into<Vec<Value>>) -> &mut Self {
        self.list.push(Operand::Uniform(UniformData::Words(words.into())));
        self
    }

    fn count(&mut self, amount: Amount) -> &mut Self {
        match amount {
            Amount::Host(value) => {
                self.store(self.nothing).words([value, Value::ZERO, Value::ZERO, Value::ZERO])
            }
            Amount::Gpu(count) => {
                let [times, per, word] =
                    self.constants([count.times, count.per, count.address.word]);
                self.store(count.address.store).words([count.bound, times, per, word])
            }
        }
    }

    /// Adds the number that `condition` tests, and gives its three settings.
    fn condition(&mut self, condition: Condition) -> [Value; 3] {
        self.count(condition.number().unwrap_or(Amount::Host(Value::ZERO)));
        let tests_faults = matches!(condition.subject, Subject::AnyFault);
        self.constants([tests_faults.into(), condition.compared, condition.negated.into()])
    }

    /// The flag of the op's block, for an op that runs whether or not it is set.
    fn gate(&mut self) -> &mut Self {
        match self.gate {
            Some(flag) => self.list.push(Operand::Length(flag)),
            None => drop(self.words([Value::ONE])),
        }
        self
    }
}

//! Visits all that an op or a store consists of, with the ids apart from the rest.
//!
//! It knows only what tracing makes. Each struct is taken apart in full, so a field that is added
//! later cannot be forgotten here.

use std::hash::Hash;
use std::mem::discriminant;

use crate::ir::{
    Address, Amount, BlockId, Buffer, BufferId, BufferOperand, Command, Condition, DeclaredUse,
    GpuCount, Length, Op, OpId, OpKind, Operand, Part, ProgramRun, RecordedNode, ScalarOp, Store,
    StoreId, Subject, TaintedPart, TextureOperand, UniformData, Value, WordRange, Work,
};
use crate::schedule::Role;

pub(super) trait IdVisitor: Sized {
    fn store(&mut self, id: &mut StoreId);
    fn buffer(&mut self, id: &mut BufferId);
    fn value(&mut self, _: &mut Value) {}
    fn block(&mut self, _: &mut BlockId) {}
    fn op(&mut self, _: &mut OpId) {}
    /// Anything that holds no id that rolling changes.
    fn plain(&mut self, _: impl Hash) {}
}

pub(super) fn visit_op(op: &mut Op, visitor: &mut impl IdVisitor) {
    let Op { label, origin, kind, block, enabled, role, launch: _, is_dead: _, is_member: _ } = op;
    visitor.plain((*label, *origin as u8, discriminant(kind), discriminant(role)));
    visitor.block(block);
    visitor.value(enabled);
    if let Role::Accompany(other) = role {
        visitor.op(other);
    }
    match kind {
        OpKind::Run(run) => visit_run(run, visitor),
        OpKind::Fill { destination, pattern } => {
            visit_range(destination, visitor);
            visitor.plain(&**pattern);
        }
        OpKind::Copy { source, destination } => {
            visitor.store(source);
            visit_range(destination, visitor);
        }
        OpKind::Scalar(scalar) => visit_scalar(scalar, visitor),
        OpKind::Command(command) => visit_command(command, visitor),
        OpKind::If { condition, body } => {
            visit_condition(condition, visitor);
            visitor.block(body);
        }
        OpKind::Iteration { state, body } => {
            visitor.store(state);
            visitor.block(body);
        }
        OpKind::CountBy(buffer) => visitor.buffer(buffer),
        OpKind::Materialize(store) => visitor.store(store),
        _ => unreachable!("only passes make other ops, and `roll` is the first"),
    }
}

/// Visits what decides how `store` behaves, which leaves out its names and its resource.
pub(super) fn visit_store(store: &mut Store, visitor: &mut impl IdVisitor) {
    let Store {
        bytes,
        texture,
        initially,
        block,
        own_buffer,
        visible_words,
        is_map,
        is_materialized: _,
        growth_key,
        // These are the same in all of the plan's own scratch.
        owner: _,
        lifetime: _,
        can_be_uniform: _,
        can_be_copied: _,
        resource: _,
        cycle: _,
        name: _,
        first_use: _,
        last_writer: _,
        last_mention: _,
    } = store;
    visitor.plain((*bytes, *texture, *initially, *is_map, &*growth_key));
    visitor.plain((own_buffer.is_some(), visible_words.is_some()));
    visitor.block(block);
    own_buffer.iter_mut().for_each(|buffer| visitor.buffer(buffer));
    visible_words.iter_mut().for_each(|words| visit_amount(words, visitor));
}

/// Visits all of `buffer` but its store.
pub(super) fn visit_shape(buffer: &mut Buffer, visitor: &mut impl IdVisitor) {
    let Buffer { store: _, stride, capacity, length, may_start_past_capacity, block } = buffer;
    visitor.plain((*stride, *capacity, *may_start_past_capacity, discriminant(length)));
    visitor.block(block);
    match length {
        Length::Fixed(amount) => visit_amount(amount, visitor),
        Length::Counted(counter) => visit_address(counter, visitor),
    }
}

fn visit_run(run: &mut ProgramRun, visitor: &mut impl IdVisitor) {
    let ProgramRun { shader, analysis: _, over, operands, iteration, fused: _, index_faults: _ } =
        run;
    visitor.plain((shader.serial, discriminant(over)));
    visitor.value(iteration);
    match over {
        Work::Grid(sides) => sides.iter_mut().for_each(|side| visitor.value(side)),
        Work::Counted(count) => visit_count(count, visitor),
        Work::Workgroups(groups) => visitor.plain(*groups),
        Work::Indirect(source) => visit_address(source, visitor),
    }
    operands.iter_mut().for_each(|operand| visit_operand(operand, visitor));
}

fn visit_command(command: &mut Command, visitor: &mut impl IdVisitor) {
    visitor.plain(discriminant(command));
    match command {
        Command::Recorded(RecordedNode { serial, recorder: _, uses }) => {
            // No other node has this serial number, so only the ids are left to visit.
            visitor.plain(*serial);
            for DeclaredUse { operand, .. } in uses {
                visit_operand(operand, visitor);
            }
        }
        Command::Clear(texture) => visit_texture(texture, visitor),
        Command::Copy { source, destination } => {
            visit_texture(source, visitor);
            visit_texture(destination, visitor);
        }
    }
}

fn visit_operand(operand: &mut Operand, visitor: &mut impl IdVisitor) {
    visitor.plain(discriminant(operand));
    match operand {
        Operand::Buffer(buffer) => visit_buffer_operand(buffer, visitor),
        Operand::Uniform(UniformData::Words(words)) => {
            visitor.plain((true, words.len()));
            words.iter_mut().for_each(|word| visitor.value(word));
        }
        Operand::Uniform(data) => visitor.plain((false, &*data)),
        Operand::Length(store) => visitor.store(store),
        Operand::Texture(texture) => visit_texture(texture, visitor),
        Operand::Sampler { id, filters: _ } => visitor.plain(*id),
    }
}

fn visit_texture(texture: &mut TextureOperand, visitor: &mut impl IdVisitor) {
    let TextureOperand { store, view, is_overwritten } = texture;
    visitor.store(store);
    visitor.plain((*view, *is_overwritten));
}

fn visit_buffer_operand(buffer: &mut BufferOperand, visitor: &mut impl IdVisitor) {
    let BufferOperand { store, stride, capacity, length, counter, reach, overwrites } = buffer;
    visitor.store(store);
    visitor.plain((*stride, *capacity, counter.is_some(), overwrites.is_some()));
    visit_amount(length, visitor);
    counter.iter_mut().for_each(|count| visit_count(count, visitor));
    visit_part(reach, visitor);
    overwrites.iter_mut().for_each(|part| visit_part(part, visitor));
}

fn visit_scalar(op: &mut ScalarOp, visitor: &mut impl IdVisitor) {
    visitor.plain(discriminant(op));
    match op {
        ScalarOp::Snapshot { count, into } => {
            visit_amount(count, visitor);
            visitor.store(into);
        }
        ScalarOp::StoreCount { count, into } => {
            visit_amount(count, visitor);
            visit_address(into, visitor);
        }
        ScalarOp::Check { needed, found, fault, excess, taints } => {
            visitor.plain((*fault, *excess, taints.len()));
            visit_amount(needed, visitor);
            visit_amount(found, visitor);
            for TaintedPart { store, part, kind } in taints {
                visitor.store(store);
                visit_part(part, visitor);
                visitor.plain(*kind as u8);
            }
        }
        ScalarOp::Clamp { counter, capacity, only_if_at } => {
            visit_address(counter, visitor);
            visitor.value(capacity);
            visitor.plain(*only_if_at);
        }
        ScalarOp::LoopTest { id, state, done, phase, is_first, limit } => {
            visitor.plain((*id, *phase, *is_first));
            visitor.store(state);
            visit_condition(done, visitor);
            visitor.value(limit);
        }
        _ => unreachable!("only passes make other scalar ops, and `roll` is the first"),
    }
}

fn visit_condition(condition: &mut Condition, visitor: &mut impl IdVisitor) {
    let Condition { subject, compared, negated } = condition;
    visitor.plain((discriminant(subject), *compared, *negated));
    if let Subject::Number(number) = subject {
        visit_amount(number, visitor);
    }
}

fn visit_range(range: &mut WordRange, visitor: &mut impl IdVisitor) {
    let WordRange { store, words, part } = range;
    visitor.store(store);
    visit_amount(words, visitor);
    visit_part(part, visitor);
}

fn visit_part(part: &mut Part, visitor: &mut impl IdVisitor) {
    visitor.plain(discriminant(part));
    match part {
        Part::All | Part::Counted => {}
        Part::Word(word) => visitor.plain(*word),
        Part::Layers(layers) => visitor.plain(*layers),
        Part::Words(words) => visit_amount(words, visitor),
    }
}

fn visit_amount(amount: &mut Amount, visitor: &mut impl IdVisitor) {
    visitor.plain(amount.on_gpu().is_some());
    match amount {
        Amount::Host(value) => visitor.value(value),
        Amount::Gpu(count) => visit_count(count, visitor),
    }
}

fn visit_count(count: &mut GpuCount, visitor: &mut impl IdVisitor) {
    let GpuCount { address, bound, times, per } = count;
    visit_address(address, visitor);
    visitor.value(bound);
    visitor.plain((*times, *per));
}

fn visit_address(address: &mut Address, visitor: &mut impl IdVisitor) {
    visitor.store(&mut address.store);
    visitor.plain(address.word);
}

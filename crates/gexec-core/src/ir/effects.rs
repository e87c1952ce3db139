//! What each op reads and writes. It comes from the program's analysis and the op's operands, never
//! from generated code.

use super::{
    Address, Amount, BufferOperand, Command, Ir, Launch, Leaf, Op, OpId, OpKind, Operand,
    ProgramRun, RecordedNode, STATUS, ScalarOp, StoreId, TextureOperand, Value, Values, WordRange,
    Work,
};
use crate::base::arena::{Arena, Id};
use crate::base::texture::Layers;
use crate::schedule::{Access, Role, Step, StepId, Steps, Write};
use crate::shader::Binding;

/// A part of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    All,
    Word(u32),
    /// This many words from the start. A count on the GPU is a snapshot, so equal parts are the
    /// same words wherever they are used.
    Words(Amount),
    /// The items within the length of the store's own buffer, which is counted.
    Counted,
    /// A part of a texture. An op has an effect for each level that it uses.
    Layers(Layers),
}

impl Part {
    pub(crate) fn layers(self) -> Option<Layers> {
        match self {
            Self::Layers(layers) => Some(layers),
            _ => None,
        }
    }

    /// Whether wgpu takes two parts of one resource for the same memory. In a buffer, it always does.
    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        self.layers().zip(other.layers()).is_none_or(|(own, other)| own.overlaps(other))
    }
}

/// The route by which an op reaches a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Via {
    /// A field of a program. A fill has one, and a copy has its source and its destination.
    Field(usize),
    /// The counter of a field, which the program writes.
    Counter(usize),
    /// The length of a field.
    Length(usize),
    /// The number of items or workgroups that the op runs over.
    Domain,
    /// The source of a fused map.
    Map,
    Gate,
    /// An operand of a scalar op.
    Scalar,
    /// Any route of any member of a linked op.
    Members,
    /// The status words, which report a fault or the iterations of a loop.
    Report,
    /// The status words, only for the log. That is no reason to keep an op alive.
    Log,
}

/// What one op does with one store, by one route.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub(crate) store: StoreId,
    pub(crate) via: Via,
    /// What it may read or write.
    pub(crate) reach: Part,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// What it is sure to write if it runs.
    pub(crate) overwrites: Option<Part>,
    /// It is bound as writable, so wgpu allows no other binding of the resource in that dispatch.
    pub(crate) is_exclusive: bool,
}

impl Effect {
    pub(crate) fn read(store: StoreId, via: Via, reach: Part) -> Self {
        Self {
            store,
            via,
            reach,
            reads: true,
            writes: false,
            overwrites: None,
            is_exclusive: false,
        }
    }

    pub(crate) fn gate(flag: StoreId) -> Self {
        Self::read(flag, Via::Gate, Part::All)
    }

    fn read_word(address: Address, via: Via) -> Self {
        Self::read(address.store, via, Part::Word(address.word))
    }

    fn write(store: StoreId, via: Via, reach: Part) -> Self {
        Self { store, via, reach, reads: false, writes: true, overwrites: None, is_exclusive: true }
    }

    fn overwrite(store: StoreId, via: Via, part: Part) -> Self {
        Self { overwrites: Some(part), ..Self::write(store, via, part) }
    }

    fn update(store: StoreId, via: Via, reach: Part) -> Self {
        Self { reads: true, ..Self::write(store, via, reach) }
    }
}

impl Ir {
    /// The effects of `op` itself. Those of the ops within an `If` or an `Iteration` are not among them.
    pub(crate) fn effects(&self, op: &Op) -> Vec<Effect> {
        let fields = if let OpKind::Run(run) = &op.kind { run.operands.len() } else { 0 };
        let mut effects = Vec::with_capacity(fields + 4);
        let filled = |range: &WordRange, field: usize| {
            Effect::overwrite(range.store, Via::Field(field), range.part)
        };
        match &op.kind {
            OpKind::Run(run) => add_run(run, &mut effects),
            OpKind::Fill { destination, .. } => effects.push(filled(destination, 0)),
            OpKind::Copy { source, destination } => {
                effects.push(Effect::read(*source, Via::Field(0), Part::Words(destination.words)));
                effects.push(filled(destination, 1));
            }
            OpKind::Scalar(scalar) => add_scalar(scalar, &mut effects),
            OpKind::Command(command) => add_command(command, &mut effects),
            OpKind::Linked(linked) => return linked.effects.clone(),
            _ => return effects,
        }
        match (op.kind.work(), op.launch) {
            (Some(Work::Counted(count)), _) => {
                effects.push(Effect::read_word(count.address, Via::Domain));
            }
            (Some(Work::Indirect(source)), None) => {
                effects.push(Effect::read(source.store, Via::Domain, Part::All));
            }
            _ => {}
        }
        let is_snapshot = matches!(op.kind, OpKind::Scalar(ScalarOp::Snapshot { .. }));
        match (op.launch, self.blocks[op.block].flag) {
            // The arguments are zero under a closed gate, so the op need not read the flag.
            (Some(Launch::Indirect(arguments)), _) => {
                effects.push(Effect::read(arguments, Via::Scalar, Part::All));
            }
            (_, Some(flag)) if !is_snapshot => {
                effects.push(Effect::gate(flag));
            }
            _ => {}
        }
        effects
    }

    /// `ops` as the scheduler sees them, with those of their effects that `counts` accepts.
    pub(crate) fn steps(&mut self, ops: &[OpId], counts: impl Fn(&Effect) -> bool) -> Steps {
        let mut step_of = Arena::filled(self.ops.len(), StepId::from_index(0));
        for (index, &op) in ops.iter().enumerate() {
            step_of[op] = StepId::from_index(index);
        }
        let step = |&op: &OpId| {
            let effects = self.effects(&self.ops[op]);
            let role = match self.ops[op].role {
                Role::Work => Role::Work,
                Role::Prepare => Role::Prepare,
                Role::Accompany(other) => Role::Accompany(step_of[other]),
            };
            let mut step = Step { accesses: Vec::with_capacity(effects.len()), role };
            for effect in effects.iter().filter(|effect| counts(effect)) {
                let write = match effect.writes {
                    false => Write::None,
                    true if self.survivors(op, effect) == Value::ZERO => Write::Full,
                    true => Write::Partial,
                };
                let (resource, layers) =
                    (self.stores[effect.store].resource, effect.reach.layers());
                step.add(Access { resource, layers, reads: effect.reads, write });
            }
            step
        };
        ops.iter().map(step).collect()
    }

    /// What `effect` of `op` is sure to write whenever its store is in use.
    pub(crate) fn sure_overwrite(&self, op: OpId, effect: &Effect) -> Option<Part> {
        let op = &self.ops[op];
        // If the write is inside a conditional and the store was made outside it, the write may
        // not run, and cannot count as an overwrite.
        let made_in = &self.blocks[self.stores[effect.store].block];
        let is_certain = op.enabled == made_in.enabled
            && (op.kind.is_ungated() || self.blocks[op.block].flag == made_in.flag);
        effect.overwrites.filter(|_| is_certain)
    }

    /// A value that is not zero in the runs in which some of what the store held before `op` can
    /// still be seen after it.
    pub(crate) fn survivors(&mut self, op: OpId, effect: &Effect) -> Value {
        let store = &self.stores[effect.store];
        let written = match self.sure_overwrite(op, effect) {
            Some(Part::All) => return Value::ZERO,
            Some(Part::Layers(layers)) if layers.are_all_of(store.desc()) => return Value::ZERO,
            Some(Part::Word(0)) => Amount::Host(Value::ONE),
            Some(Part::Words(words)) => words,
            _ => return Value::ONE,
        };
        let visible = store.visible_words;
        let visible =
            visible.unwrap_or_else(|| Amount::Host(self.values.constant(store.bytes / 4)));
        is_fewer(written, visible, &mut self.values)
    }
}

/// A value that is not zero in the runs in which `a` may be less than `b`.
fn is_fewer(a: Amount, b: Amount, values: &mut Values) -> Value {
    match (a, b) {
        _ if a == b => Value::ZERO,
        (Amount::Host(a), Amount::Host(b)) => values.less(a, b),
        _ => Value::ONE,
    }
}

fn add_run(run: &ProgramRun, effects: &mut Vec<Effect>) {
    for (field, (operand, facts)) in run.operands.iter().zip(&run.analysis.fields).enumerate() {
        let bound = |store, reach, overwrites| {
            facts.binding.as_ref().map(|binding: &Binding| Effect {
                store,
                via: Via::Field(field),
                reach,
                // A program that promises to overwrite a buffer reads only what it wrote itself.
                reads: facts.reads && !(facts.writes && facts.declared_full),
                writes: facts.writes,
                overwrites,
                is_exclusive: binding.is_exclusive(),
            })
        };
        match *operand {
            Operand::Buffer(buffer) => {
                match run.fused.iter().find(|load| load.field == field) {
                    Some(load) => load.leaves.iter().for_each(|leaf| add_leaf(leaf, effects)),
                    None => effects.extend(bound(buffer.store, buffer.reach, buffer.overwrites)),
                }
                add_length(run, field, &buffer, effects);
            }
            Operand::Texture(texture) => effects.extend(texture.parts().filter_map(|part| {
                bound(texture.store, part, texture.is_overwritten.then_some(part))
            })),
            Operand::Length(snapshot) if facts.binding.is_some() => {
                effects.push(Effect::read(snapshot, Via::Field(field), Part::All));
            }
            _ => {}
        }
    }
    if !run.index_faults.is_empty() {
        effects.push(Effect::write(STATUS, Via::Report, Part::All));
    }
}

fn add_leaf(leaf: &Leaf, effects: &mut Vec<Effect>) {
    match *leaf {
        Leaf::Buffer { store, reach, .. } => effects.push(Effect::read(store, Via::Map, reach)),
        Leaf::Texture(texture) => effects.extend(reads_of_texture(texture, Via::Map)),
        Leaf::Uniform(_) | Leaf::Sampler(_) => {}
    }
}

fn reads_of_texture(texture: TextureOperand, via: Via) -> impl Iterator<Item = Effect> {
    texture.parts().map(move |part| Effect::read(texture.store, via, part))
}

fn add_command(command: &Command, effects: &mut Vec<Effect>) {
    let overwrites = |texture: TextureOperand| {
        texture.parts().map(move |part| Effect::overwrite(texture.store, Via::Field(1), part))
    };
    match *command {
        Command::Recorded(ref node) => add_declared_uses(node, effects),
        Command::Clear(texture) => effects.extend(overwrites(texture)),
        Command::Copy { source, destination } => {
            effects.extend(reads_of_texture(source, Via::Field(0)).chain(overwrites(destination)));
        }
    }
}

fn add_declared_uses(node: &RecordedNode, effects: &mut Vec<Effect>) {
    for (field, used) in node.uses.iter().enumerate() {
        // The node may record several passes, so it may both read and write one resource.
        let effect = |store, reach, overwrites| Effect {
            store,
            via: Via::Field(field),
            reach,
            reads: used.reads,
            writes: used.writes,
            overwrites,
            is_exclusive: false,
        };
        match used.operand {
            Operand::Buffer(buffer) => {
                effects.push(effect(buffer.store, buffer.reach, buffer.overwrites));
            }
            Operand::Texture(texture) => {
                effects.extend(texture.parts().map(|part| {
                    effect(texture.store, part, texture.is_overwritten.then_some(part))
                }))
            }
            Operand::Length(snapshot) => effects.push(effect(snapshot, Part::All, None)),
            Operand::Uniform(_) | Operand::Sampler { .. } => {}
        }
    }
}

/// What `run` does with the length of one of its buffers.
fn add_length(run: &ProgramRun, field: usize, buffer: &BufferOperand, effects: &mut Vec<Effect>) {
    let facts = &run.analysis.fields[field];
    let is_index_bound = facts.has_plain_indices
        && run.index_fault(field).is_some()
        && run.is_bounded_by_length(field);
    if let Some(count) = buffer.length.on_gpu().filter(|_| facts.reads_length || is_index_bound) {
        effects.push(Effect::read_word(count.address, Via::Length(field)));
    }
    if let Some(counter) = buffer.counter.filter(|_| facts.writes_length) {
        let Address { store, word } = counter.address;
        let (via, part) = (Via::Counter(field), Part::Word(word));
        // The promise to set the length holds whenever the program runs, which takes a workgroup.
        let is_promised = facts.declared_full && run.shader.spec.workgroups.0 > 0;
        effects.push(match facts.pushes {
            true => Effect::update(store, via, part),
            false if is_promised => Effect::overwrite(store, via, part),
            false => Effect::write(store, via, part),
        });
    }
}

fn add_scalar(op: &ScalarOp, effects: &mut Vec<Effect>) {
    for count in op.amounts().into_iter().flatten().filter_map(Amount::on_gpu) {
        effects.push(Effect::read_word(count.address, Via::Scalar));
    }
    let whole = |store| Effect::overwrite(store, Via::Scalar, Part::All);
    let status = |via| Effect::write(STATUS, via, Part::All);
    match *op {
        ScalarOp::Snapshot { into, .. } => effects.push(whole(into)),
        ScalarOp::StoreCount { into, .. } => {
            effects.push(Effect::overwrite(into.store, Via::Scalar, Part::Word(into.word)));
        }
        ScalarOp::Check { .. } => effects.push(status(Via::Report)),
        ScalarOp::Clamp { counter, only_if_at, .. } => {
            effects.push(Effect::update(counter.store, Via::Scalar, Part::Word(counter.word)));
            effects.extend(only_if_at.map(|_| Effect::read(STATUS, Via::Log, Part::All)));
        }
        ScalarOp::OpenGate { flag, .. } => effects.extend([whole(flag), status(Via::Log)]),
        ScalarOp::LoopTest { state, is_first, .. } => {
            let updated = Effect::update(state, Via::Scalar, Part::All);
            effects.extend([if is_first { whole(state) } else { updated }, status(Via::Report)]);
        }
        ScalarOp::SizeDispatch { arguments, .. } => effects.push(whole(arguments)),
        ScalarOp::GuardDispatch { source, arguments, .. } => {
            effects.push(Effect::read(source.store, Via::Scalar, Part::All));
            effects.extend([whole(arguments), status(Via::Report)]);
        }
    }
}

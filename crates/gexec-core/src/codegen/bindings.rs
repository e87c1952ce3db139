//! Chooses the variant of a dispatch, and what each of its bindings is bound to.

use super::sections::Windows;
use super::{Arg, Dispatch, Node, UniformBinding, UniformId};
use crate::base::arena::Interner;
use crate::base::error::Result;
use crate::base::handle::HandleId;
use crate::ir::{
    Amount, BufferOperand, Ir, Launch, Leaf, OpId, Operand, ProgramRun, STATUS, Section, StoreId,
    Target, TextureOperand, Tiling, UniformData, Value, Work,
};
use crate::shader::{Binding, Form, Source, Word};

/// The node for `op`, which dispatches `run` over all its items or one `section`. It may add spare stores to `ir`.
pub(super) fn bind(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    run: &ProgramRun,
    section: Option<Section>,
    uniforms: &mut Interner<UniformId, UniformBinding>,
) -> Result<Node> {
    let (label, enabled) = (ir.ops[op].label, ir.ops[op].enabled);
    let launch = ir.ops[op].launch.unwrap_or(Launch::Direct([Value::ONE; 3]));
    // The arguments of an indirect dispatch are zero under a closed gate.
    let gate = ir.gate_of(&ir.ops[op]).filter(|_| matches!(launch, Launch::Direct(_)));
    let windows = Windows::of(ir, target, run, section);
    let mut key = windows.added_to(run.variant_key(target, gate.is_some()));
    if run.shader.spec.form != Form::Whole {
        key.wide = true;
        key.wide = target.can_bind(run.shader.binding_counts(&key));
    }
    let variant = run.shader.variant(ir.labels.name(label), &key)?;
    let mut args = Vec::with_capacity(variant.bindings.len());
    for binding in &variant.bindings {
        let mut binder = Binder { ir, target, run, gate, windows: &windows, words: &variant.words };
        args.push(match binder.resolve(binding) {
            Bound::Storage(STATUS) => Arg::Status,
            Bound::Storage(store) => {
                let offset = windows.offset(target, binding.source);
                match (storage(ir, target, op, binding, store, offset), measured(ir, run, binding))
                {
                    (Arg::Buffer { store: bound, .. }, Some(bytes)) if bound == store => {
                        Arg::Buffer { store, offset, bytes }
                    }
                    (arg, _) => arg,
                }
            }
            Bound::FirstWord(store) => first_word(ir, store),
            Bound::Uniform(data) => uniform(ir, uniforms, binding, data),
            Bound::Texture(TextureOperand { store, view, .. }) => Arg::Texture { store, view },
            Bound::Sampler(id) => Arg::Sampler(id),
        });
    }
    Ok(Node::new(op, Some(run.shader.clone()), Some(variant), Dispatch { args, launch, enabled }))
}

pub(super) fn uniform(
    ir: &Ir,
    uniforms: &mut Interner<UniformId, UniformBinding>,
    binding: &Binding,
    data: UniformData,
) -> Arg {
    let uniform = UniformBinding { data, bytes: binding.min_bytes.next_multiple_of(16) };
    assert!(
        binding.has_dynamic_offset || uniform.cycle(&ir.values).is_none(),
        "a uniform that differs from turn to turn needs a dynamic offset"
    );
    Arg::Uniform(uniforms.intern(uniform))
}

pub(super) fn first_word(ir: &mut Ir, store: StoreId) -> Arg {
    Arg::Buffer { store, offset: 0, bytes: ir.values.constant(4_u32) }
}

/// As much of `store` from `offset` on as fits a `binding` of `op`.
pub(super) fn storage(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    binding: &Binding,
    store: StoreId,
    offset: u64,
) -> Arg {
    let bytes = ir.stores[store].bytes.saturating_sub(offset).min(target.binding_bytes());
    if bytes >= binding.min_bytes {
        return Arg::Buffer { store, offset, bytes: ir.values.constant(bytes) };
    }
    // A buffer that is too small to bind has no item to read or write, so a spare one stands in.
    let store = ir.add_scratch(binding.min_bytes, ir.ops[op].block);
    Arg::Buffer { store, offset: 0, bytes: ir.values.constant(binding.min_bytes) }
}

/// The bytes to bind if `run` is a whole shader, which learns a length from the size of `binding`.
fn measured(ir: &mut Ir, run: &ProgramRun, binding: &Binding) -> Option<Value> {
    let Source::Field(field) = binding.source else { return None };
    match *run.buffer(field)? {
        BufferOperand { length: Amount::Host(items), stride, .. }
            if binding.measured && run.shader.spec.form == Form::Whole =>
        {
            Some(ir.values.scale(items, stride, 1))
        }
        _ => None,
    }
}

/// What a binding of a program stands for.
pub(super) enum Bound {
    Storage(StoreId),
    /// A uniform that is the first word of a store.
    FirstWord(StoreId),
    Uniform(UniformData),
    Texture(TextureOperand),
    Sampler(HandleId),
}

/// Resolves the bindings of one variant of `run`, which has these `words`.
pub(super) struct Binder<'a> {
    pub(super) ir: &'a mut Ir,
    pub(super) target: &'a Target,
    pub(super) run: &'a ProgramRun,
    pub(super) gate: Option<StoreId>,
    pub(super) windows: &'a Windows,
    pub(super) words: &'a [Word],
}

impl Binder<'_> {
    pub(super) fn resolve(&mut self, binding: &Binding) -> Bound {
        let run = self.run;
        match binding.source {
            Source::Field(field) => match &run.operands[field] {
                Operand::Buffer(buffer) => Bound::Storage(buffer.store),
                Operand::Uniform(data) => Bound::Uniform(data.clone()),
                Operand::Length(store) => Bound::FirstWord(*store),
                Operand::Texture(texture) => Bound::Texture(*texture),
                Operand::Sampler { id, .. } => Bound::Sampler(*id),
            },
            Source::Leaf(index) => {
                match run.leaves().nth(index).expect("the variant was made for these maps") {
                    Leaf::Buffer { store, .. } => Bound::Storage(*store),
                    Leaf::Uniform(data) => Bound::Uniform(data.clone()),
                    Leaf::Texture(texture) => Bound::Texture(*texture),
                    Leaf::Sampler(id) => Bound::Sampler(*id),
                }
            }
            Source::Counter(field) => {
                let counter = self.buffer(field).counter.expect("the tracer checked for a counter");
                Bound::Storage(counter.address.store)
            }
            Source::Count(field) => {
                let amount = field.map_or_else(|| self.items(0), |field| self.buffer(field).length);
                let count = amount.on_gpu().expect("the variant was made for a count on the GPU");
                debug_assert_eq!(
                    count.address.word, 0,
                    "a uniform starts at the start of its store"
                );
                Bound::FirstWord(count.address.store)
            }
            Source::Params => {
                let words = self.words.iter().map(|&word| self.word(word)).collect();
                Bound::Uniform(UniformData::Words(words))
            }
            Source::Gate => Bound::FirstWord(self.gate.expect("the variant was made for a gate")),
            Source::Status => Bound::Storage(STATUS),
            Source::Slot(_) => unreachable!("only a linked module has slots"),
        }
    }

    fn word(&mut self, word: Word) -> Value {
        let number = match word {
            Word::Items(axis) => return self.items(axis).parameter(),
            Word::Workgroups => {
                let workgroups = self.workgroups();
                return self.ir.values.volume(workgroups);
            }
            Word::WorkgroupsAlong(axis) => return self.workgroups()[axis],
            Word::Folded => {
                let workgroups = self.workgroups();
                return self.ir.values.folded(workgroups);
            }
            Word::Length(field) => return self.buffer(field).length.parameter(),
            Word::Bound(field) if self.run.is_bounded_by_length(field) => {
                return self.buffer(field).length.parameter();
            }
            Word::Bound(field) | Word::Capacity(field) => self.buffer(field).capacity,
            Word::CounterIndex(field) => {
                self.buffer(field).counter.map_or(0, |counter| counter.address.word.into())
            }
            Word::Zero => 0,
            // Only the words of a fill or a copy can pass 32 bits. They wrap round as their window's
            // start does, so the difference is right.
            Word::SectionStart => self.section().start % (1 << 32),
            Word::WindowStart(source) => self.windows.start(self.target, source) % (1 << 32),
            Word::SectionItems => {
                return self.section().items(self.run.over, &mut self.ir.values).parameter();
            }
            Word::CountedBeforeSection => self.section().counted_before(self.run.over),
            Word::FirstPlace => self.section().first_place,
            Word::LastPlace => self.section().last_place,
            Word::Iteration => return self.run.iteration,
            Word::CheckSlot(field) => self
                .run
                .index_fault(field)
                .map_or(0, |fault| self.ir.status.fault_slot(fault) as u64),
        };
        self.ir.values.constant(number)
    }

    fn section(&self) -> Section {
        self.windows.section.expect("the variant was made for a section")
    }

    fn buffer(&self, field: usize) -> &BufferOperand {
        self.run.buffer(field).expect("only buffers have lengths and counters")
    }

    /// The items of the domain along `axis`.
    fn items(&self, axis: usize) -> Amount {
        match self.run.over {
            Work::Grid(grid) => Amount::Host(grid[axis]),
            Work::Counted(count) => Amount::Gpu(count),
            Work::Workgroups(_) | Work::Indirect(_) => unreachable!("a whole shader has no words"),
        }
    }

    fn workgroups(&mut self) -> [Value; 3] {
        let tiling = Tiling::of_program(&self.run.shader, self.target);
        tiling.workgroups(self.run.over, &mut self.ir.values)
    }
}

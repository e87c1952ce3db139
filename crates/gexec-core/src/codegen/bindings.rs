//! Chooses the variant of a dispatch, and what each of its bindings is bound to.

use super::{Arg, Node, UniformBinding, UniformId};
use crate::base::arena::Interner;
use crate::base::error::Result;
use crate::ir::{
    Amount, BufferOperand, Ir, Launch, Leaf, OpId, Operand, ProgramRun, STATUS, StoreId, Target,
    Tiling, UniformData, Value, Work,
};
use crate::shader::{Binding, Form, Source, Word};

/// The node for `op`, which dispatches `run`. It may add spare stores to `ir`.
pub(super) fn bind(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    run: &ProgramRun,
    uniforms: &mut Interner<UniformId, UniformBinding>,
) -> Result<Node> {
    let (label, enabled) = (ir.ops[op].label, ir.ops[op].enabled);
    let launch = ir.ops[op].launch.unwrap_or(Launch::Direct([Value::ONE; 3]));
    // The arguments of an indirect dispatch are zero under a closed gate.
    let gate = ir.gate_of(&ir.ops[op]).filter(|_| matches!(launch, Launch::Direct(_)));
    let mut key = run.variant_key(target, gate.is_some());
    if run.shader.spec.form != Form::Whole {
        key.wide = true;
        key.wide = target.can_bind(run.shader.binding_counts(&key));
    }
    let variant = run.shader.variant(ir.labels.name(label), &key)?;
    let mut binder = Binder { ir, target, op, run, gate, words: &variant.words, uniforms };
    let args = variant.bindings.iter().map(|binding| binder.arg(binding)).collect::<Result<_>>()?;
    Ok(Node { op, shader: run.shader.clone(), variant, args, launch, enabled })
}

struct Binder<'a> {
    ir: &'a mut Ir,
    target: &'a Target,
    op: OpId,
    run: &'a ProgramRun,
    gate: Option<StoreId>,
    words: &'a [Word],
    uniforms: &'a mut Interner<UniformId, UniformBinding>,
}

impl Binder<'_> {
    fn arg(&mut self, binding: &Binding) -> Result<Arg> {
        let run = self.run;
        Ok(match binding.source {
            Source::Field(field) => match &run.operands[field] {
                Operand::Buffer(buffer) => self.storage(binding, buffer.store, Some(buffer))?,
                Operand::Uniform(data) => self.uniform(binding, data.clone()),
                Operand::Length(store) => self.first_word(*store),
                Operand::Texture { id, .. } => Arg::Texture(*id),
                Operand::Sampler { id, .. } => Arg::Sampler(*id),
            },
            Source::Leaf(index) => {
                let mut leaves = run.fused.iter().flat_map(|load| &load.leaves);
                match leaves.nth(index).expect("the variant was made for these maps") {
                    Leaf::Buffer { store, .. } => self.storage(binding, *store, None)?,
                    Leaf::Uniform(data) => self.uniform(binding, data.clone()),
                }
            }
            Source::Counter(field) => {
                let counter = self.buffer(field).counter.expect("the tracer checked for a counter");
                self.storage(binding, counter.address.store, None)?
            }
            Source::Count(field) => {
                let amount = field.map_or_else(|| self.items(0), |field| self.buffer(field).length);
                let count = amount.on_gpu().expect("the variant was made for a count on the GPU");
                debug_assert_eq!(
                    count.address.word, 0,
                    "a uniform starts at the start of its store"
                );
                self.first_word(count.address.store)
            }
            Source::Params => {
                let words = self.words.iter().map(|&word| self.word(word)).collect();
                self.uniform(binding, UniformData::Words(words))
            }
            Source::Gate => self.first_word(self.gate.expect("the variant was made for a gate")),
            Source::Status => Arg::Status,
        })
    }

    fn uniform(&mut self, binding: &Binding, data: UniformData) -> Arg {
        let bytes = binding.min_bytes.next_multiple_of(16);
        let uniform = UniformBinding { data, bytes };
        assert!(
            binding.has_dynamic_offset || uniform.cycle(&self.ir.values).is_none(),
            "a uniform that differs from turn to turn needs a dynamic offset"
        );
        Arg::Uniform(self.uniforms.intern(uniform))
    }

    fn first_word(&mut self, store: StoreId) -> Arg {
        Arg::Buffer { store, bytes: self.ir.values.constant(4_u32) }
    }

    fn storage(
        &mut self,
        binding: &Binding,
        store: StoreId,
        buffer: Option<&BufferOperand>,
    ) -> Result<Arg> {
        if store == STATUS {
            return Ok(Arg::Status);
        }
        let ir = &mut *self.ir;
        self.target.check_binding(ir, store, ir.ops[self.op].label)?;
        // A buffer that is too small to bind has no item to read or write, so a spare one stands in.
        if ir.stores[store].bytes < binding.min_bytes {
            let store = ir.add_scratch(binding.min_bytes, ir.ops[self.op].block);
            return Ok(Arg::Buffer { store, bytes: ir.values.constant(binding.min_bytes) });
        }
        // A whole shader learns a length from the size of its binding.
        let is_measured = binding.measured && self.run.shader.spec.form == Form::Whole;
        let bytes = match buffer.filter(|_| is_measured) {
            Some(&BufferOperand { length: Amount::Host(items), stride, .. }) => {
                ir.values.scale(items, stride, 1)
            }
            _ => ir.values.constant(ir.stores[store].bytes),
        };
        Ok(Arg::Buffer { store, bytes })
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
            Word::Iteration => return self.run.iteration,
            Word::CheckSlot(field) => self
                .run
                .index_fault(field)
                .map_or(0, |fault| self.ir.status.fault_slot(fault) as u64),
        };
        self.ir.values.constant(number)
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

//! Turns each live op into one dispatch: a variant of a shader, and an argument for each binding.
//!
//! The clears and copies of buffers are dispatches too. So they split no compute pass, and the GPU can
//! skip them. Only a command has no shader.
//!
//! | Module | Job |
//! | --- | --- |
//! | `builtin` | the shaders of fills, copies and scalar ops |
//! | `calls` | those ops as dispatches of their shaders |
//! | `bindings` | the variant of a dispatch, and its arguments |
//! | `commands` | the arguments of a command |
//! | `linked` | the same for a dispatch that several ops share |
//! | `sections` | the dispatches of an op whose buffers are too large for one |

mod bindings;
mod builtin;
mod calls;
mod commands;
mod linked;
mod sections;

use std::collections::HashSet;
use std::sync::Arc;

use crate::base::arena::{Arena, Id, Interner, define_ids};
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::base::texture::ViewDesc;
use crate::ir::{
    BlockId, Ir, Launch, Numbers, Op, OpId, OpKind, ScalarOp, StoreId, Target, UniformData, Value,
    Values,
};
use crate::schedule::{Access, CycleId, CycleRange, CycleRanges, ResourceId, StepId, Steps, Write};
use crate::shader::{Binding, Shader, Variant};

define_ids! {
    UniformId = "uniform";
}

/// A plan as a list of dispatches.
#[derive(Debug)]
pub(crate) struct Lowered {
    pub(crate) ir: Ir,
    pub(crate) written: WrittenOps,
    /// The dispatches, in an order that gives the same result.
    pub(crate) nodes: Arena<StepId, Node>,
    /// The ranges of the nodes that run once for each turn of a rolled loop.
    pub(crate) cycles: CycleRanges,
    /// What the scheduler knows of each node.
    pub(crate) steps: Steps,
    pub(crate) uniforms: Interner<UniformId, UniformBinding>,
    /// The size of the status words. It is zero if no node reports and no counter is checked.
    pub(crate) status_words: usize,
    /// Whether a run can taint each resource, by a write or by a check that fails.
    pub(crate) may_taint: Arena<ResourceId, bool>,
}

/// The live ops in the order written, whether or not they share dispatches.
#[derive(Debug)]
pub(crate) struct WrittenOps {
    pub(crate) ops: Vec<OpId>,
    pub(crate) cycles: CycleRanges,
}

/// An error in lowering, with the IR that could not be lowered.
pub(crate) struct Refusal {
    pub(crate) error: Error,
    pub(crate) ir: Ir,
}

/// The work of one op: a dispatch, a dispatch for each of its sections, or a command.
#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) op: OpId,
    /// `None` for a linked op or a command.
    pub(crate) shader: Option<Arc<Shader>>,
    /// `None` for a command.
    pub(crate) variant: Option<Arc<Variant>>,
    pub(crate) first: Dispatch,
    /// Those for the other sections. They bind the same resources, and run only if the first does.
    pub(crate) further: Vec<Dispatch>,
}

/// What differs between the dispatches of one node.
#[derive(Debug)]
pub(crate) struct Dispatch {
    /// One for each binding of the variant, or for each operand of the command.
    pub(crate) args: Vec<Arg>,
    pub(crate) launch: Launch,
    /// The host leaves it out of a run in which this is zero.
    pub(crate) enabled: Value,
}

/// What a binding is bound to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arg {
    Buffer { store: StoreId, offset: u64, bytes: Value },
    Status,
    Uniform(UniformId),
    Texture { store: StoreId, view: ViewDesc },
    Sampler(HandleId),
}

/// A uniform that the host fills. Nodes that bind equal ones share it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct UniformBinding {
    pub(crate) data: UniformData,
    pub(crate) bytes: u64,
}

impl UniformBinding {
    /// The cycle in each of whose turns it holds another iteration number, if there is one.
    pub(crate) fn cycle(&self, values: &Values) -> Option<CycleId> {
        let UniformData::Words(words) = &self.data else { return None };
        words.iter().find_map(|&word| values.cycle_of(word))
    }
}

impl Node {
    fn new(
        op: OpId,
        shader: Option<Arc<Shader>>,
        variant: Option<Arc<Variant>>,
        first: Dispatch,
    ) -> Self {
        Self { op, shader, variant, first, further: Vec::new() }
    }

    pub(crate) fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        [&self.first].into_iter().chain(&self.further)
    }

    pub(crate) fn dispatch_count(&self) -> usize {
        1 + self.further.len()
    }

    /// Each binding of its variant, with its argument in `dispatch`.
    pub(crate) fn bindings<'a>(
        &'a self,
        dispatch: &'a Dispatch,
    ) -> impl Iterator<Item = (&'a Binding, &'a Arg)> {
        self.variant.iter().flat_map(|variant| &variant.bindings).zip(&dispatch.args)
    }

    /// The uniform that it takes as a `var<immediate>`, and how many bytes a pass must set for that.
    pub(crate) fn immediate(&self) -> Option<(UniformId, u32)> {
        let bytes = self.variant.as_ref()?.immediate_bytes();
        match self.first.args.last() {
            Some(&Arg::Uniform(id)) if bytes > 0 => Some((id, bytes)),
            _ => None,
        }
    }

    /// Whether a run with these `numbers` dispatches it.
    pub(crate) fn is_recorded(&self, numbers: &Numbers) -> bool {
        self.first.is_recorded(numbers)
    }
}

impl Dispatch {
    pub(crate) fn is_recorded(&self, numbers: &Numbers) -> bool {
        let is_empty = match self.launch {
            Launch::Direct(shape) => shape.iter().any(|&side| numbers[side] == 0),
            Launch::Indirect(_) => false,
        };
        !is_empty && numbers[self.enabled] != 0
    }
}

impl Lowered {
    /// Lowers an IR that has been through all passes.
    pub(crate) fn new(mut ir: Ir, target: &Target) -> Result<Self, Box<Refusal>> {
        let (ops, cycles) = ir.split_off_cycles(ir.live_ops());
        let written = WrittenOps { ops, cycles };
        let (ops, cycles) = ir.split_off_cycles(ir.dispatched_ops());
        let mut steps = ir.steps(&ops, |_| true);
        let (mut nodes, mut uniforms) = (Arena::default(), Interner::default());
        let nothing = ir.add_scratch(0, BlockId::ROOT);
        for (index, &op) in ops.iter().enumerate() {
            let first_spare = ir.stores.len();
            let node = if let OpKind::Linked(linked) = &ir.ops[op].kind {
                let linked = linked.clone();
                sections::bind_all(&mut ir, target, op, |ir, section| {
                    linked::bind(ir, target, op, &linked, section, nothing, &mut uniforms)
                })
            } else if let OpKind::Command(_) = ir.ops[op].kind {
                Ok(commands::bind(&mut ir, op, &mut uniforms))
            } else {
                let call = calls::of(&mut ir, target, op, nothing);
                sections::bind_all(&mut ir, target, op, |ir, section| {
                    bindings::bind(ir, target, op, &call, section, &mut uniforms)
                })
            };
            match node {
                Ok(node) => nodes.push(node),
                Err(error) => return Err(Box::new(Refusal { error, ir })),
            };
            // A spare buffer must be the node's alone while it runs, whatever it holds.
            for store in ir.stores.values().skip(first_spare) {
                let access = Access {
                    resource: store.resource,
                    layers: None,
                    reads: false,
                    write: Write::None,
                };
                steps[StepId::from_index(index)].add(access);
            }
        }
        let status_words = status_words(&ir, &nodes, &written);
        let may_taint = may_taint(&ir, &written.ops, &steps);
        Ok(Self { ir, written, nodes, cycles, steps, uniforms, status_words, may_taint })
    }

    pub(crate) fn op(&self, node: &Node) -> &Op {
        &self.ir.ops[node.op]
    }

    /// For each of `ops`, the stores that it is the first to use or to taint, among those that a cycle
    /// makes anew in each turn.
    pub(crate) fn first_uses_in_turns(&self, ops: impl Iterator<Item = OpId>) -> Vec<Vec<StoreId>> {
        let (ir, mut seen) = (&self.ir, HashSet::new());
        let first_uses = |op: &Op| {
            let mut stores = Vec::from_iter(ir.effects(op).iter().map(|effect| effect.store));
            if let OpKind::Scalar(ScalarOp::Check { taints, .. }) = &op.kind {
                stores.extend(taints.iter().map(|tainted| tainted.store));
            }
            stores.retain(|&store| ir.stores[store].cycle.is_some() && seen.insert(store));
            stores
        };
        ops.map(|op| &ir.ops[op]).map(first_uses).collect()
    }

    /// The place of each live op among the ops as they were written.
    pub(crate) fn written_indices(&self) -> Arena<OpId, usize> {
        let mut indices = Arena::filled(self.ir.ops.len(), 0);
        self.written.ops.iter().enumerate().for_each(|(index, &op)| indices[op] = index);
        indices
    }

    /// The stores that any op writes.
    pub(crate) fn written_stores(&self) -> HashSet<StoreId> {
        let effects = self.written.ops.iter().flat_map(|&op| self.ir.effects(&self.ir.ops[op]));
        effects.filter(|effect| effect.writes).map(|effect| effect.store).collect()
    }

    /// The turns of a cycle that the host allows in a run with these `numbers`.
    pub(crate) fn turns(&self, range: &CycleRange, numbers: &Numbers) -> u32 {
        numbers[self.ir.cycles[range.cycle].turns] as u32
    }
}

fn status_words(ir: &Ir, nodes: &Arena<StepId, Node>, written: &WrittenOps) -> usize {
    let reports = |node: &Node| node.first.args.iter().any(|arg| matches!(arg, Arg::Status));
    if !nodes.values().any(reports) && ir.status.entry_counters.is_empty() {
        return 0;
    }
    let logs = |op: OpId| matches!(&ir.ops[op].kind, OpKind::Scalar(op) if op.logs());
    let bits = written
        .ops
        .iter()
        .zip(written.cycles.runs())
        .map(|(&op, runs)| usize::from(logs(op)) * runs);
    ir.status.log_slot() + bits.sum::<usize>().div_ceil(32)
}

fn may_taint(ir: &Ir, ops: &[OpId], steps: &Steps) -> Arena<ResourceId, bool> {
    let mut may_taint = Arena::filled(ir.resource_count(), false);
    for access in steps.values().flat_map(|step| &step.accesses) {
        may_taint[access.resource] |= access.writes();
    }
    for &op in ops {
        if let OpKind::Scalar(ScalarOp::Check { taints, .. }) = &ir.ops[op].kind {
            taints.iter().for_each(|tainted| may_taint[ir.stores[tainted.store].resource] = true);
        }
    }
    may_taint
}

//! The intermediate representation (IR) of a plan: plain data, with no wgpu objects and no region.
//!
//! An [`Ir`] is a tree of blocks of ops, which use stores of memory. `trace` builds it, `passes`
//! rewrite it, and `codegen` turns each live op into one dispatch.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `op`, `run`, `scalar` | the ops, and the blocks that hold them |
//! | `command` | the ops that lie between compute passes |
//! | `cycle` | ranges of ops that run once for each turn of a rolled loop |
//! | `linked` | the dispatches that several ops share |
//! | `memory` | stores, buffers, and the results of a plan |
//! | `values`, `amount` | numbers that the host computes, and numbers that may be on the GPU |
//! | `effects` | what each op reads and writes |
//! | `tiling` | how an op's work is divided into workgroups |
//! | `sections`, `large_buffers` | how it is divided into dispatches, if its buffers are too large for one |
//! | `labels` | the names of nodes and groups |
//! | `status` | the faults and loops that a run reports |
//! | `warnings` | what is probably wrong in the programs |
//! | `target` | what is known of the device |
//! | `print`, `verify` | the IR as text, and the rules that it obeys between passes |

mod amount;
mod command;
mod cycle;
mod effects;
mod labels;
mod large_buffers;
mod linked;
mod memory;
mod op;
mod print;
mod run;
mod scalar;
mod sections;
mod status;
mod target;
mod tiling;
mod values;
mod verify;
mod warnings;

use std::collections::{BTreeSet, HashMap};

pub(crate) use amount::{Address, Amount, GpuCount};
pub(crate) use command::{Command, DeclaredUse, RecordedNode};
pub(crate) use cycle::{Cycle, LoopGate, TracedLoop};
pub(crate) use effects::{Effect, Part, Via};
pub(crate) use labels::{Label, Labels};
pub(crate) use large_buffers::BufferUse;
pub(crate) use linked::{Driver, KeptApart, Linked, Optimised, Register, Stage};
pub(crate) use memory::{
    Buffer, BufferId, Export, ExportedBuffer, Initially, Length, Owner, STATUS, Store, StoreId,
};
pub(crate) use op::{Block, BlockId, Launch, Op, OpId, OpKind, OpOrigin, WordRange, Work};
pub(crate) use run::{
    BufferOperand, FusedLoad, Leaf, Operand, ProgramRun, TextureOperand, UniformData,
};
pub(crate) use scalar::{Condition, ScalarOp, Subject, TaintedAs, TaintedPart};
pub(crate) use sections::{Section, Sections};
pub(crate) use status::{
    EntryCounter, ExcessId, Failure, Fault, FaultId, Growth, LoopId, Requirement, Status,
};
pub(crate) use target::Target;
pub(crate) use tiling::Tiling;
pub(crate) use values::{Input, Numbers, Value, Values};
pub(crate) use verify::verify;

use crate::base::arena::{Arena, Id, Interner};
use crate::base::handle::Handle;
use crate::base::texture::TextureDesc;
use crate::schedule::{CycleId, Lifetime, Resource, ResourceId, Resources};

/// One plan.
#[derive(Debug)]
pub(crate) struct Ir {
    pub(crate) labels: Labels,
    pub(crate) values: Values,
    pub(crate) stores: Arena<StoreId, Store>,
    pub(crate) buffers: Arena<BufferId, Buffer>,
    pub(crate) ops: Arena<OpId, Op>,
    pub(crate) blocks: Arena<BlockId, Block>,
    /// Each loop after those within it. The `roll` pass takes them.
    pub(crate) traced_loops: Vec<TracedLoop>,
    pub(crate) cycles: Arena<CycleId, Cycle>,
    pub(crate) status: Status,
    /// Each handle of the execution's result, and then each tap.
    pub(crate) results: Vec<(Handle, Export)>,
    /// The most iterations of each group that is a loop.
    pub(crate) iterations: HashMap<Label, u32>,
    /// Each `node.field` whose indices checked mode should check and cannot.
    pub(crate) unchecked: BTreeSet<String>,
    pub(crate) optimised: Optimised,
    /// The root block holds all ops, and the other blocks only give their predicates.
    pub(crate) is_flat: bool,
    resource_count: usize,
}

impl Ir {
    pub(crate) fn new(target: &Target) -> Self {
        let mut this = Self {
            labels: Labels::default(),
            values: Values::new(target.limits.max_compute_workgroups_per_dimension),
            stores: Arena::default(),
            buffers: Arena::default(),
            ops: Arena::default(),
            blocks: Arena::from_iter([Block::new(None, Value::ONE)]),
            traced_loops: Vec::new(),
            cycles: Arena::default(),
            status: Status::default(),
            results: Vec::new(),
            iterations: HashMap::new(),
            unchecked: BTreeSet::new(),
            optimised: Optimised::default(),
            is_flat: false,
            resource_count: 0,
        };
        let status = this.add_scratch(4, BlockId::ROOT);
        let store = &mut this.stores[status];
        (store.owner, store.lifetime) = (Owner::Status, Lifetime::Persistent);
        (store.name, store.can_be_uniform) = (Some("status".into()), false);
        this
    }

    /// A store of the plan's own, which is never cleared.
    pub(crate) fn add_scratch(&mut self, bytes: u64, block: BlockId) -> StoreId {
        let resource = self.add_resource();
        self.stores.push(Store::scratch(resource, bytes, block))
    }

    /// A texture of the plan's own.
    pub(crate) fn add_texture(
        &mut self,
        texture: TextureDesc,
        initially: Initially,
        block: BlockId,
    ) -> StoreId {
        let id = self.add_scratch(texture.bytes(), block);
        (self.stores[id].texture, self.stores[id].initially) = (Some(texture), initially);
        id
    }

    pub(crate) fn add_resource(&mut self) -> ResourceId {
        self.resource_count += 1;
        ResourceId::from_index(self.resource_count - 1)
    }

    pub(crate) fn resource_count(&self) -> usize {
        self.resource_count
    }

    /// Numbers the resources anew, so that there are no more than the stores have.
    pub(crate) fn drop_unused_resources(&mut self) {
        let mut kept = Interner::<ResourceId, ResourceId>::default();
        self.stores.values_mut().for_each(|store| store.resource = kept.intern(store.resource));
        self.resource_count = kept.len();
    }

    /// The resources as the scheduler sees them.
    pub(crate) fn resources(&self) -> Resources {
        let (lifetime, cycle_depth) = (Lifetime::Scratch, usize::MAX);
        let unused = Resource { lifetime, bytes: 0, texture: None, cycle_depth };
        let mut resources = Resources::filled(self.resource_count, unused);
        for (id, store) in self.stores.iter() {
            let cycle_depth = self.cycle_depth(id).min(resources[store.resource].cycle_depth);
            let (lifetime, bytes, texture) = (store.lifetime, store.bytes.max(16), store.texture);
            resources[store.resource] = Resource { lifetime, bytes, texture, cycle_depth };
        }
        resources
    }

    /// Makes a helper op that runs under the same predicate as `anchor`, and is named after it.
    /// The caller puts it into a block.
    pub(crate) fn add_helper(&mut self, anchor: OpId, name: &'static str, kind: OpKind) -> OpId {
        let Op { label, block, enabled, .. } = self.ops[anchor];
        let label = self.labels.beside(label, name);
        self.ops.push(Op::new(label, OpOrigin::Helper, kind, block, enabled))
    }

    /// All ops in the order written, each `If` and `Iteration` before the ops within it.
    pub(crate) fn all_ops(&self) -> Vec<OpId> {
        let mut ops = Vec::with_capacity(self.ops.len());
        self.collect_ops(BlockId::ROOT, &mut ops);
        ops
    }

    fn collect_ops(&self, block: BlockId, ops: &mut Vec<OpId>) {
        for &op in &self.blocks[block].ops {
            ops.push(op);
            for inner in self.ops[op].kind.blocks() {
                self.collect_ops(inner, ops);
            }
        }
    }

    /// The ops that are not dead, in the order written. A linked op is there as its members.
    pub(crate) fn live_ops(&self) -> Vec<OpId> {
        let mut ops = self.all_ops();
        ops.retain(|&op| !self.ops[op].is_dead && !matches!(self.ops[op].kind, OpKind::Linked(_)));
        ops
    }

    /// The ops that have a dispatch each, in the order in which they run.
    pub(crate) fn dispatched_ops(&self) -> Vec<OpId> {
        let mut ops = self.all_ops();
        ops.retain(|&op| !self.ops[op].is_dead && !self.ops[op].is_member);
        ops
    }

    /// Replaces each op of `block` with the ops that `rewrite` appends to the given list.
    pub(crate) fn rewrite_block(
        &mut self,
        block: BlockId,
        mut rewrite: impl FnMut(&mut Self, OpId, &mut Vec<OpId>),
    ) {
        let ops = std::mem::take(&mut self.blocks[block].ops);
        let mut rewritten = Vec::with_capacity(ops.len());
        for op in ops {
            rewrite(self, op, &mut rewritten);
        }
        self.blocks[block].ops = rewritten;
    }

    /// Whether two stores are the same bytes, as those are by which a cycle hands a transient from one
    /// turn to the next.
    pub(crate) fn is_same_memory(&self, a: StoreId, b: StoreId) -> bool {
        let [first, second] = [a, b].map(|store| &self.stores[store]);
        let is_pooled = !first.outlives_the_run() && !second.outlives_the_run();
        a == b || (is_pooled && first.resource == second.resource && first.bytes == second.bytes)
    }

    /// Whether `inner` is `outer`, or lies within it.
    pub(crate) fn is_within(&self, inner: BlockId, outer: BlockId) -> bool {
        self.blocks_around(inner).any(|block| block == outer)
    }

    /// `block`, and then each block that it lies in, from the inside out.
    pub(crate) fn blocks_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| self.blocks[block].parent)
    }

    /// The blocks from `block` outwards that the GPU decides whether to run.
    pub(crate) fn gated_blocks_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.blocks_around(block).filter(|&block| self.blocks[block].has_gpu_gate)
    }

    /// The flags of `block` and of the blocks round it.
    pub(crate) fn flags_around(&self, block: BlockId) -> impl Iterator<Item = StoreId> {
        self.blocks_around(block).filter_map(|block| self.blocks[block].flag)
    }

    /// The store whose first word must not be zero for `op` to do its work.
    pub(crate) fn gate_of(&self, op: &Op) -> Option<StoreId> {
        self.blocks[op.block].flag.filter(|_| !op.kind.is_ungated())
    }

    /// The fault of a counter that passes the capacity of `buffer`.
    pub(crate) fn overflow_of(&mut self, buffer: BufferId) -> FaultId {
        self.status.overflow(self.buffers[buffer].store, self.growth_of(buffer))
    }

    pub(crate) fn growth_of(&self, buffer: BufferId) -> Growth {
        let Buffer { store, stride, .. } = self.buffers[buffer];
        match (self.stores[store].owner, &self.stores[store].growth_key) {
            (Owner::Region(id), _) => Growth::Region { id, stride },
            (_, Some(key)) => Growth::Transient { key: key.clone(), stride },
            _ => Growth::Impossible,
        }
    }

    /// What errors and reports call `store`.
    pub(crate) fn name_of(&self, store: StoreId) -> String {
        match &self.stores[store] {
            Store { name: Some(name), .. } => name.to_string(),
            Store { first_use: Some((node, field)), .. } => {
                format!("{}.{field}", self.labels.path(*node))
            }
            Store { texture: Some(_), .. } => "an unnamed texture".to_owned(),
            _ => "an unnamed buffer".to_owned(),
        }
    }
}

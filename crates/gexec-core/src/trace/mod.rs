//! Builds the [`Ir`] from the calls that an execution makes, and refuses those that are wrong.
//!
//! It knows stores and buffers by their ids, and needs no region and no device. It appends ops in
//! the order written and decides nothing about how they run. What the host can check before a run
//! becomes a `Requirement`, and what only the GPU can check becomes a `Check` op.
//!
//! Each length that an op takes from the GPU is read from a *snapshot*, a copy that nothing
//! changes afterwards. So equal amounts are equal numbers wherever they are used, and no pass has
//! to ask what has been written in between. The `forward_counts` pass removes most snapshots again.
//!
//! | Module | Traces |
//! | --- | --- |
//! | `run` | programs and maps |
//! | `memory` | transients, fills and copies |
//! | `textures`, `texture_moves` | the same for textures |
//! | `recorded` | nodes that the application records |
//! | `arithmetic` | the sizes of transients |
//! | `lengths` | setting and checking lengths |
//! | `control`, `carry`, `carry_textures` | gates, loops, and the state that they carry |

pub(crate) mod arithmetic;
pub(crate) mod carry;
pub(crate) mod carry_textures;
pub(crate) mod control;
pub(crate) mod lengths;
pub(crate) mod memory;
mod naming;
pub(crate) mod recorded;
pub(crate) mod run;
mod size;
mod snapshots;
pub(crate) mod texture_moves;
pub(crate) mod textures;

use std::sync::Arc;

use naming::Naming;
pub use size::MAX_NODES;
pub(crate) use size::{GraphSize, check_node_count};
use snapshots::Snapshots;

use crate::base::error::Result;
use crate::ir::{
    Address, Amount, Block, BlockId, Buffer, BufferId, Effect, GpuCount, Ir, Label, Length, Op,
    OpId, OpKind, OpOrigin, Part, ScalarOp, StoreId, Target, Value,
};

/// A buffer with the item size of one handle to it, which may be a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub(crate) buffer: BufferId,
    pub(crate) stride: u32,
}

/// An [`Ir`], with the place at which ops are appended.
#[derive(Debug)]
pub(crate) struct Builder {
    pub(crate) ir: Ir,
    pub(crate) target: Target,
    pub(crate) naming: Naming,
    pub(crate) size: GraphSize,
    /// The iteration of the innermost loop that is being traced.
    pub(crate) iteration: u32,
    /// How many loops are being traced.
    loop_depth: u32,
    block: BlockId,
    snapshots: Snapshots,
}

impl Builder {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            ir: Ir::new(&target),
            target,
            naming: Naming::default(),
            size: GraphSize::default(),
            iteration: 0,
            loop_depth: 0,
            block: BlockId::ROOT,
            snapshots: Snapshots::default(),
        }
    }

    /// The label of the execution's next node called `name`.
    pub(crate) fn label(&mut self, name: &str) -> Label {
        self.naming.next_label(&mut self.ir.labels, name, OpOrigin::User)
    }

    /// The label of gexec's next node called `name`.
    pub(crate) fn helper_label(&mut self, name: &str) -> Label {
        self.naming.next_label(&mut self.ir.labels, name, OpOrigin::Helper)
    }

    pub(crate) fn open_group(&mut self, name: &str) -> Label {
        let label = self.label(name);
        self.naming.open(label);
        label
    }

    /// The path of `label`, which is worked out only once for all iterations of a loop.
    pub(crate) fn path(&mut self, label: Label) -> Arc<str> {
        self.naming.path(&self.ir.labels, label)
    }

    /// What errors call a method of the graph.
    pub(crate) fn place(&self, method: &str) -> String {
        match self.naming.group() {
            Some(group) => format!("`{method}` in `{}`", self.ir.labels.path(group)),
            None => format!("`{method}`"),
        }
    }

    /// The host's side of the predicate of the current block.
    pub(crate) fn enabled(&self) -> Value {
        self.ir.blocks[self.block].enabled
    }

    /// Whether what was made in `block` can be used now.
    pub(crate) fn is_in_scope(&self, block: BlockId) -> bool {
        self.ir.is_within(self.block, block)
    }

    /// Traces into `block`, which lies in the current one, until [`Self::leave`].
    pub(crate) fn enter(&mut self, block: BlockId) {
        self.block = block;
    }

    pub(crate) fn leave(&mut self) {
        self.block = self.ir.blocks[self.block].parent.expect("the root block is never left");
    }

    fn add_block(&mut self, enabled: Value, has_gpu_gate: bool) -> BlockId {
        self.ir.blocks.push(Block { has_gpu_gate, ..Block::new(Some(self.block), enabled) })
    }

    /// An op of the current block, which is not appended yet.
    fn op(&self, label: Label, origin: OpOrigin, kind: OpKind) -> Op {
        Op::new(label, origin, kind, self.block, self.enabled())
    }

    pub(crate) fn append_helper(&mut self, name: &str, kind: OpKind) -> OpId {
        let label = self.helper_label(name);
        let op = self.op(label, OpOrigin::Helper, kind);
        let effects = self.ir.effects(&op);
        self.append(op, &effects)
    }

    /// Appends a node whose bindings and launch need no checks.
    fn append_node(&mut self, op: Op) -> Result<()> {
        self.size.add_node()?;
        let effects = self.ir.effects(&op);
        for effect in &effects {
            let first_use = || (op.label, op.kind.binding_name(effect.via).into());
            self.ir.stores[effect.store].first_use.get_or_insert_with(first_use);
        }
        self.append(op, &effects);
        Ok(())
    }

    fn append(&mut self, op: Op, effects: &[Effect]) -> OpId {
        for effect in effects.iter().filter(|effect| effect.writes) {
            self.snapshots.note_write(self.ir.stores[effect.store].resource);
            self.ir.stores[effect.store].last_writer = Some(op.label);
        }
        let id = self.ir.ops.push(op);
        self.ir.blocks[self.block].ops.push(id);
        id
    }

    pub(crate) fn buffer(&self, view: View) -> Buffer {
        self.ir.buffers[view.buffer]
    }

    pub(crate) fn capacity(&self, view: View) -> u64 {
        self.buffer(view).bytes() / u64::from(view.stride)
    }

    /// The length of `view` as it is now, for any later op.
    pub(crate) fn length(&mut self, view: View) -> Amount {
        let buffer = self.buffer(view);
        let own_items = match buffer.length {
            Length::Fixed(amount) => amount,
            Length::Counted(counter) => {
                let bound = self.ir.values.constant(buffer.capacity.min(u32::MAX.into()));
                self.frozen(GpuCount::new(counter, bound))
            }
        };
        self.scaled(own_items, buffer.stride, view.stride)
    }

    /// The length of `view` as its counter gives it to the op that reads it, if it is counted.
    fn counter(&mut self, view: View) -> Option<GpuCount> {
        let buffer = self.buffer(view);
        let bound = self.ir.values.constant(buffer.capacity.min(u32::MAX.into()));
        GpuCount::new(buffer.counter()?, bound).scaled(buffer.stride, view.stride)
    }

    /// An amount that is zero if `view` is empty when an op reads it. It takes no snapshot, which
    /// would cost a loop a dispatch for each test.
    pub(crate) fn fullness(&mut self, view: View) -> Amount {
        let buffer = self.buffer(view);
        // Fewer of the buffer's own items than this do not make one item of a cast.
        let fewest = view.stride.div_ceil(buffer.stride);
        match (self.counter(view), buffer.length) {
            (Some(count), _) => Amount::Gpu(count),
            (None, Length::Fixed(Amount::Gpu(count))) => {
                Amount::Gpu(GpuCount { per: count.per.saturating_mul(fewest), ..count })
            }
            (None, _) => self.length(view),
        }
    }

    /// The words of the whole items within the length of `view`.
    fn words(&mut self, view: View) -> Amount {
        let items = self.length(view);
        self.scaled(items, view.stride, 4)
    }

    /// All of its store that an op can reach by indexing `view` within its capacity.
    pub(crate) fn all_items(&mut self, view: View) -> Part {
        Part::Words(Amount::Host(self.ir.values.constant(self.buffer(view).bytes() / 4)))
    }

    /// `amount * times / per`.
    pub(crate) fn scaled(&mut self, amount: Amount, times: u32, per: u32) -> Amount {
        let count = match amount {
            _ if times == per => return amount,
            Amount::Host(value) => return Amount::Host(self.ir.values.scale(value, times, per)),
            Amount::Gpu(count) => count,
        };
        match count.scaled(times, per) {
            Some(scaled) => Amount::Gpu(scaled),
            None => {
                let rounded = self.frozen(count);
                self.scaled(rounded, times, per)
            }
        }
    }

    /// An amount that stays what `count` is now.
    pub(crate) fn frozen(&mut self, count: GpuCount) -> Amount {
        let address = Address::start_of(self.snapshot(count));
        let bound = Amount::Gpu(count).upper_bound(&mut self.ir.values);
        Amount::Gpu(GpuCount::new(address, bound))
    }

    /// A store whose first word stays what `count` is now.
    pub(crate) fn snapshot(&mut self, count: GpuCount) -> StoreId {
        let resource = self.ir.stores[count.address.store].resource;
        let earlier = self.snapshots.find(count, resource);
        if let Some(store) = earlier.filter(|&store| self.is_in_scope(self.ir.stores[store].block))
        {
            return store;
        }
        let into = self.ir.add_scratch(4, self.block);
        let snapshot = ScalarOp::Snapshot { count: Amount::Gpu(count), into };
        self.append_helper("keep length", OpKind::Scalar(snapshot));
        let bound = Amount::Gpu(count).upper_bound(&mut self.ir.values);
        self.snapshots.insert(count, resource, into);
        // A snapshot is its own snapshot.
        let itself = GpuCount::new(Address::start_of(into), bound);
        self.snapshots.insert(itself, self.ir.stores[into].resource, into);
        into
    }
}

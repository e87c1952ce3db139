//! Ops, and the blocks that hold them.

use std::sync::Arc;

use super::{
    Address, Amount, BufferId, Command, Condition, GpuCount, Label, Linked, Numbers, Operand, Part,
    ProgramRun, ScalarOp, StoreId, Value, Values, Via,
};
use crate::base::arena::define_ids;
use crate::schedule::{CycleId, Role};

define_ids! {
    OpId = "op";
    BlockId = "block";
}

impl BlockId {
    pub(crate) const ROOT: Self = Self(0);
}

/// The whole plan, the body of an `If`, or that of an `Iteration`.
///
/// Its predicate has two parts, which both include those of the blocks round it.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) ops: Vec<OpId>,
    pub(crate) parent: Option<BlockId>,
    /// The host records its ops only in the runs in which this is not zero.
    pub(crate) enabled: Value,
    /// Its ops do their work only while the first word of this store is not zero. The `gates`
    /// pass sets it.
    pub(crate) flag: Option<StoreId>,
    /// The GPU decides its own condition, whatever those of the blocks round it are.
    pub(crate) has_gpu_gate: bool,
}

impl Block {
    pub(crate) fn new(parent: Option<BlockId>, enabled: Value) -> Self {
        Self { ops: Vec::new(), parent, enabled, flag: None, has_gpu_gate: false }
    }
}

#[derive(Debug)]
pub(crate) struct Op {
    pub(crate) label: Label,
    pub(crate) origin: OpOrigin,
    pub(crate) kind: OpKind,
    /// The block whose predicate it runs under.
    pub(crate) block: BlockId,
    /// The `enabled` of that block, or something stricter.
    pub(crate) enabled: Value,
    pub(crate) role: Role<OpId>,
    /// The `launch` pass sets it.
    pub(crate) launch: Option<Launch>,
    /// Nothing can see its writes. It stays in its block so that `explain` can show it.
    pub(crate) is_dead: bool,
    /// A linked op does its work, or runs all turns of the cycle that it starts or ends.
    pub(crate) is_member: bool,
}

impl Op {
    pub(crate) fn new(
        label: Label,
        origin: OpOrigin,
        kind: OpKind,
        block: BlockId,
        enabled: Value,
    ) -> Self {
        let (role, launch) = (Role::Work, None);
        Self { label, origin, kind, block, enabled, role, launch, is_dead: false, is_member: false }
    }

    /// The most items that it can run over, unless a uniform or the GPU alone decides that.
    pub(crate) fn most_items(&self, values: &Values) -> Option<u64> {
        self.kind.work()?.most_items(values)
    }

    /// Whether the host records it in a run with these `numbers`, or would if it were no member.
    pub(crate) fn is_recorded(&self, numbers: &Numbers) -> bool {
        let is_empty = match self.launch {
            Some(Launch::Direct(shape)) => shape.iter().any(|&side| numbers[side] == 0),
            Some(Launch::Indirect(_)) | None => false,
        };
        !is_empty && numbers[self.enabled] != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OpOrigin {
    /// A program, map, copy or fill of the execution.
    User,
    /// gexec added it, to clear a transient, size a dispatch, open a gate or check something.
    Helper,
}

#[derive(Debug)]
pub(crate) enum OpKind {
    Run(ProgramRun),
    /// Repeats `pattern`, which is whole words.
    Fill {
        destination: WordRange,
        pattern: Arc<[u8]>,
    },
    Copy {
        source: StoreId,
        destination: WordRange,
    },
    Scalar(ScalarOp),
    Command(Box<Command>),
    Linked(Box<Linked>),
    If {
        condition: Condition,
        body: BlockId,
    },
    /// One iteration of a `repeat_until`, which lies between two of its tests.
    Iteration {
        state: StoreId,
        body: BlockId,
    },
    /// The ops from here to the `CycleEnd` run once for each turn. Neither end is dispatched.
    CycleStart(CycleId),
    CycleEnd(CycleId),
    /// From here to the end of its block, this view made by `counted_by` can overflow.
    CountBy(BufferId),
    /// From here on, the map in this store is read from memory and not fused.
    Materialize(StoreId),
}

impl OpKind {
    pub(crate) fn command(&self) -> Option<&Command> {
        match self {
            Self::Command(command) => Some(command),
            _ => None,
        }
    }

    /// The blocks within it.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = BlockId> + use<> {
        match *self {
            Self::If { body, .. } | Self::Iteration { body, .. } => Some(body).into_iter(),
            _ => None.into_iter(),
        }
    }

    /// Whether it is the start or the end of a cycle. No op may be moved across those.
    pub(crate) fn bounds_a_cycle(&self) -> bool {
        matches!(self, Self::CycleStart(_) | Self::CycleEnd(_))
    }

    /// What its invocations run over, if it has more than one.
    pub(crate) fn work(&self) -> Option<Work> {
        match self {
            Self::Run(run) => Some(run.over),
            Self::Linked(linked) => Some(linked.work),
            Self::Fill { destination, .. } | Self::Copy { destination, .. } => {
                Some(Work::of(destination.words))
            }
            _ => None,
        }
    }

    /// The ops of the maps that it computes in its loads.
    pub(crate) fn fused_maps(&self) -> impl Iterator<Item = OpId> {
        let loads = if let Self::Run(run) = self { &run.fused[..] } else { &[] };
        loads.iter().flat_map(|load| load.maps.iter().copied())
    }

    /// The texture or the buffer that it calls `name`, unless it is a fill or a copy of a buffer.
    pub(crate) fn operand(&self, name: &str) -> Option<Operand> {
        match (self, self.command()) {
            (Self::Run(run), _) => {
                let field = run.shader.spec.fields.iter().position(|field| field.name == name)?;
                Some(run.operands[field].clone())
            }
            (_, Some(Command::Recorded(node))) => {
                node.uses.iter().find(|used| &*used.name == name).map(|used| used.operand.clone())
            }
            (_, Some(&Command::Copy { source, destination })) => {
                Some(Operand::Texture(if name == "source" { source } else { destination }))
            }
            _ => None,
        }
    }

    /// What errors call the binding by which it has an effect.
    pub(crate) fn binding_name(&self, via: Via) -> String {
        match (self, via) {
            (Self::Run(run), Via::Field(field)) => run.shader.spec.fields[field].name.clone(),
            (Self::Run(run), Via::Counter(field)) => {
                format!("the counter of {}", run.shader.spec.fields[field].name)
            }
            (Self::Command(command), Via::Field(field)) => match &**command {
                Command::Recorded(node) => node.uses[field].name.to_string(),
                Command::Copy { .. } if field == 0 => "source".to_owned(),
                Command::Copy { .. } | Command::Clear(_) => "destination".to_owned(),
            },
            (Self::Copy { .. }, Via::Field(0)) => "source".to_owned(),
            (Self::Copy { .. }, _) => "destination".to_owned(),
            _ => "words".to_owned(),
        }
    }

    /// Whether it runs even if the GPU has closed its gate, because later ops need its result.
    pub(crate) fn is_ungated(&self) -> bool {
        use ScalarOp::{Check, Clamp, StoreCount};
        matches!(self, Self::Scalar(op) if !matches!(op, StoreCount { .. } | Check { .. } | Clamp { .. }))
    }

    /// Calls `visit` with each count that it reads from the GPU.
    pub(crate) fn for_each_count(&mut self, mut visit: impl FnMut(&mut GpuCount)) {
        let mut visit_amount = |amount: &mut Amount| {
            if let Amount::Gpu(count) = amount {
                visit(count);
            }
        };
        match self {
            Self::Run(run) => {
                if let Work::Counted(count) = &mut run.over {
                    let mut amount = Amount::Gpu(*count);
                    visit_amount(&mut amount);
                    run.over = Work::of(amount);
                }
                for operand in &mut run.operands {
                    if let Operand::Buffer(buffer) = operand {
                        visit_amount(&mut buffer.length);
                    }
                }
            }
            Self::Fill { destination, .. } | Self::Copy { destination, .. } => {
                visit_amount(&mut destination.words);
            }
            Self::Scalar(op) => op.amounts_mut().into_iter().flatten().for_each(visit_amount),
            _ => {}
        }
    }
}

/// What an op runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    Grid([Value; 3]),
    Counted(GpuCount),
    Workgroups([u32; 3]),
    /// The workgroups in the three words from this one on.
    Indirect(Address),
}

impl Work {
    pub(crate) fn of(items: Amount) -> Self {
        match items {
            Amount::Host(items) => Self::Grid([items, Value::ONE, Value::ONE]),
            Amount::Gpu(count) => Self::Counted(count),
        }
    }
}

/// The words from the start of a store that a fill or a copy writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordRange {
    pub(crate) store: StoreId,
    pub(crate) words: Amount,
    /// The same words as a part of the store.
    pub(crate) part: Part,
}

impl WordRange {
    pub(crate) fn new(store: StoreId, words: Amount) -> Self {
        Self { store, words, part: Part::Words(words) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Launch {
    Direct([Value; 3]),
    /// From the first three words of a store.
    Indirect(StoreId),
}

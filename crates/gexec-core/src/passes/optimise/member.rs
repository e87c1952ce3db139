//! What one op binds and how it indexes that, as far as sharing a dispatch depends on it.

use crate::base::FieldKind;
use crate::base::element::{Shape, WgslType};
use crate::ir::{
    Effect, Ir, Launch, Leaf, OpId, OpKind, Operand, ProgramRun, StoreId, UniformData, Value, Via,
    Work,
};
use crate::schedule::ResourceId;
use crate::shader::{Indexing, ItemForm, Loops, Obstacle, ReadAt};

/// An op that can be part of a linked one.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) op: OpId,
    pub(super) work: Work,
    pub(super) rank: usize,
    pub(super) form: Option<ItemForm>,
    pub(super) uses: Vec<Use>,
    /// The uniforms that need a binding each, with the serial number of the shader that types them.
    pub(super) uniforms: Vec<(UniformData, u64)>,
    pub(super) loops: Loops,
    /// The size that its workgroups must have, if it has one of its own.
    pub(super) workgroup: Option<[u32; 3]>,
    /// The least and the most workgroups.
    pub(super) workgroups: (u32, u32),
    pub(super) workgroup_bytes: u64,
    /// The tokens of its code.
    pub(super) size: usize,
}

/// What a member does with one store, through one variable.
#[derive(Clone, Debug)]
pub(super) struct Use {
    pub(super) store: StoreId,
    pub(super) resource: ResourceId,
    pub(super) via: Via,
    pub(super) view: View,
    pub(super) indexing: Indexing,
    pub(super) reads: bool,
    pub(super) writes: bool,
    /// The variable is declared writable.
    pub(super) is_exclusive: bool,
    /// It reaches its own item whatever the data are.
    pub(super) always_touches: bool,
    /// It assigns its own item whatever the data are.
    pub(super) always_assigns: bool,
    /// A variable of another kind can stand in for the buffer.
    pub(super) is_plain: bool,
}

/// How a member declares a store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum View {
    /// As a uniform, of which it reads the first word.
    FirstWord,
    /// As words, in one of gexec's own shaders.
    Words,
    /// As items. A shader that declares their struct itself has a type of its own for them, and
    /// `owner` is then its serial number.
    Items { ty: WgslType, owner: Option<u64> },
}

impl View {
    pub(super) fn stride(&self) -> usize {
        match self {
            Self::FirstWord | Self::Words => 4,
            Self::Items { ty, .. } => ty.size(),
        }
    }

    /// Whether its items are plain 32-bit numbers.
    pub(super) fn is_scalar(&self) -> bool {
        match self {
            Self::FirstWord | Self::Words => true,
            Self::Items { ty, .. } => matches!(ty.shape(), Shape::Scalar(_)),
        }
    }

    pub(super) fn is_atomic(&self) -> bool {
        matches!(self, Self::Items { ty, .. } if matches!(ty.shape(), Shape::Atomic(_)))
    }
}

impl Use {
    /// A use of which nothing is known but `effect`.
    fn new(ir: &Ir, effect: &Effect, view: View) -> Self {
        Self {
            store: effect.store,
            resource: ir.stores[effect.store].resource,
            via: effect.via,
            indexing: if view == View::FirstWord { Indexing::Constant } else { Indexing::Anywhere },
            view,
            reads: effect.reads,
            writes: effect.writes,
            is_exclusive: effect.is_exclusive,
            always_touches: false,
            always_assigns: false,
            is_plain: true,
        }
    }
}

impl Member {
    /// Describes `op`, if its work for one item is a function that any module can call.
    pub(super) fn of(ir: &Ir, op: OpId) -> Result<Self, Obstacle> {
        match &ir.ops[op].kind {
            OpKind::Run(run) if !run.index_faults.is_empty() => Err("its indices are checked"),
            OpKind::Run(run) => Self::of_program(ir, op, run),
            OpKind::Fill { pattern, .. } if pattern.len() > 4 => Err("a fill has a wide item"),
            OpKind::Fill { .. } | OpKind::Copy { .. } | OpKind::Scalar(_) => {
                Ok(Self::of_built_in(ir, op))
            }
            OpKind::Command(_) => Err("it is recorded outside compute passes"),
            _ => Err("it is no single node"),
        }
    }

    /// Describes a kernel that keeps its entry point. It may reach any item of any buffer.
    pub(super) fn of_host(ir: &Ir, op: OpId, run: &ProgramRun) -> Self {
        let mut uniforms = Vec::new();
        let (serial, leaves) = (run.shader.serial, run.fused.iter().flat_map(|load| &load.leaves));
        for (operand, facts) in run.operands.iter().zip(&run.analysis.fields) {
            if let (Operand::Uniform(data), Some(_)) = (operand, &facts.binding) {
                uniforms.push((data.clone(), serial));
            }
        }
        for leaf in leaves {
            if let Leaf::Uniform(data) = leaf {
                uniforms.push((data.clone(), serial));
            }
        }
        // Words go into the one uniform that every linked module has.
        uniforms.retain(|(data, _)| !matches!(data, UniformData::Words(_)));
        Self {
            rank: run.shader.spec.rank,
            uses: program_uses(ir, op, run),
            uniforms,
            workgroups: run.shader.spec.workgroups,
            ..Self::without_uses(op, run.over)
        }
    }

    fn without_uses(op: OpId, work: Work) -> Self {
        Self {
            op,
            work,
            rank: 1,
            form: None,
            uses: Vec::new(),
            uniforms: Vec::new(),
            loops: Loops::None,
            workgroup: None,
            workgroups: (0, u32::MAX),
            workgroup_bytes: 0,
            size: 0,
        }
    }

    fn of_program(ir: &Ir, op: OpId, run: &ProgramRun) -> Result<Self, Obstacle> {
        let linkable = run.analysis.linkable.as_ref().map_err(|obstacle| *obstacle)?;
        let mut this = Self {
            form: run.shader.spec.item_form,
            loops: linkable.loops,
            workgroup: linkable.workgroup,
            workgroup_bytes: linkable.workgroup_bytes,
            size: linkable.size,
            ..Self::of_host(ir, op, run)
        };
        for map in run.fused.iter().flat_map(|load| load.expression.maps()) {
            let analysis = map.analysis(false);
            let map = analysis.linkable.as_ref().map_err(|obstacle| *obstacle)?;
            if analysis.has_stand_ins || run.analysis.has_stand_ins {
                return Err("a program with fused maps declares a struct of its layout itself");
            }
            (this.loops, this.size) = (this.loops.max(map.loops), this.size + map.size);
        }
        for each in &mut this.uses {
            let Via::Field(field) = each.via else { continue };
            if matches!(each.view, View::Items { .. }) && each.indexing == Indexing::Anywhere {
                let access = linkable.fields[field];
                each.indexing = access.indexing;
                (each.always_touches, each.always_assigns) =
                    (access.always_touches, access.always_assigns);
                each.is_plain = access.is_plain;
            }
        }
        let is_empty = |each: &Use| ir.stores[each.store].bytes < each.view.stride() as u64;
        if this.uses.iter().any(is_empty) {
            return Err("a buffer has no room for an item");
        }
        Ok(this)
    }

    fn of_built_in(ir: &Ir, op: OpId) -> Self {
        let work = ir.ops[op].kind.work().unwrap_or(Work::Grid([Value::ONE; 3]));
        let describe = |effect: &Effect| match effect.via {
            Via::Domain | Via::Gate => Use::new(ir, effect, View::FirstWord),
            Via::Field(_) => Use {
                indexing: Indexing::OwnItem,
                always_touches: true,
                always_assigns: effect.writes,
                ..Use::new(ir, effect, View::Words)
            },
            _ => Use::new(ir, effect, View::Words),
        };
        let uses = effects_without_launch(ir, op).iter().map(describe).collect();
        Self { uses, ..Self::without_uses(op, work) }
    }

    pub(super) fn is_sweep(&self) -> bool {
        matches!(self.form, Some(ItemForm::Sweep { .. }))
    }

    pub(super) fn is_scalar_op(&self, ir: &Ir) -> bool {
        matches!(ir.ops[self.op].kind, OpKind::Scalar(_))
    }

    /// The same member, for a caller that knows its item count without asking.
    pub(super) fn without_domain(&self) -> Self {
        let mut this = self.clone();
        this.uses.retain(|each| each.via != Via::Domain);
        this
    }
}

/// The effects of `op` if it tests its gate itself, and is not launched from arguments.
fn effects_without_launch(ir: &Ir, op: OpId) -> Vec<Effect> {
    let op = &ir.ops[op];
    let mut effects = ir.effects(op);
    if let Some(Launch::Indirect(arguments)) = op.launch {
        effects.retain(|effect| effect.store != arguments);
        effects.extend(ir.gate_of(op).map(Effect::gate));
    }
    effects
}

/// A use by a fused map has the route of the map's field.
fn program_uses(ir: &Ir, op: OpId, run: &ProgramRun) -> Vec<Use> {
    let items = |ty: &WgslType| {
        let has_structs =
            ty.parts().iter().any(|part| matches!(part.shape(), Shape::Struct { .. }));
        let owner = (run.analysis.has_stand_ins && has_structs).then_some(run.shader.serial);
        View::Items { ty: ty.clone(), owner }
    };
    let mut uses = Vec::new();
    for effect in &effects_without_launch(ir, op) {
        uses.push(match effect.via {
            Via::Map => continue,
            Via::Field(field) => match &run.shader.spec.fields[field].kind {
                FieldKind::Buffer(ty) => {
                    let facts = &run.analysis.fields[field];
                    let (reads, is_plain) = (facts.reads, facts.only_loads);
                    Use { reads, is_plain, ..Use::new(ir, effect, items(ty)) }
                }
                _ => Use::new(ir, effect, View::FirstWord),
            },
            Via::Counter(_) => Use::new(ir, effect, items(&WgslType::new(Shape::Atomic("u32"), 4))),
            _ => Use::new(ir, effect, View::FirstWord),
        });
    }
    for load in &run.fused {
        let buffers = load.leaves.iter().filter_map(|leaf| match *leaf {
            Leaf::Buffer { store, at, reach } => Some((store, at, reach)),
            Leaf::Uniform(_) | Leaf::Texture(_) | Leaf::Sampler(_) => None,
        });
        for ((store, at, reach), ty) in buffers.zip(load.expression.leaf_items()) {
            let mut leaf =
                Use::new(ir, &Effect::read(store, Via::Field(load.field), reach), items(ty));
            if at == ReadAt::FirstItem {
                leaf.indexing = Indexing::Constant;
            }
            uses.push(leaf);
        }
    }
    uses
}

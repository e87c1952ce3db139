//! One dispatch of a program, with its operands.

use std::sync::Arc;

use super::{Amount, FaultId, GpuCount, OpId, Part, StoreId, Target, Value, Work};
use crate::base::handle::HandleId;
use crate::base::texture::ViewDesc;
use crate::shader::{Analysis, Count, Form, Fused, ReadAt, Shader, VariantKey};

/// One dispatch of a program.
#[derive(Clone, Debug)]
pub(crate) struct ProgramRun {
    pub(crate) shader: Arc<Shader>,
    /// The analysis of `shader` for the target.
    pub(crate) analysis: Arc<Analysis>,
    pub(crate) over: Work,
    /// One for each field of the program.
    pub(crate) operands: Vec<Operand>,
    /// What `loop_iteration()` gives, or zero if the program does not call it.
    pub(crate) iteration: Value,
    /// The fields that are computed in the loads, in order. The `fuse` pass fills it.
    pub(crate) fused: Vec<FusedLoad>,
    /// The fields whose indices are checked, each with its fault. The `index_checks` pass fills it.
    pub(crate) index_faults: Vec<(usize, FaultId)>,
}

impl ProgramRun {
    pub(crate) fn new(
        shader: &Arc<Shader>,
        target: &Target,
        over: Work,
        operands: Vec<Operand>,
    ) -> Self {
        Self {
            shader: shader.clone(),
            analysis: shader.analysis(target.has_subgroups()).clone(),
            over,
            operands,
            iteration: Value::ZERO,
            fused: Vec::new(),
            index_faults: Vec::new(),
        }
    }

    /// The key of the variant that runs it, with no wide bindings.
    pub(crate) fn variant_key(&self, target: &Target, is_gated: bool) -> VariantKey {
        let subgroups = target.has_subgroups() && self.analysis.depends_on_subgroups;
        let mut key = VariantKey::plain(&self.shader.spec, subgroups);
        if self.shader.spec.form == Form::Whole {
            return key;
        }
        key.int64 = target.features.contains(wgpu::Features::SHADER_INT64);
        key.browser = target.is_browser;
        key.lavapipe = target.is_lavapipe;
        key.workgroup = target.default_workgroup();
        key.gated = is_gated;
        key.checked = !self.index_faults.is_empty();
        key.domain = match self.over {
            Work::Counted(count) => Amount::Gpu(count).key(),
            _ => Count::Host,
        };
        for (field, field_key) in key.fields.iter_mut().enumerate() {
            let Some(buffer) = self.buffer(field) else { continue };
            if self.analysis.fields[field].reads_length {
                field_key.length = buffer.length.key();
            }
            if self.index_fault(field).is_some() && self.is_bounded_by_length(field) {
                field_key.bound = buffer.length.key();
            }
        }
        for load in &self.fused {
            key.fields[load.field].fused = Some(load.expression.clone());
        }
        key
    }

    pub(crate) fn buffer(&self, field: usize) -> Option<&BufferOperand> {
        match &self.operands[field] {
            Operand::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// What its fused maps read.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.fused.iter().flat_map(|load| &load.leaves)
    }

    pub(crate) fn index_fault(&self, field: usize) -> Option<FaultId> {
        self.index_faults.iter().find(|(checked, _)| *checked == field).map(|&(_, fault)| fault)
    }

    /// Whether checked mode compares the indices of `field` with its length. The alternative is the
    /// capacity, for a program that asks for it, or that fills a counted buffer before it sets the
    /// length.
    pub(crate) fn is_bounded_by_length(&self, field: usize) -> bool {
        let facts = &self.analysis.fields[field];
        let is_counted = self.buffer(field).is_some_and(|buffer| buffer.counter.is_some());
        !(facts.reads_capacity || (is_counted && (facts.writes || facts.writes_length)))
    }
}

/// What a field of a program is given.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Buffer(BufferOperand),
    Uniform(UniformData),
    /// A `GLength` on the GPU: the first word of this snapshot, as a uniform.
    Length(StoreId),
    Texture(TextureOperand),
    Sampler {
        id: HandleId,
        filters: bool,
    },
}

/// A buffer as one op sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferOperand {
    pub(crate) store: StoreId,
    /// The bytes of the items in which the capacity and the length are counted.
    pub(crate) stride: u32,
    pub(crate) capacity: u64,
    /// The length when the op starts.
    pub(crate) length: Amount,
    /// The length as its counter gives it, if programs may change it.
    pub(crate) counter: Option<GpuCount>,
    /// What the op may read or write.
    pub(crate) reach: Part,
    /// What the op is sure to write if it runs.
    pub(crate) overwrites: Option<Part>,
}

impl BufferOperand {
    /// All the words of `store`, for gexec's own kernels.
    pub(crate) fn words_of(store: StoreId) -> Self {
        let length = Amount::Host(Value::ZERO);
        Self {
            store,
            stride: 4,
            capacity: 0,
            length,
            counter: None,
            reach: Part::All,
            overwrites: None,
        }
    }
}

/// Some levels and layers of a texture, as one op sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureOperand {
    pub(crate) store: StoreId,
    pub(crate) view: ViewDesc,
    /// The op is sure to write every texel of the view if it runs.
    pub(crate) is_overwritten: bool,
}

impl TextureOperand {
    pub(crate) fn new(store: StoreId, view: ViewDesc) -> Self {
        Self { store, view, is_overwritten: false }
    }

    /// The parts of its store, one for each level.
    pub(crate) fn parts(self) -> impl Iterator<Item = Part> {
        self.view.by_level().map(Part::Layers)
    }
}

/// The contents of a uniform binding that the host fills.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UniformData {
    Words(Vec<Value>),
    Bytes(Arc<[u8]>),
    Region(HandleId),
}

/// A field whose items a map computes in the loads.
#[derive(Clone, Debug)]
pub(crate) struct FusedLoad {
    pub(crate) field: usize,
    pub(crate) expression: Arc<Fused>,
    /// What the maps read, in the order of the expression's leaves.
    pub(crate) leaves: Vec<Leaf>,
    /// The ops that would write the maps out.
    pub(crate) maps: Vec<OpId>,
}

/// Something that a fused map reads.
#[derive(Clone, Debug)]
pub(crate) enum Leaf {
    Buffer {
        store: StoreId,
        reach: Part,
        /// Which item a load of item `i` of the field reads, through all the maps in between.
        at: ReadAt,
    },
    Uniform(UniformData),
    Texture(TextureOperand),
    Sampler(HandleId),
}

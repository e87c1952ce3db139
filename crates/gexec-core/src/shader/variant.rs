//! One finished module of a program, with all that a node needs to bind it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::cache::CachePlace;
use super::reflect::Reflection;
use super::{BindingCounts, CacheEntry, DefaultWorkgroup, Form, Fused, Shader, Spec, generate};
use crate::base::element::WgslType;
use crate::base::error::Result;
use crate::base::next_serial;
use crate::base::texture::TextureType;
use crate::wgsl::ModuleText;

/// Where a number of items comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Count {
    #[default]
    Host,
    /// A counter, clamped to a capacity and then scaled to the items of a cast.
    Gpu { times: u32, per: u32 },
}

/// The part of a [`VariantKey`] that is about one field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldKey {
    /// Where `_len` comes from.
    pub(crate) length: Count,
    /// What checked mode compares its indices with.
    pub(crate) bound: Count,
    pub(crate) fused: Option<Arc<Fused>>,
}

/// All that makes one variant of a shader differ from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct VariantKey {
    pub(crate) subgroups: bool,
    /// The device has 64-bit integers, through which an `f64` converts to its words much faster.
    pub(crate) int64: bool,
    pub(crate) browser: bool,
    /// The driver needs [`pad_fourth_uniform`].
    pub(crate) lavapipe: bool,
    pub(crate) workgroup: DefaultWorkgroup,
    /// `_load4` and `_store4` may go through a second, `vec4` binding of the buffer.
    pub(crate) wide: bool,
    /// The dispatch does nothing if a word on the GPU is zero.
    pub(crate) gated: bool,
    /// Indices are compared with their bounds.
    pub(crate) checked: bool,
    pub(crate) domain: Count,
    pub(crate) fields: Vec<FieldKey>,
    /// If it runs over one section of the items, the buffers of which it binds only a window.
    pub(crate) windows: Option<Vec<Source>>,
}

impl VariantKey {
    pub(crate) fn plain(spec: &Spec, subgroups: bool) -> Self {
        Self { subgroups, fields: vec![FieldKey::default(); spec.fields.len()], ..Self::default() }
    }
}

/// What a binding is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A field of the layout.
    Field(usize),
    /// The counter of a field, to be written.
    Counter(usize),
    /// The GPU-side length of a field, or of the domain, to be read.
    Count(Option<usize>),
    /// A buffer, uniform, texture or sampler of the fused maps, counted across all fields.
    Leaf(usize),
    /// The node's [`Word`]s.
    Params,
    Gate,
    /// The plan's status words.
    Status,
    /// A buffer or uniform of a linked module.
    Slot(usize),
}

/// A number that the host passes to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// The domain's items along an axis, or their bound if the GPU counts them.
    Items(usize),
    Workgroups,
    WorkgroupsAlong(usize),
    /// Whether the grid of workgroups was too large to launch in its own shape.
    Folded,
    /// A field's length, or its bound if the GPU counts it.
    Length(usize),
    Capacity(usize),
    /// The first index of a field that checked mode reports, or its bound if the GPU counts it.
    Bound(usize),
    /// Which word of its counter buffer holds a field's length.
    CounterIndex(usize),
    Iteration,
    /// Zero, which the driver cannot know. See [`opaque`](super::words::opaque).
    Zero,
    /// The first status word of the checks of a field's indices.
    CheckSlot(usize),
    SectionStart,
    /// The section's items, or the bound of what their counter adds to `CountedBeforeSection`.
    SectionItems,
    CountedBeforeSection,
    /// The first entry of a buffer's window.
    WindowStart(Source),
    /// The entries of a packed buffer at which this dispatch can begin to write.
    FirstPlace,
    LastPlace,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum BindingKind {
    Storage {
        writable: bool,
    },
    Uniform,
    /// A uniform whose bytes are set in the pass. Its group is [`NO_GROUP`].
    Immediate,
    Sampled(TextureType),
    StorageTexture(TextureType, wgpu::StorageTextureAccess),
    /// With the textures that it samples.
    Sampler(Vec<TextureType>),
    ComparisonSampler,
}

/// The group of an immediate, which is in no bind group. It sorts after all others.
pub(super) const NO_GROUP: u32 = u32::MAX;

/// A variable that the entry point uses.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub(crate) group: u32,
    pub(crate) index: u32,
    pub(super) variable: Arc<str>,
    /// The type of a buffer's items as the module declares it, if it consists of 32-bit scalars.
    pub(super) item: Option<WgslType>,
    /// The same for the whole value of a uniform.
    pub(super) uniform: Option<WgslType>,
    pub(crate) source: Source,
    pub(crate) kind: BindingKind,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// The shader calls `arrayLength` on it.
    pub(crate) measured: bool,
    /// The fewest bytes that may be bound: one item, for an open array.
    pub(crate) min_bytes: u64,
    pub(crate) is_open_array: bool,
    /// It holds the iteration number, so each turn of a cycle binds it at another offset.
    pub(crate) has_dynamic_offset: bool,
}

impl Binding {
    /// The usages that a texture needs to be bound here.
    pub(crate) fn texture_usages(&self) -> wgpu::TextureUsages {
        use wgpu::TextureUsages as Usages;
        match self.kind {
            BindingKind::Sampled(_) => Usages::TEXTURE_BINDING,
            BindingKind::StorageTexture(_, wgpu::StorageTextureAccess::Atomic) => {
                Usages::STORAGE_BINDING | Usages::STORAGE_ATOMIC
            }
            BindingKind::StorageTexture(..) => Usages::STORAGE_BINDING,
            _ => Usages::empty(),
        }
    }

    /// Whether wgpu counts it as a write, so that its resource can have no other use in the
    /// dispatch. That depends on the declaration, and not on what the shader does.
    pub(crate) fn is_exclusive(&self) -> bool {
        matches!(
            self.kind,
            BindingKind::Storage { writable: true } | BindingKind::StorageTexture(..)
        )
    }
}

/// A module that naga has accepted.
#[derive(Debug)]
pub(crate) struct Variant {
    pub(crate) serial: u64,
    /// The serial numbers of the shaders that it is made from, apart from fused maps.
    pub(crate) shaders: Vec<u64>,
    pub(crate) source: String,
    pub(crate) entry_point: String,
    pub(crate) overrides: Vec<(String, f64)>,
    pub(crate) zero_workgroup_memory: bool,
    /// Sorted by group.
    pub(crate) bindings: Vec<Binding>,
    pub(crate) words: Vec<Word>,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) workgroup_bytes: u64,
    pub(crate) features: wgpu::Features,
    /// It holds the key, and so the fused maps.
    _entry: Box<dyn CachePlace>,
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl Variant {
    pub(super) fn new(
        name: &str,
        shader: &Shader,
        key: &VariantKey,
        entry: CacheEntry<VariantKey, Self>,
    ) -> Result<Self> {
        let spec = &*shader.spec;
        let (reflection, source, words) = if spec.form == Form::Whole {
            let module = ModuleText::verbatim(&spec.pieces[0].text);
            (Reflection::of_whole(name, spec, &module)?, module.source, Vec::new())
        } else {
            let module = generate::for_variant(spec, shader.analysis(key.subgroups), key);
            (Reflection::of_generated(name, spec, &module)?, module.text.source, module.words)
        };
        debug_assert!(
            is_within(&reflection.bindings, shader.binding_counts(key)),
            "`binding_counts` is too low for `{name}`: {:?}",
            reflection.bindings
        );
        let has_iteration = words.contains(&Word::Iteration);
        let mut this = Self::of_module(spec, reflection, source, words, Box::new(entry));
        this.shaders.push(shader.serial);
        this.let_parameters_vary(has_iteration);
        this.adapt(key.browser && key.subgroups && spec.form != Form::Whole, key.lavapipe);
        Ok(this)
    }

    pub(super) fn of_module(
        spec: &Spec,
        reflection: Reflection,
        source: String,
        words: Vec<Word>,
        entry: Box<dyn CachePlace>,
    ) -> Self {
        Self {
            serial: next_serial(),
            shaders: Vec::new(),
            source,
            entry_point: reflection.entry_point,
            overrides: reflection.overrides,
            zero_workgroup_memory: spec.zero_workgroup_memory,
            bindings: reflection.bindings,
            words,
            workgroup_size: reflection.workgroup_size,
            workgroup_bytes: reflection.workgroup_bytes,
            features: reflection.features,
            _entry: entry,
        }
    }

    /// If the parameters hold the number of an iteration, each turn of a cycle binds its own copy.
    pub(super) fn let_parameters_vary(&mut self, has_iteration: bool) {
        for binding in self.bindings.iter_mut().filter(|each| each.source == Source::Params) {
            binding.has_dynamic_offset = has_iteration;
        }
    }

    /// Makes the changes that some devices need, and that naga must not see.
    pub(super) fn adapt(&mut self, enables_subgroups: bool, is_for_lavapipe: bool) {
        // Browsers need this line and naga refuses it.
        if enables_subgroups {
            self.source.insert_str(0, "enable subgroups;\ndiagnostic(off, subgroup_uniformity);");
        }
        if is_for_lavapipe {
            pad_fourth_uniform(&mut self.bindings);
        }
    }

    /// The `var<immediate>` that the entry point uses. It is the last of the bindings.
    pub(crate) fn immediate(&self) -> Option<&Binding> {
        self.bindings.last().filter(|binding| binding.kind == BindingKind::Immediate)
    }

    /// The bytes that a pass must set for the immediate, in whole words.
    pub(crate) fn immediate_bytes(&self) -> u32 {
        self.immediate().map_or(0, |binding| binding.min_bytes.next_multiple_of(4) as u32)
    }

    /// The bindings that are in bind groups.
    pub(crate) fn grouped_bindings(&self) -> &[Binding] {
        &self.bindings[..self.bindings.len() - usize::from(self.immediate().is_some())]
    }

    pub(crate) fn storage_buffers(&self) -> u64 {
        self.count(|kind| matches!(kind, BindingKind::Storage { .. }))
    }

    pub(crate) fn uniform_buffers(&self) -> u64 {
        self.count(|kind| *kind == BindingKind::Uniform)
    }

    pub(crate) fn count(&self, is_kind: impl Fn(&BindingKind) -> bool) -> u64 {
        self.bindings.iter().filter(|binding| is_kind(&binding.kind)).count() as u64
    }
}

fn is_within(bindings: &[Binding], predicted: BindingCounts) -> bool {
    let mut counts = BindingCounts::default();
    bindings.iter().for_each(|binding| counts += BindingCounts::of(&binding.kind));
    counts.storage <= predicted.storage && counts.uniform <= predicted.uniform
}

/// Lavapipe 22.3 overruns a table, and then crashes, when a branch depends on a member of a
/// pipeline's fourth uniform buffer. So that place gets a binding that the shader never reads: a
/// second one of the node's parameters. Generated modules leave the index before each binding free.
fn pad_fourth_uniform(bindings: &mut Vec<Binding>) {
    let is_uniform = |at: &usize| bindings[*at].kind == BindingKind::Uniform;
    let uniforms = Vec::from_iter((0..bindings.len()).filter(is_uniform));
    let most = wgpu::Limits::defaults().max_uniform_buffers_per_shader_stage as usize;
    let params = bindings.iter().find(|binding| binding.source == Source::Params);
    if let (Some(&fourth), Some(params)) = (uniforms.get(3), params)
        && uniforms.len() < most
    {
        let padding = Binding { index: bindings[fourth].index - 1, ..params.clone() };
        bindings.insert(fourth, padding);
    }
}

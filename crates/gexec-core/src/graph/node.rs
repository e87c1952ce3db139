//! One dispatch: from a program and its layout to a variant and its bindings.

use std::sync::Arc;

use super::control::Gate;
use super::counts::{Amount, GpuCount};
use super::launch::{Launch, Work};
use super::map::Recipe;
use super::resources::{Known, STATUS, View};
use super::{Graph, Label, Value};
use crate::error::{Error, Limit, Result};
use crate::handle::{Handle, HandleId};
use crate::layout::{FieldKind, GLayout, Visitor};
use crate::plan::{Role, Step};
use crate::program::Extent;
use crate::region::Shape;
use crate::runtime::can_filter;
use crate::shader::{
    Analysis, Binding, BindingKind, Count, FieldKey, Form, Shader, Source, Variant, VariantKey,
    Word,
};

/// The contents of a uniform binding that the host fills.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Block {
    Words(Vec<Value>),
    Bytes(Arc<[u8]>),
    Uniform(HandleId),
}

/// What a field of a program is given.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Buffer(View),
    /// All of a store, without a length.
    Store(usize),
    /// A store, of which the node writes as many words as it has items.
    Filled(usize),
    /// The first word of a store, as a uniform.
    Word(usize),
    Block(Block),
    Texture(usize, HandleId),
    Sampler(HandleId),
    /// A buffer whose contents do not matter.
    Unused,
}

/// A node that is about to be added.
pub(super) struct Call<'a> {
    pub(super) label: Label,
    pub(super) shader: &'a Arc<Shader>,
    pub(super) work: Work,
    /// One for each field.
    pub(super) operands: Vec<Operand>,
    pub(super) gate: Gate,
    pub(super) is_helper: bool,
}

/// What a binding is bound to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arg {
    Buffer {
        store: usize,
        bytes: Value,
    },
    Status,
    /// An index into the graph's blocks.
    Block(usize),
    Texture(HandleId),
    Sampler(HandleId),
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) label: Label,
    pub(crate) shader: Arc<Shader>,
    pub(crate) variant: Arc<Variant>,
    /// One for each binding of the variant.
    pub(crate) args: Vec<Arg>,
    pub(crate) launch: Launch,
    /// The host leaves the node out of a run in which this is zero.
    pub(crate) enabled: Value,
    /// The steps of the maps that it computes in its loads.
    pub(crate) fused: Vec<usize>,
    /// gexec added it, to clear a transient, size a dispatch, open a gate or check something.
    pub(crate) is_helper: bool,
}

/// A variant, with the operands of the maps that are fused into it.
pub(super) struct Choice {
    pub(super) variant: Arc<Variant>,
    pub(super) leaves: Vec<Operand>,
    maps: Vec<usize>,
}

impl Graph<'_> {
    pub(crate) fn add_node(
        &mut self,
        name: &Arc<str>,
        shader: &Arc<Shader>,
        extent: Extent,
        layout: &impl GLayout,
    ) -> Result<()> {
        self.add_visited(name, shader, extent, Visitor::of(layout))
    }

    fn add_visited(
        &mut self,
        name: &Arc<str>,
        shader: &Arc<Shader>,
        extent: Extent,
        layout: Visitor,
    ) -> Result<()> {
        let (label, fields) = (self.label(name), &shader.spec.fields);
        let agrees = |(handle, field): (&Handle, &crate::layout::Field)| match (handle, &field.kind)
        {
            (Handle::Buffer { stride, .. }, FieldKind::Buffer(item)) => {
                *stride as usize == item.size()
            }
            (Handle::Length(_), FieldKind::Length)
            | (Handle::Uniform(_), FieldKind::Uniform(_))
            | (Handle::Texture(_), FieldKind::Texture(_))
            | (Handle::Sampler(_), FieldKind::Sampler) => true,
            _ => false,
        };
        if layout.handles.len() != fields.len() || !layout.handles.iter().zip(fields).all(agrees) {
            let problem =
                "its layout's `visit` and `declare` must list the same fields in the same order";
            return Err(Error::invalid(format!("node `{}`", self.path(label)), problem));
        }
        let operands = layout.handles.iter().zip(fields).map(|(&handle, field)| {
            self.operand(handle, &|graph| {
                format!("`{}` of node `{}`", field.name, graph.path(label))
            })
        });
        let operands = operands.collect::<Result<_>>()?;
        let work = self.work(extent, shader.spec.rank, &|graph| {
            format!("the domain of node `{}`", graph.path(label))
        })?;
        let call = Call { label, shader, work, operands, gate: self.gate(), is_helper: false };
        self.emit(&call)?;
        let facts = &self.analysis(&call).fields;
        for (range, step) in layout.steps {
            if facts[range].iter().any(|facts| facts.writes || facts.writes_length) {
                self.nested(step)?;
            }
        }
        Ok(())
    }

    pub(super) fn operand(
        &mut self,
        handle: Handle,
        what: &dyn Fn(&Self) -> String,
    ) -> Result<Operand> {
        Ok(match handle {
            Handle::Buffer { id, stride } => Operand::Buffer(self.view(id, stride, what)?),
            Handle::Length(length) => {
                let view = self.view(length.id, length.stride, what)?;
                match self.amount(view) {
                    Amount::Host(value) => Operand::Block(Block::Words(vec![value])),
                    Amount::Gpu(count) => Operand::Word(self.snapshot(count)?),
                }
            }
            Handle::Uniform(id) | Handle::Texture(id) | Handle::Sampler(id) => {
                match self.resolve(id, what)? {
                    Known::Uniform(block) => Operand::Block(block),
                    Known::Texture(store) => Operand::Texture(store, id),
                    _ => Operand::Sampler(id),
                }
            }
        })
    }

    pub(super) fn has_subgroups(&self) -> bool {
        self.gpu().features().contains(wgpu::Features::SUBGROUP)
    }

    pub(super) fn analysis<'c>(&self, call: &Call<'c>) -> &'c Analysis {
        call.shader.analysis(self.has_subgroups())
    }

    /// Adds the node after the helpers that it needs, and gives its step.
    pub(super) fn emit(&mut self, call: &Call<'_>) -> Result<usize> {
        self.reserve_nodes(1)?;
        let launch = self.launch(call)?;
        let choice = self.choose_variant(
            call,
            call.gate.flag.is_some() && matches!(launch, Launch::Direct(_)),
        )?;
        let mut uses = self.uses(call, &choice)?;
        let checks = self.require_lengths(call, &choice)?;
        let mut args = Vec::with_capacity(choice.variant.bindings.len());
        for binding in &choice.variant.bindings {
            args.push(self.arg(call, &choice, binding, &mut uses)?);
        }
        if let Launch::Indirect(arguments) = launch {
            uses.read(arguments);
        }
        self.poison_promised(call)?;
        let accesses = self.commit_uses(call, &uses)?;

        let step = self.out.steps.len();
        for check in checks {
            self.out.steps[check.step].role = Role::Observe(step);
            accesses
                .iter()
                .filter(|access| access.writes())
                .for_each(|access| self.blame(check, step + 1, access.resource));
        }
        self.out.steps.push(Step {
            accesses,
            role: Role::Work,
            guarded_from: call.gate.guarded_from,
        });
        let Choice { variant, maps: fused, .. } = choice;
        self.note_index_checks(call, &variant, step);
        let (label, shader, enabled) = (call.label, call.shader.clone(), call.gate.host);
        self.out.nodes.push(Node {
            label,
            shader,
            variant,
            args,
            launch,
            enabled,
            fused,
            is_helper: call.is_helper,
        });
        if !call.shader.spec.never_overflows {
            uses.written().try_for_each(|(store, word)| self.check_counters(store, word, step))?;
        }
        self.feed_taps(call)?;
        Ok(step)
    }

    /// The fastest variant that compiles and fits the device's limits on bindings.
    fn choose_variant(&mut self, call: &Call<'_>, gated: bool) -> Result<Choice> {
        let (analysis, limits) = (self.analysis(call), self.gpu().limits());
        let mut key = VariantKey::plain(&call.shader.spec, false);
        key.subgroups = self.has_subgroups() && analysis.depends_on_subgroups;
        let mut recipes = Vec::new();
        if call.shader.spec.form != Form::Whole {
            key.browser = self.gpu().info().backend == wgpu::Backend::BrowserWebGpu;
            key.gated = gated;
            key.domain = self.items(call.work).map_or(Count::Host, Amount::key);
            for (index, operand) in call.operands.iter().enumerate() {
                if let (&Operand::Buffer(view), true) =
                    (operand, analysis.fields[index].reads_length)
                {
                    key.fields[index].length = self.amount(view).key();
                }
            }
            recipes = self.fusable(call);
        }
        let fits = |variant: &Variant| {
            variant.storage_buffers() <= limits.max_storage_buffers_per_shader_stage.into()
                && variant.uniform_buffers() <= limits.max_uniform_buffers_per_shader_stage.into()
        };
        let checked = self.checked_key(call, &key);
        let name = &self.out.labels.name(call.label);
        let attempt = |key: &VariantKey, recipes: &[(usize, Arc<Recipe>)], wide: bool| {
            let mut key = VariantKey { wide, ..key.clone() };
            for (index, recipe) in recipes {
                key.fields[*index] =
                    FieldKey { fused: Some(recipe.fused.clone()), ..key.fields[*index] };
            }
            let leaves =
                recipes.iter().flat_map(|(_, recipe)| recipe.leaves.iter().cloned()).collect();
            let maps =
                recipes.iter().flat_map(|(_, recipe)| recipe.steps.iter().copied()).collect();
            Ok(Choice { variant: call.shader.variant(name, &key)?, leaves, maps })
        };
        let ways = [(&recipes[..], true), (&recipes[..], false), (&[], true), (&[], false)];
        let mut tries = checked.iter().chain([&key]).flat_map(|key| ways.map(|way| (key, way)));
        let found = tries.find_map(|(key, (recipes, wide))| {
            attempt(key, recipes, wide).ok().filter(|choice| fits(&choice.variant))
        });
        found.map_or_else(|| attempt(&key, &[], false), Ok)
    }

    fn arg(
        &mut self,
        call: &Call<'_>,
        choice: &Choice,
        binding: &Binding,
        uses: &mut super::access::Uses,
    ) -> Result<Arg> {
        let operand = match binding.source {
            Source::Field(index) => call.operands[index].clone(),
            Source::Leaf(index) => choice.leaves[index].clone(),
            Source::Counter(index) => Operand::Store(self.written_counter(call, index)?.0),
            Source::Count(field) => {
                let Amount::Gpu(GpuCount { store, word, .. }) = self.counted_by_source(call, field)
                else {
                    unreachable!("the variant was chosen for a count on the GPU")
                };
                let is_bindable = word == 0
                    && self.out.stores[store].is_uniform
                    && !uses.excludes(self.resource(store));
                let raw = self.raw_count(store, word);
                Operand::Word(if is_bindable {
                    store
                } else {
                    self.snapshot_under(raw, call.gate)?
                })
            }
            Source::Params => {
                let words = choice.variant.words.iter().map(|&word| self.word(call, word));
                Operand::Block(Block::Words(words.collect::<Result<_>>()?))
            }
            Source::Gate => {
                Operand::Word(call.gate.flag.expect("the variant was chosen for a gate"))
            }
            Source::Status => Operand::Store(STATUS),
        };
        let (store, view) = match operand {
            Operand::Block(block) => {
                return Ok(Arg::Block(self.out.blocks.intern((block, binding.min_bytes))));
            }
            Operand::Texture(_, id) => {
                return self.check_texture(call, binding, id).map(|()| Arg::Texture(id));
            }
            Operand::Sampler(id) => {
                return self.check_sampler(call, binding, id).map(|()| Arg::Sampler(id));
            }
            Operand::Store(STATUS) => return Ok(Arg::Status),
            Operand::Word(store) => {
                uses.read(store);
                return Ok(Arg::Buffer { store, bytes: self.out.values.constant(4_u32) });
            }
            Operand::Unused => return Ok(self.spare(binding, uses)),
            Operand::Store(store) | Operand::Filled(store) => (store, None),
            Operand::Buffer(view) => (self.buffer(view).store, Some(view)),
        };
        let bytes = self.out.stores[store].bytes;
        Limit::device(
            "max_storage_buffer_binding_size",
            self.gpu().limits().max_storage_buffer_binding_size,
        )
        .check(bytes, || {
            let (buffer, node) = (self.out.name_of(store), self.path(call.label));
            format!("binding `{buffer}` to node `{node}`, in bytes,")
        })?;
        let measured = match view.filter(|_| call.shader.spec.form == Form::Whole) {
            Some(view) => self.whole_shader_bytes(call, binding, view)?,
            None => None,
        };
        if bytes < binding.min_bytes {
            return Ok(self.spare(binding, uses));
        }
        Ok(Arg::Buffer {
            store,
            bytes: measured.unwrap_or_else(|| self.out.values.constant(bytes)),
        })
    }

    /// Stands in for a buffer that is too small to bind, and so has no item to read or write.
    fn spare(&mut self, binding: &Binding, uses: &mut super::access::Uses) -> Arg {
        let store = self.scratch(binding.min_bytes);
        uses.hold(store);
        Arg::Buffer { store, bytes: self.out.values.constant(binding.min_bytes) }
    }

    /// Checks that a whole shader can see `view`, and gives the bytes that make its
    /// `arrayLength` right, if it asks.
    fn whole_shader_bytes(
        &mut self,
        call: &Call<'_>,
        binding: &Binding,
        view: View,
    ) -> Result<Option<Value>> {
        let measured = match self.amount(view) {
            Amount::Host(items) if binding.measured => Some(items),
            _ if binding.is_open_array => return Ok(None),
            _ => None,
        };
        let found = measured.unwrap_or_else(|| self.out.values.constant(self.capacity_of(view)));
        let needed = self.out.values.constant(binding.min_bytes.div_ceil(view.stride.into()));
        let groups = self.workgroups(call);
        let runs = self.out.values.volume(groups);
        let enabled = self.out.values.product(call.gate.host, runs);
        self.require_host_length(
            needed,
            found,
            enabled,
            call.label,
            self.binding_name(call, binding.source),
        )?;
        Ok(measured.map(|items| self.out.values.scale(items, view.stride, 1)))
    }

    fn counted_by_source(&mut self, call: &Call<'_>, field: Option<usize>) -> Amount {
        match field.map(|index| &call.operands[index]) {
            Some(&Operand::Buffer(view)) => self.amount(view),
            _ => self.items(call.work).unwrap_or(Amount::Host(Value::ZERO)),
        }
    }

    fn word(&mut self, call: &Call<'_>, word: Word) -> Result<Value> {
        Ok(match word {
            Word::Items(axis) => match call.work {
                Work::Grid(grid) => grid[axis],
                _ => self.counted_by_source(call, None).word(),
            },
            Word::Workgroups => {
                let groups = self.workgroups(call);
                self.out.values.volume(groups)
            }
            Word::WorkgroupsAlong(axis) => self.workgroups(call)[axis],
            Word::Folded => {
                let groups = self.workgroups(call);
                self.out.values.folded(groups)
            }
            Word::Length(field) => self.counted_by_source(call, Some(field)).word(),
            Word::Bound(field) => self.bound_word(call, field),
            Word::Capacity(field) => match call.operands[field] {
                Operand::Buffer(view) => self.out.values.constant(self.capacity_of(view)),
                _ => unreachable!("only buffers have capacities"),
            },
            Word::CounterIndex(field) => {
                let (_, word) = self.written_counter(call, field)?;
                self.out.values.constant(word)
            }
            Word::Iteration => self.out.values.constant(self.iteration),
            Word::CheckSlot(field) => {
                let (_, slot) = self.index_fault(call, field);
                self.out.values.constant(slot)
            }
        })
    }

    fn check_texture(&self, call: &Call<'_>, binding: &Binding, id: HandleId) -> Result<()> {
        let needed = match binding.kind {
            BindingKind::Sampled(_) => wgpu::TextureUsages::TEXTURE_BINDING,
            _ => wgpu::TextureUsages::STORAGE_BINDING,
        };
        match self.region.slot(id)?.resource.shape() {
            Shape::Texture { usages, .. } if !usages.contains(needed) => {
                let problem =
                    format!("the texture has the usages {usages:?}; create it with {needed:?}");
                Err(self.binding_error(call, binding.source, problem))
            }
            _ => Ok(()),
        }
    }

    fn check_sampler(&self, call: &Call<'_>, binding: &Binding, id: HandleId) -> Result<()> {
        match (self.region.slot(id)?.resource.shape(), &binding.kind) {
            (Shape::Sampler { filters: true }, BindingKind::Sampler(textures))
                if !can_filter(self.gpu(), textures) =>
            {
                let problem = "it filters a texture that this device cannot filter; use a nearest \
                               sampler or `Rgba16Float`, or ask for the feature FLOAT32_FILTERABLE";
                Err(self.binding_error(call, binding.source, problem))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn binding_name(&self, call: &Call<'_>, source: Source) -> Arc<str> {
        let field = |index: usize| call.shader.spec.fields[index].name.as_str();
        match source {
            Source::Field(index) => field(index).into(),
            Source::Counter(index) => format!("the counter of {}", field(index)).into(),
            _ => "the source of a map".into(),
        }
    }

    pub(super) fn binding_error(
        &self,
        call: &Call<'_>,
        source: Source,
        problem: impl std::fmt::Display,
    ) -> Error {
        Error::layout(&self.path(call.label), &self.binding_name(call, source), problem)
    }
}

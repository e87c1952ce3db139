//! One dispatch: from a program and its layout to a variant and a step.

use std::sync::Arc;

use super::control::Gate;
use super::counts::Amount;
use super::launch::{Launch, Work};
use super::map::Recipe;
use super::resources::{Known, View};
use super::{Graph, Label, Value};
use crate::error::{Error, Result};
use crate::handle::{Handle, HandleId};
use crate::layout::{FieldKind, GLayout, Visitor};
use crate::plan::{Role, Step};
use crate::program::Extent;
use crate::shader::{
    Analysis, BindingCounts, Count, DefaultWorkgroup, FieldKey, Form, Shader, Variant, VariantKey,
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

    pub(super) fn default_workgroup(&self) -> DefaultWorkgroup {
        DefaultWorkgroup::within(self.gpu().limits())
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
        let checks = self.require_lengths(call)?;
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
            key.lavapipe = self.gpu().info().driver == "llvmpipe";
            key.workgroup = self.default_workgroup();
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
        let fits = |key: &VariantKey| {
            let BindingCounts { storage, uniform } = call.shader.binding_counts(key);
            storage <= limits.max_storage_buffers_per_shader_stage
                && uniform <= limits.max_uniform_buffers_per_shader_stage
        };
        let checked = self.checked_key(call, &key);
        let name = &self.out.labels.name(call.label);
        let key_of = |key: &VariantKey, (recipes, wide): (&[(usize, Arc<Recipe>)], bool)| {
            let mut key = VariantKey { wide, ..key.clone() };
            for (index, recipe) in recipes {
                key.fields[*index] =
                    FieldKey { fused: Some(recipe.fused.clone()), ..key.fields[*index] };
            }
            key
        };
        let ways = [(&recipes[..], true), (&recipes[..], false), (&[], true), (&[], false)];
        let tries = checked.iter().chain([&key]).flat_map(|key| ways.map(|way| (key, way)));
        let found = tries.map(|(key, way)| (key_of(key, way), way.0)).find(|(key, _)| fits(key));
        let (key, recipes) = found.unwrap_or((key, &[]));
        let leaves = recipes.iter().flat_map(|(_, recipe)| recipe.leaves.iter().cloned()).collect();
        let maps = recipes.iter().flat_map(|(_, recipe)| recipe.steps.iter().copied()).collect();
        Ok(Choice { variant: call.shader.variant(name, &key)?, leaves, maps })
    }
}

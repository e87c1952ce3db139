//! Maps, and the recipes by which consumers fuse them.
//!
//! A map is always added as a node that writes its result out. Its store also gets a recipe,
//! and a consumer that can use it binds the map's sources instead. If all do, the node is culled.

use std::sync::Arc;

use super::Graph;
use super::launch::Work;
use super::node::{Call, Operand};
use super::resources::{Known, View};
use crate::element::{GStruct, WgslType, stride_of};
use crate::error::Result;
use crate::handle::{GBuffer, Handle};
use crate::layout::{Field, FieldKind};
use crate::program::Expression;
use crate::shader::{Binding, Form, Fused, MAP_FIELDS, Shader, Spec};
use crate::wgsl::Piece;

/// Bounds the code in one load, which doubles with each map that reads the same buffer twice.
const MOST_FUSED_MAPS: usize = 16;

/// How to compute the items of a store from other stores.
#[derive(Debug)]
pub(super) struct Recipe {
    pub(super) fused: Arc<Fused>,
    pub(super) leaves: Vec<Operand>,
    /// The nodes that would write the maps out.
    pub(super) steps: Vec<usize>,
    item: WgslType,
    /// It holds while none of these stores, the map's own among them, is written again.
    versions: Vec<(usize, u64)>,
}

impl Graph<'_> {
    /// A buffer of `expression` for each item `x` of `input`, whose index is `i`.
    ///
    /// It is computed inside the loads of the `each` and `kernel` programs that read it, with no
    /// pass and no memory of its own. It is written out only if it is in the result, if a program
    /// writes it or needs a pointer to it, or if its source changes first.
    pub fn map<U: GStruct>(
        &mut self,
        input: GBuffer<impl GStruct>,
        expression: impl Into<Expression>,
    ) -> Result<GBuffer<U>> {
        let input = self.map_input(input)?;
        self.add_map(&[input], expression.into())
    }

    /// Like [`map`](Self::map), with the item of `second` as `y`. The result is as long as
    /// `first`, and `second` must be at least as long.
    pub fn map2<U: GStruct>(
        &mut self,
        first: GBuffer<impl GStruct>,
        second: GBuffer<impl GStruct>,
        expression: impl Into<Expression>,
    ) -> Result<GBuffer<U>> {
        let inputs = [self.map_input(first)?, self.map_input(second)?];
        self.add_map(&inputs, expression.into())
    }

    /// Makes the nodes from here on read `buffer` from memory if it is a [map](Self::map), so that
    /// it is computed once. That suits a costly map with many readers, and a map of floats whose
    /// readers must agree to the last bit. Any other buffer is left as it is.
    pub fn materialize<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<()> {
        let view = self.view_for(buffer, "materialize")?;
        let store = self.buffer(view).store;
        self.out.stores[store].recipe = None;
        Ok(())
    }

    fn map_input<T: GStruct>(&mut self, buffer: GBuffer<T>) -> Result<(View, WgslType)> {
        Ok((self.view_for(buffer, "map")?, WgslType::of::<T>()))
    }

    fn add_map<U: GStruct>(
        &mut self,
        inputs: &[(View, WgslType)],
        expression: Expression,
    ) -> Result<GBuffer<U>> {
        let (label, item) = (self.label(&"map".into()), WgslType::of::<U>());
        let shader = Shader::new(&self.path(label), map_spec(inputs, &item, &expression))?;
        let (first, items) = (inputs[0].0, self.amount(inputs[0].0));
        inputs[1..].iter().try_for_each(|(view, _)| self.require_items(*view, items, label))?;
        let mut uniforms = Vec::new();
        for (name, _, id) in &expression.uniforms {
            uniforms.push(self.operand(Handle::Uniform(*id), &|graph| {
                format!("`{name}` of node `{}`", graph.path(label))
            })?);
        }
        let result =
            View { buffer: self.made_like(stride_of::<U>(), first)?, stride: stride_of::<U>() };
        let buffers = inputs.iter().map(|(view, _)| *view).chain([result]).map(Operand::Buffer);
        let operands = buffers.chain(uniforms.iter().cloned()).collect();
        let step = self.emit(&Call {
            label,
            shader: &shader,
            work: Work::of(items),
            operands,
            gate: self.gate(),
            is_helper: false,
        })?;

        let store = self.buffer(result).store;
        if shader.is_movable() {
            let mut recipe = self.compose(&shader, inputs, item);
            recipe.leaves.extend(uniforms);
            recipe.steps.push(step);
            recipe.versions.push((store, self.version(store)));
            self.out.stores[store].recipe = Some(Arc::new(recipe));
        }
        Ok(GBuffer::new(self.new_handle(Known::Buffer(result.buffer))))
    }

    /// The recipe of `shader` over `inputs`, through the maps behind them where possible.
    fn compose(&self, shader: &Arc<Shader>, inputs: &[(View, WgslType)], item: WgslType) -> Recipe {
        let (mut parts, mut leaves, mut steps, mut versions) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (field, (view, ty)) in inputs.iter().enumerate() {
            let recipe = self
                .recipe(*view, ty)
                .filter(|recipe| steps.len() + recipe.steps.len() < MOST_FUSED_MAPS);
            if let Some(recipe) =
                recipe.filter(|recipe| shader.can_fuse(false, field, &recipe.fused))
            {
                parts.push(recipe.fused.clone());
                leaves.extend_from_slice(&recipe.leaves);
                steps.extend_from_slice(&recipe.steps);
                versions.extend_from_slice(&recipe.versions);
            } else {
                let store = self.buffer(*view).store;
                parts.push(Arc::new(Fused::Buffer(ty.clone())));
                leaves.push(Operand::Store(store));
                versions.push((store, self.version(store)));
            }
        }
        Recipe {
            fused: Arc::new(Fused::Map { shader: shader.clone(), inputs: parts }),
            leaves,
            steps,
            item,
            versions,
        }
    }

    fn recipe(&self, view: View, item: &WgslType) -> Option<&Arc<Recipe>> {
        let recipe = self.out.stores[self.buffer(view).store].recipe.as_ref()?;
        let is_current =
            recipe.versions.iter().all(|&(store, version)| self.version(store) == version);
        (is_current && recipe.item == *item).then_some(recipe)
    }

    /// The fields of `call` that can be computed in its loads, each with its recipe.
    pub(super) fn fusable(&self, call: &Call<'_>) -> Vec<(usize, Arc<Recipe>)> {
        let fields = &call.shader.spec.fields;
        let mut fusable = Vec::new();
        for (index, operand) in call.operands.iter().enumerate() {
            let (&Operand::Buffer(view), FieldKind::Buffer(item)) = (operand, &fields[index].kind)
            else {
                continue;
            };
            let Some(recipe) = self.recipe(view, item) else { continue };
            let conflicts = recipe
                .versions
                .iter()
                .any(|&(store, _)| self.may_write(call, self.resource(store)));
            if !conflicts && call.shader.can_fuse(self.has_subgroups(), index, &recipe.fused) {
                fusable.push((index, recipe.clone()));
            }
        }
        fusable
    }

    /// Whether `call` may bind `resource` as writable.
    fn may_write(&self, call: &Call<'_>, resource: usize) -> bool {
        let is = |store: Option<usize>| store.is_some_and(|store| self.resource(store) == resource);
        self.analysis(call).fields.iter().enumerate().any(|(index, facts)| {
            let counter =
                facts.writes_length.then(|| self.written_counter(call, index).ok()).flatten();
            (facts.binding.as_ref().is_some_and(Binding::is_exclusive)
                && is(self.store_of(&call.operands[index])))
                || is(counter.map(|(store, _)| store))
        })
    }
}

fn map_spec(inputs: &[(View, WgslType)], result: &WgslType, expression: &Expression) -> Spec {
    let [x, y, output] = MAP_FIELDS;
    let buffers = [x, y].into_iter().zip(inputs.iter().map(|(_, ty)| ty)).chain([(output, result)]);
    let buffers = buffers
        .map(|(name, ty)| Field { name: name.to_owned(), kind: FieldKind::Buffer(ty.clone()) });
    let uniforms = expression.uniforms.iter();
    let uniforms = uniforms
        .map(|(name, ty, _)| Field { name: name.clone(), kind: FieldKind::Uniform(ty.clone()) });
    let helpers = expression.helpers.iter().map(|text| Piece::new("helpers", text));
    let pieces =
        [Piece::new("expression", &expression.source)].into_iter().chain(helpers).collect();
    let (form, fields) = (Form::Map { inputs: inputs.len() }, buffers.chain(uniforms).collect());
    Spec { passed_to: expression.passed_to.clone(), ..Spec::new(form, fields, pieces) }
}

//! Computes maps in the loads of the programs that read them.

use std::rc::Rc;
use std::sync::Arc;

use crate::base::FastMap;
use crate::base::FieldKind;
use crate::base::arena::Arena;
use crate::base::element::WgslType;
use crate::ir::{
    BlockId, FusedLoad, Ir, Leaf, OpId, OpKind, Operand, ProgramRun, Sections, StoreId, Target,
};
use crate::schedule::ResourceId;
use crate::shader::{Form, Fused, ReadAt};

/// Bounds the code in one load, which doubles with each map that reads the same buffer twice.
const MOST_FUSED_MAPS: usize = 16;

/// Assumes that the IR has its blocks.
///
/// Leaves no `Materialize` op, and each program reading the sources of the maps that it can fuse.
/// A map's own op stays, and is dead code if all its readers have fused it.
pub(super) fn fuse_maps(ir: &mut Ir, target: &Target) {
    if ir.stores.values().any(|store| store.is_map) {
        let mut recipes = Recipes {
            by_store: FastMap::default(),
            versions: Arena::filled(ir.resource_count(), 0),
        };
        let writes_of_cycles = ir.writes_of_cycles();
        for op in ir.all_ops() {
            // An earlier turn may have written whatever a cycle writes.
            if let OpKind::CycleStart(cycle) = ir.ops[op].kind {
                writes_of_cycles[cycle].iter().for_each(|&written| recipes.versions[written] += 1);
            }
            visit(ir, target, op, &mut recipes);
        }
    }
    for block in ir.blocks.ids() {
        ir.blocks[block].ops.retain(|&op| !matches!(ir.ops[op].kind, OpKind::Materialize(_)));
    }
}

fn visit(ir: &mut Ir, target: &Target, id: OpId, recipes: &mut Recipes) {
    let effects = ir.effects(&ir.ops[id]);
    let resource = |store: StoreId| ir.stores[store].resource;
    let exclusive = effects.iter().filter(|effect| effect.is_exclusive);
    let exclusive = Vec::from_iter(exclusive.map(|effect| resource(effect.store)));
    let op = &mut ir.ops[id];
    match &mut op.kind {
        OpKind::Materialize(store) => {
            recipes.by_store.remove(store);
            ir.stores[*store].is_materialized = true;
        }
        OpKind::Run(run) => {
            run.fused = recipes.fusable_loads(run, target, &exclusive);
            let fits = |run: &ProgramRun| {
                let key = run.variant_key(target, op.block != BlockId::ROOT);
                target.can_fuse(run.shader.binding_counts(&key)) && can_bind_textures(run, target)
            };
            if !run.fused.is_empty() && !fits(run) {
                run.fused.clear();
            }
        }
        _ => {}
    }
    drop_loads_that_cannot_be_bound(ir, target, id);
    for effect in effects.iter().filter(|effect| effect.writes) {
        recipes.versions[ir.stores[effect.store].resource] += 1;
    }
    recipes.add_if_map(ir, id);
}

/// If the op `id` cannot take the large sources of its maps in sections, it reads those maps from memory.
fn drop_loads_that_cannot_be_bound(ir: &mut Ir, target: &Target, id: OpId) {
    let OpKind::Run(run) = &ir.ops[id].kind else { return };
    let is_small = |leaf: &Leaf| match *leaf {
        Leaf::Buffer { store, .. } => target.can_bind_whole(&ir.stores[store]),
        _ => true,
    };
    if run.leaves().all(is_small) || Sections::of(ir, target, &ir.ops[id]).is_ok() {
        return;
    }
    let kept = run.fused.iter().filter(|load| load.leaves.iter().all(is_small)).cloned().collect();
    if let OpKind::Run(run) = &mut ir.ops[id].kind {
        run.fused = kept;
    }
}

/// Whether the device can bind the textures and samplers of `run` together with those of its maps.
fn can_bind_textures(run: &ProgramRun, target: &Target) -> bool {
    let textures = run.operands.iter().filter(|it| matches!(it, Operand::Texture(_))).count()
        + run.leaves().filter(|it| matches!(it, Leaf::Texture(_))).count();
    let samplers = run.operands.iter().filter(|it| matches!(it, Operand::Sampler { .. })).count()
        + run.leaves().filter(|it| matches!(it, Leaf::Sampler(_))).count();
    textures <= target.limits.max_sampled_textures_per_shader_stage as usize
        && samplers <= target.limits.max_samplers_per_shader_stage as usize
}

/// How to compute the items of a map from other stores.
struct MapRecipe {
    expression: Arc<Fused>,
    leaves: Vec<Leaf>,
    maps: Vec<OpId>,
    item: WgslType,
    /// It holds while none of these resources, the map's own among them, is written again.
    versions: Vec<(ResourceId, u32)>,
}

struct Recipes {
    by_store: FastMap<StoreId, Rc<MapRecipe>>,
    /// How often each resource has been written so far.
    versions: Arena<ResourceId, u32>,
}

impl Recipes {
    /// The recipe for what a field of `run` holds now, if that is a map with the field's type.
    fn for_field(&self, run: &ProgramRun, field: usize) -> Option<&Rc<MapRecipe>> {
        let recipe = self.by_store.get(&run.buffer(field)?.store)?;
        let is_current =
            recipe.versions.iter().all(|&(resource, version)| self.versions[resource] == version);
        (is_current && recipe.item == *item_of(run, field)).then_some(recipe)
    }

    /// The loads that `run` can compute, given the resources that it binds as writable.
    fn fusable_loads(
        &self,
        run: &ProgramRun,
        target: &Target,
        exclusive: &[ResourceId],
    ) -> Vec<FusedLoad> {
        let load = |field: usize| {
            let recipe = self.for_field(run, field)?;
            let conflicts =
                recipe.versions.iter().any(|(resource, _)| exclusive.contains(resource));
            let is_legal = !conflicts
                && run.analysis.fields[field].binding.is_some()
                && run.shader.can_fuse(target.has_subgroups(), field, &recipe.expression);
            is_legal.then(|| FusedLoad {
                field,
                expression: recipe.expression.clone(),
                leaves: recipe.leaves.clone(),
                maps: recipe.maps.clone(),
            })
        };
        (0..run.operands.len()).filter_map(load).collect()
    }

    /// Notes the recipe of the op `id`, through the maps behind its inputs where possible.
    fn add_if_map(&mut self, ir: &Ir, id: OpId) {
        let OpKind::Run(run) = &ir.ops[id].kind else { return };
        let Form::Map { inputs } = run.shader.spec.form else { return };
        if !run.shader.is_movable() {
            return;
        }
        let buffer = |field| run.buffer(field).expect("a map's first fields are buffers");
        let version_of = |field| {
            let resource = ir.stores[buffer(field).store].resource;
            (resource, self.versions[resource])
        };
        let (mut parts, mut leaves, mut maps) = (Vec::new(), Vec::new(), Vec::new());
        let mut versions = vec![version_of(inputs)];
        for field in 0..inputs {
            let (recipe, at) = (self.for_field(run, field), run.shader.spec.map_reads_at(field));
            let recipe =
                recipe.filter(|recipe| run.shader.can_fuse(false, field, &recipe.expression));
            match recipe.filter(|recipe| maps.len() + recipe.maps.len() < MOST_FUSED_MAPS) {
                Some(recipe) => {
                    parts.push(recipe.expression.clone());
                    leaves.extend(recipe.leaves.iter().map(|leaf| seen_through(leaf, at)));
                    maps.extend_from_slice(&recipe.maps);
                    versions.extend_from_slice(&recipe.versions);
                }
                None => {
                    parts.push(Arc::new(Fused::Buffer(item_of(run, field).clone())));
                    leaves.push(Leaf::Buffer {
                        store: buffer(field).store,
                        reach: buffer(field).reach,
                        at,
                    });
                    versions.push(version_of(field));
                }
            }
        }
        for operand in &run.operands {
            match *operand {
                Operand::Uniform(ref data) => leaves.push(Leaf::Uniform(data.clone())),
                Operand::Texture(texture) => {
                    let resource = ir.stores[texture.store].resource;
                    versions.push((resource, self.versions[resource]));
                    leaves.push(Leaf::Texture(texture));
                }
                Operand::Sampler { id, .. } => leaves.push(Leaf::Sampler(id)),
                Operand::Buffer(_) | Operand::Length(_) => {}
            }
        }
        maps.push(id);
        let expression = Arc::new(Fused::Map { shader: run.shader.clone(), inputs: parts });
        let recipe =
            MapRecipe { expression, leaves, maps, item: item_of(run, inputs).clone(), versions };
        self.by_store.insert(buffer(inputs).store, Rc::new(recipe));
    }
}

/// `leaf` of an inner map, as a leaf of an outer map that reads the inner one `at` this item.
fn seen_through(leaf: &Leaf, at: ReadAt) -> Leaf {
    match (leaf, at) {
        (&Leaf::Buffer { store, reach, .. }, ReadAt::FirstItem) => {
            Leaf::Buffer { store, reach, at }
        }
        _ => leaf.clone(),
    }
}

fn item_of(run: &ProgramRun, field: usize) -> &WgslType {
    match &run.shader.spec.fields[field].kind {
        FieldKind::Buffer(item) => item,
        _ => unreachable!("a buffer is bound to a buffer field"),
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::Sketch;
    use crate::trace::View;

    const COPY: &str = "b[i] = a[i];";

    /// An input, a map of a map of it, and an output.
    fn two_maps() -> (Sketch, [View; 3]) {
        let mut sketch = Sketch::new();
        let (input, output) = (sketch.buffer("input", 4), sketch.buffer("output", 4));
        let doubled = sketch.map("doubled", input, "2u * x");
        let odd = sketch.map("odd", doubled, "x + 1u");
        (sketch, [input, odd, output])
    }

    #[test]
    fn a_chain_of_maps_is_computed_in_its_reader() {
        let (mut sketch, [_, odd, output]) = two_maps();
        sketch.each("read", COPY, &[odd, output]);
        sketch.assert_after("dead_code", &["run read(map(input), output) over 4"]);
    }

    #[test]
    fn all_that_is_behind_a_value_is_read_at_its_first_item() {
        let (mut sketch, [input, odd, output]) = two_maps();
        let shares = sketch.map_with_value("shares", input, odd, "x / value");
        sketch.each("read", COPY, &[shares, output]);
        sketch.assert_after("dead_code", &["run read(map(input, input[0]), output) over 4"]);
    }

    #[test]
    fn a_map_is_written_out_if_its_source_changes_first() {
        let (mut sketch, [input, odd, output]) = two_maps();
        sketch.each("change", "a[i] = 0u;", &[input]);
        sketch.each("read", COPY, &[odd, output]);
        sketch.assert_after(
            "dead_code",
            &[
                "run map#2(map(input), odd) over 4",
                "run change(input) over 4",
                "run read(odd, output) over 4",
            ],
        );
    }

    #[test]
    fn a_map_is_written_out_for_a_reader_that_writes_its_source() {
        let (mut sketch, [input, odd, _]) = two_maps();
        sketch.each("read", COPY, &[odd, input]);
        sketch.assert_after(
            "dead_code",
            &["run map#2(map(input), odd) over 4", "run read(odd, input) over 4"],
        );
    }
}

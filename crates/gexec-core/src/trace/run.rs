//! Traces one dispatch of a program, and checks its operands against the program and the device.

use std::fmt::Display;
use std::sync::Arc;

use super::lengths::{self, NOT_COUNTED};
use super::{Builder, View, memory, textures};
use crate::base::error::{Error, Limit, Result};
use crate::ir::{
    Amount, Buffer, BufferId, BufferOperand, Effect, Failure, Growth, Ir, Label, Op, OpId, OpKind,
    OpOrigin, Operand, Part, ProgramRun, Sections, TextureOperand, Tiling, UniformData, Value, Via,
    Work,
};
use crate::schedule::Role;
use crate::shader::{Binding, BindingKind, FieldFacts, Form, Shader};

/// Leaves room for the last workgroup's indices to pass the end without wrapping.
pub(crate) const ITEM_LIMIT: Limit = Limit {
    name: "the item limit",
    allowed: (1 << 32) - (1 << 16),
    cure: "split the work over several nodes",
};

/// What a field of a program is given, before its length is taken.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Buffer(View),
    Length(View),
    Other(Operand),
}

/// Appends a dispatch of `shader`, with one of `arguments` for each field.
pub(crate) fn add(
    builder: &mut Builder,
    label: Label,
    shader: &Arc<Shader>,
    over: Work,
    arguments: Vec<Argument>,
) -> Result<()> {
    let analysis = shader.analysis(builder.target.has_subgroups());
    let items = over.items(&mut builder.ir.values);
    let mut operands = Vec::with_capacity(arguments.len());
    for (index, (argument, facts)) in arguments.into_iter().zip(&analysis.fields).enumerate() {
        let field = FieldUse { label, shader, index, facts, over, items };
        operands.push(field.operand(builder, argument)?);
    }
    let mut checks = Vec::new();
    for (index, (operand, facts)) in operands.iter().zip(&analysis.fields).enumerate() {
        if let Operand::Buffer(buffer) = operand {
            let field = FieldUse { label, shader, index, facts, over, items };
            checks.extend(field.length_to_check(builder, buffer));
        }
    }
    let mut run = ProgramRun::new(shader, &builder.target, over, operands);
    if analysis.reads_iteration {
        run.iteration = builder.ir.values.iteration(builder.loop_depth, builder.iteration);
    }
    let op = builder.op(label, OpOrigin::User, OpKind::Run(run));
    let effects = check(builder, &op, over)?;
    let mut check_ops = Vec::new();
    for check in checks {
        check_ops.extend(match check {
            LengthCheck::Length { needed, found, failure } => {
                lengths::require(builder, needed, found, failure, Vec::new())?
            }
            LengthCheck::Capacity { needed, buffer } => {
                lengths::require_capacity(builder, buffer, needed)?
            }
        });
    }
    let op = builder.append(op, &effects);
    for check in check_ops {
        builder.ir.ops[check].role = Role::Accompany(op);
    }
    Ok(())
}

/// The operand of a field that is a length.
pub(super) fn as_uniform(builder: &mut Builder, length: Amount) -> Operand {
    match length {
        Amount::Host(items) => Operand::Uniform(UniformData::Words(vec![items])),
        Amount::Gpu(count) => Operand::Length(builder.snapshot(count)),
    }
}

/// Appends `op` if the device can bind and launch it.
pub(super) fn append_checked(builder: &mut Builder, op: Op, work: Work) -> Result<OpId> {
    let effects = check(builder, &op, work)?;
    Ok(builder.append(op, &effects))
}

/// Checks that the device can bind and launch `op`, and gives its effects.
fn check(builder: &mut Builder, op: &Op, work: Work) -> Result<Vec<Effect>> {
    builder.size.add_node()?;
    check_launch(builder, op, work)?;
    let effects = builder.ir.effects(op);
    let is_bound = |effect: &&Effect| matches!(effect.via, Via::Field(_) | Via::Counter(_));
    for (index, effect) in effects.iter().enumerate().filter(|(_, effect)| is_bound(effect)) {
        let ir = &mut builder.ir;
        let resource = ir.stores[effect.store].resource;
        let clashes = |earlier: &&Effect| {
            ir.stores[earlier.store].resource == resource
                && (earlier.is_exclusive || effect.is_exclusive)
                && earlier.reach.conflicts_with(effect.reach)
        };
        if let Some(earlier) = effects[..index].iter().filter(is_bound).find(clashes) {
            let [first, second] = [earlier, effect].map(|effect| op.kind.binding_name(effect.via));
            return Err(Error::Aliased { node: ir.labels.path(op.label), first, second });
        }
        let store = &mut ir.stores[effect.store];
        if store.first_use.is_none() {
            let name = builder.naming.binding_name(&op.kind, effect.via);
            store.first_use = Some((op.label, name));
        }
    }
    let (ir, target) = (&builder.ir, &builder.target);
    if !effects.iter().all(|effect| target.can_bind_whole(&ir.stores[effect.store])) {
        // A map that all its readers fuse is never bound. `codegen` checks the other maps.
        Sections::of_single(ir, target, op, |store| !ir.stores[store].is_map)?;
    }
    Ok(effects)
}

fn check_launch(builder: &mut Builder, op: &Op, work: Work) -> Result<()> {
    let (node, tiling) = (op.label, Tiling::of(&op.kind, &builder.target));
    if is_surely_within_limits(builder, tiling, work) {
        return Ok(());
    }
    let require_within = |builder: &mut Builder, needed, limit: Limit, unit| {
        if builder.ir.values.as_constant(needed).is_some_and(|needed| needed <= limit.allowed) {
            return Ok(());
        }
        let allowed = builder.ir.values.constant(limit.allowed);
        let failure = Failure::Limit { node, limit, unit };
        lengths::require_on_host(builder, needed, allowed, op.enabled, failure)
    };
    let is_too_large = |store| !builder.target.can_bind_whole(&builder.ir.stores[store]);
    let counts_words_by_section = matches!(op.kind,
        OpKind::Fill { destination, .. } | OpKind::Copy { destination, .. }
            if is_too_large(destination.store));
    match work.items(&mut builder.ir.values) {
        Some(_) if counts_words_by_section => {}
        Some(items) => {
            let most = items.upper_bound(&mut builder.ir.values);
            require_within(builder, most, ITEM_LIMIT, "items")?;
        }
        None if tiling.is_guarded => {
            let problem = "only a whole shader takes a number of workgroups; run it over items";
            return Err(Error::invalid(
                format!("node `{}`", builder.ir.labels.path(node)),
                problem,
            ));
        }
        None => {}
    }
    // The GPU checks the workgroups of a whole shader whose items it counts.
    if !tiling.is_guarded && matches!(work, Work::Counted(_)) {
        return Ok(());
    }
    let workgroups = tiling.workgroups(work, &mut builder.ir.values);
    let limit = builder.target.workgroup_limit(tiling.is_guarded);
    let shape = tiling.shape(workgroups, &mut builder.ir.values);
    shape.into_iter().try_for_each(|side| require_within(builder, side, limit, "workgroups"))
}

/// Whether `work` is a list of items that the device can launch in one row, whatever its length in a
/// run. That is the usual case, and it needs no requirement.
fn is_surely_within_limits(builder: &Builder, tiling: Tiling, work: Work) -> bool {
    let most_items = match work {
        Work::Grid([items, Value::ONE, Value::ONE]) => builder.ir.values.upper_bound(items),
        Work::Counted(count) if !count.is_scaled() => builder.ir.values.upper_bound(count.bound),
        _ => None,
    };
    most_items.is_some_and(|items| {
        let workgroups = items.div_ceil(tiling.tile[0].into()).max(tiling.least_workgroups.into());
        items <= ITEM_LIMIT.allowed && workgroups <= builder.target.workgroup_limit(false).allowed
    })
}

enum LengthCheck {
    /// A run fails with `failure` if `needed` passes `found`.
    Length { needed: Amount, found: Amount, failure: Failure },
    /// A run reports an overflow if `needed` passes the capacity of `buffer`, which can grow.
    Capacity { needed: Amount, buffer: BufferId },
}

/// The buffer that `operand` is all of, if growing can give it more room.
fn growable_buffer(ir: &Ir, operand: &BufferOperand) -> Option<BufferId> {
    ir.stores[operand.store].own_buffer.filter(|&own| {
        let Buffer { stride, capacity, .. } = ir.buffers[own];
        (stride, capacity) == (operand.stride, operand.capacity)
            && ir.growth_of(own) != Growth::Impossible
    })
}

/// One field of a program in one dispatch.
struct FieldUse<'a> {
    label: Label,
    shader: &'a Shader,
    index: usize,
    facts: &'a FieldFacts,
    over: Work,
    /// The items that the dispatch runs over.
    items: Option<Amount>,
}

impl FieldUse<'_> {
    fn operand(&self, builder: &mut Builder, argument: Argument) -> Result<Operand> {
        Ok(match argument {
            Argument::Buffer(view) => Operand::Buffer(self.buffer(builder, view)?),
            Argument::Length(view) => {
                let length = builder.length(view);
                as_uniform(builder, length)
            }
            Argument::Other(Operand::Texture(texture)) => {
                Operand::Texture(self.texture(builder, texture)?)
            }
            Argument::Other(operand) => self.check_sampler(builder, &operand).map(|()| operand)?,
        })
    }

    fn buffer(&self, builder: &mut Builder, view: View) -> Result<BufferOperand> {
        let (buffer, facts) = (builder.buffer(view), self.facts);
        if facts.writes_length && (buffer.counter().is_none() || buffer.stride != view.stride) {
            let problem = match buffer.counter() {
                Some(_) => "it is a cast, and its counter counts items of another size",
                None => NOT_COUNTED,
            };
            return Err(
                self.error(builder, format!("the program changes its length, but {problem}"))
            );
        }
        let length = builder.length(view);
        let is_whole_shader = self.shader.spec.form == Form::Whole;
        let reach = match buffer.counter().is_some() || facts.reads_capacity {
            true => builder.all_items(view),
            false => Part::Words(builder.scaled(length, view.stride, 4)),
        };
        let operand = BufferOperand {
            store: buffer.store,
            stride: view.stride,
            capacity: builder.capacity(view),
            length,
            counter: builder.counter(view),
            reach,
            overwrites: self.overwritten(builder, view, length),
        };
        if let Some(binding) = facts.binding.as_ref().filter(|_| is_whole_shader) {
            self.require_room_for_binding(builder, &operand, binding)?;
        }
        Ok(operand)
    }

    /// The part of `view` that the program is promised or proved to write.
    fn overwritten(&self, builder: &mut Builder, view: View, length: Amount) -> Option<Part> {
        let facts = self.facts;
        let is_whole_counted = memory::is_whole_counted_buffer(builder, view);
        let items = match self.items {
            _ if !facts.writes => return None,
            // The program may set any length, so the promise is about no known number of items.
            _ if facts.declared_full && builder.buffer(view).counter().is_some() => {
                return is_whole_counted.then_some(Part::Counted);
            }
            _ if facts.declared_full => length,
            Some(items) if facts.writes_every_item && !facts.reads => items,
            _ => return None,
        };
        // If the write is in the branches of an `if`, nothing checks that the buffer is long enough.
        let items = match (items, length) {
            _ if facts.touches_every_item || items == length => items,
            (Amount::Host(a), Amount::Host(b)) => Amount::Host(builder.ir.values.min(a, b)),
            _ => return None,
        };
        if is_whole_counted && items == length && !facts.writes_length {
            return Some(Part::Counted);
        }
        Some(Part::Words(builder.scaled(items, view.stride, 4)))
    }

    /// A buffer of which an `each` program touches item `i` must be as long as the domain.
    fn length_to_check(
        &self,
        builder: &mut Builder,
        buffer: &BufferOperand,
    ) -> Option<LengthCheck> {
        // A map checks its inputs itself, because its op is dead if it is fused.
        let applies = self.shader.spec.form == Form::Each && self.facts.touches_every_item;
        let needed = self.items.filter(|&items| applies && items != buffer.length)?;
        // A counted buffer can be written up to its capacity, and have its length set afterwards.
        let only_writes = self.facts.writes && !self.facts.reads;
        let found = match buffer.counter {
            Some(_) if only_writes => match growable_buffer(&builder.ir, buffer) {
                Some(buffer) => return Some(LengthCheck::Capacity { needed, buffer }),
                None => Amount::Host(builder.ir.values.constant(buffer.capacity)),
            },
            _ => buffer.length,
        };
        Some(LengthCheck::Length { needed, found, failure: self.too_short() })
    }

    /// A whole shader binds at least one item, or all of a fixed-size variable.
    fn require_room_for_binding(
        &self,
        builder: &mut Builder,
        buffer: &BufferOperand,
        binding: &Binding,
    ) -> Result<()> {
        let enabled = builder.enabled();
        let values = &mut builder.ir.values;
        let found = match buffer.length {
            Amount::Host(items) if binding.measured => items,
            _ if binding.is_open_array => return Ok(()),
            _ => values.constant(buffer.capacity),
        };
        let needed = values.constant(binding.min_bytes.div_ceil(buffer.stride.into()));
        let workgroups =
            Tiling::of_program(self.shader, &builder.target).workgroups(self.over, values);
        let has_work = values.volume(workgroups);
        let enabled = values.product(enabled, has_work);
        lengths::require_on_host(builder, needed, found, enabled, self.too_short())
    }

    fn texture(&self, builder: &Builder, texture: TextureOperand) -> Result<TextureOperand> {
        let Some(binding) = &self.facts.binding else { return Ok(texture) };
        let whole = builder.ir.stores[texture.store].desc();
        let features = builder.target.features;
        if let Some(problem) = textures::why_not_bound(whole, texture.view, binding, features) {
            return Err(self.error(builder, problem));
        }
        let reaches = |(side, texels): (Value, u32)| {
            builder.ir.values.as_constant(side).is_some_and(|side| side >= texels.into())
        };
        let is_proved = matches!(self.over, Work::Grid(grid)
            if self.facts.writes_every_item
                && grid.into_iter().zip(texture.view.grid(whole)).all(reaches));
        let is_overwritten = self.facts.writes && (self.facts.declared_full || is_proved);
        Ok(TextureOperand { is_overwritten, ..texture })
    }

    fn check_sampler(&self, builder: &Builder, operand: &Operand) -> Result<()> {
        let kind = self.facts.binding.as_ref().map(|binding| &binding.kind);
        let (Operand::Sampler { filters: true, .. }, Some(BindingKind::Sampler(sampled))) =
            (operand, kind)
        else {
            return Ok(());
        };
        let problem = match sampled.iter().find(|ty| !ty.is_filterable(builder.target.features)) {
            None => return Ok(()),
            Some(ty) if ty.format.has_depth_aspect() || ty.scalar() != "f32" => {
                "it filters a texture of depths or integers; use a nearest sampler, or for depths \
                 a `GComparisonSampler`"
            }
            Some(_) => {
                "it filters a texture that this device cannot filter; use a nearest sampler or \
                 `Rgba16Float`, or ask for the feature FLOAT32_FILTERABLE"
            }
        };
        Err(self.error(builder, problem))
    }

    fn name(&self) -> &str {
        &self.shader.spec.fields[self.index].name
    }

    fn too_short(&self) -> Failure {
        Failure::TooShort { node: self.label, binding: self.name().into() }
    }

    fn error(&self, builder: &Builder, problem: impl Display) -> Error {
        Error::layout(&builder.ir.labels.path(self.label), self.name(), problem)
    }
}

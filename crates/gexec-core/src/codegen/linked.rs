//! The node of a linked op: its members' own variants, linked into one, and their arguments, shared.

use indexmap::IndexSet;

use super::bindings::{Binder, Bound, first_word, storage, uniform};
use super::sections::Windows;
use super::{Arg, Dispatch, Node, UniformBinding, UniformId, calls};
use crate::base::FastMap;
use crate::base::arena::Interner;
use crate::base::error::Result;
use crate::ir::{
    Cycle, Driver, Ir, Launch, Linked, OpId, OpKind, STATUS, Section, Stage, StoreId, Target,
    UniformData, Value,
};
use crate::schedule::CycleId;
use crate::shader::{
    BindingKind, Hook, Linkage, LinkedDriver, LinkedPart, LinkedRegister, LinkedStage, Place,
    Source, Turns, VariantKey,
};

/// What one slot of a linked module is bound to.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    Store(StoreId),
    Uniform(UniformData),
}

/// The node for `op`, which is `linked`, over all its items or one `section`. `nothing` is an empty store.
pub(super) fn bind(
    ir: &mut Ir,
    target: &Target,
    op: OpId,
    linked: &Linked,
    section: Option<Section>,
    nothing: StoreId,
    uniforms: &mut Interner<UniformId, UniformBinding>,
) -> Result<Node> {
    let (slots, offsets, words) = Default::default();
    let mut linker =
        Linker { ir, target, op, linked, section, nothing, slots, offsets, words, pieces: 0 };
    let stages = linked.stages.iter().map(|stage| linker.stage(stage)).collect::<Result<_>>()?;
    let driver = match linked.driver {
        Driver::Own(division) => LinkedDriver::Own(division),
        Driver::Host(host) => LinkedDriver::Host(linker.host(host)?),
    };
    let turns = linked.cycle.map(|cycle| linker.turns(cycle));
    let Linker { ir, slots, offsets, words, .. } = linker;
    let is_writable = |slot: &Slot| {
        linked
            .effects
            .iter()
            .any(|effect| *slot == Slot::Store(effect.store) && effect.is_exclusive)
    };
    let linkage = Linkage {
        stages,
        driver,
        turns,
        writable_slots: slots.iter().map(is_writable).collect(),
        most_workgroups_per_dimension: target.limits.max_compute_workgroups_per_dimension,
        is_browser: target.is_browser,
        is_lavapipe: target.is_lavapipe,
        keeps_reads_apart: target.keeps_reads_apart,
    };
    let label = ir.ops[op].label;
    let variant = linkage.variant(ir.labels.name(label))?;
    let mut args = Vec::with_capacity(variant.bindings.len());
    for binding in &variant.bindings {
        let Source::Slot(slot) = binding.source else {
            args.push(uniform(ir, uniforms, binding, UniformData::Words(words.clone())));
            continue;
        };
        args.push(match slots[slot] {
            Slot::Uniform(ref data) => uniform(ir, uniforms, binding, data.clone()),
            Slot::Store(STATUS) => Arg::Status,
            Slot::Store(store) if binding.kind == BindingKind::Uniform => first_word(ir, store),
            Slot::Store(store) => {
                let offset = offsets.get(&slot).copied().unwrap_or(0);
                storage(ir, target, op, binding, store, offset)
            }
        });
    }
    let (launch, enabled) = (ir.ops[op].launch.expect("its pass launches it"), ir.ops[op].enabled);
    Ok(Node::new(op, None, Some(variant), Dispatch { args, launch, enabled }))
}

struct Linker<'a> {
    ir: &'a mut Ir,
    target: &'a Target,
    op: OpId,
    linked: &'a Linked,
    section: Option<Section>,
    nothing: StoreId,
    slots: IndexSet<Slot>,
    /// The first byte that is bound of each slot that is a window of its store.
    offsets: FastMap<usize, u64>,
    /// The words of all pieces so far, and how many pieces those are.
    words: Vec<Value>,
    pieces: usize,
}

impl Linker<'_> {
    fn stage(&mut self, stage: &Stage) -> Result<LinkedStage> {
        let parts = stage.members.iter().map(|&member| self.member(member, stage));
        let parts = parts.collect::<Result<_>>()?;
        let registers = stage.registers.iter().map(|register| {
            let slot = self.slot(register.store);
            let offset = slot.and_then(|slot| self.offsets.get(&slot).copied());
            let window_start = offset.map(|offset| self.ir.values.constant(offset / 4));
            LinkedRegister {
                window_start: window_start.map(|start| self.piece(&[start])),
                words: register.words,
                loaded_from: slot.filter(|_| register.is_loaded),
                stored_to: slot.filter(|_| register.is_stored),
            }
        });
        let registers = registers.collect();
        let first = &self.ir.ops[stage.members[0]];
        let (gate, enabled, work) = (self.ir.gate_of(first), first.enabled, first.kind.work());
        let (gate, invocations) = match self.linked.driver {
            Driver::Own(division) if self.linked.is_serial() => (gate, division.workgroup[0]),
            Driver::Own(_) => (gate, 0),
            Driver::Host(_) => (None, 0),
        };
        let most_items = work.map_or(Some(1), |work| work.most_items(&self.ir.values));
        let rows: u32 = if stage.is_unrolled { 4 } else { 1 };
        Ok(LinkedStage {
            parts,
            registers,
            gate: gate.and_then(|flag| self.slot(flag)),
            enabled: (enabled != self.ir.ops[self.op].enabled).then(|| self.piece(&[enabled])),
            follows_barrier: stage.follows_barrier,
            is_split: self.section.is_some(),
            rows,
            fits_in_rows: most_items.is_some_and(|items| items <= (rows * invocations).into()),
        })
    }

    fn turns(&mut self, cycle: CycleId) -> Turns {
        let Cycle { turns, state, .. } = self.ir.cycles[cycle];
        Turns { most: self.piece(&[turns]), state: state.and_then(|state| self.slot(state)) }
    }

    fn member(&mut self, op: OpId, stage: &Stage) -> Result<LinkedPart> {
        let register = |store| stage.registers.iter().position(|register| register.store == store);
        let key = |key| VariantKey { browser: false, ..key };
        let part = self.part(op, None, key, |store| register(store).map(Place::Register))?;
        Ok(LinkedPart { is_filtered: stage.filtered.contains(&op), ..part })
    }

    fn host(&mut self, op: OpId) -> Result<LinkedPart> {
        let (linked, host) = (self.linked, &self.ir.ops[op]);
        // The arguments of an indirect dispatch are zero under a closed gate.
        let gate = self.ir.gate_of(host).filter(|_| matches!(host.launch, Some(Launch::Direct(_))));
        let hook = |store| {
            let stage = linked.stages.iter().position(|stage| stage.hooked.contains(&store))?;
            let registers = &linked.stages[stage].registers;
            let register = registers.iter().position(|register| register.store == store)?;
            Some(Place::Hook(Hook { stage, register }))
        };
        self.part(op, gate, |key| VariantKey { wide: true, ..key }, hook)
    }

    /// `op` in the variant that `adjust` makes of its usual key. `special` gives the places of the
    /// stores that it does not reach in memory.
    fn part(
        &mut self,
        op: OpId,
        gate: Option<StoreId>,
        adjust: impl FnOnce(VariantKey) -> VariantKey,
        special: impl Fn(StoreId) -> Option<Place>,
    ) -> Result<LinkedPart> {
        let mut run = calls::as_member(self.ir, self.target, op, self.nothing);
        // Within the module's own loop, the shader adds the turns to the number of the first.
        let own_cycle =
            self.linked.cycle.filter(|&own| self.ir.values.cycle_of(run.iteration) == Some(own));
        if own_cycle.is_some() {
            run.iteration = self.ir.values.constant(self.ir.values.estimate(run.iteration));
        }
        let windows = Windows::of(self.ir, self.target, &run, self.section);
        for &(source, used) in &windows.buffers {
            let slot = self.slot(used.store);
            self.offsets.extend(slot.map(|slot| (slot, windows.offset(self.target, source))));
        }
        let key = windows.added_to(run.variant_key(self.target, gate.is_some()));
        let key = adjust(VariantKey { lavapipe: false, ..key });
        let variant = run.shader.variant(self.ir.labels.name(self.ir.ops[op].label), &key)?;
        let mut places = Vec::with_capacity(variant.bindings.len());
        for binding in &variant.bindings {
            let mut binder = Binder {
                ir: self.ir,
                target: self.target,
                run: &run,
                gate,
                windows: &windows,
                words: &variant.words,
            };
            places.push(match binder.resolve(binding) {
                Bound::Storage(store) => special(store)
                    .or_else(|| self.slot(store).map(Place::Slot))
                    .unwrap_or(Place::Nothing),
                Bound::FirstWord(store) => {
                    self.slot(store).map_or(Place::Nothing, Place::FirstWord)
                }
                Bound::Uniform(UniformData::Words(words)) => Place::Piece(self.piece(&words)),
                Bound::Uniform(data) => Place::Slot(self.slots.insert_full(Slot::Uniform(data)).0),
                Bound::Texture(_) | Bound::Sampler(_) => unreachable!("no member has textures"),
            });
        }
        Ok(LinkedPart {
            shader: run.shader.clone(),
            variant,
            form: run.shader.spec.item_form,
            rank: run.shader.spec.rank,
            places,
            is_built_in: !matches!(self.ir.ops[op].kind, OpKind::Run(_)),
            is_filtered: false,
            iterations_in_turn: own_cycle.map_or(0, |cycle| self.ir.cycles[cycle].period),
            zero: self.piece(&[Value::ZERO]),
        })
    }

    /// The slot of `store`, unless the linked op does not bind it.
    fn slot(&mut self, store: StoreId) -> Option<usize> {
        let mut bound = self.linked.effects.iter().map(|effect| effect.store);
        let store = bound.find(|&bound| self.ir.is_same_memory(bound, store))?;
        Some(self.slots.insert_full(Slot::Store(store)).0)
    }

    fn piece(&mut self, words: &[Value]) -> usize {
        self.words.extend(words);
        self.words.resize(self.words.len().next_multiple_of(4), Value::ZERO);
        self.pieces += 1;
        self.pieces - 1
    }
}

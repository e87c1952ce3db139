//! What the host does to plans.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::execute::execute;
use super::memory::Growth;
use super::record::{Scope, record};
use super::steps::{Recording, Step};
use super::{Command, Defined, Oracle, Overflow, Undefined, as_input, doubled, require};
use crate::action::{FIRST_FACTOR, PlanAction, Via};
use crate::script::{Name, Script};

/// `grow` is left out where a buffer needs more words than this.
const MOST_GROWTH: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub script: Rc<Script>,
    /// The capacities that `grow` gave to counted transients.
    pub grown: BTreeMap<Name, usize>,
    pub loop_limits: BTreeMap<Name, u32>,
    /// The node of each tap.
    pub taps: BTreeMap<Name, Name>,
    pub last_overflows: Option<Vec<Overflow>>,
    /// The overflows that `grow_to_demand` has yet to see.
    pub demand: Vec<Overflow>,
    grows_by_itself: bool,
    /// The factor of `Assign` in the last good edit of its file.
    edited_factor: Option<u32>,
    /// The capacities of its inputs when it was last built, unless it may be built again anyway.
    input_capacities: Option<Vec<usize>>,
}

impl Plan {
    pub(super) fn factor(&self) -> u32 {
        self.edited_factor.unwrap_or(FIRST_FACTOR)
    }
}

impl Oracle {
    pub(super) fn apply_to_plan(&mut self, name: Name, action: &PlanAction) -> Defined<()> {
        match *action {
            PlanAction::Compile(ref script) => {
                let (script, grows_by_itself) = (script.clone(), self.grows_automatically);
                self.plans.insert(name, Plan { script, grows_by_itself, ..Plan::default() });
                let inputs = self.inputs(name, Via::Queue)?;

                return self.build(name, inputs).map(drop);
            }
            PlanAction::Run(via) => {
                self.grow_by_itself(name)?;
                let is_any_open = self.require_no_open_encoder().is_err();
                let inputs = self.inputs(name, via)?;
                let is_built = self.plan(name)?.input_capacities == Some(capacities(&inputs));
                require(is_built || !is_any_open)?;
                let recording = self.build(name, inputs)?;
                for (&result, view) in &recording.results {
                    self.require_agreed_length(result, view, via)?;
                }
                return self.enqueue(via, Command::Run(self.ticket, Rc::new(recording)));
            }
            PlanAction::RunToEnd(_) => {
                return self.apply_to_plan(name, &PlanAction::Run(Via::Queue));
            }
            PlanAction::LimitLoop { name: loop_name, max } => {
                let (plan, inputs) = (self.plan(name)?.clone(), self.inputs(name, Via::Queue)?);
                let steps = record(self, name, &plan, inputs)?.steps;
                require(compiled_maximum(&steps, loop_name) >= Some(max))?;
                self.plan(name)?.loop_limits.insert(loop_name, max);
                return Ok(());
            }
            PlanAction::Drop => {
                let plan = self.plans.remove(&name).ok_or(Undefined)?;
                for result in plan.script.results.iter().chain(plan.taps.keys()) {
                    self.results.remove(result);
                }
                return self.require_no_open_encoder();
            }
            PlanAction::Grow => {
                let overflows = self.plan(name)?.last_overflows.clone().ok_or(Undefined)?;
                self.grow(name, &overflows)?;
            }
            PlanAction::GrowToDemand => self.grow_to_demand(name)?,
            PlanAction::Shrink => {
                let plan = self.plan(name)?;
                plan.grown.clear();
                plan.demand.clear();
            }
            PlanAction::Tap { node, tap } => drop(self.plan(name)?.taps.insert(tap, node)),
            PlanAction::Untap(tap) => {
                self.plan(name)?.taps.remove(&tap).ok_or(Undefined)?;
                self.results.remove(&tap);
            }
            PlanAction::Reload(Some(factor)) => self.plan(name)?.edited_factor = Some(factor),
            PlanAction::Reload(None) | PlanAction::SetChecked(_) => {}
        }
        // These may build the plan again, now or at its next run.
        self.require_no_open_encoder()?;
        let inputs = self.inputs(name, Via::Queue)?;
        self.build(name, inputs)?;
        self.plan(name)?.input_capacities = None;
        Ok(())
    }

    /// Whether `script` could be compiled and run now.
    pub(crate) fn can_run(&self, name: Name, script: Script) -> bool {
        let view = |input| match self.results.get(&input) {
            Some(&result) => Some((input, as_input(input, result))),
            None => Some((input, *self.buffers.get(&input)?)),
        };
        let Some(inputs) = script.inputs().into_iter().map(view).collect() else { return false };
        let plan = Plan { script: Rc::new(script), ..Plan::default() };
        record(self, name, &plan, inputs)
            .is_ok_and(|recording| execute(&mut self.memory.clone(), &recording).is_ok())
    }

    /// Whether the next run of the plan starts by looking at an overflow of one of its transients.
    pub(crate) fn may_grow_by_itself(&self, name: Name) -> bool {
        let plan = &self.plans[&name];
        plan.grows_by_itself && plan.demand.iter().any(is_of_transient)
    }

    pub(super) fn plan(&mut self, name: Name) -> Defined<&mut Plan> {
        self.plans.get_mut(&name).ok_or(Undefined)
    }

    fn inputs(&mut self, name: Name, via: Via) -> Defined<Scope> {
        let inputs = self.plan(name)?.script.inputs();
        inputs.into_iter().map(|input| Ok((input, self.resolve(input, via)?))).collect()
    }

    /// Records a run. Until it is submitted, results keep their contents if these still fit.
    fn build(&mut self, name: Name, inputs: Scope) -> Defined<Recording> {
        let input_capacities = capacities(&inputs);
        let recording = record(self, name, self.plans.get(&name).ok_or(Undefined)?, inputs)?;
        self.plan(name)?.input_capacities = Some(input_capacities);
        for (result, built) in &recording.results {
            let Some(old) = self.results.get_mut(result) else { continue };
            if built.capacity < old.capacity {
                self.results.remove(result);
            } else {
                old.capacity = built.capacity;
            }
        }
        Ok(recording)
    }

    /// The words that the buffer of `overflow` has room for now.
    fn room(&self, plan: Name, overflow: &Overflow) -> Defined<usize> {
        match overflow.growth {
            Growth::Buffer(buffer) => Ok(self.buffers.get(&buffer).ok_or(Undefined)?.capacity),
            Growth::Transient(transient) => {
                let grown = self.plans.get(&plan).ok_or(Undefined)?.grown.get(&transient);
                Ok(overflow.room.max(grown.copied().unwrap_or(0)))
            }
            Growth::Impossible => Err(Undefined),
        }
    }

    fn grow_to_demand(&mut self, name: Name) -> Defined<()> {
        let demand = std::mem::take(&mut self.plan(name)?.demand);
        self.grow(name, &self.still_short(name, demand)?)
    }

    /// What a plan may do at the start of a run. It leaves the region's buffers alone.
    fn grow_by_itself(&mut self, name: Name) -> Defined<()> {
        let Plan { demand, grows_by_itself: true, .. } = self.plan(name)? else { return Ok(()) };
        let demand = demand.extract_if(.., |each| is_of_transient(each)).collect();
        let short = self.still_short(name, demand)?;
        if short.is_empty() {
            return Ok(());
        }
        self.automatic_growths += 1;
        self.plan(name)?.input_capacities = None;
        self.grow(name, &short)
    }

    fn still_short(&self, name: Name, demand: Vec<Overflow>) -> Defined<Vec<Overflow>> {
        let mut short = Vec::new();
        for overflow in demand {
            if overflow.needed * overflow.item_words > self.room(name, &overflow)? {
                short.push(overflow);
            }
        }
        Ok(short)
    }

    fn grow(&mut self, name: Name, overflows: &[Overflow]) -> Defined<()> {
        require(!overflows.is_empty())?;
        self.memory.note_growth();
        let rooms = overflows.iter().map(|overflow| self.room(name, overflow));
        for (overflow, room) in overflows.iter().zip(rooms.collect::<Defined<Vec<_>>>()?) {
            let words = overflow.needed * overflow.item_words;
            let covers = |other: &Overflow| {
                other.is_certain
                    && other.growth == overflow.growth
                    && other.needed >= overflow.needed
                    && (other.item_words, other.room) == (overflow.item_words, overflow.room)
            };
            require(words <= MOST_GROWTH && overflows.iter().any(covers))?;
            match overflow.growth {
                Growth::Buffer(buffer) => self.reserve(buffer, doubled(room, words))?,
                Growth::Transient(transient) => {
                    let capacity = self.plan(name)?.grown.entry(transient).or_default();
                    *capacity = doubled(room, words).max(*capacity);
                }
                Growth::Impossible => return Err(Undefined),
            }
        }
        Ok(())
    }
}

fn is_of_transient(overflow: &Overflow) -> bool {
    matches!(overflow.growth, Growth::Transient(_))
}

fn capacities(inputs: &Scope) -> Vec<usize> {
    inputs.values().map(|view| view.capacity).collect()
}

/// The maximum of a loop, unless it is within another that has no iterations.
fn compiled_maximum(steps: &[Step], name: Name) -> Option<u32> {
    steps.iter().find_map(|step| match step {
        Step::Loop(found, iterations) if *found == name => Some(iterations.len() as u32 - 1),
        Step::Loop(_, iterations) => compiled_maximum(iterations[0].body.as_ref()?, name),
        Step::When(_, body) => compiled_maximum(body, name),
        _ => None,
    })
}

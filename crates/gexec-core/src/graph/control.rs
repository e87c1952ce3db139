//! Gates and loops.
//!
//! A gate has two sides. The host's is a value, and a node under a closed one is not recorded.
//! The GPU's is a word that a helper node writes, and a node under a closed one returns at once
//! or is launched with no workgroups. A loop is unrolled, with a gate round each iteration.

use super::builtin::{self, Operands};
use super::carry::Carried;
use super::counts::Amount;
use super::flag::Condition;
use super::values::Input;
use super::{Flag, Graph, Value, check_size};
use crate::error::Result;
use crate::layout::GLayout;

/// One opening of a gate. What was made within it cannot be used after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scope {
    pub(super) depth: usize,
    serial: usize,
}

impl Scope {
    pub(super) const ROOT: Self = Self { depth: 0, serial: 0 };
}

/// All the gates round a node, as one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    pub(super) scope: Scope,
    /// The store whose first word is not zero while the GPU's side is open.
    pub(super) flag: Option<usize>,
    pub(super) host: Value,
    /// It is closed if a step before this one had a fault.
    pub(super) guarded_from: Option<usize>,
}

impl Gate {
    pub(super) const OPEN: Self =
        Self { scope: Scope::ROOT, flag: None, host: Value::ONE, guarded_from: None };

    /// For helpers whose results must be there whatever the GPU decides.
    pub(super) fn host_only(self) -> Self {
        Self { flag: None, ..self }
    }
}

impl Graph<'_> {
    /// The iteration of the innermost loop that is being built, from 0: what WGSL's
    /// `loop_iteration()` gives there.
    pub fn iteration(&self) -> u32 {
        self.copies.set(1);
        self.iteration
    }

    /// Runs `body` only in the runs in which `flag` is set.
    ///
    /// `state` is carried: where `body` returns another buffer in its place, that buffer's items
    /// and length are copied into the one passed in. So the result is always `state` itself.
    /// What `body` makes cannot be used after it.
    pub fn when<S: GLayout>(
        &mut self,
        flag: impl Into<Flag>,
        state: S,
        body: impl FnOnce(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        let flag = flag.into();
        let guarded_from = flag.guards_against_faults().then_some(self.out.steps.len());
        let condition = self.condition(flag, "when")?;
        let gate = self.gate_for(condition)?;
        self.within(Gate { guarded_from: guarded_from.or(gate.guarded_from), ..gate }, |graph| {
            let result = body(graph, state.clone())?;
            graph.carry(&Carried::of(&result), &Carried::of(&state))
        })?;
        Ok(state)
    }

    /// Runs `body` `count` times, each on the result of the last.
    ///
    /// Swapping two buffers in `body` costs nothing. The state ends in the handles passed in, by
    /// copies if it must.
    pub fn repeat<S: GLayout>(
        &mut self,
        count: u32,
        state: S,
        mut body: impl FnMut(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        self.named("repeat", |graph| {
            let mut current = state.clone();
            graph.unroll(count, |graph| body(graph, current.clone()).map(|next| current = next))?;
            graph.carry(&Carried::of(&current), &Carried::of(&state))
        })?;
        Ok(state)
    }

    /// Runs `body` until `done` is set, which is tested before each iteration, and at most `max`
    /// times. The [report](crate::Report::loops) gives the iterations and whether it finished. If
    /// it did not, the next run can go on from the state that it left.
    ///
    /// The state is carried as in [`repeat`](Self::repeat). Every one of the `max` iterations is
    /// recorded, so those after the end are cheap but not free; see
    /// [`GPlan::limit_loop`](crate::GPlan::limit_loop).
    pub fn repeat_until<S: GLayout, F: Into<Flag>>(
        &mut self,
        max: u32,
        state: S,
        done: impl Fn(&S) -> F,
        mut body: impl FnMut(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        self.nested(|graph| {
            let mut tests = LoopTests::new(graph, max);
            let mut phases = vec![Carried::of(&state)];
            let (mut current, mut phase) = (state.clone(), 0);
            graph.unroll(max, |graph| {
                let gate = tests.add(graph, done(&current).into(), phase)?;
                graph.within(gate, |graph| {
                    let result = body(graph, current.clone())?;
                    let carried = Carried::of(&result);
                    if !carried.rearranges(&phases[phase]) {
                        return graph.carry(&carried, &phases[phase]);
                    }
                    phase =
                        phases.iter().position(|known| *known == carried).unwrap_or(phases.len());
                    phases.extend((phase == phases.len()).then_some(carried));
                    current = result;
                    Ok(())
                })
            })?;
            graph.names.restart_group();
            tests.add(graph, done(&current).into(), phase)?;
            for (phase, carried) in phases.iter().enumerate().skip(1) {
                let number = Amount::Gpu(graph.raw_count(tests.state, 1));
                let gate =
                    graph.gate_for(Condition { number, compared: phase as u32, negated: false })?;
                graph.within(gate, |graph| graph.carry(carried, &phases[0]))?;
            }
            Ok(())
        })?;
        Ok(state)
    }

    pub(super) fn gate(&self) -> Gate {
        self.gates[self.gates.len() - 1]
    }

    pub(super) fn is_in_scope(&self, scope: Scope) -> bool {
        self.gates.get(scope.depth).is_some_and(|gate| gate.scope == scope)
    }

    /// The current gate, closed unless `condition` holds too.
    fn gate_for(&mut self, condition: Condition) -> Result<Gate> {
        let outer = self.gate();
        if let Some(holds) = self.decided(condition) {
            return Ok(Gate { host: self.out.values.product(outer.host, holds), ..outer });
        }
        let (flag, settings) =
            (self.scratch(4), self.constants([condition.compared, condition.negated.into()]));
        let operands =
            Operands::new().count(self, condition.number).gate(outer).store(flag).words(settings);
        self.add_builtin("open gate", &builtin::GATE, operands, outer.host_only())?;
        Ok(Gate { flag: Some(flag), ..outer })
    }

    fn within<R>(&mut self, gate: Gate, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.gates_opened += 1;
        self.gates.push(Gate {
            scope: Scope { depth: self.gates.len(), serial: self.gates_opened },
            ..gate
        });
        let result = self.nested(build);
        self.gates.pop();
        result
    }

    /// Builds a loop whose `count` iterations are alike unless they ask for their index. Nested
    /// ones multiply, so a graph that is too large is refused before any of it is built.
    pub(crate) fn alike<R>(
        &mut self,
        count: u32,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let count = u64::from(count.max(1));
        let copies = self.copies.get() * count;
        check_size(copies)?;
        self.copies.set(copies);
        let result = build(self);
        self.copies.update(|copies| (copies / count).max(1));
        result
    }

    /// Builds `count` iterations, and refuses early if they cannot all fit.
    fn unroll(
        &mut self,
        count: u32,
        mut iteration: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.reserve_nodes(count.into())?;
        if let Some(group) = self.names.group() {
            let most = self.out.iterations.entry(group).or_default();
            *most = count.max(*most);
        }
        let outer = self.iteration;
        let result = (0..count).try_for_each(|index| {
            self.iteration = index;
            self.names.restart_group();
            let before = self.size();
            iteration(self)?;
            self.empty_iterations += usize::from(self.size() == before);
            // The first iteration has clears that the others lack.
            let projected =
                if index == 1 { (self.size() - before) * u64::from(count - 2) } else { 0 };
            self.reserve_nodes(projected)
        });
        self.iteration = outer;
        result
    }
}

/// The tests of one `repeat_until`.
struct LoopTests {
    /// The body's gate, and the phase in which the loop ended.
    state: usize,
    slot: u32,
    max: u32,
    limit: Value,
    added: u32,
}

impl LoopTests {
    fn new(graph: &mut Graph<'_>, max: u32) -> Self {
        let label = graph.open_group(&"loop".into());
        let (index, slot) = graph.out.status.loop_of(label, max);
        let limit = graph.out.values.input(Input::LoopLimit(index), max.into());
        Self { state: graph.scratch(8), slot, max, limit, added: 0 }
    }

    /// Adds the next test, and gives the gate of the iteration after it.
    fn add(&mut self, graph: &mut Graph<'_>, done: Flag, phase: usize) -> Result<Gate> {
        let (outer, iteration) = (graph.gate(), self.added);
        self.added += 1;
        let mut allows = |iteration: u32| {
            let iteration = graph.out.values.constant(iteration);
            let is_allowed = graph.out.values.less(iteration, self.limit);
            graph.out.values.product(outer.host, is_allowed)
        };
        let is_reached = iteration.checked_sub(1).map_or(outer.host, &mut allows);
        let may_go_on = if iteration < self.max { allows(iteration) } else { Value::ZERO };
        let Condition { number, compared, negated } = graph.condition(done, "repeat_until")?;
        let [compared, negated, has_started, phase, slot] =
            graph.constants([compared, negated.into(), iteration.min(1), phase as u32, self.slot]);
        let operands = Operands::new().count(graph, number).gate(outer).store(self.state).status();
        let operands = operands.words([compared, negated, has_started, may_go_on, phase, slot]);
        graph.add_builtin(
            "test",
            &builtin::LOOP_TEST,
            operands,
            Gate { host: is_reached, ..outer.host_only() },
        )?;
        Ok(Gate { flag: Some(self.state), host: may_go_on, ..outer })
    }
}

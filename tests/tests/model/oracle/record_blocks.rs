//! Records gates and loops, and the copies that carry their state.

use super::memory::View;
use super::record::{Recorder, Scope, look_up, look_up_all};
use super::steps::{Flag, FlagSource, Iteration, Step};
use super::{Defined, require};
use crate::script::{Body, Condition, Control, Kernel, Name, Test};

impl Recorder<'_> {
    pub(super) fn add_block(
        &mut self,
        name: Name,
        control: Control,
        body: &Body,
        scope: &Scope,
    ) -> Defined<()> {
        let home = look_up_all(scope, &body.state)?;
        match control {
            Control::When(condition) => {
                let flag = self.flag(condition, scope)?;
                let steps = self.nested(|recorder| {
                    let returned = recorder.add_body(body, scope, &home, recorder.iteration)?;
                    recorder.carry(name, &returned, &home)
                })?;
                self.steps.push(Step::When(flag, steps));
            }
            Control::Repeat(count) => {
                let mut state = home.clone();
                for index in 0..count {
                    state = self.add_body(body, scope, &state, Some(index))?;
                }
                self.carry(name, &state, &home)?;
            }
            Control::Until { max, done } => self.add_until(name, max, done, body, scope)?,
        }
        Ok(())
    }

    /// A body that only rearranges the state hands it on as it is. Any other copies it back.
    fn add_until(
        &mut self,
        name: Name,
        max: u32,
        done: Condition,
        body: &Body,
        scope: &Scope,
    ) -> Defined<()> {
        let home = look_up_all(scope, &body.state)?;
        let limit = self.plan.loop_limits.get(&name).copied().unwrap_or(max);
        let (mut state, mut iterations) = (home.clone(), Vec::new());
        for index in 0..=max {
            let done = self.flag(done, &with_state(scope, body, &state))?;
            let exit = self.nested(|recorder| recorder.carry(name, &state, &home))?;
            let add_iteration = |recorder: &mut Self| {
                let returned = recorder.add_body(body, scope, &state, Some(index))?;
                if !state.iter().all(|view| returned.contains(view)) {
                    return recorder.carry(name, &returned, &state);
                }
                state = returned;
                Ok(())
            };
            let steps = if index < max { self.nested(add_iteration)? } else { Vec::new() };
            iterations.push(Iteration { done, body: (index < limit).then_some(steps), exit });
        }
        self.steps.push(Step::Loop(name, iterations));
        Ok(())
    }

    fn add_body(
        &mut self,
        body: &Body,
        outer: &Scope,
        state: &[View],
        iteration: Option<u32>,
    ) -> Defined<Vec<View>> {
        let mut scope = with_state(outer, body, state);
        let outer_iteration = std::mem::replace(&mut self.iteration, iteration);
        self.add_all(&body.ops, &mut scope)?;
        self.iteration = outer_iteration;
        look_up_all(&scope, &body.returned)
    }

    fn nested(&mut self, add: impl FnOnce(&mut Self) -> Defined<()>) -> Defined<Vec<Step>> {
        let outer = std::mem::take(&mut self.steps);
        add(self)?;
        Ok(std::mem::replace(&mut self.steps, outer))
    }

    /// Copies `returned` into `home` all at once, by setting each buffer aside first.
    fn carry(&mut self, name: Name, returned: &[View], home: &[View]) -> Defined<()> {
        let pairs: Vec<_> = returned.iter().copied().zip(home.iter().copied()).collect();
        let moves: Vec<_> = pairs.iter().filter(|(from, to)| from != to).collect();
        if moves.is_empty() {
            return Ok(());
        }
        for (index, (from, to)) in pairs.iter().enumerate() {
            for (other_from, other_to) in &pairs[..index] {
                require(to.allocation() != other_to.allocation())?;
                let shares_counter =
                    |a: &View, b: &View| a.counter().is_some() && a.counter() == b.counter();
                if shares_counter(to, other_to) {
                    require(from.length == other_from.length && to.length == other_to.length)?;
                    require(from.capacity == other_from.capacity)?;
                }
            }
            // A buffer whose counter is carried too moves whole, which the oracle does not follow.
            for counter in [from.counter(), to.counter()].into_iter().flatten() {
                require(
                    returned.iter().chain(home).all(|view| view.allocation() != counter.allocation),
                )?;
            }
        }
        // The copies count as nodes in a loop, since there can be several for one name.
        let outer_iteration = self.iteration.replace(0);
        let mut set_aside = Vec::new();
        for &&(from, to) in &moves {
            if to.counter().is_none() {
                require(from.counter().is_none())?;
                self.require_length(to, from)?;
            }
            let aside = self.like(from, 1, 1, None);
            self.add_node(name, Kernel::Copy, vec![from], aside);
            set_aside.push((aside, to));
        }
        for (aside, to) in set_aside {
            self.apply(name, Kernel::Copy, vec![aside], to)?;
        }
        self.iteration = outer_iteration;
        Ok(())
    }

    fn flag(&self, condition: Condition, scope: &Scope) -> Defined<Flag> {
        let source = match condition.test() {
            Test::FirstWord(name) => {
                let view = look_up(scope, name)?;
                require(view.host_len() >= Some(1))?;
                FlagSource::FirstWord(view)
            }
            Test::HasItems(name) => {
                let view = look_up(scope, name)?;
                view.host_len().map_or(FlagSource::HasItems(view), |len| FlagSource::Host(len > 0))
            }
            Test::Switch(index) => FlagSource::Host(self.uniforms.switches[index]),
            Test::NoOverflow => FlagSource::NoOverflow,
        };
        Ok(Flag { source, is_negated: matches!(condition, Condition::Unless(_)) })
    }
}

fn with_state(outer: &Scope, body: &Body, state: &[View]) -> Scope {
    let mut scope = outer.clone();
    scope.extend(body.state.iter().copied().zip(state.iter().copied()));
    scope
}

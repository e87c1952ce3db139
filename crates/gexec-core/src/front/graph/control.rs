//! The methods of [`Graph`] that add gates and loops.

use super::carried::{Carried, Phases};
use super::{Flag, Graph};
use crate::base::error::Result;
use crate::front::layout::GLayout;
use crate::ir::{BlockId, Failure, LoopGate};
use crate::trace::control::{LoopBuilder, add_if};
use crate::trace::lengths;

impl Graph<'_> {
    /// The iteration of the innermost loop that is being built, from 0: what WGSL's
    /// `loop_iteration()` gives there.
    pub fn iteration(&self) -> u32 {
        self.tracer.builder.size.note_that_iterations_differ();
        self.tracer.builder.iteration
    }

    /// Runs `body` only in the runs in which `flag` is set.
    ///
    /// `state` is carried: where `body` returns another buffer in its place, that buffer's items
    /// and length are copied into the one passed in, and so is a [texture](Self::copy_texture).
    /// So the result is always `state` itself. What `body` makes cannot be used after it.
    pub fn when<S: GLayout>(
        &mut self,
        flag: impl Into<Flag>,
        state: S,
        body: impl FnOnce(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        let condition = flag.into().condition(&mut self.tracer, "when")?;
        let block = add_if(&mut self.tracer.builder, condition)?;
        self.within(block, |graph| {
            let result = body(graph, state.clone())?;
            Carried::of(&result).copy_to(&Carried::of(&state), &mut graph.tracer)
        })?;
        Ok(state)
    }

    /// Makes the [run](crate::Run) end in [`Error::Unmet`](crate::Error::Unmet) with `problem`
    /// unless `flag` is set.
    ///
    /// The rest of the run goes on, except under [`Flag::NO_OVERFLOW`], and its buffers can be read.
    pub fn ensure(&mut self, flag: impl Into<Flag>, problem: &str) -> Result<()> {
        self.add_ensure(flag.into(), problem, false)
    }

    pub(crate) fn add_ensure(
        &mut self,
        flag: Flag,
        problem: &str,
        yields_to_overflow: bool,
    ) -> Result<()> {
        let node = self.tracer.builder.label("ensure");
        let failure = Failure::Unmet { node, problem: problem.into(), yields_to_overflow };
        self.when(!flag, (), |graph, ()| lengths::fail(&mut graph.tracer.builder, failure))
    }

    /// Runs `body` `count` times, each on the result of the last.
    ///
    /// Swapping two buffers or textures in `body` costs nothing. The state ends in the handles passed
    /// in, by copies if it must.
    pub fn repeat<S: GLayout>(
        &mut self,
        count: u32,
        state: S,
        mut body: impl FnMut(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        self.named("repeat", |graph| {
            let mut current = state.clone();
            graph.trace_iterations(count, None, |graph| {
                body(graph, current.clone()).map(|next| current = next)
            })?;
            Carried::of(&current).copy_to(&Carried::of(&state), &mut graph.tracer)
        })?;
        Ok(state)
    }

    /// Runs `body` until `done` is set, which is tested before each iteration, and at most `max`
    /// times. The [report](crate::Report::loops) gives the iterations and whether it finished. If
    /// it did not, the next run can go on from the state that it left.
    ///
    /// The state is carried as in [`repeat`](Self::repeat). In one command buffer, the iterations
    /// after the end are cheap but not free. [`GPlan::run_to_end`](crate::GPlan::run_to_end) leaves
    /// them out, and [`GPlan::limit_loop`](crate::GPlan::limit_loop) lowers `max`.
    pub fn repeat_until<S: GLayout, F: Into<Flag>>(
        &mut self,
        max: u32,
        state: S,
        done: impl Fn(&S) -> F,
        mut body: impl FnMut(&mut Self, S) -> Result<S>,
    ) -> Result<S> {
        self.nested(|graph| {
            let mut tests = LoopBuilder::new(&mut graph.tracer.builder, max);
            let (mut current, mut phases) = (state.clone(), Phases::new(Carried::of(&state)));
            let is_done = done(&current).into().condition(&mut graph.tracer, "repeat_until")?;
            tests.add_test(&mut graph.tracer.builder, is_done, phases.current())?;
            graph.trace_iterations(max, Some(tests.gate), |graph| {
                let block = tests.add_iteration(&mut graph.tracer.builder);
                graph.within(block, |graph| {
                    let result = body(graph, current.clone())?;
                    if phases.advance(Carried::of(&result), &mut graph.tracer)? {
                        current = result;
                    }
                    Ok(())
                })?;
                let is_done = done(&current).into().condition(&mut graph.tracer, "repeat_until")?;
                tests.add_test(&mut graph.tracer.builder, is_done, phases.current())
            })?;
            graph.tracer.builder.naming.restart_group();
            // Only the GPU knows in which arrangement the loop ends, so each has a gate of its own.
            for (phase, carried) in phases.rearranged() {
                let has_ended_here = tests.ended_in(&mut graph.tracer.builder, phase);
                let block = add_if(&mut graph.tracer.builder, has_ended_here)?;
                graph.within(block, |graph| carried.copy_to(phases.first(), &mut graph.tracer))?;
            }
            Ok(())
        })?;
        Ok(state)
    }

    /// Traces a loop whose `count` iterations are the same unless they ask for their index.
    pub(crate) fn uniform_loop<R>(
        &mut self,
        count: u32,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.tracer.builder.size.enter_uniform_loop(count)?;
        let result = build(self);
        self.tracer.builder.size.leave_uniform_loop(count);
        result
    }

    fn within<R>(
        &mut self,
        block: BlockId,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.tracer.builder.enter(block);
        let result = self.nested(build);
        self.tracer.builder.leave();
        result
    }

    /// Traces `count` iterations, and refuses early if they cannot all fit.
    fn trace_iterations(
        &mut self,
        count: u32,
        gate: Option<LoopGate>,
        mut iteration: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let builder = &mut self.tracer.builder;
        builder.size.check_room_for(count.into())?;
        if let Some(group) = builder.naming.group() {
            let most = builder.ir.iterations.entry(group).or_default();
            *most = count.max(*most);
        }
        let mut traced = builder.begin_loop(gate);
        let result = (0..count).try_for_each(|index| {
            self.tracer.builder.begin_iteration(index);
            let before = self.tracer.builder.size.nodes();
            iteration(self)?;
            traced.end_iteration(&self.tracer.builder);
            let size = &mut self.tracer.builder.size;
            match size.nodes() - before {
                // An empty iteration counts as a node, or nested empty loops would never end.
                0 => size.add_node(),
                // The first iteration may do more than the others, so the second stands for them.
                added if index == 1 => size.check_room_for(added * u64::from(count - 2)),
                _ => Ok(()),
            }
        });
        self.tracer.builder.end_loop(traced);
        result
    }
}

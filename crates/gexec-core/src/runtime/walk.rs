//! The order in which the dispatches of one run are recorded, with cycles unrolled.

use super::Compiled;
use super::open_loops::OpenLoops;
use crate::ir::Numbers;
use crate::schedule::{Cursor, CycleRange};

/// One dispatch to record.
pub(super) struct Stop {
    /// Its position in the schedule's order.
    pub(super) position: usize,
    /// The schedule starts a pass here, or at a node since the last stop that the host left out.
    pub(super) starts_pass: bool,
}

/// When a walk pauses, so that what it has recorded can be submitted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Pause {
    #[default]
    Never,
    /// After this many dispatches.
    After(usize),
    /// After at least this many, and only within a loop that may end early.
    InLoopAfter(usize),
}

#[derive(Default)]
pub(super) struct Walk {
    cursor: Cursor,
    /// The position of the last node that it has passed, recorded or not.
    last_position: Option<usize>,
    /// How often it has gone back to the start of a cycle.
    lap: usize,
    /// The dispatches that it has given, in all and since the last pause.
    recorded: usize,
    recorded_since_pause: usize,
    pause: Pause,
    is_finished: bool,
    /// A walk that never pauses learns nothing about its loops, and does not follow them.
    pub(super) loops: Option<OpenLoops>,
}

impl Walk {
    /// A walk that leaves out the rest of each loop that is known to have ended.
    pub(super) fn following_loops(compiled: &Compiled) -> Self {
        Self { loops: Some(OpenLoops::new(compiled)), ..Self::default() }
    }

    /// Lets it go on until `pause`.
    pub(super) fn resume(&mut self, pause: Pause) {
        (self.pause, self.recorded_since_pause) = (pause, 0);
    }

    /// Where the last stop is.
    pub(super) fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    pub(super) fn recorded(&self) -> usize {
        self.recorded
    }

    pub(super) fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The next dispatch, or `None` at a pause or at the end.
    pub(super) fn next(&mut self, compiled: &Compiled, numbers: &Numbers) -> Option<Stop> {
        if self.is_paused() {
            return None;
        }
        let (lowered, mut starts_pass) = (&compiled.lowered, false);
        loop {
            let turns = |range: &CycleRange| match &self.loops {
                Some(loops) if loops.has_ended_cycle(&lowered.ir, range.cycle) => 0,
                _ => lowered.turns(range, numbers),
            };
            let Some(position) = self.cursor.advance(&lowered.cycles, turns) else {
                self.is_finished = true;
                return None;
            };
            if self.last_position.replace(position).is_some_and(|last| position <= last) {
                self.lap += 1;
            }
            starts_pass |= compiled.schedule.splits_at(position);
            let node = compiled.node_at(position);
            let is_needed =
                |loops: &mut OpenLoops| loops.pass(compiled, numbers, position, self.lap);
            if node.is_recorded(numbers) && self.loops.as_mut().is_none_or(is_needed) {
                self.recorded += 1;
                self.recorded_since_pause += 1;
                return Some(Stop { position, starts_pass });
            }
        }
    }

    fn is_paused(&self) -> bool {
        match self.pause {
            Pause::Never => false,
            Pause::After(most) => self.recorded_since_pause >= most,
            Pause::InLoopAfter(least) => {
                self.recorded_since_pause >= least
                    && self.loops.as_ref().is_some_and(|loops| loops.probes().next().is_some())
            }
        }
    }
}

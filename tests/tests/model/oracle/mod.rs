//! What a scenario means: a plain interpreter of values, lengths and taint.
//!
//! It also decides which actions a scenario can hold. An action is [`Undefined`] if the API
//! refuses it, or allows more than one outcome for it. So the generator and the shrinker need no
//! rules of their own: they try an action here, and leave it out if it is undefined.

mod buffers;
mod execute;
mod kernels;
mod memory;
mod nodes;
mod overflows;
mod plans;
mod record;
mod record_blocks;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use memory::{Allocation, Length, Memory, View};
pub(crate) use overflows::Overflow;
use plans::Plan;
use steps::Recording;

use crate::action::{ARENA_WORDS, ARENAS, Action, ENCODERS, Uniforms, Via};
use crate::script::Name;

#[derive(Debug)]
pub(crate) struct Undefined;

pub(crate) type Defined<T> = Result<T, Undefined>;

fn require(holds: bool) -> Defined<()> {
    if holds { Ok(()) } else { Err(Undefined) }
}

/// The capacity to which a buffer grows that `had` less room than is `needed`.
fn doubled(had: usize, needed: usize) -> usize {
    if needed > had { needed.max(2 * had) } else { had }
}

/// The position in its scenario of the action that asked for a read or a run.
pub(crate) type Ticket = usize;

#[derive(Clone, Debug)]
pub(crate) enum Expected {
    Read(ExpectedRead),
    Report(ExpectedReport),
}

#[derive(Clone, Debug)]
pub(crate) struct ExpectedRead {
    /// `None` stands for any value.
    pub items: Vec<Option<u32>>,
    pub must_be_tainted: bool,
    pub may_be_tainted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ExpectedReport {
    pub overflows: Vec<Overflow>,
    /// The loops that the run reached.
    pub loops: BTreeMap<Name, LoopOutcome>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LoopOutcome {
    pub iterations: u32,
    pub was_cut_off: bool,
}

/// Work for the GPU, which takes effect when it is submitted.
#[derive(Clone)]
enum Command {
    Run(Ticket, Rc<Recording>),
    Read(Ticket, View),
    Write(View, Vec<u32>),
    /// The commands after it were encoded for this length of a plan's result.
    AssumeLength(Name, Length),
}

#[derive(Clone, Copy)]
struct LengthChange {
    buffer: Name,
    len: usize,
    /// The change is undone if this is an encoder that is dropped.
    via: Via,
}

#[derive(Clone, Default)]
pub(crate) struct Oracle {
    memory: Memory,
    buffers: BTreeMap<Name, View>,
    /// The results and taps whose contents are defined, as the last submitted run left them.
    results: BTreeMap<Name, View>,
    /// The buffers that have overflowed since their capacities last rose.
    too_small: BTreeSet<Name>,
    plans: BTreeMap<Name, Plan>,
    uniforms: Uniforms,
    /// Whether new plans grow by themselves.
    grows_automatically: bool,
    pub automatic_growths: usize,
    encoders: [Vec<Command>; ENCODERS],
    /// In the order of the calls. The last for each buffer gives its host-known length.
    length_changes: Vec<LengthChange>,
    ticket: Ticket,
    /// What the current action has submitted.
    submitted: Vec<(Ticket, Expected)>,
}

impl Oracle {
    pub(crate) fn new() -> Self {
        let mut oracle = Self::default();
        for arena in 0..ARENAS {
            oracle.memory.create(Allocation::Arena(arena), ARENA_WORDS, Some(0));
        }
        oracle
    }

    /// Gives the outcomes of the reads and runs that `action` submits. An undefined action changes
    /// nothing.
    pub(crate) fn apply(&mut self, action: &Action) -> Defined<Vec<(Ticket, Expected)>> {
        let mut next = self.clone();
        match action {
            Action::Buffer(name, action) => next.apply_to_buffer(*name, action)?,
            Action::Plan(name, action) => next.apply_to_plan(*name, action)?,
            Action::SetUniforms(uniforms) => next.uniforms = *uniforms,
            Action::Submit { encoder } => {
                for command in next.close(*encoder)? {
                    next.submit(command)?;
                }
            }
            Action::Drop { encoder } => {
                next.undo_length_changes(*encoder)?;
                next.close(*encoder)?;
            }
            Action::GrowAutomatically => next.grows_automatically = true,
            Action::Wait => {}
        }
        next.ticket += 1;
        *self = next;
        Ok(std::mem::take(&mut self.submitted))
    }

    /// The region's buffers, and then the results that can be used.
    pub(crate) fn buffer_names(&self) -> Vec<Name> {
        self.buffers.keys().chain(self.results.keys()).copied().collect()
    }

    /// The capacity of a buffer or result, and its length if the host knows that.
    pub(crate) fn sizes(&self, name: Name) -> Option<(usize, Option<usize>)> {
        let view = self.buffers.get(&name).or(self.results.get(&name))?;
        Some((view.capacity, view.host_len()))
    }

    fn close(&mut self, encoder: usize) -> Defined<Vec<Command>> {
        require(!self.encoders[encoder].is_empty())?;
        for change in self.length_changes.iter_mut().filter(|c| c.via == Via::Encoder(encoder)) {
            change.via = Via::Queue;
        }
        Ok(std::mem::take(&mut self.encoders[encoder]))
    }

    /// An open encoder would go on using memory that moves, so nothing may move under one.
    fn require_no_open_encoder(&self) -> Defined<()> {
        require(self.encoders.iter().all(Vec::is_empty))
    }

    fn enqueue(&mut self, via: Via, command: Command) -> Defined<()> {
        match via {
            Via::Queue => return self.submit(command),
            Via::Encoder(encoder) => self.encoders[encoder].push(command),
        }
        Ok(())
    }

    fn submit(&mut self, command: Command) -> Defined<()> {
        match command {
            Command::Run(ticket, recording) => {
                let report = execute::execute(&mut self.memory, &recording)?;
                self.results.extend(&recording.results);
                self.too_small.extend(report.overflows.iter().filter_map(|each| each.buffer));
                let plan = self.plan(recording.plan)?;
                plan.last_overflows = Some(report.overflows.clone());
                plan.demand.extend(report.overflows.iter().cloned());
                self.submitted.push((ticket, Expected::Report(report)));
            }
            Command::Read(ticket, view) => {
                let (len, length_taint) = self.memory.length(&view)?;
                let (items, item_taint) = self.memory.read(&view, len)?;
                let taint = length_taint | item_taint;
                let (must_be_tainted, may_be_tainted) = (taint.must != 0, taint.may != 0);
                assert!(may_be_tainted || !must_be_tainted, "the oracle's bounds on taint cross");
                let read = ExpectedRead { items, must_be_tainted, may_be_tainted };
                self.submitted.push((ticket, Expected::Read(read)));
            }
            Command::Write(view, items) => self.replace_contents(&view, &items)?,
            Command::AssumeLength(name, length) => {
                require(self.results.get(&name).is_some_and(|view| view.length == length))?;
            }
        }
        Ok(())
    }

    /// The buffer or result `name`, for a command that is about to be added to `via`.
    fn resolve(&mut self, name: Name, via: Via) -> Defined<View> {
        if let Some(view) = self.buffers.get(&name) {
            return Ok(*view);
        }
        let earlier = match via {
            Via::Encoder(encoder) => self.pending_results(encoder, name).last(),
            Via::Queue => None,
        };
        let view = earlier.or(self.results.get(&name).copied()).ok_or(Undefined)?;
        self.require_agreed_length(name, &view, via)?;
        self.enqueue(via, Command::AssumeLength(name, view.length))?;
        Ok(as_input(name, view))
    }

    /// The host takes a result's length from the run that was encoded last, whichever the GPU runs
    /// last. So the runs in encoders other than `via` must give the length that `view` has.
    fn require_agreed_length(&self, name: Name, view: &View, via: Via) -> Defined<()> {
        let mut others = (0..ENCODERS).filter(|&other| via != Via::Encoder(other));
        require(others.all(|other| {
            self.pending_results(other, name).all(|pending| pending.length == view.length)
        }))
    }

    /// The result `name` as each run in an open encoder will leave it.
    fn pending_results(&self, encoder: usize, name: Name) -> impl Iterator<Item = View> {
        self.encoders[encoder].iter().filter_map(move |command| match command {
            Command::Run(_, recording) => recording.results.get(&name).copied(),
            _ => None,
        })
    }
}

/// A plan's result as the host and other plans see it.
fn as_input(name: Name, result: View) -> View {
    let length = match result.length {
        Length::Host { words, .. } => Length::Host { words, origin: Some(name) },
        Length::Frozen(counter) => Length::Counted { counter, item_words: 1 },
        counted => counted,
    };
    View { length, owner: Some(name), has_foreign_capacity: true, ..result }
}

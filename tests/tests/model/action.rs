//! What an application does, as plain data. A scenario is a list of actions.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use crate::script::{Name, Script};

/// How many encoders can be open at once.
pub(crate) const ENCODERS: usize = 2;
/// How many buffers the application has of its own, and the words of each.
pub(crate) const ARENAS: usize = 2;
pub(crate) const ARENA_WORDS: usize = 128;
/// What `Assign` multiplies by until its file is edited.
pub(crate) const FIRST_FACTOR: u32 = 3;

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Buffer(Name, BufferAction),
    Plan(Name, PlanAction),
    SetUniforms(Uniforms),
    /// The plans that are compiled from now on grow by themselves.
    GrowAutomatically,
    Submit {
        encoder: usize,
    },
    Drop {
        encoder: usize,
    },
    /// Waits for the reads and reports that have been submitted. Until then they stay in flight.
    Wait,
}

#[derive(Clone, Debug)]
pub(crate) enum BufferAction {
    New(BufferKind),
    SetCounter { counter: Name, word: usize },
    Write(Via, Vec<u32>),
    WriteAt(usize, Vec<u32>),
    SetLen(usize),
    Reserve(usize),
    ShrinkTo(usize),
    Reimport(Import),
    AddUsages,
    AcceptTaint,
    Read(Via),
}

#[derive(Clone, Debug)]
pub(crate) enum PlanAction {
    Compile(Rc<Script>),
    Run(Via),
    RunToEnd(Batching),
    /// With the report of the plan's last run that was submitted.
    Grow,
    /// With the reports of all its runs that were submitted since the last time.
    GrowToDemand,
    Shrink,
    /// Edits the plan's file for `Assign` to have this factor, or else an error, and reloads.
    Reload(Option<u32>),
    LimitLoop {
        name: Name,
        max: u32,
    },
    Tap {
        node: Name,
        tap: Name,
    },
    Untap(Name),
    SetChecked(bool),
    Drop,
}

/// How a run is submitted in several command buffers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Batching {
    Blocking,
    Async,
    /// If it `waits` for each slice, the host hears of the end of a loop as early as it can.
    Slices {
        dispatches: usize,
        waits: bool,
    },
}

/// Whether work is submitted at once, or recorded into an encoder. An encoder opens when it is
/// first used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Via {
    Queue,
    Encoder(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum BufferKind {
    Zeroed { len: usize },
    Counted { capacity: usize },
    Transient { len: usize },
    Imported(Import),
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub arena: usize,
    pub words: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uniforms {
    /// What `Assign` and `Map` add.
    pub addend: u32,
    /// How many items `Prefix` writes.
    pub prefix: usize,
    pub switches: [bool; 2],
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer(name, action) => write!(f, "buffer {name:?}: {action:?}"),
            Self::Plan(name, PlanAction::Compile(script)) => {
                write!(f, "plan {name:?}: Compile\n{script}")
            }
            Self::Plan(name, action) => write!(f, "plan {name:?}: {action:?}"),
            Self::SetUniforms(uniforms) => write!(f, "{uniforms:?}"),
            _ => write!(f, "{self:?}"),
        }
    }
}

//! Which memory holds data that was computed from truncated data.
//!
//! Taint belongs to bytes of a wgpu resource, under any handle, and it changes in the order in which
//! the GPU runs things. No call waits to learn either. Each run, write and read that may matter leaves
//! an event in the [`Ledger`], which applies it once the GPU has run it and all events before it.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `marks` | the tainted ranges of one resource, each with its cause |
//! | `memory` | the marks of each wgpu resource, which all handles to it share |
//! | `watch` | the ranges whose writes a run in batches must hear of |
//! | `ledger` | the events that are still to be applied, and their order |

mod ledger;
mod marks;
mod memory;
mod watch;

pub(crate) use ledger::{Ledger, Recording, Submitter};
pub(crate) use marks::{Author, Cause, GrowthClock, Mark, MarkKind, Marks};
pub(crate) use memory::{Memories, Memory, Pending, RawResource, Taint};
pub(crate) use watch::Watch;

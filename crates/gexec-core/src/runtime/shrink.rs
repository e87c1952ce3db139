//! Decides when a plan that has been shrunk may cut its results down.

use std::sync::Arc;

use crate::device::Signal;

/// The results hold what a larger plan left in them until a run replaces that. The application may
/// drop its encoder, so a run that is only encoded counts once the GPU has finished it.
pub(super) enum PendingShrink {
    None,
    /// No run has been recorded since `shrink`, but for those that failed.
    Requested,
    /// The first run that has.
    Recorded(Arc<Signal>),
}

impl PendingShrink {
    pub(super) fn note_run(&mut self, run: &Arc<Signal>) {
        match self {
            Self::None => {}
            Self::Recorded(first) if !matches!(first.outcome(), Some(Err(_))) => {}
            _ => *self = Self::Recorded(run.clone()),
        }
    }

    /// Whether to cut the results now. `is_about_to_run` tells that gexec submits a run next.
    pub(super) fn is_due(&self, is_about_to_run: bool) -> bool {
        match self {
            Self::None => false,
            Self::Requested => is_about_to_run,
            Self::Recorded(run) => is_about_to_run || matches!(run.outcome(), Some(Ok(_))),
        }
    }
}

//! What the application can choose when it compiles.

use super::source::Settings;
use crate::passes::ThresholdChanges;

/// How [`GExecution::compile_with`](crate::GExecution::compile_with) compiles. The default is what
/// [`compile`](crate::GExecution::compile) does.
///
/// A plan keeps its options whenever it builds itself again, as it does after growing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CompileOptions {
    skips_optimiser: bool,
    grows_by_itself: bool,
    pub(crate) thresholds: ThresholdChanges,
}

impl CompileOptions {
    /// Turns the optimiser on or off. It is on by default.
    ///
    /// Without it, each program has a dispatch of its own, which helps in a GPU debugger or to rule
    /// the optimiser out as the cause of a bug. [Maps](crate::Graph::map) are computed in the loads
    /// of their readers either way.
    pub fn optimise(mut self, is_on: bool) -> Self {
        self.skips_optimiser = !is_on;
        self
    }

    /// Lets the plan's counted transients grow by themselves. It is off by default.
    ///
    /// Each run then starts by making room for the overflows that earlier runs have reported so far,
    /// and waits for none. The runs until then overflow as usual, and so do all runs of a transient that
    /// needs more than the device can give. A result may move, so ask for
    /// [`raw`](crate::GBufferRegion::raw) after each run or `encode`.
    ///
    /// A buffer of the region never moves by itself, because an open encoder may have written it. Call
    /// [`GPlan::grow_to_demand`](crate::GPlan::grow_to_demand) for those, and for a transient that a loop
    /// carries into one together with its counter.
    pub fn auto_grow(mut self, is_on: bool) -> Self {
        self.grows_by_itself = is_on;
        self
    }

    pub(super) fn settings(&self) -> Settings {
        let mut settings =
            Settings { grows_by_itself: self.grows_by_itself, ..Settings::default() };
        settings.options.skips_optimiser = self.skips_optimiser;
        settings.options.thresholds = self.thresholds;
        settings
    }
}

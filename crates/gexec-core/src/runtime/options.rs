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

    pub(super) fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.options.skips_optimiser = self.skips_optimiser;
        settings.options.thresholds = self.thresholds;
        settings
    }
}

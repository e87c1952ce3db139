//! Plays a scenario on a device and on the oracle, side by side.

mod application;
mod compare;
mod lower;
mod programs;
mod relay;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use application::{Application, Request};
use compare::{Checked, check_items, check_read, check_report, unexpected};
pub(crate) use compare::{Failure, FailureKind};
use gexec::{CompileOptions, Gpu};

use crate::action::{Action, PlanAction};
use crate::oracle::{Expected, Oracle, Ticket};

/// Where and how a scenario is played.
pub(crate) struct Setup {
    pub gpu: &'static Gpu,
    pub options: CompileOptions,
    /// Some operations take their source through a recorded node, which changes no result.
    pub relays: bool,
    pub description: String,
}

/// Shows that the scenarios reach what they are meant to.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    pub runs: usize,
    pub culled_nodes: usize,
    pub fused_maps: usize,
    pub rolled_dispatches: usize,
    pub merged_nodes: usize,
    /// The plans in which a node runs in sections.
    pub split_plans: usize,
    pub iterations: usize,
    pub overflows: usize,
    pub growths: usize,
    /// The runs at whose start a plan grew by itself.
    pub automatic_growths: usize,
    pub reloads: usize,
    pub failed_reloads: usize,
    pub clean_reads: usize,
    pub tainted_reads: usize,
    /// Those that may succeed or fail.
    pub open_reads: usize,
}

struct Player<'a> {
    application: Application,
    oracle: Oracle,
    requests: BTreeMap<Ticket, Request>,
    /// The requests that have been submitted and not waited for, in the queue's order.
    in_flight: Vec<(Ticket, Expected)>,
    /// The action that is being performed or checked.
    ticket: Ticket,
    coverage: &'a mut Coverage,
}

/// Every action of `scenario` must be defined.
pub(crate) fn play(
    setup: &Setup,
    scenario: &[Action],
    coverage: &mut Coverage,
) -> Result<(), Failure> {
    let mut player = Player {
        application: Application::new(setup),
        oracle: Oracle::new(),
        requests: BTreeMap::new(),
        in_flight: Vec::new(),
        ticket: 0,
        coverage,
    };
    let outcome =
        catch_unwind(AssertUnwindSafe(|| player.play(scenario))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or(panic.downcast_ref::<&str>().copied());
            Err((FailureKind::Panic, message.unwrap_or_default().to_owned()))
        });
    outcome.map_err(|(kind, details)| Failure { kind, ticket: player.ticket, details })
}

impl Player<'_> {
    fn play(&mut self, scenario: &[Action]) -> Checked {
        for (ticket, action) in scenario.iter().enumerate() {
            let grows =
                matches!(action, Action::Plan(_, PlanAction::Grow | PlanAction::GrowToDemand));
            // A plan that grows by itself goes by the reports that have arrived.
            let may_grow = self.application.grows_automatically
                && matches!(action, Action::Plan(_, PlanAction::Run(_) | PlanAction::RunToEnd(_)));
            if grows || may_grow || matches!(action, Action::Wait) {
                self.wait()?;
                self.coverage.growths += usize::from(grows);
            }
            self.ticket = ticket;
            self.in_flight.extend(self.oracle.apply(action).expect("a defined action"));
            let request = self.application.perform(action).map_err(unexpected)?;
            self.requests.extend(request.map(|request| (ticket, request)));
        }
        self.coverage.automatic_growths += self.oracle.automatic_growths;
        self.coverage.reloads += self.application.reloads;
        self.coverage.failed_reloads += self.application.failed_reloads;
        for plan in self.application.plans.values() {
            let is_split = plan.compiled.explain().to_string().contains("in sections");
            self.coverage.split_plans += usize::from(is_split);
            self.coverage.culled_nodes += plan.compiled.stats().culled;
            self.coverage.fused_maps += plan.compiled.stats().fused;
            self.coverage.merged_nodes += plan.compiled.stats().merged;
            self.coverage.rolled_dispatches += plan.compiled.stats().rolled;
        }
        self.wait()
    }

    fn wait(&mut self) -> Checked {
        for (ticket, expected) in std::mem::take(&mut self.in_flight) {
            self.ticket = ticket;
            match (self.requests.remove(&ticket), expected) {
                (Some(Request::Read { strict, truncated }), Expected::Read(expected)) => {
                    if let Some(truncated) = truncated {
                        check_items(&truncated.wait().map_err(unexpected)?, &expected)?;
                    }
                    check_read(strict.wait(), &expected)?;
                    match (expected.must_be_tainted, expected.may_be_tainted) {
                        (true, _) => self.coverage.tainted_reads += 1,
                        (false, true) => self.coverage.open_reads += 1,
                        (false, false) => self.coverage.clean_reads += 1,
                    }
                }
                (Some(Request::Run { plan, run }), Expected::Report(expected)) => {
                    let report = run.wait().map_err(unexpected)?;
                    check_report(&report, &expected)?;
                    self.coverage.runs += 1;
                    self.coverage.overflows += report.overflows().len();
                    for each in report.loops() {
                        self.coverage.iterations += each.iterations as usize;
                    }
                    if let Some(plan) = self.application.plans.get_mut(&plan) {
                        plan.last_report = Some(report);
                    }
                }
                _ => unreachable!("the oracle and the application take the same actions"),
            }
        }
        Ok(())
    }
}

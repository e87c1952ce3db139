//! What a plan tells the application: events for the main world, and messages for the log.

use std::collections::{HashMap, VecDeque};
use std::mem::discriminant;
use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::{Entity, EntityEvent, Name, Resource, World, error, info, warn};
use gexec::{Error, Readback, Report, Result, Run};

/// A lasting fault is told once. It is told again if it comes back after this many frames.
const QUIET_FRAMES: u64 = 120;

/// A value that has come back from a run: its [`Report`], or what the plan
/// [reads](crate::PlanBuilder::read). These are triggered in `First`, in the order of the runs.
#[derive(EntityEvent, Debug)]
#[non_exhaustive]
pub struct PlanResult<T: Send + Sync + 'static> {
    /// The entity that has the plan.
    pub entity: Entity,
    /// The value.
    pub value: T,
}

/// An error or an overflow of a plan. It has been logged, too. One that recurs in each frame is
/// triggered once.
#[derive(EntityEvent, Debug)]
#[non_exhaustive]
pub struct PlanError {
    /// The entity that has the plan.
    pub entity: Entity,
    /// What went wrong.
    pub error: Error,
}

/// An event of any type, for the entity of a plan.
pub(crate) struct Delivery(Box<dyn FnOnce(&mut World, Entity) + Send + Sync>);

impl Delivery {
    pub(crate) fn of<T: Send + Sync + 'static>(value: T) -> Self {
        Self(Box::new(move |world, entity| world.trigger(PlanResult { entity, value })))
    }

    fn of_error(error: Error) -> Self {
        Self(Box::new(move |world, entity| world.trigger(PlanError { entity, error })))
    }
}

/// The events on their way to the main world. Both worlds have a clone.
#[derive(Resource, Clone, Default)]
pub(crate) struct Mailbox(Arc<Mutex<Vec<(Entity, Delivery)>>>);

impl Mailbox {
    fn post(&self, entity: Entity, delivery: Delivery) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((entity, delivery));
    }

    fn take(&self) -> Vec<(Entity, Delivery)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Triggers the events in the main world.
pub(crate) fn deliver(world: &mut World) {
    for (entity, Delivery(trigger)) in world.resource::<Mailbox>().take() {
        // An observer may have despawned it.
        if world.get_entity(entity).is_ok() {
            trigger(world, entity);
            world.flush();
        }
    }
}

enum Awaited {
    Run(Run),
    Result(Readback<Delivery>),
}

/// The readbacks that one plan waits for, and the faults that it has told lately.
pub(crate) struct Outbox {
    mailbox: Mailbox,
    entity: Entity,
    name: Option<Name>,
    awaited: VecDeque<Awaited>,
    frame: u64,
    /// The frame in which each fault last occurred.
    faults: HashMap<String, u64>,
}

impl Outbox {
    pub(crate) fn new(mailbox: &Mailbox) -> Self {
        Self {
            mailbox: mailbox.clone(),
            entity: Entity::PLACEHOLDER,
            name: None,
            awaited: VecDeque::new(),
            frame: 0,
            faults: HashMap::new(),
        }
    }

    /// Starts a frame in which the plan is on `entity`, and posts all that has arrived.
    pub(crate) fn start_frame(&mut self, entity: Entity, name: Option<&Name>) {
        self.entity = entity;
        if self.name.as_ref() != name {
            self.name = name.cloned();
        }
        self.frame += 1;
        self.faults.retain(|_, last| self.frame - *last <= QUIET_FRAMES);
        while let Some(outcome) = self.take_oldest().transpose() {
            self.awaited.pop_front();
            if let Some(delivery) = self.check(outcome) {
                self.mailbox.post(entity, delivery);
            }
        }
    }

    /// What the oldest readback delivers, if it has arrived.
    fn take_oldest(&mut self) -> Result<Option<Delivery>> {
        match self.awaited.front_mut() {
            None => Ok(None),
            Some(Awaited::Result(readback)) => readback.try_take(),
            Some(Awaited::Run(run)) => Ok(run.try_take()?.map(|report| self.of_report(report))),
        }
    }

    fn of_report(&mut self, report: Report) -> Delivery {
        report.overflows().iter().for_each(|overflow| self.tell(overflow.clone().into()));
        Delivery::of(report)
    }

    pub(crate) fn await_run(&mut self, run: Run) {
        self.awaited.push_back(Awaited::Run(run));
    }

    pub(crate) fn await_result(&mut self, readback: Readback<Delivery>) {
        self.awaited.push_back(Awaited::Result(readback));
    }

    /// Gives the value of `outcome`, or tells its error.
    pub(crate) fn check<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.tell(error)).ok()
    }

    /// Logs a reload. Whatever goes wrong after it is news.
    pub(crate) fn note_reload(&mut self) {
        info!("{} has reloaded its shaders", self.subject());
        self.faults.clear();
    }

    fn tell(&mut self, error: Error) {
        // The numbers in these change with the data from frame to frame, and the fault is the same.
        let fault = match &error {
            Error::Overflow { buffer, capacity, .. } => format!("{buffer} overflows {capacity}"),
            Error::TooShort { node, binding, .. } | Error::OutOfRange { node, binding, .. } => {
                format!("{:?} of {binding} in {node}", discriminant(&error))
            }
            other => other.to_string(),
        };
        if self.faults.insert(fault, self.frame).is_some() {
            return;
        }
        match &error {
            // gexec's own message says how to grow the buffer, and here that happens by itself.
            Error::Overflow { buffer, needed, capacity, .. } => warn!(
                "{}: `{buffer}` overflowed, with {needed} items for a capacity of {capacity}",
                self.subject()
            ),
            _ => error!("{}: {error}", self.subject()),
        }
        self.mailbox.post(self.entity, Delivery::of_error(error));
    }

    /// What the log calls the plan.
    fn subject(&self) -> String {
        match &self.name {
            Some(name) => format!("the plan `{name}`"),
            None => format!("the plan of entity {}", self.entity),
        }
    }
}

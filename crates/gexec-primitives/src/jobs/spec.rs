/// One job of a [`JobGraph`](super::JobGraph).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct JobSpec {
    pub(super) id: u32,
    pub(super) priority: u32,
    pub(super) dependencies: Vec<u32>,
}

impl JobSpec {
    /// A job with priority 0 and no dependencies. Ids can be any distinct numbers.
    pub fn new(id: u32) -> Self {
        Self { id, priority: 0, dependencies: Vec::new() }
    }

    /// Among the jobs that are ready, those of higher priority go first.
    pub fn priority(mut self, priority: u32) -> Self {
        self.priority = priority;
        self
    }

    /// Adds the ids of jobs that must be done first. One that is named twice counts once.
    pub fn after(mut self, dependencies: impl IntoIterator<Item = u32>) -> Self {
        self.dependencies.extend(dependencies);
        self
    }
}

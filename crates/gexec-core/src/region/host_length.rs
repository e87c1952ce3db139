//! A length that the host knows, which goes back if the encoder that changed it is dropped.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::device::Signal;

#[derive(Debug)]
pub(super) struct HostLength {
    /// The length without the changes below.
    settled: u64,
    /// The changes by work that may not have run yet, oldest first, each with its signal.
    changes: VecDeque<(u64, Arc<Signal>)>,
}

impl HostLength {
    pub(super) fn new(length: u64) -> Self {
        Self { settled: length, changes: VecDeque::new() }
    }

    pub(super) fn get(&self) -> u64 {
        let latest = self.changes.iter().rev().find(|(_, work)| !has_failed(work));
        latest.map_or(self.settled, |&(length, _)| length)
    }

    /// The most that it can be if some encoders are dropped.
    pub(super) fn most(&self) -> u64 {
        let mut most = 0;
        for (length, work) in self.changes.iter().rev().filter(|(_, work)| !has_failed(work)) {
            most = most.max(*length);
            if work.is_settled() {
                return most;
            }
        }
        most.max(self.settled)
    }

    /// Changes the length at once. If `work` is given and then fails, the change is undone.
    pub(super) fn set(&mut self, length: u64, work: Option<&Arc<Signal>>) {
        let Some(work) = work else { return *self = Self::new(length) };
        while self.changes.back().is_some_and(|(_, work)| has_failed(work)) {
            self.changes.pop_back();
        }
        // A change that has run makes the earlier ones irrelevant. The first two are looked at, so
        // that an encoder that is never submitted does not make the list grow.
        while let Some(index) = self.changes.iter().take(2).position(|(_, work)| work.is_settled())
        {
            let (length, work) = self.changes.remove(index).expect("it was just found");
            if !has_failed(&work) {
                self.settled = length;
                self.changes.drain(..index);
            }
        }
        if !self.changes.is_empty() || length != self.settled {
            self.changes.push_back((length, work.clone()));
        }
    }
}

fn has_failed(work: &Signal) -> bool {
    matches!(work.outcome(), Some(Err(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_lasts_unless_its_encoder_is_dropped() {
        let mut length = HostLength::new(3);
        let [(first, runs), (second, is_dropped)] = [(); 2].map(|()| Signal::new());
        length.set(5, Some(&first));
        length.set(7, Some(&second));
        assert_eq!(length.get(), 7);
        drop(is_dropped);
        assert_eq!(length.get(), 5);
        runs.fire(Ok(Vec::new()));
        length.set(9, Some(&Signal::new().0));
        assert_eq!(length.get(), 5);
    }
}

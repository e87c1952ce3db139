//! Steers the driver wrapper, through the files that `wrapper.c` describes.

use std::fs;
use std::path::PathBuf;

use crate::common::wait_until;

pub(crate) struct Driver {
    folder: PathBuf,
}

/// One call of `vkQueueSubmit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Submission {
    pub(crate) number: u64,
    pub(crate) command_buffers: usize,
}

impl Driver {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Makes the driver healthy for a new device, and forgets the submissions so far.
    pub(crate) fn reset(&self) {
        for name in ["lose-at-submit", "lose-at-wait", "horizon", "blocked", "submissions"] {
            let path = self.folder.join(name);
            if path.exists() {
                fs::remove_file(path).unwrap();
            }
        }
    }

    pub(crate) fn lose_at_submit(&self) {
        fs::write(self.folder.join("lose-at-submit"), "").unwrap();
    }

    pub(crate) fn lose_at_wait(&self) {
        fs::write(self.folder.join("lose-at-wait"), "").unwrap();
    }

    /// Makes all submissions from now on seem to run forever.
    pub(crate) fn hold(&self) {
        self.release_up_to(self.latest());
    }

    /// Lets the submissions up to this number finish, and holds the later ones.
    pub(crate) fn release_up_to(&self, number: u64) {
        // Renaming keeps the wrapper from reading a file that is half written.
        let draft = self.folder.join("horizon-draft");
        fs::write(&draft, number.to_string()).unwrap();
        fs::rename(draft, self.folder.join("horizon")).unwrap();
    }

    pub(crate) fn release_all(&self) {
        self.release_up_to(u64::MAX);
    }

    /// Returns once another thread is waiting in the driver for a submission that is held.
    pub(crate) fn wait_until_blocked(&self) {
        wait_until(|| self.folder.join("blocked").exists());
    }

    /// The number of the latest submission.
    pub(crate) fn latest(&self) -> u64 {
        self.submissions().last().map_or(0, |submission| submission.number)
    }

    pub(crate) fn submissions(&self) -> Vec<Submission> {
        let log = fs::read_to_string(self.folder.join("submissions")).unwrap_or_default();
        let parse = |line: &str| {
            let (number, command_buffers) = line.split_once(' ').unwrap();
            Submission {
                number: number.parse().unwrap(),
                command_buffers: command_buffers.parse().unwrap(),
            }
        };
        log.lines().map(parse).collect()
    }
}

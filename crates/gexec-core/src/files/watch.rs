//! Tells when the files in a folder have changed.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::sync::lock;

/// An editor saves in several steps, between which the file may be missing or half written. So changes
/// count only once the folder has been quiet for this long.
const QUIET: Duration = Duration::from_millis(50);
/// In a folder that is never quiet, they count after this long.
const LONGEST_DELAY: Duration = Duration::from_secs(1);

/// It watches the folder and not its files, because many editors save by renaming a new file over the
/// old one. Dropping it ends the thread that `notify` has started.
pub(super) struct FolderWatch {
    changes: Arc<Mutex<Option<Changes>>>,
    _watcher: RecommendedWatcher,
}

/// When the changes came that have not been taken yet.
#[derive(Clone, Copy)]
struct Changes {
    first: Instant,
    last: Instant,
}

impl FolderWatch {
    pub(super) fn start(folder: &Path) -> notify::Result<Self> {
        let changes: Arc<Mutex<Option<Changes>>> = Arc::default();
        let noted = changes.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, an event may have been lost.
            if !event.is_ok_and(|event| is_read(event.kind)) {
                let now = Instant::now();
                lock(&noted).get_or_insert(Changes { first: now, last: now }).last = now;
            }
        })?;
        watcher.watch(folder, RecursiveMode::Recursive)?;
        Ok(Self { changes, _watcher: watcher })
    }

    /// Whether something has changed since this last gave `true`.
    pub(super) fn take_changes(&self) -> bool {
        let have_settled = |changes: &mut Changes| {
            changes.last.elapsed() >= QUIET || changes.first.elapsed() >= LONGEST_DELAY
        };
        lock(&self.changes).take_if(have_settled).is_some()
    }
}

/// gexec's own reads must not count as changes.
fn is_read(kind: EventKind) -> bool {
    matches!(kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
}

//! Keeps the warnings that gexec logs, for the thread that caused them.

use std::cell::RefCell;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn keep(record: &log::Record<'_>) {
    if record.level() == log::Level::Warn && record.target().starts_with("gexec") {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }
}

/// What gexec has logged on this thread since the last call.
pub fn take_warnings() -> Vec<String> {
    WARNINGS.take()
}

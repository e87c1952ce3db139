//! Compares what gexec gave with what the oracle expects.

use std::fmt::Display;

use gexec::{Error, Report, Result};

use crate::oracle::{ExpectedRead, ExpectedReport, LoopOutcome, Overflow, Ticket};

/// A scenario is shrunk for as long as it fails with the same kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FailureKind {
    Panic,
    UnexpectedError,
    WrongLength,
    WrongItems,
    LostTaint,
    FalseTaint,
    WrongOverflows,
    WrongLoops,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    /// The action that failed, or that asked for the read or the run that did.
    pub ticket: Ticket,
    pub details: String,
}

pub(super) type Checked = std::result::Result<(), (FailureKind, String)>;

pub(super) fn unexpected(error: impl Display) -> (FailureKind, String) {
    (FailureKind::UnexpectedError, error.to_string())
}

pub(super) fn check_read(found: Result<Vec<u32>>, expected: &ExpectedRead) -> Checked {
    match found {
        Ok(items) if expected.must_be_tainted => {
            check_items(&items, expected)?;
            Err((FailureKind::LostTaint, format!("expected an overflow, and read {items:?}")))
        }
        Ok(items) => check_items(&items, expected),
        Err(Error::Overflow { .. }) if expected.may_be_tainted => Ok(()),
        Err(error @ Error::Overflow { .. }) => Err((FailureKind::FalseTaint, error.to_string())),
        Err(error) => Err(unexpected(error)),
    }
}

pub(super) fn check_items(found: &[u32], ExpectedRead { items, .. }: &ExpectedRead) -> Checked {
    let kind = if found.len() != items.len() {
        FailureKind::WrongLength
    } else if items.iter().zip(found).any(|(item, found)| item.is_some_and(|item| item != *found)) {
        FailureKind::WrongItems
    } else {
        return Ok(());
    };
    let show = |item: &Option<u32>| item.map_or("any".to_owned(), |item| item.to_string());
    let expected = Vec::from_iter(items.iter().map(show)).join(", ");
    Err((kind, format!("expected [{expected}], and read {found:?}")))
}

pub(super) fn check_report(found: &Report, expected: &ExpectedReport) -> Checked {
    let is_reported = |overflow: &Overflow| {
        found.overflows().iter().any(|reported| {
            let has_name =
                overflow.buffer.is_none_or(|name| reported.buffer == format!("{name:?}"));
            has_name && reported.needed >= overflow.needed
        })
    };
    let is_expected = |needed| expected.overflows.iter().any(|overflow| overflow.needed == needed);
    if !expected.overflows.iter().filter(|overflow| overflow.is_certain).all(is_reported)
        || !found.overflows().iter().all(|reported| is_expected(reported.needed))
    {
        let details = format!("expected {:?}, and got {:?}", expected.overflows, found.overflows());
        return Err((FailureKind::WrongOverflows, details));
    }

    let mut missing = expected.loops.clone();
    let all_agree = found.loops().iter().all(|reported| {
        let is_meant = |name: &_| reported.name.rsplit('/').nth(1) == Some(&format!("{name:?}"));
        let name = missing.keys().copied().find(is_meant);
        let outcome = name.and_then(|name| missing.remove(&name)).unwrap_or_default();
        outcome == LoopOutcome { iterations: reported.iterations, was_cut_off: !reported.finished }
    });
    if !all_agree || !missing.is_empty() {
        let details = format!("expected {:?}, and got {:?}", expected.loops, found.loops());
        return Err((FailureKind::WrongLoops, details));
    }
    Ok(())
}

//! What all other layers share: errors, ids, element types and handles.

pub(crate) mod arena;
mod constant;
pub(crate) mod element;
pub(crate) mod error;
mod field;
pub(crate) mod handle;
pub(crate) mod sync;

use std::sync::atomic::{AtomicU64, Ordering};

pub use constant::Constant;
pub(crate) use field::{Field, FieldKind};

/// A number that this process never gives out twice, so a stale handle can name nothing else.
pub(crate) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

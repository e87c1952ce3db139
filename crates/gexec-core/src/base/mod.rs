//! What all other layers share: errors, ids, element types and handles.

pub(crate) mod arena;
mod constant;
pub(crate) mod element;
pub(crate) mod error;
mod field;
pub(crate) mod handle;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod parallel;
pub(crate) mod sync;
pub(crate) mod texture;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

pub use constant::Constant;
pub(crate) use field::{Field, FieldKind};

/// A map for the lookups that are made for each node. Its hasher takes a fifth off a compile.
pub(crate) type FastMap<K, V> = HashMap<K, V, foldhash::fast::RandomState>;
pub(crate) type FastSet<T> = HashSet<T, foldhash::fast::RandomState>;

/// A number that this process never gives out twice, so a stale handle can name nothing else.
pub(crate) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

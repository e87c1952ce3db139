//! A cache that does not keep its values alive.

use std::fmt;
use std::hash::Hash;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, Weak};

use crate::base::FastMap;
use crate::base::sync::lock;

type Table<K, V> = Mutex<FastMap<Arc<K>, Weak<V>>>;

/// Finds a value by its key for as long as someone else holds the value. Each value owns a
/// [`CacheEntry`], so the cache lets go of the key when the value is dropped.
pub(super) struct WeakCache<K, V>(Arc<Table<K, V>>);

/// A value's place in a [`WeakCache`]. Dropping it frees that place.
pub(super) struct CacheEntry<K: Eq + Hash, V> {
    table: Weak<Table<K, V>>,
    key: Arc<K>,
}

/// A [`CacheEntry`] of any cache. An `Explanation` holds one, and gets its auto traits from these.
pub(super) trait CachePlace: fmt::Debug + Send + Sync + RefUnwindSafe {}

impl<K: Eq + Hash + Send + Sync + RefUnwindSafe, V: Send + Sync> CachePlace for CacheEntry<K, V> {}

impl<K: Eq + Hash, V> WeakCache<K, V> {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    pub(super) fn get(&self, key: &K) -> Option<Arc<V>> {
        lock(&self.0).get(key).and_then(Weak::upgrade)
    }

    /// The entry that the value for `key` must own.
    pub(super) fn entry(&self, key: Arc<K>) -> CacheEntry<K, V> {
        CacheEntry { table: Arc::downgrade(&self.0), key }
    }

    /// Adds `value` and gives it back. If another thread was faster, this gives that thread's
    /// value.
    pub(super) fn insert(&self, key: Arc<K>, value: V) -> Arc<V> {
        // Dropping a value takes the lock, so `value` has to outlive the guard.
        let value = Arc::new(value);
        let mut table = lock(&self.0);
        if let Some(earlier) = table.get(&key).and_then(Weak::upgrade) {
            return earlier;
        }
        table.insert(key, Arc::downgrade(&value));
        value
    }
}

impl<K: Eq + Hash, V> Drop for CacheEntry<K, V> {
    fn drop(&mut self) {
        let Some(table) = self.table.upgrade() else { return };
        let mut table = lock(&table);
        // Another value may have taken this key's place in the meantime.
        if table.get(&self.key).is_some_and(|value| value.strong_count() == 0) {
            table.remove(&self.key);
        }
        if table.len() < table.capacity() / 4 {
            table.shrink_to_fit();
        }
    }
}

impl<K, V> fmt::Debug for WeakCache<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WeakCache").finish_non_exhaustive()
    }
}

impl<K: Eq + Hash, V> fmt::Debug for CacheEntry<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CacheEntry").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Value {
        number: u32,
        _entry: CacheEntry<char, Value>,
    }

    #[test]
    fn the_first_value_wins_and_takes_its_key_along_when_dropped() {
        let (cache, key) = (WeakCache::new(), Arc::new('a'));
        let add =
            |number| cache.insert(key.clone(), Value { number, _entry: cache.entry(key.clone()) });
        let first = add(1);
        assert_eq!((add(2).number, cache.get(&'a').unwrap().number), (1, 1));
        drop(first);
        assert!(cache.get(&'a').is_none());
        assert_eq!(Arc::strong_count(&key), 1);
        assert_eq!(add(3).number, 3);
    }
}

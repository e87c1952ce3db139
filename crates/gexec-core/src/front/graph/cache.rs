//! What an execution makes once, and uses in every iteration of a loop.

use std::any::{Any, TypeId};
use std::hash::Hash;

use super::Graph;
use crate::base::FastMap;
use crate::base::error::Result;

/// For each pair of a key's type and a value's, the `FastMap` from the one to the other.
#[derive(Default)]
pub(super) struct Cache(FastMap<TypeId, Box<dyn Any + Send>>);

impl Graph<'_> {
    /// What `make` gives. It is called only the first time that this graph is asked for a `V` under
    /// `key`, so `key` must hold all that `make` goes by. A type of your own keeps it apart from the
    /// keys of others.
    ///
    /// A loop's body is called for every iteration, and describing a program takes several times as
    /// long as adding it. So this suits a program that cannot be made before the loop.
    pub fn cached<K: Hash + Eq + Send + 'static, V: Clone + Send + 'static>(
        &mut self,
        key: K,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        let new_table = || Box::new(FastMap::<K, V>::default()) as Box<dyn Any + Send>;
        let table = self.cache.0.entry(TypeId::of::<(K, V)>()).or_insert_with(new_table);
        let table: &mut FastMap<K, V> = table.downcast_mut().expect("its types are its key");
        if let Some(value) = table.get(&key) {
            return Ok(value.clone());
        }
        let value = make()?;
        table.insert(key, value.clone());
        Ok(value)
    }
}

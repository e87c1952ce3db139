//! From a program's description to checked WGSL modules.
//!
//! A [`Spec`] is analysed once, with every buffer declared writable, to learn from naga what the
//! program really does. Each node then asks for the [`Variant`] that fits its situation: host or
//! GPU lengths, gated or not, with maps fused in or not. Equal specs share one [`Shader`], so
//! describing a program again costs a hash, and finds the same pipelines.
//!
//! The files, by what they do:
//!
//! - Read the user's text: `spec`, `text`, `array_length`, `map`, `library`.
//! - Generate a module around it: `generate`, `buffers`, `entry`, `workgroup`, `index_checks`,
//!   `structs`, `words`, `subgroup_ids`, `doubles`, `fused_loads`, `sections`.
//! - Ask naga about the module: `reflect`, `layout_check`, `textures`, `features`, `calls`, `coverage`,
//!   `indexing`, `warnings`.
//! - Add cures to errors: `advice`.
//! - Keep the answers: `analysis`, `facts`, `variant`, `cache`.
//! - Predict a variant without making it: `binding_counts`, `fused`.
//! - Join the modules of several programs: `linkable`, `link`.

mod advice;
mod analysis;
mod array_length;
mod binding_counts;
mod buffers;
mod cache;
mod calls;
mod code_size;
mod coverage;
mod doubles;
mod entry;
mod facts;
mod features;
mod fused;
mod fused_loads;
mod generate;
mod index_checks;
mod indexing;
mod large_values;
mod layout_check;
mod library;
mod link;
mod linkable;
mod map;
mod reflect;
mod sections;
mod spec;
mod structs;
mod subgroup_ids;
#[cfg(test)]
mod tests;
mod text;
mod textures;
mod variant;
mod warnings;
mod words;
mod workgroup;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

pub(crate) use analysis::Analysis;
pub(crate) use binding_counts::BindingCounts;
use cache::{CacheEntry, WeakCache};
pub(crate) use entry::FOLD_WIDTH;
pub(crate) use facts::FieldFacts;
pub(crate) use features::missing_features;
pub(crate) use fused::Fused;
pub(crate) use indexing::{Indexing, Loops};
pub(crate) use link::{
    Division, Hook, Linkage, LinkedDriver, LinkedPart, LinkedRegister, LinkedStage, Place, Spread,
    Turns,
};
pub(crate) use linkable::{ItemForm, Obstacle};
pub(crate) use map::{MAP_FIELDS, ReadAt};
pub use sections::Reach;
pub(crate) use spec::{Form, Spec};
pub(crate) use variant::{
    Binding, BindingKind, Count, FieldKey, Source, Variant, VariantKey, Word,
};
pub(crate) use workgroup::DefaultWorkgroup;

use crate::base::error::Result;
use crate::base::next_serial;

/// A checked [`Spec`], with those of its variants that are in use.
#[derive(Debug)]
pub(crate) struct Shader {
    pub(crate) serial: u64,
    pub(crate) spec: Arc<Spec>,
    /// Without subgroups, and with them.
    analyses: [Arc<Analysis>; 2],
    variants: WeakCache<VariantKey, Variant>,
    _entry: CacheEntry<Spec, Self>,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl Shader {
    /// Checks `spec`. Errors call the program `name`.
    pub(crate) fn new(name: &str, spec: Spec) -> Result<Arc<Self>> {
        static SHADERS: LazyLock<WeakCache<Spec, Shader>> = LazyLock::new(WeakCache::new);
        let spec = spec.with_wide_numbers();
        if let Some(shader) = SHADERS.get(&spec) {
            return Ok(shader);
        }
        let baseline = Arc::new(Analysis::new(name, &spec, false)?);
        let with_subgroups = if baseline.depends_on_subgroups {
            Arc::new(Analysis::new(name, &spec, true)?)
        } else {
            baseline.clone()
        };
        let spec = Arc::new(spec);
        let shader = Self {
            serial: next_serial(),
            spec: spec.clone(),
            analyses: [baseline, with_subgroups],
            variants: WeakCache::new(),
            _entry: SHADERS.entry(spec.clone()),
        };
        Ok(SHADERS.insert(spec, shader))
    }

    pub(crate) fn analysis(&self, subgroups: bool) -> &Arc<Analysis> {
        &self.analyses[usize::from(subgroups)]
    }

    /// The variant for `key`. Equal keys give the same one for as long as something holds it, so
    /// whatever caches its pipeline must hold the variant too. A variant keeps its fused maps
    /// alive.
    pub(crate) fn variant(&self, name: &str, key: &VariantKey) -> Result<Arc<Variant>> {
        if let Some(variant) = self.variants.get(key) {
            return Ok(variant);
        }
        let key = Arc::new(key.clone());
        let variant = Variant::new(name, self, &key, self.variants.entry(key.clone()))?;
        Ok(self.variants.insert(key, variant))
    }
}

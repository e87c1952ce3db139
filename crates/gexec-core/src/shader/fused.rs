//! Maps that are computed inside the loads of the program that consumes them, and when that is
//! legal. `fused_loads` writes the code.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{FieldFacts, Shader};
use crate::base::element::WgslType;

/// How the items of a buffer are computed. Its leaves, in order, are those of each input and
/// then the map's own uniforms, textures and samplers.
#[derive(Debug)]
pub(crate) enum Fused {
    Buffer(WgslType),
    Map { shader: Arc<Shader>, inputs: Vec<Arc<Fused>> },
}

impl Fused {
    fn identity(&self) -> (Option<&WgslType>, u64, &[Arc<Self>]) {
        match self {
            Self::Buffer(item) => (Some(item), 0, &[]),
            Self::Map { shader, inputs } => (None, shader.serial, inputs),
        }
    }

    /// Its maps, outermost first.
    pub(crate) fn maps(&self) -> Vec<&Shader> {
        let Self::Map { shader, inputs } = self else { return Vec::new() };
        [&**shader].into_iter().chain(inputs.iter().flat_map(|input| input.maps())).collect()
    }

    /// The item type of each buffer among its leaves, in order.
    pub(crate) fn leaf_items(&self) -> Vec<&WgslType> {
        match self {
            Self::Buffer(item) => vec![item],
            Self::Map { inputs, .. } => {
                inputs.iter().flat_map(|input| input.leaf_items()).collect()
            }
        }
    }

    /// Whether it can stand in for a buffer of `item`, which a program loads as `reader` describes.
    fn can_replace(&self, item: &WgslType, reader: &FieldFacts) -> bool {
        let (shader, inputs) = match self {
            Self::Buffer(stored) => return stored == item,
            Self::Map { shader, inputs } => (shader, inputs),
        };
        let (spec, facts, result) = (&shader.spec, &shader.analysis(false).fields, inputs.len());
        let can_replace_input = |(field, input): (usize, &Arc<Self>)| {
            spec.item_type(field).is_some_and(|item| input.can_replace(item, &facts[field]))
        };
        shader.is_movable()
            && spec.item_type(result) == Some(item)
            // The two programs may declare the item differently. It is then converted word by word.
            && facts[result].declared_item.is_some()
            && reader.declared_item.is_some()
            && inputs.iter().enumerate().all(can_replace_input)
    }
}

impl PartialEq for Fused {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Fused {}

impl Hash for Fused {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Shader {
    /// Whether this is a map that means the same in any module, however often it is evaluated. Such
    /// a map has no variables, and uses nothing that gexec generates for its own dispatch.
    pub(crate) fn is_movable(&self) -> bool {
        self.analysis(false).movable.is_some()
    }

    /// Whether this is a map whose expression mentions its index.
    pub(crate) fn uses_index(&self) -> bool {
        let map = self.analysis(false).movable.as_ref();
        map.is_none_or(|map| map.expression.iter().any(|token| token.is("i")))
    }

    /// Whether the loads of `field` can compute `fused`. If so, the variant that does it compiles,
    /// whatever else is fused into it. The caller checks hazards and the limits on bindings.
    pub(crate) fn can_fuse(&self, subgroups: bool, field: usize, fused: &Fused) -> bool {
        let facts = &self.analysis(subgroups).fields[field];
        facts.only_loads
            && self.spec.item_type(field).is_some_and(|item| fused.can_replace(item, facts))
    }
}

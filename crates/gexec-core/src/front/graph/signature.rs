//! What tracing has read from a region.

use std::collections::HashMap;

use crate::base::handle::HandleId;
use crate::region::{BufferKind, GBufferRegion, ResourceShape};
use crate::schedule::ResourceId;

/// Each handle of the region that an execution used. While these keep their shapes, and share the
/// same resources, tracing again would give the same IR.
#[derive(Debug, Default)]
pub(crate) struct Signature {
    uses: Vec<Use>,
}

#[derive(Debug)]
struct Use {
    id: HandleId,
    shape: ResourceShape,
    /// `None` for a uniform or a sampler.
    resource: Option<ResourceId>,
}

impl Signature {
    pub(super) fn add(&mut self, id: HandleId, shape: ResourceShape, resource: Option<ResourceId>) {
        self.uses.push(Use { id, shape, resource });
    }

    pub(crate) fn handles(&self) -> impl Iterator<Item = HandleId> {
        self.uses.iter().map(|used| used.id)
    }

    /// Whether `region` is as it was.
    pub(crate) fn fits(&self, region: &GBufferRegion) -> bool {
        let (mut resources, mut identities) = (HashMap::new(), HashMap::new());
        self.uses.iter().enumerate().all(|(index, used)| {
            // Each resource goes by the index of the first handle to it, then and now.
            let then =
                used.resource.map_or(index, |resource| *resources.entry(resource).or_insert(index));
            let Ok(identity) = region.identity(used.id) else { return false };
            used.has_its_shape(region) && *identities.entry(identity).or_insert(index) == then
        })
    }

    /// Whether only imports and results have changed, which the application may change back.
    pub(crate) fn may_fit_again(&self, region: &GBufferRegion) -> bool {
        self.uses.iter().all(|used| match &used.shape {
            ResourceShape::Buffer(shape)
                if matches!(shape.kind, BufferKind::Imported | BufferKind::Exported) =>
            {
                true
            }
            ResourceShape::Texture(_) => true,
            _ => used.has_its_shape(region),
        })
    }
}

impl Use {
    fn has_its_shape(&self, region: &GBufferRegion) -> bool {
        region.shape(self.id).is_ok_and(|shape| shape == self.shape)
    }
}

//! The sizes that can change under a plan.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::handle::HandleId;
use crate::base::texture::TextureDesc;
use crate::ir::{Growth, Ir};
use crate::region::{BufferKind, GBufferRegion, ResourceShape};
use crate::runtime::source::Settings;

/// One size with its range: the capacity of a buffer, or the longest side of a texture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Axis {
    subject: Subject,
    pub(super) least: u64,
    pub(super) present: u64,
    pub(super) most: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Buffer(HandleId),
    /// A counted transient, by its growth key.
    Transient {
        key: Arc<str>,
        stride: u32,
    },
    Texture {
        id: HandleId,
        size: [u32; 3],
    },
}

impl Axis {
    /// The axis of the region's handle `id`, unless that has no size.
    pub(super) fn of_handle(region: &GBufferRegion, id: HandleId) -> Result<Option<Self>> {
        Ok(match region.shape(id)? {
            ResourceShape::Buffer(shape) => {
                let axis =
                    Self::of_buffer(region, Subject::Buffer(id), shape.capacity, shape.stride);
                // An import can be replaced by a smaller one, and a result follows its plan's imports.
                let can_fall = matches!(shape.kind, BufferKind::Imported | BufferKind::Exported);
                Some(if can_fall { Self { least: 0, ..axis } } else { axis })
            }
            ResourceShape::Texture(TextureDesc { size, .. }) => {
                let (limits, present) = (region.gpu().limits(), size.into_iter().fold(1, u32::max));
                let most = limits.max_texture_dimension_2d.max(present).into();
                let subject = Subject::Texture { id, size };
                Some(Self { subject, least: 1, present: present.into(), most })
            }
            _ => None,
        })
    }

    /// The axis of a buffer that can overflow. `ir` is the plan as it is now.
    pub(super) fn of_growth(
        region: &GBufferRegion,
        ir: &Ir,
        growth: &Growth,
    ) -> Result<Option<Self>> {
        match *growth {
            Growth::Region { id, .. } => Self::of_handle(region, id),
            Growth::Transient { ref key, stride } => {
                let store = ir.stores.values().find(|store| store.growth_key.as_ref() == Some(key));
                let capacity = store.map_or(0, |store| store.bytes / u64::from(stride));
                let subject = Subject::Transient { key: key.clone(), stride };
                Ok(Some(Self::of_buffer(region, subject, capacity, stride)))
            }
            Growth::Impossible => Ok(None),
        }
    }

    fn of_buffer(region: &GBufferRegion, subject: Subject, present: u64, stride: u32) -> Self {
        let most = (region.gpu().largest_binding() / u64::from(stride)).max(present);
        Self { subject, least: present, present, most }
    }

    pub(super) fn is_texture(&self) -> bool {
        matches!(self.subject, Subject::Texture { .. })
    }

    /// Its size if it has changed by the same factor as `leader`, which has reached `position`.
    pub(super) fn in_step(&self, leader: &Self, position: u64) -> u64 {
        scaled(self.present.max(1), position, leader.present.max(1)).clamp(self.least, self.most)
    }

    /// Makes a plan with `settings` take it to have `size`.
    pub(super) fn assume(&self, size: u64, settings: &mut Settings) {
        match self.subject {
            Subject::Buffer(id) => settings.assumed.set_capacity(id, size),
            Subject::Transient { ref key, stride } => {
                settings.grown.insert(key.clone(), size * u64::from(stride));
            }
            Subject::Texture { id, size: [width, height, depth] } => {
                let side = |side: u32| scaled(side.into(), size, self.present) as u32;
                // A 2-D texture stays one.
                let depth = if depth == 1 { 1 } else { side(depth) };
                settings.assumed.set_texture_size(id, [side(width), side(height), depth]);
            }
        }
    }
}

/// `size * times / per`, rounded up.
fn scaled(size: u64, times: u64, per: u64) -> u64 {
    let scaled = (u128::from(size) * u128::from(times)).div_ceil(per.into());
    u64::try_from(scaled).unwrap_or(u64::MAX)
}

//! Making samplers.

use super::{GBufferRegion, SlotContents};
use crate::base::error::{Error, Result};
use crate::base::handle::{GComparisonSampler, GSampler, HandleId};

impl GBufferRegion {
    /// A sampler. For one that compares, see [`comparison_sampler`](Self::comparison_sampler).
    pub fn sampler(&mut self, descriptor: &wgpu::SamplerDescriptor<'_>) -> Result<GSampler> {
        if descriptor.compare.is_some() {
            return Err(Error::invalid("a sampler", "it compares; use `comparison_sampler`"));
        }
        Ok(GSampler { id: self.add_sampler(descriptor)? })
    }

    /// A sampler that compares depths, as for a shadow map.
    pub fn comparison_sampler(
        &mut self,
        descriptor: &wgpu::SamplerDescriptor<'_>,
    ) -> Result<GComparisonSampler> {
        if descriptor.compare.is_none() {
            let problem = "its descriptor has no `compare`; set that, or use `sampler`";
            return Err(Error::invalid("a comparison sampler", problem));
        }
        Ok(GComparisonSampler { id: self.add_sampler(descriptor)? })
    }

    fn add_sampler(&mut self, descriptor: &wgpu::SamplerDescriptor<'_>) -> Result<HandleId> {
        let sampler = self
            .gpu
            .scoped(|| "a sampler".to_owned(), || self.gpu.device().create_sampler(descriptor))?;
        let filters = [descriptor.mag_filter, descriptor.min_filter]
            .contains(&wgpu::FilterMode::Linear)
            || descriptor.mipmap_filter == wgpu::MipmapFilterMode::Linear;
        Ok(self.insert(SlotContents::Sampler { sampler, filters }))
    }
}

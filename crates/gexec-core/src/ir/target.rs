//! All that the compiler knows of the device.

use super::Store;
use crate::base::error::Limit;
use crate::shader::{BindingCounts, DefaultWorkgroup};

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) limits: wgpu::Limits,
    pub(crate) features: wgpu::Features,
    pub(crate) is_browser: bool,
    /// The adapter runs on the CPU.
    pub(crate) is_software: bool,
    pub(crate) is_lavapipe: bool,
    /// The driver orders float operations before it merges the loads and stores of one address.
    pub(crate) keeps_reads_apart: bool,
    pub(crate) is_metal: bool,
    /// Shaders may go through Direct3D's old compiler. wgpu does not tell, but only DXC has subgroups.
    pub(crate) is_fxc: bool,
}

impl Target {
    pub(crate) fn new(
        limits: &wgpu::Limits,
        features: wgpu::Features,
        info: &wgpu::AdapterInfo,
    ) -> Self {
        Self {
            limits: limits.clone(),
            features,
            is_browser: info.backend == wgpu::Backend::BrowserWebGpu,
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            is_lavapipe: info.driver == "llvmpipe",
            keeps_reads_apart: info.driver == "NVIDIA",
            is_metal: info.backend == wgpu::Backend::Metal,
            is_fxc: info.backend == wgpu::Backend::Dx12
                && !features.contains(wgpu::Features::SUBGROUP),
        }
    }

    /// A GPU with default limits and no features.
    #[cfg(test)]
    pub(crate) fn baseline() -> Self {
        let (limits, features) = (wgpu::Limits::default(), wgpu::Features::empty());
        Self {
            limits,
            features,
            is_browser: false,
            is_software: false,
            is_lavapipe: false,
            keeps_reads_apart: false,
            is_metal: false,
            is_fxc: false,
        }
    }

    pub(crate) fn has_subgroups(&self) -> bool {
        self.features.contains(wgpu::Features::SUBGROUP)
    }

    pub(crate) fn default_workgroup(&self) -> DefaultWorkgroup {
        DefaultWorkgroup::within(&self.limits)
    }

    pub(crate) fn can_bind(&self, counts: BindingCounts) -> bool {
        counts.storage <= self.limits.max_storage_buffers_per_shader_stage
            && counts.uniform <= self.limits.max_uniform_buffers_per_shader_stage
            && counts.storage + counts.uniform
                <= self.limits.max_buffers_and_acceleration_structures_per_shader_stage
    }

    /// Whether nodes may be fused into a module with these bindings.
    pub(crate) fn can_fuse(&self, counts: BindingCounts) -> bool {
        // Lavapipe 22.3 writes past the end of its pipeline when a branch depends on a later uniform.
        const MOST_UNIFORMS_ON_LAVAPIPE: u32 = 6;
        self.can_bind(counts) && !(self.is_lavapipe && counts.uniform > MOST_UNIFORMS_ON_LAVAPIPE)
    }

    pub(crate) fn binding_size_limit(&self) -> Limit {
        let allowed = self.limits.max_storage_buffer_binding_size;
        let cure = "this node must bind all of it at once, so stream the data in chunks, or make \
                    the device with a higher limit";
        Limit { cure, ..Limit::device("max_storage_buffer_binding_size", allowed) }
    }

    /// The most bytes of one storage binding, in whole words.
    pub(crate) fn binding_bytes(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size / 4 * 4
    }

    pub(crate) fn can_bind_whole(&self, store: &Store) -> bool {
        store.bytes <= self.binding_bytes() || store.texture.is_some()
    }

    /// The most workgroups along one axis. A dispatch that can be folded rarely meets it.
    pub(crate) fn workgroup_limit(&self, can_fold: bool) -> Limit {
        let allowed = self.limits.max_compute_workgroups_per_dimension;
        let limit = Limit::device("max_compute_workgroups_per_dimension", allowed);
        let cure =
            "use larger workgroups, or an `each` or `kernel` program, whose dispatch is folded";
        if can_fold { limit } else { Limit { cure, ..limit } }
    }
}

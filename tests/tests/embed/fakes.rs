//! Fakes of each kind of device, which run nothing but get the shaders that the real one would.

use gexec::prelude::*;
use gexec::wgpu::{self, Backend, DeviceType, Limits};
use gexec_primitives::tuning::{as_backend, as_device};
use gexec_tests::compatibility;
use pollster::FutureExt as _;

use crate::catalogue::{self, Inputs, Shaders};

#[derive(Clone, Copy)]
pub(crate) struct Device {
    pub(crate) name: &'static str,
    pub(crate) backend: Backend,
    pub(crate) vendor: u32,
    pub(crate) kind: DeviceType,
    /// The least and the most, if it has subgroups.
    pub(crate) lanes: Option<[u32; 2]>,
    pub(crate) limits: fn() -> Limits,
}

pub(crate) const BASELINE: Device = Device {
    name: "baseline",
    backend: Backend::BrowserWebGpu,
    vendor: 0,
    kind: DeviceType::Other,
    lanes: None,
    limits: Limits::default,
};
pub(crate) const PORTABLE: Device = Device { name: "portable", lanes: Some([4, 128]), ..BASELINE };
pub(crate) const NVIDIA: Device = Device {
    name: "NVIDIA",
    backend: Backend::Vulkan,
    vendor: 0x10de,
    kind: DeviceType::DiscreteGpu,
    lanes: Some([32, 32]),
    limits: high_limits,
};
const SOFTWARE: Device = Device {
    name: "software",
    backend: Backend::Vulkan,
    kind: DeviceType::Cpu,
    lanes: Some([4, 4]),
    limits: high_limits,
    ..BASELINE
};
const SMALL: Device =
    Device { name: "small", limits: || compatibility(Limits::downlevel_defaults()), ..BASELINE };

pub(crate) const ALL: [Device; 5] = [NVIDIA, PORTABLE, BASELINE, SOFTWARE, SMALL];

fn high_limits() -> Limits {
    Limits {
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_compute_workgroup_storage_size: 48 << 10,
        max_storage_buffers_per_shader_stage: 32,
        ..Limits::default()
    }
}

impl Device {
    /// The shaders that it gets for these `inputs`.
    pub(crate) fn shaders(&self, inputs: &[Inputs]) -> Shaders {
        self.with_gpu(|gpu| catalogue::collect(gpu, self.name, inputs))
    }

    /// Calls `work` with a new fake of this device, and with the tuning that the real one gets.
    pub(crate) fn with_gpu<T>(&self, work: impl FnOnce(&Gpu) -> gexec::Result<T>) -> T {
        let mut limits = (self.limits)();
        if self.backend == Backend::Dx12 {
            limits.max_compute_workgroup_storage_size =
                limits.max_compute_workgroup_storage_size.min(32 << 10);
        }
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::NOOP;
        descriptor.backend_options.noop = wgpu::NoopBackendOptions {
            limits: Some(limits),
            features: Some(self.lanes.map_or_else(Default::default, |_| wgpu::Features::SUBGROUP)),
            subgroup_min_size: self.lanes.map(|[least, _]| least),
            subgroup_max_size: self.lanes.map(|[_, most]| most),
            ..wgpu::NoopBackendOptions::enabled()
        };
        let instance = wgpu::Instance::new(descriptor);
        let adapter = instance.request_adapter(&Default::default()).block_on().expect("a fake");
        let descriptor = Gpu::device_descriptor(&adapter);
        let (device, queue) = adapter.request_device(&descriptor).block_on().expect("a fake");
        let work = || work(&Gpu::from_device(&device, &queue));
        as_device(self.vendor, self.kind, || as_backend(self.backend, work))
            .unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

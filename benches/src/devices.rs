use anyhow::Result;
use gexec::prelude::*;
use gexec::wgpu;
use pollster::FutureExt as _;

/// The device of gexec, and one made the same way for lampshade, which is on another wgpu.
pub struct Devices {
    /// gexec's.
    pub gpu: Gpu,
    pub(crate) lampshade: Option<lampshade::Context>,
}

impl Devices {
    /// Each library's own best device, or with `is_baseline`, default limits and no features.
    pub fn open(is_baseline: bool) -> Result<Self> {
        let gpu = Self::open_gpu(is_baseline)?;
        if !is_baseline {
            return Ok(Self { gpu, lampshade: Some(lampshade::Context::init().block_on()?) });
        }
        let instance = wgpu30::Instance::new(
            wgpu30::InstanceDescriptor::new_without_display_handle_from_env(),
        );
        let power_preference = wgpu30::PowerPreference::HighPerformance;
        let adapter = instance
            .request_adapter(&wgpu30::RequestAdapterOptions {
                power_preference,
                ..Default::default()
            })
            .block_on()?;
        let (device, queue) = adapter.request_device(&Default::default()).block_on()?;
        Ok(Self {
            gpu,
            lampshade: Some(lampshade::Context { adapter_info: adapter.get_info(), device, queue }),
        })
    }

    /// As [`Self::open`], for a comparison that leaves lampshade out.
    pub fn without_lampshade(is_baseline: bool) -> Result<Self> {
        Ok(Self { gpu: Self::open_gpu(is_baseline)?, lampshade: None })
    }

    /// gexec's device alone.
    pub fn open_gpu(is_baseline: bool) -> Result<Gpu> {
        let adjust = |descriptor: &mut wgpu::DeviceDescriptor<'_>| {
            if is_baseline {
                *descriptor = wgpu::DeviceDescriptor::default();
            }
        };
        Ok(Gpu::request_with(adjust).block_on()?)
    }
}

/// Whether the adapter runs on the CPU, where cases of a fixed size take a smaller one.
pub fn is_software(gpu: &Gpu) -> bool {
    gpu.info().device_type == wgpu::DeviceType::Cpu
}

//! The devices, plans and ways of waiting that several topics use.

use std::time::Duration;

use gexec::prelude::*;
use gexec::{Readback, Result, wgpu};
use pollster::FutureExt as _;

use crate::driver::Driver;

pub(crate) type Words = GBuffer<u32>;

/// Who made the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Gexec,
    Application,
}

pub(crate) const OWNERS: [Owner; 2] = [Owner::Gexec, Owner::Application];

impl Owner {
    /// A new, healthy device. Like Apple's, it has timestamps, but not inside passes.
    pub(crate) fn open(self, driver: &Driver) -> Result<Gpu> {
        println!("with a device of {self:?}");
        driver.reset();
        let required_features = wgpu::Features::TIMESTAMP_QUERY;
        if self == Self::Gexec {
            return Gpu::request_with(|it| it.required_features = required_features).block_on();
        }
        let instance = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let adapter = wgpu::Instance::new(instance).request_adapter(&Default::default()).block_on();
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = adapter.unwrap().request_device(&descriptor).block_on().unwrap();
        Ok(Gpu::from_device(&device, &queue))
    }
}

/// How to get the value of a readback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Wait,
    TryTake,
    Await,
}

pub(crate) const WAYS: [Way; 3] = [Way::Wait, Way::TryTake, Way::Await];

impl Way {
    pub(crate) fn take<T>(self, mut readback: Readback<T>) -> Result<T> {
        println!("by {self:?}");
        match self {
            Self::Wait => readback.wait(),
            Self::Await => readback.block_on(),
            Self::TryTake => loop {
                if let Some(value) = readback.try_take()? {
                    return Ok(value);
                }
                std::thread::yield_now();
            },
        }
    }
}

pub(crate) fn increment() -> GExecution<(), Words> {
    let program = GProgram::<(), Words>::each("increment", |&data| data, "data[i] += 1u;");
    program.unwrap().into_execution()
}

/// A plan that increments `data`. It has run once, so that `data` holds `[1]`.
pub(crate) struct Counting {
    pub(crate) region: GBufferRegion,
    pub(crate) data: Words,
    pub(crate) plan: GPlan<Words>,
}

impl Counting {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let mut region = GBufferRegion::new(gpu);
        let data = region.upload(&[0])?;
        let mut plan = increment().compile(&mut region, &(), data)?;
        plan.run(&mut region)?.wait()?;
        Ok(Self { region, data, plan })
    }
}

pub(crate) fn new_encoder(gpu: &Gpu) -> wgpu::CommandEncoder {
    gpu.device().create_command_encoder(&Default::default())
}

/// If `condition` never holds, the parent process ends the test as hung.
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

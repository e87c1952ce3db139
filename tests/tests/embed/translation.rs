//! Every stock shader, for every kind of device, in the language of every back end.

use gexec::Result;
use gexec::prelude::*;
use gexec::wgpu::{self, DeviceType};
use gexec_primitives::tuning::as_device;
use naga31::back::{hlsl, msl, spv};
use naga31::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga31::{Module, front::wgsl};
use pollster::FutureExt as _;

use crate::catalogue::{self, Shaders};

struct Device {
    name: &'static str,
    vendor: u32,
    kind: DeviceType,
    /// The least and the most, if it has subgroups.
    lanes: Option<[u32; 2]>,
    has_high_limits: bool,
}

#[rustfmt::skip]
const DEVICES: [Device; 4] = [
    Device { name: "NVIDIA", vendor: 0x10de, kind: DeviceType::DiscreteGpu, lanes: Some([32, 32]), has_high_limits: true },
    Device { name: "portable", vendor: 0, kind: DeviceType::Other, lanes: Some([4, 128]), has_high_limits: false },
    Device { name: "baseline", vendor: 0, kind: DeviceType::Other, lanes: None, has_high_limits: false },
    Device { name: "software", vendor: 0, kind: DeviceType::Cpu, lanes: Some([4, 4]), has_high_limits: true },
];

impl Device {
    /// The shaders that it gets, from a fake of it that runs nothing.
    fn shaders(&self) -> Result<Shaders> {
        let mut limits = wgpu::Limits::default();
        if self.has_high_limits {
            limits.max_compute_invocations_per_workgroup = 1024;
            limits.max_compute_workgroup_size_x = 1024;
            limits.max_compute_workgroup_storage_size = 48 << 10;
            limits.max_storage_buffers_per_shader_stage = 32;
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
        let (gpu, mut shaders) = (Gpu::from_device(&device, &queue), Shaders::new());
        as_device(self.vendor, self.kind, || catalogue::collect(&gpu, self.name, &mut shaders))?;
        Ok(shaders)
    }
}

/// `scripts/test-web` sets `GEXEC_SHADERS_OUT`, to put them through a browser's compiler too.
#[test]
fn every_stock_shader_translates() {
    let translated = |device: &Device| {
        let shaders = device.shaders().unwrap_or_else(|error| panic!("{}: {error}", device.name));
        for (source, name) in &shaders {
            translate(source).unwrap_or_else(|error| panic!("{name}: {error}"));
        }
        shaders
    };
    let shaders = std::thread::scope(|scope| {
        let threads = DEVICES.each_ref().map(|device| scope.spawn(move || translated(device)));
        threads.map(|thread| thread.join().expect("every shader translates"))
    });
    let mut list = std::collections::BTreeMap::new();
    for (device, shaders) in DEVICES.iter().zip(&shaders) {
        let has_subgroups = device.lanes.is_some();
        assert_eq!(shaders.keys().any(|source| source.contains("subgroupAdd")), has_subgroups);
        for (wgsl, name) in shaders {
            let entry =
                serde_json::json!({ "name": name, "wgsl": wgsl, "has_subgroups": has_subgroups });
            list.insert(wgsl, entry);
        }
    }
    println!("{} shaders", list.len());
    if let Some(path) = std::env::var_os("GEXEC_SHADERS_OUT") {
        let json = serde_json::Value::from_iter(list.into_values()).to_string();
        std::fs::write(path, json).expect("GEXEC_SHADERS_OUT can be written");
    }
}

fn translate(source: &str) -> Result<(), Box<dyn std::error::Error>> {
    let module = wgsl::parse_str(source)?;
    let capabilities: Capabilities = spv::supported_capabilities()
        & msl::supported_capabilities()
        & hlsl::supported_capabilities();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    spv::write_vec(
        &module,
        &info,
        &spv::Options { lang_version: (1, 3), ..Default::default() },
        None,
    )?;
    let (metal, hlsl) = (to_msl(&module, &info)?, to_hlsl(&module, &info)?);

    // Look-back passes its totals through atomic words. A plain load could stay in a cache, and
    // a plain store of several words could be seen torn.
    if source.contains("atomicLoad(&chain[") {
        assert!(metal.contains("atomic_load_explicit(&chain["), "{metal}");
        assert!(metal.contains("atomic_store_explicit(&chain["), "{metal}");
        assert!(hlsl.contains("chain.InterlockedOr("), "{hlsl}");
        assert!(!hlsl.contains("chain.Load") && !hlsl.contains("chain.Store"), "{hlsl}");
    }
    Ok(())
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String, Box<dyn std::error::Error>> {
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (text, translation) = msl::write_string(module, info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String, Box<dyn std::error::Error>> {
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let mut text = String::new();
    let reflection =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    reflection.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

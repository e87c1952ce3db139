//! Every stock shader, for every kind of device, in the language of every back end.

use gexec::wgpu::Backend;
use naga31::back::{hlsl, msl, spv};
use naga31::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga31::{Module, front::wgsl};

use crate::catalogue::{OTHER_INPUTS, SAMPLE_INPUTS};
use crate::fakes::{self, Device};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// `scripts/test-web` sets `GEXEC_SHADERS_OUT`, to put them through a browser's compiler too.
#[test]
fn every_stock_shader_translates() {
    let translated = |device: &Device| {
        let shaders = device.shaders(&[SAMPLE_INPUTS, OTHER_INPUTS].concat());
        let mut looking_back = Vec::new();
        for (source, name) in &shaders {
            let (metal, hlsl) = translate(source).unwrap_or_else(|error| panic!("{name}: {error}"));
            if source.contains("const CHAIN_POLLS") {
                assert_chain_is_atomic(&metal, &hlsl);
                looking_back.push(name);
            }
            if device.backend == Backend::BrowserWebGpu {
                assert_uniform_loads_are_plain(source);
            }
        }
        for kernel in ["scan/tiles", "sort/round"] {
            let is_checked = looking_back.iter().any(|name| name.starts_with(kernel));
            assert!(is_checked, "`{kernel}` is not among {looking_back:?}");
        }
        shaders
    };
    let shaders = std::thread::scope(|scope| {
        let threads = fakes::ALL.each_ref().map(|device| scope.spawn(move || translated(device)));
        threads.map(|thread| thread.join().expect("every shader translates"))
    });
    let mut list = std::collections::BTreeMap::new();
    for (device, shaders) in fakes::ALL.iter().zip(&shaders) {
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

/// Look-back passes its totals through atomic words. A plain load could stay in a cache, and a plain
/// store of several words could be seen torn.
fn assert_chain_is_atomic(metal: &str, hlsl: &str) {
    assert!(metal.contains("atomic_load_explicit(&chain["), "{metal}");
    assert!(metal.contains("atomic_store_explicit(&chain["), "{metal}");
    assert!(hlsl.contains("chain.InterlockedOr("), "{hlsl}");
    assert!(!hlsl.contains("chain.Load") && !hlsl.contains("chain.Store"), "{hlsl}");
}

/// Older WebGPU has no `workgroupUniformLoad` of an atomic.
fn assert_uniform_loads_are_plain(source: &str) {
    for call in source.split("workgroupUniformLoad(&").skip(1) {
        let (variable, _) = call.split_once(')').expect("a whole call");
        let declaration = format!("var<workgroup> {variable}: ");
        let (_, ty) = source.split_once(&declaration).expect("a whole variable");
        assert!(!ty.starts_with("atomic"), "`{variable}` is atomic in {source}");
    }
}

/// The module, if it needs only what every back end has.
pub(crate) fn validate(source: &str) -> Outcome<(Module, ModuleInfo)> {
    let module = wgsl::parse_str(source)?;
    let capabilities: Capabilities = spv::supported_capabilities()
        & msl::supported_capabilities()
        & hlsl::supported_capabilities();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    Ok((module, info))
}

/// The shader in Metal's language and in HLSL, if it translates to SPIR-V too.
fn translate(source: &str) -> Outcome<(String, String)> {
    let (module, info) = validate(source)?;
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    spv::write_vec(&module, &info, &options, None)?;
    Ok((to_msl(&module, &info)?, to_hlsl(&module, &info)?.0))
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Outcome<String> {
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (text, translation) = msl::write_string(module, info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

/// The text, and the name of its entry point.
pub(crate) fn to_hlsl(module: &Module, info: &ModuleInfo) -> Outcome<(String, String)> {
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let mut text = String::new();
    let reflection =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    let entry_point = reflection.entry_point_names.into_iter().next().ok_or("no entry point")??;
    Ok((text, entry_point))
}

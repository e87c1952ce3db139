//! The application's own device, and the variables that choose gexec's.

use std::process::Command;

use gexec::prelude::*;
use gexec::{Error, Result, wgpu};
use gexec_tests::*;
use pollster::FutureExt as _;

fn adapter() -> wgpu::Adapter {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let options = wgpu::RequestAdapterOptions::default();
    wgpu::Instance::new(descriptor).request_adapter(&options).block_on().expect("an adapter")
}

#[test]
fn a_device_made_with_the_descriptor_takes_the_fast_path() -> Result<()> {
    let adapter = adapter();
    let has_subgroups = adapter.features().contains(wgpu::Features::SUBGROUP);
    for (descriptor, uses_subgroups, limits) in [
        (Gpu::device_descriptor(&adapter), has_subgroups, adapter.limits()),
        (wgpu::DeviceDescriptor::default(), false, wgpu::Limits::default()),
    ] {
        let (device, queue) = adapter.request_device(&descriptor).block_on().expect("a device");
        let gpu = Gpu::from_device(&device, &queue);
        assert_eq!(gpu.limits(), &limits);
        let region = &mut GBufferRegion::new(&gpu);
        let input = region.upload(&[1_u32, 2, 3])?;
        let (plan, _) = run(region, scan::inclusive(), input)?;
        assert_eq!(read(region, plan.output())?, [1, 3, 6]);
        let explanation = plan.explain();
        let found = explanation.shaders().any(|(_, wgsl)| wgsl.contains("subgroupInclusiveAdd"));
        assert_eq!(found, uses_subgroups);
    }
    Ok(())
}

const CHILD: &str = "GEXEC_TEST_CHILD";

/// What `Gpu::request` gives in a process of its own, where `variables` are set.
fn request_with(variables: &[(&str, &str)]) -> String {
    let output = Command::new(std::env::current_exe().expect("the test's path"))
        .args(["--exact", "device::wgpu_variables_choose_the_adapter", "--nocapture"])
        .env(CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .expect("the test starts again");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn wgpu_variables_choose_the_adapter() {
    if std::env::var_os(CHILD).is_some() {
        return match Gpu::request().block_on() {
            Ok(gpu) => println!("opened {} on {}", gpu.info().name, gpu.info().backend),
            Err(error @ Error::NoDevice { .. }) => println!("refused: {error}"),
            Err(error) => panic!("{error}"),
        };
    }
    let wgpu::AdapterInfo { name, backend, .. } = fast().info();
    let opened = format!("opened {name} on {backend}");
    for (variable, value, expected) in [
        ("WGPU_BACKEND", backend.to_str(), &*opened),
        // It is off unless a further variable turns it on.
        ("WGPU_BACKEND", "noop", "refused"),
        ("WGPU_ADAPTER_NAME", &name[1..].to_uppercase(), &opened),
        ("WGPU_ADAPTER_NAME", "abacus", "is \"abacus\", but there are ["),
    ] {
        let outcome = request_with(&[(variable, value)]);
        assert!(outcome.contains(expected), "{variable}={value}: {outcome}");
    }
}

/// A choice shows only where there are two adapters, so wgpu's fake one is turned on too. No power
/// preference can choose the fake, which wgpu finds last and ranks lowest.
#[cfg(all(feature = "translation", not(feature = "wgpu-30")))]
#[test]
fn wgpu_variables_choose_between_two_adapters() {
    let backends = format!("{},noop", fast().info().backend);
    let opens_the_fake = |choice: &[(&str, &str)]| {
        let both = [("WGPU_BACKEND", &*backends), ("WGPU_NOOP_BACKEND", "1")];
        let outcome = request_with(&[&both, choice].concat());
        assert!(outcome.contains("opened"), "{choice:?}: {outcome}");
        outcome.contains(" on noop")
    };
    assert!(!opens_the_fake(&[]));
    assert!(opens_the_fake(&[("WGPU_BACKEND", "noop")]));
    assert!(opens_the_fake(&[("WGPU_ADAPTER_NAME", "NOOP")]));
}

//! The systems of the render world, which drive all plans.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{
    PendingCommandBuffers, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, ExtractSchedule, MainWorld, RenderStartup};
use gexec::{Gpu, wgpu};

use crate::imports::GpuAssets;
use crate::instance::{AnyInstance, Extraction};
use crate::outbox::{Mailbox, Outbox};
use crate::plan::Phase;
use crate::{Plan, ShaderAssets};

pub(crate) fn add_systems(render_app: &mut SubApp) {
    use RenderGraphSystems::{Begin, Render, Submit};
    let before_cameras = encode.with_input(Phase::BeforeCameras).after(Begin).before(Render);
    let after_cameras = encode.with_input(Phase::AfterCameras).after(Render).before(Submit);
    render_app
        .add_systems(RenderStartup, adopt_device)
        .add_systems(ExtractSchedule, extract.run_if(resource_exists::<Plans>))
        .add_systems(RenderGraph, (before_cameras, after_cameras));
}

/// The plans on Bevy's present device.
#[derive(Resource)]
struct Plans {
    gpu: Gpu,
    /// By serial number, which is the order in which they run.
    entries: BTreeMap<u64, Entry>,
}

struct Entry {
    instance: Box<dyn AnyInstance>,
    outbox: Outbox,
    /// When it is to run in this frame, if at all.
    due: Option<Phase>,
}

#[derive(SystemParam)]
struct PreparedAssets<'w> {
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
    images: Res<'w, RenderAssets<GpuImage>>,
}

impl PreparedAssets<'_> {
    fn get(&self) -> GpuAssets<'_> {
        GpuAssets { buffers: &self.buffers, images: &self.images }
    }
}

/// Bevy runs this for its first device, and again for each that it recovers with.
fn adopt_device(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    let gpu = Gpu::from_device(device.wgpu_device(), &queue);
    commands.insert_resource(Plans { gpu, entries: BTreeMap::new() });
}

/// A query sees disabled entities only if it names `Disabled`, as this does.
type PlanEntity = (Entity, &'static Plan, Option<&'static Name>, Has<Disabled>);

fn extract(
    mut plans: ResMut<Plans>,
    spawned: Extract<Query<PlanEntity>>,
    main_world: Res<MainWorld>,
    assets: PreparedAssets,
    mailbox: Res<Mailbox>,
) {
    let Plans { gpu, entries } = &mut *plans;
    let spawned = BTreeMap::from_iter(spawned.iter().map(|item| (item.1.serial, item)));
    entries.retain(|serial, _| spawned.contains_key(serial));

    let shaders = main_world.resource::<ShaderAssets>().status();
    let frame = Extraction { gpu, main_world: &main_world, assets: assets.get(), shaders };
    for (serial, (entity, plan, name, is_disabled)) in spawned {
        let Entry { instance, outbox, due } = entries.entry(serial).or_insert_with(|| Entry {
            instance: (plan.instantiate)(),
            outbox: Outbox::new(&mailbox),
            due: None,
        });
        outbox.start_frame(entity, name);
        *due = (!is_disabled && instance.extract(frame, entity, outbox)).then_some(plan.phase);
    }
}

/// Adds the runs of a `phase` to the frame's one submission. Like each of Bevy's systems, each plan has an
/// encoder of its own, so one that fails leaves nothing behind.
fn encode(
    phase: InMut<Phase>,
    mut plans: ResMut<Plans>,
    assets: PreparedAssets,
    mut frame: ResMut<PendingCommandBuffers>,
) {
    let Plans { gpu, entries } = &mut *plans;
    for Entry { instance, outbox, due } in entries.values_mut() {
        if due.take_if(|due| *due == *phase).is_none() {
            continue;
        }
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("gexec") };
        let mut encoder = gpu.device().create_command_encoder(&descriptor);
        let outcome = instance.encode(assets.get(), &mut encoder, outbox);
        if outbox.check(outcome).is_some() {
            frame.push_encoder(encoder, "gexec");
        }
    }
}

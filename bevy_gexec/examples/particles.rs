//! A fountain whose particles a plan emits, compacts and sorts, and a Bevy material draws.
//! Edit the shaders in `assets/particles` while it runs.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::render::{render_resource::AsBindGroup, storage::ShaderBuffer};
use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology, prelude::*, shader::ShaderRef};
use bevy_gexec::{GexecPlugin, Plan, ShaderAssets};
use gexec::prelude::*;

const CAPACITY: usize = 50_000;

#[gexec::element]
#[derive(Default)]
struct Particle {
    position: Vec3,
    life: f32,
    velocity: Vec3,
    hue: f32,
}

#[gexec::element]
#[derive(Component, Default)]
struct Frame {
    eye: Vec3,
    dt: f32,
}

#[derive(Clone, Copy, GLayout)]
struct Fountain {
    particles: GBuffer<Particle>,
    frame: GUniform<Frame>,
}

/// A square for each of the first `count[0]` particles.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Droplets {
    #[storage(0, read_only)]
    particles: Handle<ShaderBuffer>,
    #[storage(1, read_only)]
    count: Handle<ShaderBuffer>,
}

impl Material for Droplets {
    fn vertex_shader() -> ShaderRef {
        "particles/droplets.wesl".into()
    }
    fn fragment_shader() -> ShaderRef {
        "particles/droplets.wesl".into()
    }
    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

fn step(shaders: &ShaderAssets) -> Result<GExecution<(), Fountain, ()>> {
    let program = |name| GProgram::<(), Fountain>::builder(name);
    let (emit, fly) = (program("emit").over(|_, _| 1024_u32), program("fly"));
    let emit = emit.helpers_file(shaders, shaders.load("particles/random.wgsl"));
    let emit = emit.each_file(shaders, shaders.load("particles/emit.wgsl"))?;
    let fly =
        fly.over(|_, l| l.particles).each_file(shaders, shaders.load("particles/fly.wgsl"))?;
    Ok(GExecution::build(move |graph, _, fountain: Fountain| {
        graph.add(&emit, fountain)?;
        graph.add(&fly, fountain)?;
        let alive = graph.add(compact("x.life > 0.0"), fountain.particles)?;
        let nearness = Expression::new("-distance(x.position, frame.eye)");
        let far_to_near = sort::records_into::<f32, _>(nearness.uniform("frame", fountain.frame));
        graph.add(far_to_near, (alive, fountain.particles)).map(drop)
    }))
}

fn spawn(
    mut commands: Commands,
    shaders: Res<ShaderAssets>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Droplets>>,
) -> Result {
    let particles = buffers.add(vec![Particle::default(); CAPACITY]);
    let droplets = Droplets { particles, count: buffers.add(vec![0_u32]) };
    let material = MeshMaterial3d(materials.add(droplets.clone()));
    let plan = Plan::new(step(&shaders)?, move |setup| {
        let particles = setup.shader_buffer(&droplets.particles)?;
        let count = setup.shader_buffer(&droplets.count)?;
        setup.set_counter(particles, count, 0)?;
        Ok(Fountain { particles, frame: setup.component()? })
    });
    // A vertex is a corner of a square, and the index of its particle.
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = (0..CAPACITY).flat_map(|index| corners.map(|[x, y]| [x, y, index as f32]));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(vertices));
    commands.spawn((plan, Frame::default(), Mesh3d(meshes.add(mesh)), material, NoFrustumCulling));
    commands.spawn((Camera3d::default(), Tonemapping::Linear));
    Ok(())
}

fn orbit(
    mut eye: Single<&mut Transform, With<Camera>>,
    mut frame: Single<&mut Frame>,
    time: Res<Time>,
) {
    let position = Quat::from_rotation_y(0.2 * time.elapsed_secs()) * Vec3::new(0.0, 4.5, 13.0);
    **eye = Transform::from_translation(position).looking_at(2.0 * Vec3::Y, Vec3::Y);
    **frame = Frame { eye: position, dt: time.delta_secs().min(0.05) };
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, GexecPlugin, MaterialPlugin::<Droplets>::default()))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.07)))
        .add_systems(Startup, spawn)
        .add_systems(Update, orbit)
        .run()
}

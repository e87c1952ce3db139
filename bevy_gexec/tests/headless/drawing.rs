//! A material draws what a plan wrote, and a plan reads what a camera drew. Both are checked by pixels.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, TextureFormat, TextureUsages};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;
use bevy_gexec::Plan;
use gexec::prelude::*;
use gexec::texel::Rgba8Unorm;

use crate::frames::Tick;
use crate::harness::*;

type Picture = GTexture<Rgba8Unorm, 2>;

const SIDE: u32 = 64;

/// Red comes from a buffer, by column. Green and blue come from an image.
const MATERIAL: &str = "
    @group(constants::MATERIAL_BIND_GROUP) @binding(0) var<storage> reds: array<u32>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(1) var picture: texture_2d<f32>;

    @fragment
    fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
        let xy = vec2u(position.xy);
        return vec4(f32(reds[xy.x]) / 255.0, textureLoad(picture, xy, 0).gb, 1.0);
    }
";

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Painted {
    #[storage(0, read_only)]
    reds: Handle<ShaderBuffer>,
    #[texture(1)]
    picture: Handle<Image>,
}

impl Material for Painted {
    fn fragment_shader() -> ShaderRef {
        "painted.wesl".into()
    }
}

fn new_image(game: &mut Game, usage: TextureUsages) -> Handle<Image> {
    let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8Unorm, None);
    image.texture_descriptor.usage |= usage;
    game.assets().add(image)
}

fn shuffled(column: u32) -> u32 {
    column * 37 % 251
}

/// A camera that sees only the material, whose plan sorts the reds and puts its tick into blue.
/// It gives the camera's image, and the entity of the plan.
fn scene() -> Result<(Game, Handle<Image>, Entity)> {
    let mut game = Game::with(&[("painted.wesl", MATERIAL)], |app| {
        app.add_plugins(MaterialPlugin::<Painted>::default());
    });
    let screen = new_image(&mut game, TextureUsages::COPY_SRC);
    let painted = Painted {
        reds: game.buffer(&[0; SIDE as usize]),
        picture: new_image(&mut game, TextureUsages::STORAGE_BINDING),
    };
    let wall = Mesh3d(game.assets().add(Rectangle::new(100.0, 100.0)));
    let material = MeshMaterial3d(game.assets::<Painted>().add(painted.clone()));
    game.world().spawn((wall, material, Transform::from_xyz(0.0, 0.0, -5.0)));
    let target = RenderTarget::Image(screen.clone().into());
    let exact = (Tonemapping::None, DebandDither::Disabled, Msaa::Off);
    game.world().spawn((Camera3d::default(), target, exact, bevy::camera::Hdr));

    let paint = "textureStore(_0, xy, vec4f(vec4(0u, 4u * xy.y, _1.number % 256u, 255u)) / 255.0);";
    let paint = GProgram::<(), (Picture, GUniform<Tick>)>::each("paint", |l| l.0, paint)?;
    let step = GExecution::build(move |graph, _, (lists, canvas)| {
        graph.add(sort::keys_into::<u32>(), lists)?;
        graph.add(&paint, canvas)
    });
    let plan = Plan::new(step, move |setup| {
        let unsorted = setup.upload(&Vec::from_iter((0..SIDE).map(shuffled)))?;
        let canvas = (setup.image(&painted.picture)?, setup.component()?);
        Ok(((unsorted, setup.shader_buffer(&painted.reds)?), canvas))
    });
    let entity = game.world().spawn((plan, Tick { number: 99 })).id();
    Ok((game, screen, entity))
}

/// Steps until the plan and the material are both at work.
fn wait_for_the_picture(game: &mut Game, screen: &Handle<Image>) -> Vec<u8> {
    let mut pictures = std::iter::repeat_with(|| game.pixels(screen)).take(500);
    pictures.find(|pixels| pixels[2] == 99).unwrap_or_else(|| panic!("no picture:\n{}", log()))
}

#[test]
fn a_material_draws_the_buffer_and_the_image_that_a_plan_wrote() -> Result {
    let (mut game, screen, _) = scene()?;
    let mut reds = Vec::from_iter((0..SIDE).map(|column| shuffled(column) as u8));
    reds.sort_unstable();
    let row = |y: u32| reds.iter().flat_map(move |&red| [red, 4 * y as u8, 99, 255]);
    assert_eq!(wait_for_the_picture(&mut game, &screen), Vec::from_iter((0..SIDE).flat_map(row)));
    Ok(())
}

#[test]
fn a_plan_a_camera_and_a_later_plan_all_work_on_the_same_frame() -> Result {
    let (mut game, screen, painter) = scene()?;
    wait_for_the_picture(&mut game, &screen);
    game.app.add_systems(Update, |mut tick: Single<&mut Tick>| tick.number += 1);

    let body = "_0[0] = u32(round(255.0 * textureLoad(_1, vec2(9u), 0).b)); _0[1] = _2 % 256u;";
    let look = GProgram::<(), (Words, Picture, GUniform<u32>)>::builder("look");
    let look = look.over(|_, _| 1_u32).each(body)?.map(|l| l.0);
    let plan = Plan::builder(look, move |setup| {
        let tick = setup.uniform(0)?;
        setup.before_each_run(move |world, region| {
            region.set(tick, world.get::<Tick>(painter).unwrap().number)
        });
        Ok((setup.buffer(2)?, setup.image(&screen)?, tick))
    });
    let plan = game.watch(plan.after_cameras());
    game.until(|| plan.results.all().len() >= 10);
    let results = plan.results.all();
    assert!(results.iter().all(|result| result[0] == result[1]), "{results:?}");
    assert_ne!(results[0], results[1]);
    Ok(())
}

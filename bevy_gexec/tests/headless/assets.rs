//! Images and shader buffers that come late, change or never come.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::storage::ShaderBuffer;
use bevy_gexec::{Plan, PlanBuilder};
use gexec::prelude::*;
use gexec::texel::R32Uint;

use crate::harness::*;

type Counts = GTexture<R32Uint, 2>;

fn image_of(width: u32, word: u32, format: TextureFormat) -> Image {
    let size = Extent3d { width, height: 2, depth_or_array_layers: 1 };
    Image::new_fill(size, TextureDimension::D2, &word.to_le_bytes(), format, default())
}

fn sum_of_buffer(buffer: &Handle<ShaderBuffer>) -> PlanBuilder<Words, Words> {
    let buffer = buffer.clone();
    Plan::builder(reduce::sum(), move |setup| setup.shader_buffer(&buffer))
}

fn sum_of_image(image: &Handle<Image>) -> PlanBuilder<Counts, Words> {
    let texels = GExecution::build(|graph, _, image: Counts| graph.map_texture(image, "x.r"));
    let image = image.clone();
    Plan::builder(texels.then(reduce::sum()), move |setup| setup.image(&image))
}

#[test]
fn a_plan_follows_a_buffer_that_comes_late_and_changes() -> Result {
    let mut game = Game::new();
    let buffer = game.assets::<ShaderBuffer>().reserve_handle();
    let plan = game.watch(sum_of_buffer(&buffer));
    game.frames(10);
    for words in [vec![1, 2, 3], vec![4, 5, 6], vec![2; 10_000], vec![7]] {
        let sum = words.iter().sum();
        game.assets().insert(&buffer, ShaderBuffer::from(words))?;
        game.until(|| plan.has_read(&[sum]));
    }
    assert_eq!(plan.errors.all(), [""; 0]);
    Ok(())
}

#[test]
fn a_plan_follows_an_image_through_sizes_and_wrong_formats() -> Result {
    let mut game = Game::new();
    let image = game.assets().add(image_of(3, 1, TextureFormat::R32Float));
    let plan = game.watch(
        sum_of_image(&image)
            .after_compile(|plan, region, image| plan.prepare_for_growth(region, image)),
    );
    game.until(|| plan.errors_with(&["the image", "R32Float", "R32Uint"]) == 1);
    for (width, word) in [(3, 5), (100, 2)] {
        game.assets().insert(&image, image_of(width, word, TextureFormat::R32Uint))?;
        game.until(|| plan.has_read(&[2 * width * word]));
    }
    game.assets().insert(&image, image_of(3, 1, TextureFormat::Rgba8Unorm))?;
    game.until(|| plan.errors_with(&["the image", "Rgba8Unorm"]) == 1);
    game.assets().insert(&image, image_of(1, 4, TextureFormat::R32Uint))?;
    game.until(|| plan.has_read(&[8]));
    Ok(())
}

#[test]
fn an_image_without_the_storage_usage_is_an_error_until_it_has_it() -> Result {
    let mut game = Game::new();
    let image = game.assets().add(image_of(64, 0, TextureFormat::R32Uint));
    let paint = "textureStore(data, xy, vec4(xy.x + 100u * xy.y));";
    let paint = GProgram::<(), Counts>::each("paint", |image| *image, paint)?;
    let target = image.clone();
    let done = paint.then(GExecution::build(|graph, _, _: Counts| graph.transient(1)));
    let plan = game.watch(Plan::builder(done, move |setup| setup.image(&target)));
    game.until(|| plan.errors_with(&["STORAGE_BINDING"]) == 1);

    let mut storable = image_of(64, 0, TextureFormat::R32Uint);
    storable.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    game.assets().insert(&image, storable)?;
    game.until(|| plan.results.last().is_some());
    let expected = Vec::from_iter((0..64_u32).chain(100..164));
    assert_eq!(game.pixels(&image), bytemuck::cast_slice::<u32, u8>(&expected));
    Ok(())
}

#[test]
fn an_asset_that_will_never_reach_the_gpu_is_an_error() {
    let mut game = Game::new();
    let missing = game.world().resource::<AssetServer>().load("missing.bin");
    let on_the_cpu =
        game.assets().add(ShaderBuffer::new(vec![1_u32], RenderAssetUsages::MAIN_WORLD));
    let plans = [game.watch(sum_of_buffer(&missing)), game.watch(sum_of_buffer(&on_the_cpu))];
    game.until(|| plans[0].errors_with(&["`missing.bin`", "failed to load"]) == 1);
    game.until(|| plans[1].errors_with(&["RENDER_WORLD"]) == 1);
    game.frames(10);
    assert_eq!(plans.map(|plan| plan.errors.all().len()), [1, 1]);
}

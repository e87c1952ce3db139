//! Textures and samplers.

use gexec::prelude::*;
use gexec::texel::{R32Float, R32Uint, Rgba8Unorm};
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::common::*;

/// Each texel becomes ten times the one to its right.
fn shift() -> GProgram<(), [Image; 2]> {
    let body =
        "textureStore(_1, xy, 10u * textureLoad(_0, vec2(xy.x + 1u, xy.y) % grid_size(), 0));";
    GProgram::<(), [Image; 2]>::each("shift", |l| l[0], body).unwrap()
}

fn own_texture(width: u32, usage: wgpu::TextureUsages) -> wgpu::Texture {
    own_texture_of(wgpu::Extent3d { width, height: 1, depth_or_array_layers: 1 }, usage)
}

fn own_texture_of(size: wgpu::Extent3d, usage: wgpu::TextureUsages) -> wgpu::Texture {
    baseline().device().create_texture(&wgpu::TextureDescriptor { usage, ..descriptor_of(size) })
}

#[test]
fn nodes_see_the_texels_that_earlier_ones_stored() {
    let there_and_back = shift().map(|[a, b]| [b, a]);
    on_both_paths(|region| {
        let images = [region.texture([3, 2])?, region.texture([3, 2])?];
        region.write_texture(images[0], &[1, 2, 3, 4, 5, 6])?;
        run(region, there_and_back.repeat(|_| 2), images)?;
        assert_eq!(region.read_texture(images[1])?.wait()?, [20, 30, 10, 50, 60, 40]);
        assert_eq!(region.read_texture(images[0])?.wait()?, [300, 100, 200, 600, 400, 500]);
        assert_error(run(region, shift(), [images[0]; 2]), &["`_0`", "`_1`", "same"]);
        Ok(())
    });
}

#[test]
fn a_volume_is_stored_and_updated_in_place() -> Result<()> {
    type Volume = GTexture<R32Float, 3>;
    let body = "textureStore(data, xyz, textureLoad(data, xyz) + f32(i));";
    let add_index = GProgram::<(), Volume>::each("add_index", |&volume| volume, body)?;
    let region = &mut new_region();
    let volume = region.texture([70, 5, 3])?;
    run(region, add_index.repeat(|_| 2), volume)?;
    let expected = Vec::from_iter((0..1050).map(|i| 2.0 * i as f32));
    assert_same(&region.read_texture(volume)?.wait()?, &expected, "volume");
    Ok(())
}

#[test]
fn a_sampler_filters_what_the_device_can_filter() -> Result<()> {
    type Sampling<F> = (GTexture<F, 2>, GSampler, GBuffer<f32>);
    fn middle<F: gexec::texel::Format>(
        texels: &[F::Texel],
        filter: wgpu::FilterMode,
    ) -> Result<f32> {
        let body = "_2[i] = textureSampleLevel(_0, _1, vec2(0.49), 0.0).x;";
        let program = GProgram::<(), Sampling<F>>::each("sample", |l| l.2, body)?;
        let region = &mut new_region();
        let descriptor = wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        };
        let layout = (region.texture([2, 1])?, region.sampler(&descriptor)?, region.buffer(1)?);
        region.write_texture(layout.0, texels)?;
        Ok(output(region, program.map(|l| l.2), layout)?[0])
    }
    use wgpu::FilterMode::{Linear, Nearest};
    assert!((middle::<Rgba8Unorm>(&[[0; 4], [255; 4]], Linear)? - 0.48).abs() < 0.01);
    assert_eq!(middle::<R32Float>(&[3.0, 4.0], Nearest)?, 3.0);
    assert_error(middle::<R32Float>(&[3.0, 4.0], Linear), &["`_1`", "FLOAT32_FILTERABLE"]);
    Ok(())
}

#[test]
fn a_plan_follows_an_imported_texture_to_any_size() -> Result<()> {
    use wgpu::TextureUsages as Usages;
    let paint =
        GProgram::<(), Image>::each("paint", |&l| l, "textureStore(data, xy, vec4(i + 1u));")?;
    let region = &mut new_region();
    let ring =
        [2, 2, 3].map(|width| own_texture(width, Usages::STORAGE_BINDING | Usages::COPY_SRC));
    let image = region.import_texture(&ring[0])?;
    let mut plan = paint.compile(region, &(), image)?;
    let mut created = Vec::new();
    for at in [0, 1, 0, 1, 2] {
        region.reimport_texture(image, &ring[at])?;
        plan.run(region)?;
        assert_eq!(region.read_texture(image)?.wait()?, Vec::from_iter(1..=ring[at].width()));
        created.push(plan.stats().bind_groups_created);
    }
    assert_eq!(created, [1, 2, 2, 2, 3]);

    region.reimport_texture(image, &own_texture(2, Usages::TEXTURE_BINDING))?;
    assert_error(plan.run(region), &["`paint`", "`data`", "STORAGE_BINDING"]);
    assert_error(region.read_texture(image), &["COPY_SRC"]);
    assert_error(region.import_texture::<R32Float, 2>(&ring[0]), &["R32Float", "R32Uint"]);
    Ok(())
}

#[test]
fn importing_several_layers_is_an_error_that_counts_them() {
    let size = wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 6 };
    let layered = own_texture_of(size, wgpu::TextureUsages::TEXTURE_BINDING);
    assert_error(new_region().import_texture::<R32Uint, 2>(&layered), &["one layer, found 6"]);
}

#[test]
fn sizes_that_cannot_work_are_errors() -> Result<()> {
    let region = &mut new_region();
    assert_error(region.texture::<R32Uint, 2>([0, 4]), &["at least 1"]);
    assert_error(region.texture::<R32Uint, 3>([1, 1, 4096]), &["4096", "max_texture_dimension_3d"]);
    let image: Image = region.texture([2, 2])?;
    assert_error(region.write_texture(image, &[1]), &["4 texels", "1 were given"]);
    Ok(())
}

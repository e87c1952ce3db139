//! The formats and kinds of texture that engines have, and comparison samplers.

use gexec::prelude::*;
use gexec::texel::*;
use gexec::{GComparisonSampler, Result, TextureShape, wgpu};
use gexec_tests::drawing::{Clear, clear};
use gexec_tests::*;

use crate::common::*;

/// What `expression` gives for `image`, as four floats.
fn sampled<F: Format, const D: usize>(
    region: &mut GBufferRegion,
    image: GTexture<F, D>,
    expression: &str,
) -> Result<[f32; 4]> {
    type Probe<F, const D: usize> = (GTexture<F, D>, GSampler, GBuffer<[f32; 4]>);
    let call = expression.replace("image", "_0").replace("nearest", "_1");
    let body = format!("_2[i] = vec4f({call});");
    let probe = GProgram::<(), Probe<F, D>>::each("probe", |l| l.2, &body)?;
    let layout = (image, region.sampler(&Default::default())?, region.buffer(1)?);
    Ok(output(region, probe.map(|l| l.2), layout)?[0])
}

const FIRST_TEXEL: &str = "textureLoad(image, vec2(0), 0)";

/// Writes `texel` to a texture of `size`, and checks what the host and a program read.
fn assert_decoded<F: Format<Texel: PartialEq + std::fmt::Debug>>(
    region: &mut GBufferRegion,
    size: [u32; 2],
    texel: F::Texel,
    expected: [f32; 4],
) -> Result<()> {
    let image = region.texture::<F, 2>(size)?;
    region.write_texture(image, &[texel])?;
    assert_eq!(region.read_texture(image)?.wait()?, [texel]);
    let found = sampled(region, image, FIRST_TEXEL)?;
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.004);
    assert!(is_close, "{:?}: {found:?}, not {expected:?}", F::FORMAT);
    Ok(())
}

#[test]
fn narrow_packed_and_srgb_formats_are_decoded_as_in_plain_wgpu() -> Result<()> {
    let region = &mut new_region();
    assert_decoded::<R8Unorm>(region, [1; 2], 51, [0.2, 0.0, 0.0, 1.0])?;
    assert_decoded::<Rg16Sint>(region, [1; 2], [-300, 7], [-300.0, 7.0, 0.0, 1.0])?;
    assert_decoded::<Bgra8Unorm>(region, [1; 2], [255, 0, 51, 0], [0.2, 0.0, 1.0, 0.0])?;
    assert_decoded::<Rgba8UnormSrgb>(region, [1; 2], [188, 0, 255, 51], [0.503, 0.0, 1.0, 0.2])?;
    // The exponents 15, 16 and 14, with no mantissas.
    let packed = (15 << 6) | (16 << 17) | (14 << 27);
    assert_decoded::<Rg11b10Ufloat>(region, [1; 2], packed, [1.0, 2.0, 0.5, 1.0])?;
    assert_decoded::<Depth16Unorm>(region, [1; 2], 0x4000, [0.25; 4])?;
    assert_decoded::<Stencil8>(region, [1; 2], 9, [9.0, 0.0, 0.0, 1.0])
}

#[test]
fn an_engines_attachments_are_imported_and_sampled() -> Result<()> {
    /// What `expression` gives for a texture that has only the usages of an attachment, and whose last
    /// layer a render pass has cleared.
    fn imported<F: Format>(
        [layers, samples]: [u32; 2],
        to: Clear,
        expression: &str,
    ) -> Result<f32> {
        let region = &mut new_region();
        let texture = region.gpu().device().create_texture(&wgpu::TextureDescriptor {
            sample_count: samples,
            format: F::FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
            ..descriptor_of(wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: layers })
        });
        let last = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layers - 1,
            ..Default::default()
        };
        let mut encoder = encoder(region);
        clear(&mut encoder, &texture.create_view(&last), to);
        submit(region, encoder);
        let image = region.import_texture::<F, 2>(&texture)?;
        Ok(sampled(region, image, expression)?[0])
    }
    let (white, backwards) =
        (Clear::Colour(1.0), "textureSampleLevel(image, nearest, vec3(0.0, 0.0, -1.0), 0.0)");
    assert_eq!(imported::<Depth32Float>([1, 1], Clear::Depth(0.5), FIRST_TEXEL)?, 0.5);
    assert_eq!(imported::<Rgba8UnormSrgb>([1, 1], white, FIRST_TEXEL)?, 1.0);
    assert_eq!(imported::<Bgra8Unorm>([1, 1], white, FIRST_TEXEL)?, 1.0);
    assert_eq!(imported::<R8Unorm>([1, 1], white, FIRST_TEXEL)?, 1.0);
    assert_eq!(imported::<Cube<R8Unorm>>([6, 1], white, backwards)?, 1.0);
    assert_eq!(imported::<Multisampled<Bgra8Unorm>>([1, 4], white, FIRST_TEXEL)?, 1.0);
    Ok(())
}

#[test]
fn a_compressed_texture_is_written_in_blocks_down_to_its_last_level() -> Result<()> {
    let without = new_region().texture::<Bc1RgbaUnorm, 2>([4, 4]);
    assert_error(without, &["Bc1RgbaUnorm", "TEXTURE_COMPRESSION_BC"]);
    assert_error(new_region().texture::<AstcUnorm<6, 5>, 2>([6, 5]), &["B6x5", "_ASTC"]);

    let gpu = Gpu::request_with(|device| {
        device.required_features = wgpu::Features::TEXTURE_COMPRESSION_BC;
    });
    let region = &mut GBufferRegion::new(&gpu.block_on()?);
    // Every texel takes the block's first colour, which has 5, 6 and 5 bits.
    let [red, green] = [[0x00, 0xf8, 0, 0, 0, 0, 0, 0], [0xe0, 0x07, 0, 0, 0, 0, 0, 0]];
    assert_decoded::<Bc1RgbaUnorm>(region, [4; 2], red, [1.0, 0.0, 0.0, 1.0])?;
    let image: GTexture<Bc1RgbaUnorm, 2> =
        region.texture_with(TextureShape::new([8, 4]).with_all_levels())?;
    assert_error(region.write_texture(image, &[red]), &["2 blocks", "1 were given"]);
    region.write_texture(image.level(3), &[green])?;
    assert_eq!(sampled(region, image, "textureLoad(image, vec2(0), 3)")?, [0.0, 1.0, 0.0, 1.0]);
    assert_error(region.texture::<Bc1RgbaUnorm, 2>([6, 4]), &["whole blocks of 4 × 4"]);
    Ok(())
}

#[test]
fn arrays_cubes_and_lines_are_stored_and_sampled() {
    type Faces = GTexture<Array<Rgba8Uint>, 2>;
    let body = "textureStore(data, xyz.xy, xyz.z, vec4(xyz.z + 1u));";
    let number_faces = GProgram::<(), Faces>::each("number", |l| *l, body).unwrap();
    let body = "textureStore(data, i, vec4(f32(i)));";
    let ramp = GProgram::<(), GTexture<R32Float, 1>>::each("ramp", |l| *l, body).unwrap();
    on_both_paths(|region| {
        let cube: GTexture<Cube<Rgba8Uint>, 2> = region.texture([1, 1])?;
        run(region, &number_faces, cube.layers(..))?;
        assert_eq!(region.read_texture(cube.layer(4))?.wait()?, [[5; 4]]);

        let shape = TextureShape::new([1, 1]).with_layers(12);
        let cubes: GTexture<CubeArray<R8Unorm>, 2> = region.texture_with(shape)?;
        region.write_texture(cubes, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 0, 0])?;
        let down = "textureSampleLevel(image, nearest, vec3(0.0, -1.0, 0.0), 1, 0.0)";
        assert_eq!(sampled(region, cubes, down)?[0], 1.0);
        let down = "textureSampleLevel(image, nearest, vec3(0.0, -1.0, 0.0), 0.0)";
        assert_eq!(sampled(region, cubes.cube(0), down)?[0], 0.0);
        assert_eq!(sampled(region, cubes.cube(1), down)?[0], 1.0);

        let line = region.texture([3])?;
        run(region, &ramp, line)?;
        assert_eq!(region.read_texture(line)?.wait()?, [0.0, 1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn depth_stencil_and_samples_are_read_from_what_a_render_pass_left() -> Result<()> {
    let region = &mut new_region();
    let depth: GTexture<Depth24PlusStencil8, 2> = region.texture([2, 2])?;
    let many_depths: GTexture<Multisampled<Depth32Float>, 2> = region.texture([2, 2])?;
    let colours: GTexture<Multisampled<Rgba16Float>, 2> = region.texture([2, 2])?;
    let mut encoder = encoder(region);
    let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
    clear(&mut encoder, &view(region.raw_texture(depth)?), Clear::DepthAndStencil(1.0, 7));
    clear(&mut encoder, &view(region.raw_texture(many_depths)?), Clear::Depth(0.75));
    clear(&mut encoder, &view(region.raw_texture(colours)?), Clear::Colour(2.0));
    submit(region, encoder);

    assert_eq!(sampled(region, depth, FIRST_TEXEL)?, [1.0; 4]);
    let raw = region.raw_texture(depth)?.clone();
    let stencil = region.import_texture::<Stencil8, 2>(&raw)?;
    assert_eq!(sampled(region, stencil, FIRST_TEXEL)?[0], 7.0);
    assert_eq!(sampled(region, many_depths, "textureLoad(image, vec2(1), 3)")?, [0.75; 4]);
    let sum = "textureLoad(image, vec2(1), 2) * f32(textureNumSamples(image))";
    assert_eq!(sampled(region, colours, sum)?, [8.0; 4]);

    assert_error(region.read_texture(depth), &["Depth24PlusStencil8", "in a program"]);
    assert_error(region.read_texture(colours), &["several samples"]);
    let raw = region.raw_texture(colours)?.clone();
    assert_error(region.import_texture::<Rgba16Float, 2>(&raw), &["found 4", "Multisampled"]);
    Ok(())
}

#[test]
fn a_comparison_sampler_tests_a_shadow_map() -> Result<()> {
    type Depths = GTexture<Depth16Unorm, 2>;
    let body = "_2[i] = textureSampleCompareLevel(_0, _1, vec2(0.5), _2[i]);";
    let lit =
        GProgram::<(), (Depths, GComparisonSampler, GBuffer<f32>)>::each("lit", |l| l.2, body)?;
    let region = &mut new_region();
    let linear =
        wgpu::SamplerDescriptor { mag_filter: wgpu::FilterMode::Linear, ..Default::default() };
    let less =
        wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::Less), ..linear.clone() };
    let layout =
        (region.texture([1, 1])?, region.comparison_sampler(&less)?, region.upload(&[0.4, 0.6])?);
    region.write_texture(layout.0, &[0x8000])?;
    assert_eq!(output(region, lit.map(|l| l.2), layout)?, [1.0, 0.0]);

    assert_error(region.sampler(&less), &["`comparison_sampler`"]);
    assert_error(region.comparison_sampler(&linear), &["no `compare`"]);
    let body = "_2[i] = textureSampleLevel(_0, _1, vec2(0.5), 0);";
    let blur = GProgram::<(), (Depths, GSampler, GBuffer<f32>)>::each("blur", |l| l.2, body)?;
    let filtered = (layout.0, region.sampler(&linear)?, layout.2);
    assert_error(run(region, blur, filtered), &["`_1`", "depths", "GComparisonSampler"]);
    Ok(())
}

#[test]
fn a_whole_shader_takes_a_depth_texture_as_depths_or_as_floats() -> Result<()> {
    let program = |ty: &str| {
        GProgram::<(), (GTexture<Depth16Unorm, 2>, GBuffer<f32>)>::builder("load")
            .over(|_, _| 1)
            .wgsl(&format!(
                "@group(0) @binding(0) var _0: {ty};
                @group(0) @binding(1) var<storage, read_write> _1: array<f32>;
                @compute @workgroup_size(1) fn main() {{ _1[0] = vec4f(textureLoad(_0, vec2(0), 0)).x; }}"
            ))
    };
    let region = &mut new_region();
    let depth = region.texture([1, 1])?;
    region.write_texture(depth, &[u16::MAX])?;
    for ty in ["texture_depth_2d", "texture_2d<f32>"] {
        let layout = (depth, region.buffer(1)?);
        assert_eq!(output(region, program(ty)?.map(|l| l.1), layout)?, [1.0]);
    }
    assert_error(program("texture_2d<u32>"), &["`_0`", "declare it as `texture_depth_2d`"]);
    Ok(())
}

#[test]
fn an_each_program_has_texture_atomics_where_the_device_does() {
    let body = "textureAtomicMax(data, vec2(i % 2u, 0u), i);";
    let most = GProgram::<(), GTexture<R32Uint, 2>>::each("most", |_| 1000, body).unwrap();
    on_both_paths(|region| {
        let image = region.texture([2, 1])?;
        let outcome = run(region, &most, image);
        if region.gpu().features().contains(wgpu::Features::TEXTURE_ATOMIC) {
            outcome?;
            assert_eq!(region.read_texture(image)?.wait()?, [998, 999]);
        } else {
            assert_error(outcome, &["`most`", "TEXTURE_ATOMIC"]);
        }
        Ok(())
    });
    let floats = GProgram::<(), GTexture<R32Float, 2>>::each("most", |_| 1, body);
    assert_error(floats, &["`data`", "R32Float has no atomics"]);
}

#[test]
fn stores_and_shapes_that_cannot_work_are_errors() {
    fn store<F: Format>() -> Result<()> {
        let body = "textureStore(data, vec2(0), vec4(1.0));";
        let program = GProgram::<(), GTexture<F, 2>>::each("store", |_| 1, body)?;
        let region = &mut new_region();
        let image = region.texture([1, 1])?;
        run(region, program, image).map(drop)
    }
    assert_error(store::<Rgba8UnormSrgb>(), &["`data`", "cannot store to Rgba8UnormSrgb"]);
    assert_error(store::<Depth32Float>(), &["cannot store to Depth32Float"]);
    assert_error(store::<Cube<Rgba8Unorm>>(), &["`layers(..)`"]);
    assert_error(store::<R8Unorm>(), &["`data`", "STORAGE_BINDING", "R8Unorm", "another format"]);

    let (region, shape) = (&mut new_region(), TextureShape::new([4, 2]));
    assert_error(
        region.texture_with::<R8Unorm, 2>(shape.with_levels(4)),
        &["1 to 3 levels, not 4"],
    );
    assert_error(region.texture_with::<R8Unorm, 2>(shape.with_layers(2)), &["`texel::Array`"]);
    assert_error(region.texture_with::<Cube<R8Unorm>, 2>(shape), &["square", "4 × 2"]);
    let too_many = region.texture_with::<Array<R8Unorm>, 2>(shape.with_layers(257));
    assert_error(too_many, &["max_texture_array_layers"]);
    let odd = region.texture_with::<Multisampled<R8Unorm>, 2>(shape.with_samples(3));
    assert_error(odd, &["[1, 4] samples, not 3"]);
    assert_error(region.texture::<Depth32Float, 3>([1; 3]), &["2 dimensions"]);
}

//! Maps that read textures.

use gexec::prelude::*;
use gexec::texel::{Cube, Multisampled, R32Sint, R32Uint, Rgba8Unorm};
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_histogram_of_an_image_needs_no_copy() {
    on_both_paths(|region| {
        let image = region.texture::<Rgba8Unorm, 2>([301, 203])?;
        let pixels: Vec<[u8; 4]> = bytemuck::pod_collect_to_vec(&random_words(1, 301 * 203));
        region.write_texture(image, &pixels)?;
        let mut plan = plan_of(region, move |graph| {
            let greens = graph.map_texture(image, "u32(round(255.0 * x.g))")?;
            graph.add(histogram::by_index(256), greens)
        })?;
        let mut expected = vec![0; 256];
        pixels.iter().for_each(|pixel| expected[usize::from(pixel[1])] += 1);
        assert_eq!(rerun(&mut plan, region)?, expected);
        let stats = plan.stats();
        assert!(stats.fused == 2 && stats.scratch_bytes < 4096, "{}", plan.explain());
        Ok(())
    });
}

#[test]
fn stock_programs_and_their_neighbours_read_texels_in_order() {
    on_paths_with_eight_bindings(|region| {
        let (image, words) = (region.texture::<R32Uint, 2>([97, 61])?, random_words(2, 97 * 61));
        region.write_texture(image, &words)?;
        let mut plan = plan_with(region, &as_if_large(), move |graph| {
            let small = graph.map_texture::<u32, 2>(image, "x.r % 100u + i % 2u")?;
            let sums = graph.add(scan::inclusive(), small)?;
            Ok([graph.add(increment(), sums)?, graph.add(reduce::sum(), small)?])
        })?;
        plan.run(region)?;
        let small = (0..).zip(&words).map(|(index, word)| word % 100 + index % 2);
        let sums = Vec::from_iter(small.scan(1, |sum, item| {
            *sum += item;
            Some(*sum)
        }));
        assert_same(&read(region, plan.output()[0])?, &sums, "sums");
        assert_eq!(read(region, plan.output()[1])?, [sums[sums.len() - 1] - 1]);
        Ok(())
    });
}

#[test]
fn lines_volumes_and_cubes_are_mapped_with_x_fastest() -> Result<()> {
    fn assert_mapped<F: texel::Format<Texel = i32>, const D: usize>(size: [u32; D]) -> Result<()> {
        let region = &mut new_region();
        let texture = region.texture::<F, D>(size)?;
        let numbers = Vec::from_iter(0..texels(region, texture)?.len() as i32);
        region.write_texture(texture, &numbers)?;
        let mapped = evaluate(region, move |graph| graph.map_texture::<i32, D>(texture, "x.r"))?;
        assert_eq!(mapped, numbers);
        Ok(())
    }
    assert_mapped::<R32Sint, 1>([7])?;
    assert_mapped::<R32Sint, 3>([2, 3, 4])?;
    assert_mapped::<Cube<R32Sint>, 2>([3, 3])
}

#[test]
fn a_map_keeps_the_texels_that_it_was_made_from() -> Result<()> {
    let region = &mut new_region();
    let (image, other) = (image_of(region, &[1, 2])?, image_of(region, &[50, 60])?);
    let body = "textureStore(_1, xy, vec4(_0[1u - i]));";
    let mirror = GProgram::<(), (Words, Image)>::each("mirror", |l| l.1, body)?;
    let mut plan = plan_of(region, move |graph| {
        let own = graph.map_texture(image, "10u * x.r")?;
        graph.add(&mirror, (own, image))?;
        let earlier = graph.map_texture(image, "x.r")?;
        graph.add(brighten(), [other, image])?;
        let output = graph.transient(earlier)?;
        Ok(graph.add(add_one(), Step { input: earlier, output })?.output)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [21, 11]);
    Ok(())
}

#[test]
fn an_expression_samples_a_texture_whether_or_not_it_is_fused() {
    on_both_paths(|region| {
        let ramp = region.texture::<Rgba8Unorm, 2>([2, 1])?;
        region.write_texture(ramp, &[[0; 4], [200; 4]])?;
        let mag_filter = wgpu::FilterMode::Linear;
        let linear =
            region.sampler(&wgpu::SamplerDescriptor { mag_filter, ..Default::default() })?;
        let (places, scale) = (region.upload(&[0.25_f32, 0.5, 0.75])?, region.uniform(255.0_f32)?);
        let mut plan = plan_of(region, move |graph| {
            let shade = Expression::new("u32(round(scale * red(x)))")
                .texture("ramp", ramp)
                .uniform("scale", scale)
                .sampler("linear", linear)
                .helpers("fn red(u: f32) -> f32 { return textureSampleLevel(ramp, linear, vec2(u), 0.0).r; }");
            let input = graph.map(places, shade)?;
            let output = graph.transient(input)?;
            graph.add(add_one(), Step { input, output })?;
            Ok([input, output])
        })?;
        plan.run(region)?;
        assert_eq!(
            plan.output().map(|items| read(region, items).unwrap()),
            [[0, 100, 200], [1, 101, 201]]
        );
        Ok(())
    });
}

#[test]
fn a_map_neither_stores_texels_nor_takes_several_samples() -> Result<()> {
    let region = &mut new_region();
    let (image, samples) =
        (image_of(region, &[1])?, region.texture::<Multisampled<Rgba8Unorm>, 2>([1, 1])?);
    let storing = Expression::new("f()")
        .texture("image", image)
        .helpers("fn f() -> u32 { textureStore(image, vec2(0), vec4(1u)); return 0u; }");
    let stored = evaluate::<u32>(region, move |graph| graph.map_texture(image, storing.clone()));
    assert_error(stored, &["`image`", "can only read"]);
    let sampled = evaluate::<f32>(region, move |graph| graph.map_texture(samples, "x.r"));
    assert_error(sampled, &["`map_texture`", "several samples"]);
    Ok(())
}

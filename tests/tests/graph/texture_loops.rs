//! Textures in the state of loops and gates, and copies of textures.

use gexec::prelude::*;
use gexec::texel::{Array, R32Uint, Rgba8UnormSrgb};
use gexec::{CompileOptions, Error, Result, TextureShape};
use gexec_tests::*;

use crate::common::*;

#[test]
fn any_number_of_swaps_ends_in_the_textures_passed_in() {
    on_both_paths(|region| {
        for count in [0, 1, 2, 3, 41] {
            let images =
                [image_of(region, &[10])?, image_of(region, &[20])?, image_of(region, &[30])?];
            let mut plan = plan_of(region, move |graph| {
                graph.repeat(count, images, |graph, [a, b, c]| {
                    graph.add(brighten(), [a, b]).map(|_| [b, c, a])
                })
            })?;
            plan.run(region)?;
            let expected = (0..count).fold([10, 20, 30], |[a, _, c], _| [a + 1, c, a]);
            assert_eq!(images.map(|image| texels(region, image).unwrap()[0]), expected);
            assert_eq!(plan.stats().rolled > 0, count == 41);
        }
        Ok(())
    });
}

#[test]
fn a_loop_that_the_gpu_ends_leaves_its_state_in_the_layers_passed_in() {
    on_both_paths(|region| {
        let shape = TextureShape::new([1, 1]).with_layers(2);
        let layers = region.texture_with::<Array<R32Uint>, 2>(shape)?;
        let left = region.buffer::<u32>(1)?;
        let mut plan = plan_of(region, move |graph| {
            let state = [layers.layer(0), layers.layer(1)];
            graph.repeat_until(
                300,
                state,
                |_| !Flag::from(left),
                |graph, [a, b]| {
                    graph.add(in_place("count", "data[i] -= 1u;"), left)?;
                    graph.add(brighten(), [a, b]).map(|_| [b, a])
                },
            )
        })?;
        for (count, is_batched) in [(1, false), (4, false), (7, true), (150, true)] {
            region.write(left, &[count])?;
            region.write_texture(layers, &[10, 0])?;
            if is_batched {
                plan.run_to_end(region)?
            } else {
                plan.run(region)?.wait()?
            };
            assert_eq!(texels(region, layers)?, [10 + count, 9 + count]);
        }
        Ok(())
    });
}

#[test]
fn a_body_may_return_a_texture_that_it_made() -> Result<()> {
    let region = &mut new_region();
    for (levels, options) in
        [(1, CompileOptions::default()), (2, CompileOptions::default()), (1, unoptimised())]
    {
        let shape = TextureShape::new([2, 1]).with_levels(levels);
        let (image, flag): (Image, _) = (region.texture_with(shape)?, region.upload(&[0_u32])?);
        let step = move |graph: &mut Graph<'_>, image: Image| {
            let next: Image = graph.transient_texture(shape)?;
            graph.add(brighten(), [image.level(0), next.level(0)])?;
            // The last level of the texture before is still zero here, in every iteration.
            if levels > 1 {
                let sum = "textureStore(_1, xy, textureLoad(_0, vec2(0), 0) + textureLoad(_0, vec2(0), 1) + 1u);";
                graph.add(
                    GProgram::<(), [Image; 2]>::each("sum", |l| l[1], sum)?,
                    [image, next.level(0)],
                )?;
                graph.add(brighten(), [image.level(0), image.level(1)])?;
            }
            Ok(next)
        };
        let mut plan = plan_with(region, &options, move |graph| {
            graph.repeat(40, image, step)?;
            graph.when(flag, image, step)
        })?;
        plan.run(region)?;
        assert_eq!(texels(region, image)?, [40, 40]);
        region.write(flag, &[1])?;
        plan.run(region)?;
        assert_eq!(texels(region, image)?, [81, 81]);
        assert!(plan.stats().scratch_textures <= 3, "{}", plan.explain());
    }
    Ok(())
}

#[test]
fn a_format_that_cannot_be_stored_is_carried_only_where_the_host_decides() -> Result<()> {
    let region = &mut new_region();
    let pair = [region.texture::<Rgba8UnormSrgb, 2>([1, 1])?, region.texture([1, 1])?];
    region.write_texture(pair[0], &[[1, 2, 3, 4]])?;
    let (on_host, on_gpu) = (region.uniform(1_u32)?, region.upload(&[1_u32])?);
    let mut swapped =
        |flag: Flag| plan_of(region, move |graph| graph.when(flag, pair, |_, [a, b]| Ok([b, a])));
    assert_error(swapped(on_gpu.into()), &["Rgba8UnormSrgb", "the GPU decides", "host"]);
    swapped(on_host.into())?.run(region)?;
    assert_eq!([texels(region, pair[0])?, texels(region, pair[1])?], [[[0; 4]], [[1, 2, 3, 4]]]);
    Ok(())
}

#[test]
fn all_levels_and_layers_are_copied_with_or_without_a_gate() -> Result<()> {
    let region = &mut new_region();
    let shape = TextureShape::new([2, 1]).with_layers(3).with_levels(2);
    let (open, source) =
        (region.upload(&[1_u32])?, region.texture_with::<Array<R32Uint>, 2>(shape)?);
    region.write_texture(source, &[1, 2, 3, 4, 5, 6])?;
    region.write_texture(source.level(1), &[7, 8, 9])?;
    for flag in [Flag::from(open), region.uniform(1_u32)?.into()] {
        let mut plan = plan_of(region, move |graph| {
            let copy = graph.transient_texture::<Array<R32Uint>, 2>(shape)?;
            graph.when(flag, (), |graph, ()| {
                graph.copy_texture(source.layers(..2), copy.layers(1..))
            })?;
            Ok(copy)
        })?;
        plan.run(region)?;
        assert_eq!(texels(region, plan.output())?, [0, 0, 1, 2, 3, 4]);
        assert_eq!(texels(region, plan.output().level(1))?, [0, 7, 8]);
    }
    let onto_itself =
        plan_of(region, move |graph| graph.copy_texture(source.layers(..2), source.layers(1..)));
    assert!(matches!(onto_itself, Err(Error::Aliased { .. })));
    Ok(())
}

#[test]
fn a_history_stays_tainted_after_growth_until_it_is_accepted_as_its_error_says() -> Result<()> {
    let body = "textureStore(_2, xy, textureLoad(_1, xy, 0) + _0_len());";
    let blend = GProgram::<(), (Words, Image, Image)>::each("blend", |l| l.2, body)?;
    let region = &mut new_region();
    let (input, history) = (region.buffer(3)?, image_of(region, &[0])?);
    let mut plan = plan_of(region, move |graph| {
        let (output, next) = (graph.transient(Size::counted(2))?, graph.transient_texture([1, 1])?);
        graph.add(push(), Step { input, output })?;
        graph.add(&blend, (output, history, next))?;
        graph.copy_texture(next, history)
    })?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    (0..100).try_for_each(|_| plan.run(region).map(drop))?;
    assert_error(texels(region, history), &["overflowed", "`accept_taint`"]);
    region.accept_taint(&history)?;
    plan.run(region)?;
    assert_eq!(texels(region, history)?, [2 + 101 * 3]);
    Ok(())
}

#[test]
fn states_that_cannot_be_copied_back_are_errors() -> Result<()> {
    let region = &mut new_region();
    let [short, long, other] = [&[1][..], &[1, 2], &[3]].map(|row| image_of(region, row).unwrap());
    let unequal = plan_of(region, move |graph| graph.repeat(1, short, |_, _| Ok(long)));
    assert_error(unequal, &["repeat/carry data", "2 × 1 texels", "1 × 1 texels"]);
    let twice =
        plan_of(region, move |graph| graph.repeat(1, [short; 2], |_, _| Ok([short, other])));
    assert_error(twice, &["`_1`", "shares texels with `_0`"]);
    Ok(())
}

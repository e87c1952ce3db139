//! Textures that a plan owns.

use gexec::prelude::*;
use gexec::texel::*;
use gexec::{Error, Result, TextureShape};
use gexec_tests::drawing::{Clear, clear};
use gexec_tests::*;

use crate::common::*;

/// `length` nodes, each of which brightens the image before it into a new transient.
fn chain(length: usize) -> GExecution<(), Image> {
    GExecution::build(move |graph, _, mut image| {
        for _ in 0..length {
            let shape = graph.texture_shape(image)?;
            let next = graph.transient_texture(shape)?;
            [_, image] = graph.add(brighten(), [image, next])?;
        }
        Ok(image)
    })
}

#[test]
fn they_share_memory_by_lifetime_and_follow_a_resize() {
    on_both_paths(|region| {
        let image = image_of(region, &[1, 2])?;
        let (mut plan, _) = run(region, chain(6), image)?;
        assert_eq!(texels(region, plan.output())?, [7, 8]);
        let stats = plan.stats();
        assert_eq!((stats.scratch_textures, stats.dispatches, stats.passes), (2, 6, 1));
        assert!(plan.explain().to_string().contains("2 textures"), "{}", plan.explain());
        plan.run(region)?;
        assert_eq!(plan.stats(), stats);

        // A plan that reads the result follows it too.
        let (mut reader, _) = run(region, chain(1), plan.output())?;
        resize(region, image, &[10, 20, 30])?;
        plan.run(region)?;
        reader.run(region)?;
        assert_eq!(texels(region, reader.output())?, [17, 27, 37]);
        let result = plan.output();
        drop(plan);
        assert!(matches!(texels(region, result), Err(Error::FreedHandle { .. })));
        Ok(())
    });
}

#[test]
fn each_level_and_layer_reads_as_zero_until_it_is_written() {
    on_both_paths(|region| {
        let (image, flag) = (image_of(region, &[5, 5])?, region.upload(&[1_u32])?);
        let mut plan = plan_of(region, move |graph| {
            let shape = TextureShape::new([2, 1]).with_layers(4).with_levels(2);
            let layers = graph.transient_texture::<Array<R32Uint>, 2>(shape)?;
            let [a, b, c] = [0, 1, 2].map(|layer| layers.level(0).layer(layer));
            graph.add(brighten(), [a, b])?;
            graph.add(brighten(), [image, a])?;
            graph.when(flag, (), |graph, ()| graph.add(brighten(), [image, c]).map(drop))?;
            Ok(layers)
        })?;
        plan.run(region)?;
        assert_eq!(texels(region, plan.output())?, [6, 6, 1, 1, 6, 6, 0, 0]);
        region.write_texture(plan.output(), &[9; 8])?;
        region.write_texture(plan.output().level(1), &[9; 4])?;
        region.write(flag, &[0])?;
        plan.run(region)?;
        assert_eq!(texels(region, plan.output())?, [6, 6, 1, 1, 0, 0, 0, 0]);
        assert_eq!(texels(region, plan.output().level(1))?, [0; 4]);
        Ok(())
    });
}

/// A result of this format and shape is zero after each run, whatever it held before.
fn assert_cleared<F: Format, const D: usize>(
    region: &mut GBufferRegion,
    shape: TextureShape<D>,
) -> Result<()> {
    let mut plan = plan_of(region, move |graph| graph.transient_texture::<F, D>(shape))?;
    let mut ones = texels(region, plan.output())?;
    bytemuck::cast_slice_mut(&mut ones).fill(1_u8);
    region.write_texture(plan.output(), &ones)?;
    plan.run(region)?.wait()?;
    let found = texels(region, plan.output())?;
    assert!(bytemuck::cast_slice::<_, u8>(&found).iter().all(|&byte| byte == 0), "{:?}", F::FORMAT);
    Ok(())
}

#[test]
fn every_kind_that_can_be_stored_or_drawn_is_cleared() {
    on_both_paths(|region| {
        let square = TextureShape::new([3, 3]);
        assert_cleared::<R32Sint, 1>(region, [300].into())?;
        assert_cleared::<Rgba16Float, 3>(region, [3, 9, 5].into())?;
        assert_cleared::<Cube<Rgba8Snorm>, 2>(region, square)?;
        assert_cleared::<Array<Rgba8UnormSrgb>, 2>(region, square.with_layers(2))?;
        assert_cleared::<Bgra8Unorm, 2>(region, square)?;
        assert_cleared::<R8Uint, 2>(region, square)?;
        assert_cleared::<Depth16Unorm, 2>(region, square)?;
        assert_cleared::<Stencil8, 2>(region, square)
    });
}

#[test]
fn a_depth_with_samples_is_cleared_although_it_shares_memory() -> Result<()> {
    type Depths = GTexture<Multisampled<Depth24PlusStencil8>, 2>;
    let load = GProgram::<(), (Depths, GBuffer<f32>)>::each(
        "load",
        |_| 1,
        "_1[0] = 10.0 * _1[0] + textureLoad(_0, vec2(1), 3);",
    )?;
    let region = &mut new_region();
    let mut plan = plan_of(region, move |graph| {
        let (drawn, digits): (Depths, _) = (graph.transient_texture([2, 2])?, graph.transient(1)?);
        graph.node("draw").overwrites(&drawn).record(move |encoder, resources| {
            clear(encoder, &resources.attachment(drawn)?, Clear::DepthAndStencil(1.0, 7));
            Ok(())
        })?;
        graph.add(&load, (drawn, digits))?;
        let untouched = graph.transient_texture([2, 2])?;
        Ok(graph.add(&load, (untouched, digits))?.1)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [10.0]);
    assert_eq!(plan.stats().scratch_textures, 1);
    Ok(())
}

#[test]
fn one_that_nothing_reads_is_culled_and_takes_no_memory() -> Result<()> {
    let region = &mut new_region();
    let image = image_of(region, &[1])?;
    let (plan, _) = run(region, chain(3).map(drop), image)?;
    let stats = plan.stats();
    assert_eq!((stats.dispatches, stats.culled, stats.scratch_textures), (0, 3, 0));
    let discarding = GExecution::<(), Image>::new().add_program(chain(1), |_| (), |&image| image);
    assert!(matches!(run(region, discarding, image), Err(Error::DiscardedOutput { .. })));
    Ok(())
}

#[test]
fn taint_passes_through_them_and_ends_with_a_run_that_fits() -> Result<()> {
    let body = "textureStore(_1, xy, vec4(_0_len()));";
    let count = GProgram::<(), (Words, Image)>::each("count", |l| l.1, body)?;
    let region = &mut new_region();
    let input = region.buffer(3)?;
    let mut plan = plan_of(region, move |graph| {
        let (output, image) =
            (graph.transient(Size::counted(2))?, graph.transient_texture([1, 1])?);
        graph.add(push(), Step { input, output })?;
        graph.add(&count, (output, image))?;
        graph.add(chain(2), image)
    })?;
    let report = plan.run(region)?.wait()?;
    assert_error(texels(region, plan.output()), &["overflowed"]);
    plan.grow(region, &report)?;
    plan.run(region)?;
    assert_eq!(texels(region, plan.output())?, [5]);
    Ok(())
}

#[test]
fn a_tap_holds_what_a_node_left_in_a_texture() -> Result<()> {
    let region = &mut new_region();
    let (image, flag) = (image_of(region, &[1, 2])?, region.upload(&[1_u32])?);
    let mut plan = plan_of(region, move |graph| {
        let result = graph.add(chain(4), image)?;
        let pair = [graph.transient_texture([2, 1])?, graph.transient_texture([2, 1])?];
        graph.when(flag, (), |graph, ()| {
            graph
                .repeat(40, pair, |graph, [a, b]| graph.add(brighten(), [a, b]).map(|_| [b, a]))
                .map(drop)
        })?;
        Ok(result)
    })?;
    let names = ["brighten#2", "brighten#2._0", "repeat/brighten", "repeat/brighten[20]"];
    let taps = names.map(|name| plan.tap_texture::<R32Uint, 2>(region, name).unwrap());
    let mut rerun = |region: &mut GBufferRegion| {
        plan.run(region)?;
        taps.into_iter().map(|tap| texels(region, tap)).collect::<Result<Vec<_>>>()
    };
    assert_eq!(rerun(region)?, [[3, 4], [2, 3], [40, 40], [21, 21]]);
    region.write(flag, &[0])?;
    resize(region, image, &[7])?;
    assert_eq!(rerun(region)?, [&[9][..], &[8], &[0, 0], &[0, 0]]);

    assert_error(plan.tap::<u32>(region, "brighten"), &["no buffers", "`tap_texture`"]);
    assert_error(plan.tap_texture::<R32Float, 2>(region, "brighten"), &["R32Float", "R32Uint"]);
    plan.untap_texture(region, taps[0])?;
    assert!(matches!(texels(region, taps[0]), Err(Error::FreedHandle { .. })));
    assert_eq!(texels(region, plan.output())?, [11]);
    Ok(())
}

#[test]
fn what_cannot_work_is_an_error() -> Result<()> {
    let region = &mut new_region();
    let read_only = plan_of(region, |graph| graph.transient_texture::<Rgb9e5Ufloat, 2>([1, 1]));
    assert_error(read_only, &["`transient_texture`", "Rgb9e5Ufloat", "neither"]);
    let empty = plan_of(region, |graph| graph.transient_texture::<R32Uint, 2>([0, 1]));
    assert_error(empty, &["at least 1"]);
    let escaped = plan_of(region, |graph| {
        let (flag, mut inner) = (graph.transient::<u32>(1)?, None::<Image>);
        graph.when(flag, (), |graph, ()| {
            graph.transient_texture([1, 1]).map(|it| inner = Some(it))
        })?;
        Ok(inner)
    });
    assert_error(escaped, &["made inside"]);

    // The application's handle cannot follow a view that changes.
    let image = image_of(region, &[0; 2])?;
    let mut last_level = plan_of(region, move |graph| {
        let shape = graph.texture_shape(image)?.with_all_levels();
        Ok(graph.transient_texture::<R32Uint, 2>(shape)?.level(shape.levels() - 1))
    })?;
    resize(region, image, &[0; 4])?;
    assert_error(last_level.run(region), &["returns other handles", "another level"]);

    let mut shrinking = plan_of(region, |graph| {
        let levels: Image = graph.transient_texture(TextureShape::new([4, 4]).with_all_levels())?;
        graph.repeat(2, levels, |graph, levels| {
            let level = graph.iteration();
            graph.add(brighten(), [levels.level(level), levels.level(level + 1)]).map(|_| levels)
        })
    })?;
    assert_error(shrinking.tap_texture::<R32Uint, 2>(region, "repeat/brighten"), &["differs"]);
    let tap = shrinking.tap_texture::<R32Uint, 2>(region, "repeat/brighten[1]")?;
    shrinking.run(region)?;
    assert_eq!(texels(region, tap)?, [2]);
    Ok(())
}

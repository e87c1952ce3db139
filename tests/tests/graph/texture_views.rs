//! Mip levels, and views of levels and layers.

use gexec::prelude::*;
use gexec::texel::{Array, R32Uint};
use gexec::{Error, Result, TextureShape};
use gexec_tests::*;

use crate::common::*;

type Layers = GTexture<Array<R32Uint>, 2>;

/// Each texel of `_1` becomes one more than the texel of `_0` at twice its position.
fn halve() -> GProgram<(), [Image; 2]> {
    let body = "textureStore(_1, xy, textureLoad(_0, 2u * xy, 0) + 1u);";
    GProgram::<(), [Image; 2]>::each("halve", |l| l[1], body).unwrap()
}

fn with_levels(region: &mut GBufferRegion, size: [u32; 2]) -> Result<Image> {
    region.texture_with(TextureShape::new(size).with_all_levels())
}

#[test]
fn an_import_has_its_first_level_unless_it_asks_for_all() -> Result<()> {
    let body = "_1[0] = textureNumLevels(_0); _1[1] = textureLoad(_0, vec2(0), _1[0] - 1u).x;";
    let last = GProgram::<(), (Image, Words)>::each("last", |_| 1, body)?.map(|l| l.1);
    let region = &mut new_region();
    let (own, found) = (with_levels(region, [2, 2])?, region.buffer(2)?);
    region.write_texture(own, &[1, 2, 3, 4])?;
    region.write_texture(own.level(1), &[9])?;
    let raw = region.raw_texture(own)?.clone();
    let (first, all) = (region.import_texture(&raw)?, region.import_texture_levels(&raw)?);
    assert_eq!(output(region, &last, (first, found))?, [1, 1]);
    assert_eq!(output(region, &last, (all, found))?, [2, 9]);
    assert_eq!(output(region, &last, (all.level(1), found))?, [1, 9]);
    assert_eq!(region.texture_shape(all.levels(1..))?, TextureShape::new([1, 1]));
    assert_error(region.read_texture(first.level(1)), &["level 1", "`import_texture_levels`"]);
    Ok(())
}

#[test]
fn a_node_reads_one_level_and_writes_the_next_and_follows_a_resize() -> Result<()> {
    let twice = GExecution::<(), Image>::build(|graph, _, image| {
        graph.repeat(2, (), |graph, ()| {
            let level = graph.iteration();
            graph.add(halve(), [image.level(level), image.level(level + 1)]).map(drop)
        })
    });
    let region = &mut new_region();
    let [image, larger, too_small] = [[4, 1], [8, 1], [2, 1]].map(|size| with_levels(region, size));
    let image = image?;
    region.write_texture(image, &[10, 20, 30, 40])?;
    let (mut plan, _) = run(region, twice, image)?;
    assert_eq!(region.read_texture(image.level(1))?.wait()?, [11, 31]);
    assert_eq!(region.read_texture(image.level(2))?.wait()?, [12]);

    let larger = region.raw_texture(larger?)?.clone();
    region.reimport_texture(image, &larger)?;
    region.write_texture(image, &[1, 2, 3, 4, 5, 6, 7, 8])?;
    plan.run(region)?;
    assert_eq!(region.read_texture(image.level(2))?.wait()?, [3, 7]);

    let too_small = region.raw_texture(too_small?)?.clone();
    region.reimport_texture(image, &too_small)?;
    assert_error(plan.run(region), &["`_1` of node `repeat/halve`", "level 2", "last level is 1"]);
    Ok(())
}

#[test]
fn views_that_overlap_or_do_not_exist_are_errors() -> Result<()> {
    let region = &mut new_region();
    let image = with_levels(region, [4, 4])?;
    let aliased = assert_error(run(region, halve(), [image, image.level(1)]), &["`_0`", "`_1`"]);
    assert!(matches!(aliased, Error::Aliased { .. }));
    let raw = region.raw_texture(image)?.clone();
    let again: Image = region.import_texture_levels(&raw)?;
    assert_error(run(region, halve(), [again.level(1), image.level(1)]), &["same resource"]);
    run(region, halve(), [again.level(0), image.level(1)])?;

    assert_error(run(region, halve(), [image.level(0), image.levels(1..)]), &["`level(n)`"]);
    assert_error(region.read_texture(image.level(1).level(1)), &["a view that ends before"]);
    assert_error(region.texture_shape(image.levels(1..1)), &["no level"]);
    let layers: Layers = region.texture_with(TextureShape::new([2, 1]).with_layers(6))?;
    assert_error(region.read_texture(layers.layer(6)), &["layer 6", "last layer is 5"]);
    assert_error(region.read_texture(layers.cube(0)), &["square", "2 × 1"]);
    Ok(())
}

#[test]
fn nodes_on_different_layers_do_not_depend_on_each_other() -> Result<()> {
    let region = &mut new_region();
    let layers: Layers = region.texture_with(TextureShape::new([1, 1]).with_layers(4))?;
    let mut plan = plan_of(region, move |graph| {
        for (name, from, to) in [("left", 0, 1), ("right", 2, 3), ("across", 1, 2)] {
            graph.add(halve().named(name), [layers.layer(from), layers.layer(to)])?;
        }
        Ok(())
    })?;
    region.write_texture(layers, &[10, 0, 20, 0])?;
    plan.run(region)?;
    assert_eq!(region.read_texture(layers)?.wait()?, [10, 11, 12, 21]);
    let text = plan.explain().to_string();
    let edges = Vec::from_iter(text.lines().filter(|line| line.contains("| after")));
    assert!(edges[0].contains("left/halve: reads"), "{text}");
    assert!(edges[1].contains("right/halve: overwrites") && edges.len() == 2, "{text}");
    Ok(())
}

#[test]
fn each_level_and_layer_has_a_taint_of_its_own() -> Result<()> {
    let body = "textureStore(_1, xy, vec4(_0_len()));";
    let count = GProgram::<(), (Words, Image)>::each("count", |l| l.1, body)?;
    let region = &mut new_region();
    let shape = TextureShape::new([2, 2]).with_levels(2).with_layers(2);
    let (layers, input): (Layers, _) = (region.texture_with(shape)?, region.buffer(3)?);
    let mut plan = plan_of(region, move |graph| {
        let output = graph.transient(Size::counted(2))?;
        graph.add(push(), Step { input, output })?;
        graph.add(&count, (output, layers.layer(0).level(0)))?;
        for layer in [layers.layer(0), layers.layer(1)] {
            graph.add(halve(), [layer.level(0), layer.level(1)])?;
        }
        Ok(())
    })?;
    plan.run(region)?;
    assert_eq!(region.read_texture(layers.layer(1).level(1))?.wait()?, [1]);
    assert_error(region.read_texture(layers.level(1))?.wait(), &["overflowed"]);

    region.accept_taint(&layers.level(1))?;
    assert_eq!(region.read_texture(layers.level(1))?.wait()?, [3, 1]);
    assert_error(region.read_texture(layers)?.wait(), &["overflowed"]);
    region.write_texture(layers.layer(0), &[5; 4])?;
    assert_eq!(region.read_texture(layers)?.wait()?, [5, 5, 5, 5, 0, 0, 0, 0]);
    Ok(())
}

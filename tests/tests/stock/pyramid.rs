//! Mip pyramids.

use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::texel::{Array, Depth32Float, R32Float, R32Sint, R32Uint, Rgba8Unorm};
use gexec::{Result, TextureShape};
use gexec_tests::drawing::{Clear, clear};
use gexec_tests::*;

/// The next level of `texels`, from the areas in which the texels of the two levels overlap.
fn halved(texels: &[f64], size: [u32; 2], reduction: Reduction) -> Vec<f64> {
    let [width, height] = size;
    // The share of the new texel `at` that the old texel `from` takes up.
    let share = |side: u32, at: u32, from: u32| {
        let half = (side / 2).max(1);
        let end = ((at + 1) * side).min((from + 1) * half);
        f64::from(end.saturating_sub((at * side).max(from * half))) / f64::from(side)
    };
    let texel = |x: u32, y: u32| {
        let rows = (0..height).map(|row| (row, share(height, y, row))).filter(|row| row.1 > 0.0);
        let covered = rows.flat_map(|(row, of_row)| {
            (0..width).map(move |column| {
                (texels[(row * width + column) as usize], of_row * share(width, x, column))
            })
        });
        let covered = covered.filter(|&(_, share)| share > 0.0);
        match reduction {
            Reduction::Min => covered.fold(f64::INFINITY, |least, each| least.min(each.0)),
            Reduction::Max => covered.fold(f64::NEG_INFINITY, |most, each| most.max(each.0)),
            _ => covered.map(|(value, share)| value * share).sum(),
        }
    };
    let [width, height] = size.map(|side| (side / 2).max(1));
    (0..width * height).map(|at| texel(at % width, at / width)).collect()
}

/// All levels, from the first on.
fn twin(first: Vec<f64>, mut size: [u32; 2], reduction: Reduction) -> Vec<Vec<f64>> {
    let mut levels = vec![first];
    while size != [1, 1] {
        levels.push(halved(&levels[levels.len() - 1], size, reduction));
        size = size.map(|side| (side / 2).max(1));
    }
    levels
}

#[test]
fn each_level_agrees_with_the_twin_through_resizes() {
    on_both_paths(|region| {
        let image = region.texture::<R32Float, 2>([1, 1])?;
        for reduction in [Reduction::Mean, Reduction::Min, Reduction::Max] {
            let mut plan = pyramid::of::<_, R32Float>(reduction).compile(region, &(), image)?;
            for size in [[1, 1], [2, 2], [3, 1], [1, 7], [16, 8], [37, 22], [63, 95]] {
                let resized = region.texture::<R32Float, 2>(size)?;
                region.reimport_texture(image, &region.raw_texture(resized)?.clone())?;
                let words = random_words(size[0].into(), (size[0] * size[1]) as usize);
                let texels = Vec::from_iter(words.iter().map(|word| (word % 999) as f32 - 500.0));
                region.write_texture(image, &texels)?;
                plan.run(region)?;

                let expected = twin(texels.into_iter().map(f64::from).collect(), size, reduction);
                assert_eq!(region.texture_shape(plan.output())?.levels() as usize, expected.len());
                let tolerance = if reduction == Reduction::Mean { 1e-3 } else { 0.0 };
                for (level, expected) in (0..).zip(&expected) {
                    let found = region.read_texture(plan.output().level(level))?.wait()?;
                    assert_eq!(found.len(), expected.len());
                    for (&found, expected) in found.iter().zip(expected) {
                        let error = (f64::from(found) - expected).abs();
                        assert!(error <= tolerance, "{reduction:?} {size:?} {level}: {error}");
                    }
                }
            }
            assert!(!plan.explain().to_string().contains("zero"), "{}", plan.explain());
        }
        Ok(())
    });
}

#[test]
fn the_layers_of_integers_are_reduced_separately_and_in_place() {
    on_both_paths(|region| {
        let shape = TextureShape::new([11, 6]).with_layers(3).with_levels(3);
        let layers = region.texture_with::<Array<R32Sint>, 2>(shape)?;
        let texels: Vec<i32> = bytemuck::pod_collect_to_vec(&random_words(3, 3 * 66));
        region.write_texture(layers, &texels)?;
        run(region, pyramid::in_place(Reduction::Min), layers)?;
        for (layer, texels) in (0..).zip(texels.chunks(66)) {
            let first = texels.iter().copied().map(f64::from).collect();
            let expected = &twin(first, [11, 6], Reduction::Min)[2];
            let found = region.read_texture(layers.layer(layer).level(2))?.wait()?;
            assert_eq!(Vec::from_iter(found.into_iter().map(f64::from)), *expected);
        }
        Ok(())
    });
}

#[test]
fn depths_and_colours_have_pyramids() {
    on_both_paths(|region| {
        let of_depths = GExecution::<(), ()>::build(|graph, _, ()| {
            let depths = graph.transient_texture::<Depth32Float, 2>([5, 3])?;
            graph.node("draw").overwrites(&depths).record(move |encoder, resources| {
                clear(encoder, &resources.attachment(depths)?, Clear::Depth(0.25));
                Ok(())
            })?;
            graph.add(pyramid::of::<_, R32Float>(Reduction::Max), depths)
        });
        let (plan, _) = run(region, of_depths, ())?;
        assert_eq!(region.read_texture(plan.output().level(2))?.wait()?, [0.25]);

        let colours = region.texture::<Rgba8Unorm, 2>([2, 1])?;
        region.write_texture(colours, &[[0, 10, 200, 255], [100, 20, 0, 255]])?;
        let (plan, _) = run(region, pyramid::of::<_, Rgba8Unorm>(Reduction::Mean), colours)?;
        assert_eq!(region.read_texture(plan.output().level(1))?.wait()?, [[50, 15, 100, 255]]);
        Ok(())
    });
}

#[test]
fn formats_that_do_not_suit_are_errors() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let words = region.texture::<R32Uint, 2>([4, 4])?;
    assert_error(run(region, pyramid::in_place(Reduction::Mean), words), &["R32Uint", "no mean"]);
    let to_floats = pyramid::of::<_, R32Float>(Reduction::Min);
    assert_error(run(region, to_floats, words), &["R32Float from R32Uint", "both must have"]);
    let depths = region.texture::<Depth32Float, 2>([4, 4])?;
    assert_error(run(region, pyramid::in_place(Reduction::Min), depths), &["cannot store"]);
    Ok(())
}

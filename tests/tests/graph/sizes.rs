//! Transients that are sized by a texture, or by arithmetic on lengths.

use gexec::prelude::*;
use gexec::{Error, Result, TextureShape};
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_formula_follows_lengths_on_the_host_and_on_the_gpu() {
    type Formula = (fn(Size, Size) -> Size, fn(usize, usize) -> usize);
    let formulas: [Formula; 4] = [
        (|a, b| a + b, |a, b| a + b),
        (|a, b| a * b + 1, |a, b| a * b + 1),
        (|a, _| a / 2 * 3, |a, _| a / 2 * 3),
        (|a, b| (a * 3 + b).div_ceil(4) / 2, |a, b| (a * 3 + b).div_ceil(4) / 2),
    ];
    on_both_paths(|region| {
        let [host, other] = [region.buffer::<u32>(9)?, region.buffer(9)?];
        let [gpu, other_gpu] = [region.counted::<u32>(9)?, region.counted(9)?];
        for [a, b] in [[host, other], [gpu, other], [gpu, other_gpu]] {
            let mut plan = plan_of(region, move |graph| {
                let mut sized = |(formula, _): Formula| {
                    let items = graph.transient(formula(a.into(), b.into()))?;
                    graph.add(increment(), items)
                };
                formulas.into_iter().map(&mut sized).collect::<Result<Vec<_>>>()
            })?;
            for lengths in [[9, 9], [0, 3], [5, 0], [7, 2], [12, 1]] {
                plan.set_checked(region, lengths == [7, 2])?;
                region.write(a, &vec![0; lengths[0]])?;
                region.write(b, &vec![0; lengths[1]])?;
                plan.run(region)?.wait()?;
                for (items, (_, twin)) in plan.output().into_iter().zip(formulas) {
                    assert_eq!(read(region, items)?, vec![1; twin(lengths[0], lengths[1])]);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_formula_in_a_rolled_loop_takes_the_length_of_each_iteration() -> Result<()> {
    let region = &mut new_region();
    let (growing, total) = (region.counted::<u32>(64)?, region.buffer::<u32>(1)?);
    let grow = GProgram::<(), Words>::each("grow", |_| 1, "data_push(1u);")?;
    let count = GProgram::<(), [Words; 2]>::each("count", |_| 1, "_1[0] += _0_len();")?;
    let mut plan = plan_of(region, move |graph| {
        graph.repeat(40, (), |graph, ()| {
            graph.add(&grow, growing)?;
            let sized = graph.transient(Size::from(growing) * 2 + 1)?;
            graph.add(&count, [sized, total]).map(drop)
        })?;
        Ok(total)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [(1..=40).map(|len| 2 * len + 1).sum::<u32>()]);
    assert!(plan.stats().rolled + plan.stats().merged > 40);
    Ok(())
}

#[test]
fn a_buffer_that_is_sized_by_a_texture_follows_a_resize() -> Result<()> {
    let region = &mut new_region();
    let image = image_of(region, &[0; 6])?;
    let shape = TextureShape::new([4, 2]).with_layers(3).with_levels(2);
    let layers = region.texture_with::<texel::Array<texel::R32Uint>, 2>(shape)?;
    let mut plan = plan_of(region, move |graph| {
        let counted = graph.transient::<u32>((Size::from(image) / 2).to_counted())?;
        let room = graph.capacity(counted)?;
        Ok([
            graph.transient(image)?,
            graph.transient(layers.level(1))?,
            graph.transient(room)?,
            counted,
        ])
    })?;
    let mut lengths = |region: &mut GBufferRegion| {
        plan.run(region)?;
        plan.output()
            .into_iter()
            .map(|items| Ok(read(region, items)?.len()))
            .collect::<Result<Vec<_>>>()
    };
    assert_eq!(lengths(region)?, [6, 6, 3, 0]);
    resize(region, image, &[0; 11])?;
    assert_eq!(lengths(region)?, [11, 6, 5, 0]);
    Ok(())
}

#[test]
fn a_length_from_a_truncated_buffer_is_tainted() -> Result<()> {
    let region = &mut new_region();
    let input = region.buffer(3)?;
    let mut plan = plan_of(region, move |graph| {
        let output = graph.transient(Size::counted(2))?;
        graph.add(push(), Step { input, output })?;
        graph.transient::<u32>(Size::from(output) + 1)
    })?;
    let report = plan.run(region)?.wait()?;
    assert_error(read(region, plan.output()), &["overflowed"]);
    plan.grow(region, &report)?;
    assert_eq!(rerun(&mut plan, region)?, [0; 4]);
    Ok(())
}

#[test]
fn formulas_that_cannot_work_are_errors() -> Result<()> {
    let region = &mut new_region();
    let counted = Size::from(region.counted::<u32>(1 << 17)?);
    let mut sized = |size: Size| plan_of(region, move |graph| graph.transient::<u32>(size));
    assert_error(sized(counted / 0), &["`transient`", "divisor"]);
    assert_error(sized(counted.div_ceil(0) + 1), &["divisor"]);
    assert_error(sized(counted + Size::counted(1)), &["`to_counted`"]);
    assert_error(sized((0..8).fold(counted, |size, _| size + 1)), &["more than eight"]);
    assert!(matches!(sized(counted * counted), Err(Error::Limit { .. })));
    assert!(matches!(sized(Size::from(usize::MAX) * 2 + 1), Err(Error::Limit { .. })));
    Ok(())
}

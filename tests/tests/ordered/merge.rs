use std::cmp::Ordering;

use gexec::Result;
use gexec::prelude::*;
use gexec::sort::Sort;

use crate::support::*;

const SIDE: usize = 4000;

/// Lengths of both sides, whose sums lie round the edges of the tiles in use.
fn lengths() -> impl Iterator<Item = (usize, usize)> {
    let edges = [128, 640, 1792, 2816, 3840].into_iter().flat_map(|tile| tile - 1..=tile + 1);
    let uneven = [(SIDE, SIDE), (SIDE, 1), (0, SIDE), (SIDE, 0), (1, 1), (0, 0)];
    uneven.into_iter().chain(edges.map(|total| (total / 3, total - total / 3)))
}

/// Sorted keys of which the first `len` span the whole range.
fn side<K: Ordered>(seed: u64, len: usize, order: fn(&K, &K) -> Ordering) -> Vec<K> {
    sorted(repeating(seed, len, 500), order)
}

fn check_keys<K: Ordered>(
    region: &mut GBufferRegion,
    sort: Sort,
    order: fn(&K, &K) -> Ordering,
    is_counted: bool,
) -> Result<()> {
    let room = [K::zeroed(); SIDE];
    let input = (placed(region, &room, is_counted)?, placed(region, &room, is_counted)?);
    let mut plan = merge::by(sort).keys().compile(region, &(), input)?;
    for (m, n) in lengths() {
        let (a, b) = (side(1, m, order), side(2, n, order));
        region.write(input.0, &a)?;
        region.write(input.1, &b)?;
        plan.run(region)?.wait()?;
        let expected = sorted([a, b].concat(), order);
        assert_holds(region, plan.output(), &expected, format_args!("{m} and {n}"));
    }
    Ok(())
}

fn check_pairs<K: Ordered, V: GStruct>(region: &mut GBufferRegion, is_counted: bool) -> Result<()> {
    let (room, values) = ([K::zeroed(); SIDE], [random::<V>(3, SIDE), random(4, SIDE)]);
    let a = (placed(region, &room, is_counted)?, region.upload(&values[0])?);
    let b = (region.upload(&room)?, placed(region, &values[1], is_counted)?);
    let mut plan = merge::pairs().compile(region, &(), (a, b))?;
    let mixed = lengths().map(|(m, n)| (side(1, m, K::order), side(2, n, K::order)));
    let all = side(1, SIDE, K::order);
    let apart =
        [(all[..900].to_vec(), all[900..].to_vec()), (all[900..].to_vec(), all[..900].to_vec())];
    for (a_keys, b_keys) in mixed.chain(apart).chain([(room.to_vec(), room.to_vec())]) {
        region.write(a.0, &a_keys)?;
        region.write(b.0, &b_keys)?;
        plan.run(region)?.wait()?;
        let (m, n, keys) = (a_keys.len(), b_keys.len(), [a_keys, b_keys].concat());
        let (order, values) =
            (ranking(&keys, K::order), [&values[0][..m], &values[1][..n]].concat());
        assert_holds(
            region,
            plan.output().0,
            &picked(&keys, &order),
            format_args!("keys {m}, {n}"),
        );
        assert_holds(region, plan.output().1, &picked(&values, &order), format_args!("{m}, {n}"));
    }
    Ok(())
}

#[test]
fn keys_merge_as_they_sort() {
    let (up, down) = (Sort::new(), Sort::new().descending());
    on_both_paths(|region| {
        check_keys(region, up, u32::order, false)?;
        check_keys(region, down, descending::<f32>, true)?;
        check_keys(region, up, i64::order, true)
    });
    on_first_path(|region| {
        check_keys(region, down, descending::<f64>, false)?;
        check_keys::<u32>(region, up.key_bits(5), |a, b| (a % 32).cmp(&(b % 32)), false)?;
        let shape = [("merge_threads", 256), ("merge_rows", 15)];
        with_overrides(&shape, || check_keys(region, up, i32::order, true))
    });
}

#[test]
fn pairs_merge_stably() {
    on_both_paths(|region| {
        check_pairs::<u32, f32>(region, false)?;
        check_pairs::<u64, Affine>(region, true)?;
        check_pairs::<f32, [u32; 5]>(region, true)
    });
}

#[test]
fn unsorted_keys_give_only_items_of_the_inputs() {
    let (a, b) = (random_words(1, 9000), random_words(2, 7000));
    let all = [&a[..], &b].concat();
    let indices = Vec::from_iter(0..all.len() as u32);
    on_both_paths(|region| {
        let input = ((&a[..], &indices[..9000]), (&b[..], &indices[9000..]));
        let (keys, sources) = merge::pairs().apply(region.gpu(), input)?;
        assert_eq!(sources.len(), all.len());
        assert_same(&keys, &picked(&all, &sources), "unsorted");
        Ok(())
    });
}

#[test]
fn given_outputs_overflow_and_grow() {
    let keys = [side(1, 900, u32::order), side(2, 800, u32::order)];
    let (all, values) = (keys.concat(), random_floats(3, 1700));
    let order = ranking(&all, u32::order);
    for bindings in [4, 8] {
        on_first_path(|region| {
            let bindings = region.gpu().limits().max_storage_buffers_per_shader_stage.min(bindings);
            let a = (region.upload(&keys[0])?, region.upload(&values[..900])?);
            let b = (region.upload(&keys[1])?, region.upload(&values[900..])?);
            let given = (region.counted(10)?, region.counted(700)?);
            with_overrides(&[("storage_bindings", bindings)], || {
                let (mut plan, report) = run(region, merge::pairs_into(), ((a, b), given))?;
                let truncated = region.read_truncated(given.1)?.wait()?;
                assert_same(&truncated, &picked(&values, &order[..700]), "truncated");
                assert!(plan.grow(region, &report)?);
                plan.run(region)?.wait()?;
                assert_holds(region, given.0, &picked(&all, &order), "keys");
                assert_holds(region, given.1, &picked(&values, &order), "values");

                let aliased = ((a, b), (given.0, given.0.cast()));
                let result = run(region, merge::pairs_into(), aliased);
                assert!(matches!(result, Err(gexec::Error::Aliased { .. })));
                region.set_len(b.1, 5)?;
                assert_error(run(region, merge::pairs(), (a, b)), &["merge", "has 5"]);
                Ok(())
            })
        });
    }
}

#[test]
fn maps_are_computed_in_the_loads() {
    let merged = GExecution::<(), [GBuffer<u32>; 2]>::build(|graph, _, [input, output]| {
        let sides = (graph.map(input, "2u * i")?, graph.map(input, "2u * i + 1u")?);
        graph.add(merge::keys_into(), (sides, output))
    });
    on_both_paths(|region| {
        let layout = [region.buffer(LARGE)?, region.buffer(2 * LARGE)?];
        let (plan, _) = run(region, &merged, layout)?;
        assert_holds(region, plan.output(), &Vec::from_iter(0..2 * LARGE as u32), "maps");
        assert!(plan.stats().scratch_bytes < LARGE as u64, "{}", plan.explain());
        Ok(())
    });
}

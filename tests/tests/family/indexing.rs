use gexec::prelude::*;

use crate::support::*;

/// Seeded indices below `bound`, and some far past it.
fn random_indices(seed: u64, bound: u32) -> Vec<u32> {
    let index = |word: u32| if word.is_multiple_of(50) { word | 1 << 31 } else { word % bound };
    random_words(seed, LARGE).into_iter().map(index).chain([u32::MAX]).rev().collect()
}

#[test]
fn gather_gives_zeros_for_an_index_past_the_length() {
    let (items, indices) = (random::<[u32; 5]>(1, 1000), random_indices(2, 1100));
    let twin = |len| {
        let item = |&index: &u32| items.get(index as usize).copied().unwrap_or_default();
        indices[..len].iter().map(item).collect()
    };
    on_both_paths(|region| {
        let input = (counted(region, &items, 200)?, counted(region, &indices, 9)?);
        check_cut(region, &gather(), (input, input.1), SOME_LENGTHS, twin)?;
        let input = (region.upload(&items)?, region.upload(&indices)?);
        let layout = (input, region.buffer(LARGE + 1)?);
        check_cut(region, &gather_into(), (layout, input.1), SOME_LENGTHS, twin)?;
        assert_eq!(gather::<[u32; 5]>().apply(region.gpu(), (&[], &[0]))?, [[0; 5]]);
        Ok(())
    });
}

#[test]
fn scatter_is_a_loop_over_the_items() {
    let (items, indices) = (random::<[u32; 5]>(3, LARGE), random_indices(4, 5100));
    let scattered = |len: usize, mut output: Vec<[u32; 5]>| {
        for (item, &index) in items[..len].iter().zip(&indices) {
            if let Some(place) = output.get_mut(index as usize) {
                *place = *item;
            }
        }
        output
    };
    on_both_paths(|region| {
        let input = (counted(region, &items, 9)?, region.upload(&indices)?);
        let twin = |len| scattered(len, vec![[0; 5]; 5000]);
        check_cut(region, &scatter(5000), (input, input.0), SOME_LENGTHS, twin)?;

        let earlier = random(5, 5000);
        let (few, target) = (region.upload(&items[..3000])?, counted(region, &earlier, 200)?);
        let found = output(region, scatter_into(), ((few, input.1), target))?;
        assert_same(&found, &scattered(3000, earlier), "into");
        let short = scatter(1).apply(region.gpu(), (&items, &indices[..5]));
        assert_error(short, &["scatter", "`indices`", "has 5"]);
        Ok(())
    });
}

#[test]
fn iota_counts_up_to_any_length() {
    let twin = |len| Vec::from_iter(0..len as u32);
    on_both_paths(|region| {
        assert_same(&iota(LARGE).apply(region.gpu(), ())?, &twin(LARGE), "a number");
        let buffer = counted(region, &[7_u32; LARGE], 9)?;
        check_cut(region, &iota(buffer), ((), buffer), SOME_LENGTHS, twin)?;
        check_cut(region, &iota_into(), (buffer, buffer), SOME_LENGTHS, twin)
    });
}

#[test]
fn gather_computes_maps_in_its_loads() {
    let doubled_backwards = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let maps = (graph.map::<u32>(input, "2u * x")?, graph.map(input, "2u - i")?);
        graph.add(gather(), maps)
    });
    on_both_paths(|region| {
        let input = region.upload(&[1, 2, 3])?;
        let (plan, _) = run(region, &doubled_backwards, input)?;
        assert_eq!((read(region, plan.output())?, plan.stats().dispatches), (vec![6, 4, 2], 1));
        Ok(())
    });
}

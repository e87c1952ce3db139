use std::fmt::Debug;

use gexec::Result;
use gexec::histogram::Histogram;
use gexec::prelude::*;

use crate::support::*;

/// Compares the totals of `groups` groups with a loop over the items. Some indices are too large.
fn check_totals<T: GStruct + PartialEq + Debug>(
    region: &mut GBufferRegion,
    groups: u32,
    (operator, values): (Operator<T>, &[T]),
    (identity, combine): (T, impl Fn(T, T) -> T),
) -> Result<()> {
    let index = |word: u32| if word.is_multiple_of(9) { word } else { word % (groups + 1) };
    let indices = Vec::from_iter(random_words(groups.into(), values.len()).into_iter().map(index));
    let layout = (counted(region, &indices, 9)?, region.upload(values)?);
    let mut plan = group::by_index(groups).totals(operator).compile(region, &(), layout)?;
    for len in [values.len(), 4097, 65, 1, 0] {
        region.set_len(layout.0, len)?;
        plan.run(region)?.wait()?;
        let mut expected = vec![identity; groups as usize];
        for (&index, &value) in indices[..len].iter().zip(values) {
            if let Some(total) = expected.get_mut(index as usize) {
                *total = combine(*total, value);
            }
        }
        let case = format_args!("{len} items in {groups} groups");
        assert_same(&read(region, plan.output())?, &expected, case);
    }
    Ok(())
}

#[test]
fn few_and_many_groups_keep_the_order_of_their_items() {
    let maps = Affine::random(1, LARGE);
    on_both_paths(|region| {
        for groups in [1, 100, 4096] {
            let twin = (Affine::IDENTITY, Affine::then);
            check_totals(region, groups, (Affine::operator(), &maps), twin)?;
        }
        Ok(())
    });
}

#[test]
fn sums_of_numbers_and_of_rows_match_the_cpu() {
    let (numbers, rows) = (random::<u64>(2, LARGE), random::<[u32; 9]>(3, 5000));
    on_both_paths(|region| {
        check_totals(region, 6, (Operator::sum(), &numbers), (0, u64::wrapping_add))?;
        check_totals(region, 3, (sum_of_arrays().commutative(), &rows), ([0; 9], add_arrays))
    });
}

#[test]
fn weights_have_the_same_sums_in_every_run_and_capacity() {
    let (items, weights) = (random_floats(4, 5000), random_floats(5, 5000));
    let mut exact = [0.0; 8];
    for (&item, &weight) in items.iter().zip(&weights) {
        exact[((f64::from(item) * 8.0 + 4.0) as usize).min(7)] += f64::from(weight);
    }
    let masses = Histogram::new(8).clamp_outliers().weighted().even(-0.5..0.5);
    on_both_paths(|region| {
        let sums: Vec<f32> = masses.apply(region.gpu(), (&items, &weights))?;
        assert!(sums.iter().zip(exact).all(|(&sum, exact)| (f64::from(sum) - exact).abs() < 1e-3));
        let roomy = (counted(region, &items, LARGE)?, region.upload(&weights)?);
        assert_eq!(output(region, &masses, roomy)?, sums);
        Ok(())
    });
}

#[test]
fn weights_can_be_added_to_earlier_ones() {
    on_both_paths(|region| {
        let input = (region.upload(&[1, 0, 1, 5])?, region.upload(&[3, -4, 5, 6])?);
        let layout = (input, region.upload(&[100, 200])?);
        let more = Histogram::new(2).accumulate().weighted().by_index_into();
        assert_eq!(output(region, more, layout)?, [96, 208]);
        assert_eq!(output(region, Histogram::new(2).weighted().by_index_into(), layout)?, [-4, 8]);
        Ok(())
    });
}

#[test]
fn bad_arguments_are_errors() {
    let sums = |groups| group::by_index(groups).totals(Operator::<u32>::sum());
    assert_error(sums(0).apply(fast(), (&[0], &[1])), &["0 groups", "1 to"]);
    assert_error(sums(2).apply(fast(), (&[0, 1], &[1])), &["group", "at least 2", "has 1"]);
}

//! An `_into` form sets the length of its output, which may be that of an input too.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::{baseline, read, run};

type Words = GBuffer<u32>;

/// The output of `program` on `[1, 3, 5]` and `other`, if it shares its counter with the former.
fn output_of(
    program: GExecution<(), ((Words, Words), Words), Words>,
    other: &[u32],
) -> Result<Vec<u32>> {
    let region = &mut GBufferRegion::new(baseline());
    let (first, output) = (region.upload(&[1, 3, 5, 0, 0])?, region.buffer(5)?);
    let (counter, other) = (region.upload(&[3_u32])?, region.upload(other)?);
    region.set_counter(first, counter, 0)?;
    region.set_counter(output, counter, 0)?;
    run(region, program, ((first, other), output))?;
    read(region, output)
}

#[test]
fn all_of_an_input_is_read_whatever_length_the_output_gets() -> Result<()> {
    assert_eq!(output_of(concat_into(), &[2, 4])?, [1, 3, 5, 2, 4]);
    assert_eq!(output_of(merge::keys_into(), &[2, 4])?, [1, 2, 3, 4, 5]);
    assert_eq!(output_of(search::lower_bound_into(), &[9])?, [3]);
    assert_eq!(output_of(gather_into(), &[2])?, [5]);
    assert_eq!(output_of(segmented::sum().reduce_by_offsets_into(), &[0, 3])?, [9]);
    let totals = group::by_index(2).totals_into(Operator::sum());
    let by_other = totals.contramap(|&((a, b), output): &((Words, Words), Words)| ((b, a), output));
    assert_eq!(output_of(by_other, &[1, 0, 1])?, [3, 6]);
    let sum =
        reduce::sum_into().contramap(|&((a, _), output): &((Words, Words), Words)| (a, output));
    assert_eq!(output_of(sum, &[])?, [9]);
    Ok(())
}

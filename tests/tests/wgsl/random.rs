//! The library's random numbers.

use gexec::prelude::*;
use gexec_tests::*;

/// Random123's known answers for Philox4x32-10: the counter, the key and the output.
const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([u32::MAX; 4], [u32::MAX; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

type Inputs = (GBuffer<[u32; 4]>, GBuffer<[u32; 2]>);

#[test]
fn philox_gives_the_known_answers_and_floats_are_their_leading_bits() {
    let words = GExecution::build(|graph, _, (x, y): Inputs| {
        graph.map2::<[u32; 4]>(x, y, "philox4x32(x, y)")
    });
    let floats = GExecution::build(|graph, _, (x, y): Inputs| {
        graph.map2::<[f32; 4]>(x, y, "random_floats(x, y)")
    });
    let answers = KNOWN_ANSWERS.map(|(.., output)| output);
    let fractions = answers.map(|words| words.map(|word| (word >> 8) as f32 / 16_777_216.0));
    on_both_paths(|region| {
        let counters = region.upload(&KNOWN_ANSWERS.map(|(counter, ..)| counter))?;
        let keys = region.upload(&KNOWN_ANSWERS.map(|(_, key, _)| key))?;
        assert_eq!(output(region, &words, (counters, keys))?, answers);
        assert_eq!(output(region, &floats, (counters, keys))?, fractions);
        Ok(())
    });
}

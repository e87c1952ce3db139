//! `scripts/test-package` runs this in a project that has no dependency but gexec.

#![forbid(unsafe_code)]
#![deny(warnings)]

use gexec::prelude::*;

#[gexec::element]
#[derive(Debug, PartialEq)]
struct Entry {
    round: u32,
    score: Score,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, GStruct)]
#[bytemuck(crate = "gexec::bytemuck")]
struct Score {
    player: u32,
    points: f32,
}

fn main() -> gexec::Result<()> {
    let scores = [Score { player: 1, points: 9.5 }, Score { player: 2, points: -3.0 }];
    let ranking = sort::records::<f32, Score>("x.points");
    let gpu = Gpu::request().block_on()?;
    assert_eq!(ranking.apply(&gpu, &scores)?, [scores[1], scores[0]]);

    let entries = scores.map(|score| Entry { round: 1, score });
    assert_eq!(compact::<Entry>("x.score.points > 0.0").apply(&gpu, &entries)?, [entries[0]]);
    Ok(())
}

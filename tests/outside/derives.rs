//! `scripts/test-package` runs this in a project that has no dependency but gexec.

use gexec::prelude::*;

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
    assert_eq!(ranking.apply(&Gpu::request().block_on()?, &scores)?, [scores[1], scores[0]]);
    Ok(())
}

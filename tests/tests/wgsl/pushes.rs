//! A counter never wraps to a length that fits.

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;

use crate::Words;

/// The capacity that `invocations` of `body` report as needed, in a buffer with room for four.
fn needed(invocations: u32, body: &str) -> Result<u64> {
    let region = &mut GBufferRegion::new(baseline());
    let data = region.counted::<u32>(4)?;
    let program = GProgram::<(), Words>::each("push", move |_| invocations, body)?;
    let (_, report) = run(region, program, data)?;
    assert!(matches!(read(region, data), Err(Error::Overflow { .. })), "{body}");
    Ok(report.overflows()[0].needed as u64)
}

#[test]
fn an_ordinary_overflow_is_counted_exactly() -> Result<()> {
    assert_eq!(needed(100_000, "data_push(i);")?, 100_000);
    assert_eq!(needed(1, "data_set_len(3000000000u); data_push(1u);")?, 3_000_000_001);
    Ok(())
}

#[test]
fn pushes_from_the_largest_counts_saturate() -> Result<()> {
    for start in [0xefff_fffe_u32, 0xffff_fffe, 0xffff_ffff] {
        let body = format!("data_set_len({start}u); data_push(1u); data_push(2u); data_push(3u);");
        assert_eq!(needed(1, &body)?, 0xf000_0000, "from {start:#x}");
    }
    Ok(())
}

#[test]
#[ignore = "makes 2^32 pushes, which takes minutes on a software adapter"]
fn four_billion_pushes_saturate() -> Result<()> {
    let body = "for (var k = 0u; k < 4096u; k++) { data_push(k); }";
    assert_eq!(needed(1 << 20, body)?, 0xf000_0000);
    Ok(())
}

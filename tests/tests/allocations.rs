//! Dropped expressions are freed. This is alone in its process, whose allocations it counts.

use std::alloc::System;

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const EXPRESSIONS: isize = 40;

/// The bytes in use, once the device has let go of all that it can.
fn live_bytes(region: &GBufferRegion, data: GBuffer<u32>) -> Result<isize> {
    region.gpu().trim();
    // wgpu frees dropped objects when a submission ends.
    read(region, data)?;
    region.gpu().trim();
    let stats = ALLOCATOR.stats();
    Ok(stats.bytes_allocated as isize - stats.bytes_deallocated as isize)
}

#[test]
fn trim_frees_the_variants_of_dropped_maps() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let data = region.upload(&[1_u32; 4])?;
    // This keeps the reduction's shader alive, with whatever that remembers.
    let _sum = reduce::sum::<u32>().compile(region, &(), data)?;
    for is_fused_into_itself in [false, true] {
        let before = live_bytes(region, data)?;
        for k in 0..EXPRESSIONS {
            let source = format!("x + {k}u");
            let pipeline = GExecution::<(), GBuffer<u32>>::build(move |graph, _, data| {
                let mapped = graph.map::<u32>(data, source.clone())?;
                if is_fused_into_itself {
                    graph.map(mapped, source.clone())
                } else {
                    graph.add(reduce::sum(), mapped)
                }
            });
            assert_eq!(pipeline.compile(region, &(), data)?.stats().fused, 1);
        }
        let kept = (live_bytes(region, data)? - before) / EXPRESSIONS;
        assert!(kept < 500, "{kept} bytes for each; fused into itself: {is_fused_into_itself}");
    }
    Ok(())
}

//! What an application can do with gexec's values: keep them, print them and share them.

use std::fmt::Debug;

use gexec::prelude::*;
use gexec::{
    CompileOptions, Error, Explanation, PendingPlan, Profile, ProgramBuilder, Readback, Report, Run,
};
use gexec_tests::*;

fn is_shared<T: Debug + Send + Sync + 'static>() {}

fn is_value<T: Clone + Debug + Send + Sync + 'static>() {}

#[test]
fn values_are_cloned_and_all_are_shared() {
    type Words = GBuffer<u32>;
    is_shared::<(GBufferRegion, GPlan<Words>, Readback<Vec<u32>>, Run, ProgramBuilder<(), Words>)>(
    );
    is_shared::<PendingPlan<Words>>();
    is_value::<CompileOptions>();
    is_value::<(Gpu, GProgram<(), Words>, GExecution<(), Words>, Error, Report)>();
    is_value::<(Explanation, Profile, Expression, Operator<u32>, Extent, Flag, Size)>();
    is_value::<(GUniform<u32>, GTexture<texel::Rgba8Unorm, 2>, GSampler, GLength, GQueue<u32>)>();
    is_value::<(jobs::JobGraph, jobs::GJobs, jobs::Scheduler, sort::Sort, histogram::Histogram)>();
}

#[test]
fn a_request_can_be_awaited_on_another_thread() {
    let request = Gpu::request();
    let gpu = std::thread::spawn(|| pollster::block_on(request)).join().unwrap().unwrap();
    assert_eq!(gpu.info().name, fast().info().name);
}

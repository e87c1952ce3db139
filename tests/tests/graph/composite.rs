//! What layouts of several buffers with WGSL of their own rely on.

use gexec::prelude::*;
use gexec_tests::*;
use pollster::FutureExt as _;

#[test]
fn a_helper_that_is_never_called_writes_nothing() {
    let helpers = "fn unused() { _0[0] = 1u; _1_push(2u); also_unused(); }
        fn also_unused() { _0[1] = 1u; }
        @must_use fn used() -> u32 { return inner() + STEP; }
        const STEP = 1u;
        fn inner() -> u32 { return _0[0]; }";
    let program = GProgram::<(), [GBuffer<u32>; 3]>::builder("read").over(|_, _| 1);
    let program = program.helpers(helpers).each("_2[0] = used() + _1[0];").unwrap();
    on_both_paths(|region| {
        let (input, result) = (region.upload(&[20])?, region.buffer(1)?);
        run(region, &program, [input, input, result])?;
        assert_eq!(read(region, result)?, [41]);
        Ok(())
    });
}

#[test]
fn a_buffer_and_its_counter_change_places_together() {
    type Lists = [(GBuffer<u32>, GBuffer<u32>); 2];
    let swap = GExecution::<(), Lists>::new().map(|[a, b]| [b, a]).repeat(|_| 1);
    on_both_paths(|region| {
        let mut list = |items: &[u32], len: u32| {
            let (counter, items) = (region.upload(&[len])?, region.upload(items)?);
            region.set_counter(items, counter, 0).map(|()| (counter, items))
        };
        let lists = [list(&[1, 2, 3], 1)?, list(&[4, 5, 6], 2)?];
        run(region, &swap, lists)?;
        assert_eq!((read(region, lists[0].1)?, read(region, lists[1].1)?), (vec![4, 5], vec![1]));
        assert_eq!(region.read_range(lists[1].1, ..)?.wait()?, [1, 2, 3]);
        Ok(())
    });
}

#[test]
fn readbacks_combine_into_one() -> gexec::Result<()> {
    let (mut region, mut elsewhere) = (GBufferRegion::new(fast()), GBufferRegion::new(baseline()));
    let (a, b, c) = (region.upload(&[1])?, region.upload(&[20])?, elsewhere.upload(&[300])?);
    let sum =
        || Ok::<_, gexec::Error>(region.read(a)?.zip(region.read(b)?).map(|(a, b)| a[0] + b[0]));
    assert_eq!((sum()?.wait()?, sum()?.block_on()?), (21, 21));
    assert_error(region.read(a)?.zip(elsewhere.read(c)?).wait(), &["two `Gpu`s"]);
    Ok(())
}

//! What layouts of several buffers with WGSL of their own rely on.

use gexec::prelude::*;
use gexec_tests::*;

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

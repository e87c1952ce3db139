//! What a library on top of gexec uses: flattened layouts, and checks of its own.

use gexec::Error;
use gexec::prelude::*;
use gexec_tests::*;

#[test]
fn a_flattened_layout_lends_its_fields_no_prefix() {
    #[derive(Clone, Copy, GLayout)]
    struct Inner {
        input: GBuffer<u32>,
    }
    #[derive(Clone, Copy, GLayout)]
    struct Middle {
        #[gexec(flatten)]
        inner: Inner,
    }
    #[derive(Clone, Copy, GLayout)]
    struct Outer {
        #[gexec(flatten)]
        first: Middle,
        second: Middle,
    }

    let body = "input[i] += second_input[i];";
    let add = GProgram::<(), Outer>::each("add", |l| l.first.inner.input, body).unwrap();
    on_both_paths(|region| {
        let [first, second] = [region.upload(&[1, 2])?, region.upload(&[10, 20])?]
            .map(|input| Middle { inner: Inner { input } });
        run(region, &add, Outer { first, second })?;
        assert_eq!(read(region, first.inner.input)?, [11, 22]);
        Ok(())
    });
}

#[test]
fn ensure_fails_only_the_runs_in_which_its_flag_is_unset() {
    let checked = GExecution::<(), (GBuffer<u32>, GUniform<u32>)>::build(|graph, _, flags| {
        graph.ensure(flags.0, "the GPU says no")?;
        graph.ensure(flags.1, "the host says no")
    });
    on_both_paths(|region| {
        let flags = (region.upload(&[1])?, region.uniform(1)?);
        let (mut plan, _) = run(region, checked.named("solver"), flags)?;
        region.write(flags.0, &[0])?;
        let error = assert_error(plan.run(region)?.wait(), &["solver/ensure", "the GPU says no"]);
        assert!(matches!(error, Error::Unmet { .. }));
        assert_eq!(read(region, flags.0)?, [0]);
        region.write(flags.0, &[7])?;
        plan.run(region)?.wait()?;
        region.set(flags.1, 0)?;
        assert_error(plan.run(region)?.wait(), &["the host says no"]);
        Ok(())
    });
}

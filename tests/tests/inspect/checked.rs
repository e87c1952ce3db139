use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;

use crate::{Step, step};

const POISON: u32 = 0x7fff_dead;

fn checked<E: IntoExecution<Params = ()>>(
    region: &mut GBufferRegion,
    execution: E,
    layout: E::Layout,
) -> Result<GPlan<E::Output>> {
    let mut plan = execution.into_execution().compile(region, &(), layout)?;
    plan.set_checked(region, true)?;
    Ok(plan)
}

const SKIPS_ONE: &str = "if i != 1u { output[i] = input[i]; }";

#[test]
fn what_is_never_cleared_is_poisoned() {
    let liar = GProgram::<(), Step>::builder("liar").over(|_, l| l.input).overwrites("output");
    let liar = liar.each(SKIPS_ONE).unwrap();
    let pipeline = GExecution::<(), GBuffer<u32>>::build(move |graph, _, input| {
        let [uninit, zeroed] = [graph.uninit(input)?, graph.transient(input)?];
        let [promised, reused] = [graph.transient(input)?, graph.transient(input)?];
        let (counted, untouched) = (graph.transient(Size::counted(3))?, graph.uninit(input)?);
        graph.copy(input, reused)?;
        graph.set_len(counted, input)?;
        for output in [uninit, zeroed] {
            graph.add(step("sparse", SKIPS_ONE), Step { input, output })?;
        }
        for output in [promised, reused, counted] {
            graph.add(&liar, Step { input, output })?;
        }
        Ok([uninit, promised, reused, counted, zeroed, untouched])
    });
    on_both_paths(|region| {
        for input in [region.upload(&[5, 6, 7])?, counted(region, &[5, 6, 7], 10)?] {
            let mut plan = checked(region, &pipeline, input)?;
            plan.run(region)?.wait()?;
            let [poisoned @ .., zeroed, untouched] = plan.output();
            for (index, buffer) in poisoned.into_iter().enumerate() {
                assert_eq!(read(region, buffer)?, [5, POISON, 7], "buffer {index}");
            }
            assert_eq!(read(region, zeroed)?, [5, 0, 7]);
            assert!(read(region, untouched.cast::<f32>())?.iter().all(|item| item.is_nan()));
        }
        Ok(())
    });
}

#[test]
fn a_regions_uninit_transient_is_poisoned_and_a_closed_gate_poisons_nothing() {
    let liar = GProgram::<(), Step>::builder("liar").over(|_, l| l.input).overwrites("output");
    let gated = liar.each(SKIPS_ONE).unwrap().when(|l| l.input);
    let pipeline = step("sparse", SKIPS_ONE).then(gated).map(|l| l.output);
    on_both_paths(|region| {
        let input = region.upload(&[0, 6, 7])?;
        for (output, expected) in [(region.uninit(3), POISON), (region.transient(3), 0)] {
            let mut plan = checked(region, &pipeline, Step { input, output })?;
            plan.run(region)?;
            assert_eq!(read(region, output)?, [0, expected, 7]);
        }
        Ok(())
    });
}

#[test]
fn a_bad_index_names_the_node_the_binding_the_index_and_the_bound() {
    let cases = [
        ("output[i] = input[i + 2u];", "input", 9, 8),
        ("output[i] = input[i32(i) - 1];", "input", u32::MAX, 8),
        ("output[input[i] * 2u] = 1u;", "output", 14, 10),
        ("let item = &output[i + 3u]; *item = input[i];", "output", 10, 10),
        ("output[i] = input_load4(i + 100u)[0];", "input", 431, 16),
    ];
    on_both_paths(|region| {
        let items = [0, 1, 2, 3, 4, 5, 6, 7];
        let spacious = region.upload(&items)?;
        region.reserve(spacious, 16)?;
        for (body, field, bad, limit) in cases {
            for input in [spacious, counted(region, &items, 8)?] {
                let layout = Step { input, output: region.buffer(10)? };
                let mut plan = checked(region, step("shift", body).named("step"), layout)?;
                let error = assert_error(plan.run(region)?.wait(), &["`step/shift`", field]);
                let Error::OutOfRange { binding, index, bound, .. } = error else {
                    panic!("{error}")
                };
                assert_eq!((&*binding, index, bound), (field, bad, limit), "{body}");
                let number = if bad == u32::MAX { "(or -1)".to_owned() } else { bad.to_string() };
                assert_error(read(region, layout.output), &["out of range", &number]);
                assert_eq!(read(region, input)?, items);
            }
        }
        Ok(())
    });
}

#[test]
fn fused_maps_and_helpers_are_checked_and_the_checks_can_be_turned_off() {
    let program = GProgram::<(), Step>::builder("next").over(|_, l| l.input);
    let program = program.helpers("fn after(i: u32) -> u32 { return input[i + 1u]; }");
    let program = program.each("output[i] = after(i);").unwrap();
    let pipeline = GExecution::<(), Step>::build(move |graph, _, layout| {
        let input = graph.map(layout.input, "x + 1u")?;
        graph.add(&program, Step { input, ..layout }).map(|_| layout)
    });
    on_both_paths(|region| {
        let layout = Step { input: region.upload(&[1, 2, 3])?, output: region.buffer(3)? };
        let mut plan = checked(region, &pipeline, layout)?;
        assert_eq!(plan.stats().fused, 1);
        assert_error(plan.run(region)?.wait(), &["`next`", "index 3", "`input`", "3 items"]);
        plan.set_checked(region, false)?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, layout.output)?[..2], [3, 4]);
        Ok(())
    });
}

#[test]
fn guarded_indices_and_writes_before_a_length_is_set_are_fine() {
    let body = "if i > 0u && input[i - 1u] > 1u { output[i] = 1u; } \
                if i == 0u { output_set_len(input_len()); }";
    on_both_paths(|region| {
        let layout = Step { input: region.upload(&[1, 2, 3])?, output: region.counted(3)? };
        let mut plan = checked(region, step("guarded", body), layout)?;
        plan.run(region)?.wait()?;
        assert_eq!((read(region, layout.output)?, plan.unchecked()), (vec![0, 0, 1], vec![]));
        Ok(())
    });
}

#[test]
fn a_program_that_asks_for_the_capacity_may_use_it() {
    let from_end = |back| step("end", &format!("output[i] = input[input_capacity() - {back}u];"));
    on_both_paths(|region| {
        let layout = Step { input: counted(region, &[1], 4)?, output: region.buffer(1)? };
        checked(region, from_end(1), layout)?.run(region)?.wait()?;
        assert_eq!(read(region, layout.output)?, [u32::MAX]);
        assert_error(checked(region, from_end(0), layout)?.run(region)?.wait(), &["has 5 items"]);
        Ok(())
    });
}

#[derive(Clone, Copy, GLayout)]
struct Eight {
    parts: [GBuffer<u32>; 7],
    sum: GBuffer<u32>,
}

#[test]
fn what_cannot_be_checked_still_runs_and_is_listed() {
    let terms: Vec<_> = (0..7).map(|part| format!("parts_{part}[i]")).collect();
    let body = format!("sum[i] = {};", terms.join(" + "));
    let sum = GProgram::<(), Eight>::each("sum", |l| l.sum, &body).unwrap();
    let pointer = step("pointer", "let all = &input; output[i] = (*all)[i];");
    let shadow = step("shadow", "let input = vec2(8u, 9u); output[i] = input[1];");
    on_paths_with_eight_bindings(|region| {
        let part = region.upload(&[2])?;
        let layout = Eight { parts: [part; 7], sum: region.buffer(1)? };
        let mut plan = checked(region, &sum, layout)?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, layout.sum)?, [14]);
        let is_full = region.gpu().limits().max_storage_buffers_per_shader_stage == 8;
        assert_eq!(plan.unchecked().len(), if is_full { 8 } else { 0 });

        // A local that shadows a field is no use of that field.
        for (program, unchecked, expected) in
            [(&pointer, vec!["pointer.input".to_owned()], 2), (&shadow, vec![], 9)]
        {
            let mut plan = checked(region, program, Step { input: part, output: layout.sum })?;
            plan.run(region)?.wait()?;
            assert_eq!((read(region, layout.sum)?, plan.unchecked()), (vec![expected], unchecked));
        }
        Ok(())
    });
}

//! Random graphs, each run several times and compared with a sequential interpreter.
//!
//! `GEXEC_SEEDS=FIRST..END` tries other seeds.

mod generate;
mod interpret;
mod lower;
mod script;

use fastrand::Rng;
use gexec::prelude::*;
use gexec::{Error, Report, Result};
use gexec_tests::*;
use interpret::Machine;
use lower::Inputs;
use script::{INPUTS, Kind, Script, WIDE};

const RUNS: usize = 4;

#[test]
fn random_graphs_agree_with_a_sequential_interpreter() {
    let seeds = std::env::var("GEXEC_SEEDS").unwrap_or_else(|_| "0..150".to_owned());
    let (first, end) = seeds.split_once("..").expect("GEXEC_SEEDS is FIRST..END");
    let mut seen = Seen::default();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let mut rng = Rng::with_seed(seed);
        let script = generate::script(&mut rng);
        let gpu = if seed % 4 == 3 { small() } else { baseline() };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            check(gpu, &script, &mut rng, &mut seen).unwrap();
        }));
        assert!(outcome.is_ok(), "seed {seed}: {script:?}");
    }
    println!("{seen:?}, {} pipelines", baseline().pipeline_count());
    let Seen { culled, fused, iterations, overflows, spoiled } = seen;
    assert!([culled, fused, iterations, overflows, spoiled].iter().all(|&count| count > 0));
}

/// Shows that the scripts reach what they are meant to.
#[derive(Debug, Default)]
struct Seen {
    culled: usize,
    fused: usize,
    iterations: usize,
    overflows: usize,
    spoiled: usize,
}

fn check(gpu: &Gpu, script: &Script, rng: &mut Rng, seen: &mut Seen) -> Result<()> {
    let region = &mut GBufferRegion::new(gpu);
    let (inputs, mut machine) = (make_inputs(region, rng)?, Machine::default());
    let mut plan = lower::execution(script).compile(region, &(), inputs.clone())?;
    seen.culled += plan.stats().culled;
    seen.fused += plan.stats().fused;
    let mut must_rewrite = true;
    for run in 0..RUNS {
        println!("run {run}");
        change_inputs(region, &inputs, &mut machine, rng, must_rewrite)?;
        let report = plan.run(region)?.wait()?;
        let mut roomy = machine.with_room_to_spare();
        let (results, roomy_results) = (machine.run(script), roomy.run(script));
        check_report(&report, &machine);
        for (index, buffer) in plan.output().into_iter().enumerate() {
            let case = format!("variable {}", script.results[index]);
            match read(region, buffer) {
                Ok(items) => assert_same(&items, &roomy_results[index], format!("whole {case}")),
                Err(Error::Overflow { .. }) if !report.overflows().is_empty() => seen.spoiled += 1,
                Err(error) => panic!("{case}: {error}"),
            }
            assert_same(&region.read_truncated(buffer)?.wait()?, &results[index], case);
        }
        for each in report.loops() {
            seen.iterations += each.iterations as usize;
            let limit = rng.u32(..4);
            if rng.bool() && plan.limit_loop(&each.name, limit).is_ok() {
                machine.limits.insert(lower::loop_id(&each.name), limit);
            }
        }
        seen.overflows += report.overflows().len();
        must_rewrite = !report.overflows().is_empty();
    }
    Ok(())
}

fn make_inputs(region: &mut GBufferRegion, rng: &mut Rng) -> Result<Inputs> {
    let (counters, mut words) = (region.buffer(3)?, 0..);
    let mut buffers = Vec::new();
    for kind in INPUTS {
        // The largest capacity makes dispatches indirect.
        let capacity = [0, 5, 12, 32, 32, 32, 9000][rng.usize(..7)];
        buffers.push(match kind {
            Kind::Host => region.buffer(8)?,
            Kind::HostTransient => region.transient(8),
            Kind::Wide => region.buffer(WIDE)?,
            Kind::Counted => region.counted(capacity)?,
            Kind::SharedCounter => {
                let buffer = region.buffer(capacity)?;
                region.set_counter(buffer, counters, words.next().unwrap())?;
                buffer
            }
        });
    }
    let [addend, prefix, first, second] = [(); 4].map(|()| region.uniform(0).unwrap());
    Ok(Inputs { buffers, addend, prefix, switches: [first, second] })
}

/// Changes lengths, capacities, contents and uniforms, in the region and the machine alike.
fn change_inputs(
    region: &mut GBufferRegion,
    inputs: &Inputs,
    machine: &mut Machine,
    rng: &mut Rng,
    must_rewrite: bool,
) -> Result<()> {
    let host_len = rng.usize(..14);
    machine.addend = rng.u32(..100);
    machine.prefix = if rng.bool() { host_len } else { rng.usize(..=host_len) };
    machine.switches = [rng.bool(), rng.bool()];
    region.set(inputs.addend, machine.addend)?;
    region.set(inputs.prefix, machine.prefix as u32)?;
    for (switch, is_on) in inputs.switches.into_iter().zip(machine.switches) {
        region.set(switch, is_on.into())?;
    }
    for (index, (kind, &buffer)) in INPUTS.into_iter().zip(&inputs.buffers).enumerate() {
        if rng.u32(..12) == 0 {
            region.reserve(buffer, region.capacity(buffer)? + 3)?;
        }
        let len = match kind {
            Kind::Host | Kind::HostTransient => host_len,
            Kind::Wide => WIDE,
            _ => rng.usize(..=region.capacity(buffer)?.min(14)),
        };
        let mut items = Vec::new();
        if kind != Kind::HostTransient && (must_rewrite || rng.u32(..4) == 0) {
            items.extend((0..len).map(|_| rng.u32(..50)));
            items.iter_mut().take(2).for_each(|flag| *flag %= 2);
            region.write(buffer, &items)?;
        } else if kind.is_counted() {
            machine.change_input(index, region.capacity(buffer)?, None, &[]);
            continue;
        } else {
            region.set_len(buffer, len)?;
        }
        machine.change_input(index, region.capacity(buffer)?, Some(len), &items);
    }
    Ok(())
}

fn check_report(report: &Report, machine: &Machine) {
    for each in report.loops() {
        let expected = machine.loops.get(&lower::loop_id(&each.name)).unwrap_or(&(0, true));
        assert_eq!((each.iterations, each.finished), *expected, "{}", each.name);
    }
    assert!(report.loops().len() >= machine.loops.len());
    for index in 0..INPUTS.len() {
        let name = format!("buffers_{index}");
        let overflow = report.overflows().iter().find(|overflow| overflow.buffer == name);
        assert_eq!(overflow.map(|o| o.needed), machine.needed.get(&index).copied(), "{name}");
    }
    // A transient that nothing reads is culled with its overflow.
    assert!(report.overflows().len() <= machine.needed.len());
}

//! Overflows, errors and a lost device.

use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::renderer::RenderDevice;
use bevy_gexec::Plan;
use gexec::prelude::*;

use crate::frames::Tick;
use crate::harness::*;

fn lines_with(words: &[&str]) -> usize {
    log().lines().filter(|line| words.iter().all(|word| line.contains(word))).count()
}

#[test]
fn overflows_are_logged_once_and_what_can_grow_does() -> Result {
    #[derive(Clone, Copy, GLayout)]
    struct Lists {
        own: Words,
        bevys: Words,
    }
    let mut game = Game::new();
    let (room, count) = (game.buffer(&[0; 4]), game.buffer(&[0]));
    let clear = "own_set_len(0u); bevys_set_len(0u);";
    let clear = GProgram::<(), Lists>::builder("clear").over(|_, _| 1_u32).each(clear)?;
    let push = GProgram::<(), Lists>::builder("push").over(|_, _| 50_u32);
    let push = push.each("own_push(1u);")?;
    let flood =
        GProgram::<(), Lists>::builder("flood").over(|_, _| 9_u32).each("bevys_push(1u);")?;
    let sum = clear.then(push).then(flood).map(|l| l.own).then(reduce::sum());
    let plan = game.watch(Plan::builder(sum, move |setup| {
        let (bevys, count) = (setup.shader_buffer(&room)?, setup.shader_buffer(&count)?);
        setup.set_counter(bevys, count, 0)?;
        Ok(Lists { own: setup.counted(4)?, bevys })
    }));
    game.world().entity_mut(plan.entity).insert(Name::new("flooded"));

    game.until(|| plan.has_read(&[50]));
    game.frames(20);
    assert_eq!(lines_with(&["WARN", "the plan `flooded`", "`own`", "50"]), 1, "{}", log());
    assert_eq!(lines_with(&["WARN", "the plan `flooded`", "`bevys`", "9"]), 1, "{}", log());
    assert_eq!(plan.errors_with(&["growing `bevys`"]), 1, "{:?}", plan.errors.all());
    Ok(())
}

#[test]
fn a_missing_component_is_logged_once_and_holds_only_its_own_plan_back() -> Result {
    let mut game = Game::new();
    let copy =
        GProgram::<(), (Words, GUniform<Tick>)>::each("copy", |l| l.0, "_0[i] = _1.number;")?;
    let plan = Plan::builder(copy.map(|l| l.0), |setup| Ok((setup.buffer(1)?, setup.component()?)));
    let plan = game.watch(plan);
    game.world().entity_mut(plan.entity).insert(Name::new("tickless"));
    let other = game.watch(counter());

    game.until(|| plan.errors.last().is_some() && other.results.all().len() > 20);
    assert_eq!(lines_with(&["ERROR", "the plan `tickless`", "Tick", "no such component"]), 1);
    assert!(plan.results.last().is_none());
    game.world().entity_mut(plan.entity).insert(Tick { number: 7 });
    game.until(|| plan.has_read(&[7]));
    Ok(())
}

#[test]
fn a_run_whose_recorded_node_fails_leaves_nothing_behind() {
    let mut game = Game::new();
    let failing = GExecution::build(|graph, _, data: Words| {
        graph.add(each("data[i] += 1u;"), data)?;
        let draw = graph.node("draw").updates(&data);
        draw.record(|_, _| Err(gexec::Error::invalid("drawing", "no pipeline yet")))?;
        Ok(data)
    });
    let shared = game.buffer(&[5]);
    let same = shared.clone();
    let plan = game.watch(Plan::builder(failing, move |setup| setup.shader_buffer(&shared)));
    let witness = game.watch(Plan::builder(reduce::sum(), move |setup| setup.shader_buffer(&same)));
    game.until(|| plan.errors_with(&["no pipeline yet"]) == 1);
    let seen = witness.results.all().len();
    game.until(|| witness.results.all().len() > seen + 10);
    assert!(witness.has_read(&[5]));
}

#[test]
fn a_plan_starts_afresh_on_a_new_device() {
    let mut game = Game::new();
    game.app.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let plan = game.watch(counter());
    game.until(|| plan.results.all().len() > 3);
    let device = game.world().resource::<RenderDevice>().wgpu_device();
    device.destroy();
    // wgpu tells Bevy of the loss within a poll.
    device.poll(gexec::wgpu::PollType::wait_indefinitely()).unwrap();
    game.until(|| plan.results.all().iter().filter(|result| **result == [3]).count() == 2);
}

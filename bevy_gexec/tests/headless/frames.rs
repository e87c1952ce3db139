//! When plans run, and what they take from the main world.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_gexec::Plan;
use gexec::Report;
use gexec::prelude::*;

use crate::harness::*;

#[gexec::element]
#[derive(Component)]
pub(crate) struct Tick {
    pub(crate) number: u32,
}

fn counts_from_one(results: &[Vec<u32>]) -> bool {
    results.iter().zip(1..).all(|(result, count)| *result == [count])
}

#[test]
fn each_frame_has_one_run_with_that_frames_uniforms() -> Result {
    #[derive(Resource)]
    struct Doubled(u32);
    let mut game = Game::new();
    game.app.insert_resource(Doubled(0)).add_systems(
        Update,
        |mut tick: Single<&mut Tick>, mut doubled: ResMut<Doubled>| {
            tick.number += 1;
            doubled.0 = 2 * tick.number;
        },
    );
    type Layout = (Words, GUniform<Tick>, GUniform<u32>);
    let note =
        GProgram::<(), Layout>::each("note", |l| l.0, "_0[i] = select(_2, _1.number, i == 0u);")?;
    let plan = game.watch(Plan::builder(note.map(|l| l.0), |setup| {
        let doubled = setup.uniform(0)?;
        setup.before_each_run(move |world, region| {
            region.set(doubled, world.resource::<Doubled>().0)
        });
        Ok((setup.buffer(2)?, setup.component()?, doubled))
    }));
    game.world().entity_mut(plan.entity).insert(Tick { number: 0 });
    let reports = game.results::<Report>(plan.entity);

    game.until(|| plan.results.all().len() >= 20);
    let results = plan.results.all();
    let expected = (results[0][0]..).map(|tick| vec![tick, 2 * tick]);
    assert_eq!(results, Vec::from_iter(expected.take(results.len())));
    assert!(reports.all().len().abs_diff(results.len()) <= 1);
    assert_eq!(plan.errors.all(), [""; 0]);
    Ok(())
}

#[test]
fn plans_that_share_a_buffer_run_in_the_order_of_building() {
    let mut game = Game::new();
    let shared = game.buffer(&[0]);
    let step = |body| {
        let shared = shared.clone();
        Plan::builder(each(body), move |setup| setup.shader_buffer(&shared))
    };
    let last = game.watch(step("data[i] = 10u * data[i] + 3u;").after_cameras());
    let [first, second] =
        ["data[i] = 1u;", "data[i] = 10u * data[i] + 2u;"].map(|it| step(it).build());
    game.world().spawn(second);
    game.world().spawn(first);
    game.until(|| last.has_read(&[123]));
    let before = last.results.all().len();
    game.until(|| last.results.all().len() > before + 5);
    assert!(last.results.all()[before..].iter().all(|result| *result == [123]));
}

#[test]
fn a_disabled_plan_rests_and_keeps_its_state() {
    let mut game = Game::new();
    let (plan, clock) = (game.watch(counter()), game.watch(counter()));
    let wait = |game: &mut Game| {
        let until = clock.results.all().len() + 20;
        game.until(|| clock.results.all().len() >= until);
    };
    game.until(|| plan.results.last().is_some());
    game.world().entity_mut(plan.entity).insert(Disabled);
    wait(&mut game);
    let runs = plan.results.all().len();
    wait(&mut game);
    assert_eq!(plan.results.all().len(), runs);

    game.world().entity_mut(plan.entity).remove::<Disabled>();
    game.until(|| plan.results.all().len() > runs + 3);
    assert!(counts_from_one(&plan.results.all()), "{:?}", plan.results.all());
}

#[test]
fn a_condition_that_holds_once_gives_one_run() {
    let mut game = Game::new();
    let plan = game.watch(Plan::builder(each("data[i] += 1u;"), |setup| {
        let mut is_first = true;
        setup.run_if(move |_| std::mem::take(&mut is_first));
        setup.buffer(1)
    }));
    game.until(|| plan.results.last().is_some());
    game.frames(20);
    assert_eq!(plan.results.all(), [[1]]);
}

#[test]
fn a_replaced_or_despawned_plan_is_dropped() {
    let mut game = Game::new();
    let tokens = [Arc::new(()), Arc::new(())];
    let holding = |token: &Arc<()>, start: u32| {
        let token = token.clone();
        Plan::builder(each("data[i] += 1u;"), move |setup| {
            let _held = &token;
            setup.upload(&[start])
        })
    };
    let plan = game.watch(holding(&tokens[0], 0));
    game.until(|| plan.results.last().is_some());

    let second =
        holding(&tokens[1], 1 << 20).read(|region, encoder, it| region.encode_read(encoder, it));
    game.world().entity_mut(plan.entity).insert(second.build());
    game.until(|| plan.results.all().contains(&vec![(1 << 20) + 1]));
    assert_eq!(tokens.each_ref().map(Arc::strong_count), [1, 2]);

    game.world().despawn(plan.entity);
    game.frames(3);
    assert_eq!(Arc::strong_count(&tokens[1]), 1);
}

//! Programs whose texts are assets, which the tests save as an editor would.

use bevy::prelude::*;
use bevy_gexec::{Plan, ShaderAssets};
use gexec::prelude::*;

use crate::harness::*;

/// Spawns a plan over two words with the body in `step.wgsl`, and with the `helpers`.
fn watch_step(game: &mut Game, helpers: &[&'static str]) -> Result<Watched> {
    let shaders = game.world().resource::<ShaderAssets>();
    let mut step = GProgram::<(), Words>::builder("step").over(|_, _| 1_u32);
    for &name in helpers {
        step = step.helpers_file(shaders, shaders.load(name));
    }
    let step = step.each_file(shaders, shaders.load("step.wgsl"))?;
    Ok(game.watch(Plan::builder(step, |setup| setup.buffer(2))))
}

fn second_word_is(plan: &Watched, word: u32) -> bool {
    plan.results.last().is_some_and(|words| words[1] == word)
}

#[test]
fn a_saved_shader_reloads_and_a_broken_one_keeps_the_last_good_version() -> Result {
    let mut game =
        Game::with(&[("step.wgsl", "\u{feff}data[0] += 1u;\r\ndata[1] = 1u;\r\n")], |_| {});
    let plan = watch_step(&mut game, &[])?;
    game.until(|| second_word_is(&plan, 1));
    game.save("step.wgsl", "data[0] += 1u;\ndata[1] = 2u;");
    game.until(|| second_word_is(&plan, 2));

    game.save("step.wgsl", "data[0] += 1u;\ndata[1] = oops;");
    game.until(|| plan.errors_with(&["step.wgsl, line 2", "oops"]) == 1);
    let runs = plan.results.all().len();
    game.until(|| plan.results.all().len() > runs + 10);
    assert!(second_word_is(&plan, 2));

    game.save("step.wgsl", "data[0] += 1u;\ndata[1] = 3u;");
    game.until(|| second_word_is(&plan, 3));
    assert!(plan.results.all().iter().zip(1..).all(|(words, runs)| words[0] == runs));
    assert_eq!(plan.errors.all().len(), 1);
    Ok(())
}

#[test]
fn a_plan_whose_shader_is_broken_from_the_start_runs_once_it_is_mended() -> Result {
    let mut game = Game::with(&[("step.wgsl", "data[1] = ;")], |_| {});
    let plan = watch_step(&mut game, &[])?;
    game.until(|| plan.errors_with(&["step.wgsl, line 1"]) == 1);
    game.save("step.wgsl", "data[1] = 4u;");
    game.until(|| second_word_is(&plan, 4));
    Ok(())
}

#[test]
fn a_plan_whose_shader_is_missing_runs_once_its_text_is_set() -> Result {
    let mut game = Game::new();
    let step = GProgram::<(), Words>::builder("step").over(|_, _| 1_u32);
    let step = step.each_file(game.world().resource::<ShaderAssets>(), "made.wgsl")?;
    let plan = game.watch(Plan::builder(step, |setup| setup.buffer(2)));
    game.until(|| plan.errors_with(&["made.wgsl", "no such file"]) == 1);
    game.world().resource::<ShaderAssets>().set("made.wgsl", "data[1] = 4u;");
    game.until(|| second_word_is(&plan, 4));
    Ok(())
}

#[test]
fn imports_load_and_reload_with_the_file_that_names_them() -> Result {
    let answer =
        |from: &str| format!("import package::{from}::N;\nfn answer() -> u32 {{ return N; }}");
    let files = [
        ("step.wgsl", "data[1] = answer();"),
        ("answer.wesl", &answer("first")),
        ("first.wesl", "const N = 5u;"),
        ("second.wesl", "const N = 7u;"),
    ];
    let mut game = Game::with(&files, |_| {});
    let plan = watch_step(&mut game, &["answer.wesl"])?;
    game.until(|| second_word_is(&plan, 5));
    game.save("first.wesl", "const N = 6u;");
    game.until(|| second_word_is(&plan, 6));
    game.save("answer.wesl", &answer("second"));
    game.until(|| second_word_is(&plan, 7));
    assert_eq!(plan.errors.all(), [""; 0]);
    Ok(())
}

#[test]
fn a_missing_shader_is_an_error_of_its_own_plan_alone() -> Result {
    let mut game = Game::new();
    let plan = watch_step(&mut game, &[])?;
    let other = game.watch(Plan::builder(each("data[i] = 1u;"), |setup| setup.buffer(1)));
    game.until(|| plan.errors_with(&["step.wgsl", "no such file"]) == 1 && other.has_read(&[1]));
    Ok(())
}

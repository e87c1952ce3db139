//! Makes a failing scenario small.

use std::rc::Rc;

use crate::action::{Action, PlanAction};
use crate::oracle::Oracle;
use crate::script::{Body, Op, OpKind, Script};

/// Leaves out actions and operations for as long as the scenario `still_fails`.
pub(crate) fn shrink(
    mut scenario: Vec<Action>,
    mut still_fails: impl FnMut(&[Action]) -> bool,
) -> Vec<Action> {
    loop {
        let mut has_shrunk = false;
        // Backwards, because later actions depend on earlier ones.
        for index in (0..scenario.len()).rev() {
            while let Some(smaller) = smaller_at(&scenario, index).find(|s| still_fails(s)) {
                let was_removed = smaller.len() < scenario.len();
                (scenario, has_shrunk) = (smaller, true);
                if was_removed {
                    break;
                }
            }
        }
        if !has_shrunk {
            return scenario;
        }
    }
}

/// The scenario without the action at `index`, and then with each smaller form of that.
fn smaller_at(scenario: &[Action], index: usize) -> impl Iterator<Item = Vec<Action>> + use<> {
    let mut replacements = Vec::from_iter(scenario.get(index).map(|_| None));
    if let Some(Action::Plan(name, PlanAction::Compile(script))) = scenario.get(index) {
        let compile = |script| Some(Action::Plan(*name, PlanAction::Compile(Rc::new(script))));
        replacements.extend(smaller_scripts(script).into_iter().map(compile));
    }
    let scenario = scenario.to_vec();
    replacements.into_iter().map(move |replacement| {
        let mut smaller = scenario.clone();
        smaller.splice(index..=index, replacement);
        let mut oracle = Oracle::new();
        smaller.retain(|action| oracle.apply(action).is_ok());
        smaller
    })
}

fn smaller_scripts(Script { ops, results }: &Script) -> Vec<Script> {
    let fewer_results = (0..results.len())
        .map(|index| Script { ops: ops.clone(), results: without(results, index) });
    let fewer_ops =
        smaller_ops(ops).into_iter().map(|ops| Script { ops, results: results.clone() });
    fewer_results.chain(fewer_ops).collect()
}

fn smaller_ops(ops: &[Op]) -> Vec<Vec<Op>> {
    let mut smaller = Vec::new();
    for (index, op) in ops.iter().enumerate().rev() {
        let replaced_by = |new: &[Op]| [&ops[..index], new, &ops[index + 1..]].concat();
        smaller.push(replaced_by(&[]));
        let OpKind::Block(control, body) = &op.kind else { continue };
        smaller.push(replaced_by(&body.ops));
        for body in smaller_bodies(body) {
            smaller.push(replaced_by(&[Op { name: op.name, kind: OpKind::Block(*control, body) }]));
        }
    }
    smaller
}

fn smaller_bodies(body: &Body) -> Vec<Body> {
    let Body { state, ops, returned } = body;
    let stateless = (!state.is_empty()).then(|| Body { ops: ops.clone(), ..Body::default() });
    let less_state = (0..state.len()).map(|index| Body {
        state: without(state, index),
        ops: ops.clone(),
        returned: without(returned, index),
    });
    let fewer_ops = smaller_ops(ops).into_iter().map(|ops| Body { ops, ..body.clone() });
    stateless.into_iter().chain(less_state).chain(fewer_ops).collect()
}

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

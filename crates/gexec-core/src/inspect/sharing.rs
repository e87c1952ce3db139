//! What the optimiser did with each node, in words.

use crate::base::FastMap;
use crate::ir::{Ir, KeptApart, Linked, OpId, OpOrigin};

/// A line for each op that is `shared`, and for each that was not fused with its producer.
pub(super) fn notes(ir: &Ir, shared: &FastMap<OpId, &Linked>) -> Vec<(OpId, String)> {
    let name = |op: OpId| format!("`{}`", ir.labels.path(ir.ops[op].label));
    let mut notes = Vec::new();
    for (&op, linked) in shared {
        notes.extend(sharing(ir, op, linked, &name).into_iter().map(|note| (op, note)));
    }
    for &KeptApart { writer, reader, obstacle } in &ir.optimised.kept_apart {
        let has_both = |op| {
            let linked = shared.get(&op).filter(|linked| !linked.is_serial());
            linked.is_some_and(|linked| {
                [writer, reader].iter().all(|op| linked.members().any(|each| each == *op))
            })
        };
        if !has_both(writer) && !has_both(reader) {
            notes.push((reader, format!("not fused with {}: {obstacle}", name(writer))));
        }
    }
    notes
}

/// How `op` takes part in `linked`.
fn sharing(ir: &Ir, op: OpId, linked: &Linked, name: &dyn Fn(OpId) -> String) -> Vec<String> {
    // The others are named by their first node, or else by their first helper.
    let first_other = |ops: &[OpId]| {
        let others = || ops.iter().copied().filter(|&other| other != op);
        others()
            .find(|&other| ir.ops[other].origin == OpOrigin::User)
            .or_else(|| others().next())
            .map(name)
    };
    let Some(stage) = linked.stages.iter().find(|stage| stage.members.contains(&op)) else {
        let guests = linked.stages.iter().filter_map(|stage| first_other(&stage.members));
        return guests.map(|guest| format!("runs {guest} in its loads or stores")).collect();
    };
    let mut notes = Vec::new();
    notes
        .extend(linked.host().map(|host| format!("runs in the loads or stores of {}", name(host))));
    notes.extend(
        first_other(&stage.members).map(|other| format!("fused with {other}, item by item")),
    );
    if linked.cycle.is_some() {
        notes.push("its whole loop runs in one workgroup".to_owned());
    } else if linked.is_serial() {
        let mut others = Vec::from_iter(linked.members());
        others.retain(|other| !stage.members.contains(other));
        notes
            .extend(first_other(&others).map(|other| format!("shares one workgroup with {other}")));
    }
    notes
}

//! From a compiled plan to an [`Explanation`].

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;
use petgraph::visit::EdgeRef;

use super::buffers::Buffers;
use super::escape::plain;
use super::explanation::{Edge, Explanation, Item, Reason, count};
use super::outline::{Outline, Row};
use super::sharing;
use crate::ir::{Command, Ir, Launch, Op, OpId, OpKind, OpOrigin};
use crate::runtime::{Compiled, PlanStats};
use crate::schedule::{Access, Step, StepId, Write, build_dag};
use crate::shader::Form;

const LONGEST_EXCERPT: usize = 40;

impl Explanation {
    pub(super) fn new(Compiled { lowered, schedule, .. }: &Compiled, stats: PlanStats) -> Self {
        let ir = &lowered.ir;
        let fused: HashSet<OpId> =
            lowered.written.ops.iter().flat_map(|&op| ir.ops[op].kind.fused_maps()).collect();
        // Helpers are added in case they are needed, so the dead ones are not shown.
        let ((mut shown, _), runs) = (ir.split_off_cycles(ir.all_ops()), ir.runs_of_ops());
        shown.retain(|&op| ir.ops[op].origin == OpOrigin::User || !ir.ops[op].is_dead);
        shown.retain(|&op| !matches!(ir.ops[op].kind, OpKind::Linked(_)));
        let shared = ir.shared_dispatches();
        let outline = Outline::new(&ir.labels, shown.iter().map(|&op| ir.ops[op].label));
        let row_of_op = |op: OpId| outline.row_of(ir.ops[op].label);
        let row_of = |step: StepId| row_of_op(lowered.nodes[step].op);

        let positions = lowered.cycles.unrolled(|range| range.most_turns);
        let order = Vec::from_iter(positions.map(|position| schedule.order[position]));
        let mut buffers = Buffers::new(lowered, schedule);
        let mut items: Vec<_> = outline.rows.iter().map(|&row| new_item(ir, row)).collect();
        let (mut sources, mut edges) = (IndexSet::new(), BTreeSet::new());
        for id in shown {
            let (op, item) = (&ir.ops[id], &mut items[row_of_op(id)]);
            // A node is described by the first of its iterations that runs, if any does.
            if item.kind.is_empty() || (item.dispatches + item.merged == 0 && !op.is_dead) {
                (item.kind, item.is_helper) = (kind_of(ir, op), op.origin == OpOrigin::Helper);
                if let OpKind::Run(run) = &op.kind {
                    item.source =
                        Some(sources.insert_full(run.shader.spec.pieces[0].text.to_string()).0);
                }
            }
            item.notes.extend(op.warnings().iter().map(|warning| format!("warning: {warning}")));
            if op.origin == OpOrigin::User {
                buffers.add_bindings(op, &mut item.bindings);
            }
            if op.is_dead {
                *if fused.contains(&id) { &mut item.fused } else { &mut item.culled } += runs[id];
                continue;
            }
            item.merged += if shared.contains_key(&id) { runs[id] } else { 0 };
            let edge =
                |map| Edge { from: row_of_op(map), to: row_of_op(id), reason: Reason::Fused };
            edges.extend(op.kind.fused_maps().map(edge));
        }
        for &step in &order {
            let (item, count) = (&mut items[row_of(step)], lowered.nodes[step].dispatch_count());
            item.dispatches += count;
            if count > 1 {
                item.notes
                    .insert("in sections, as a buffer is too large for one binding".to_owned());
            }
        }
        for (op, note) in sharing::notes(ir, &shared) {
            items[row_of_op(op)].notes.insert(note);
        }
        sum_groups(&mut items);
        // Two turns of each cycle show the hazards between one turn and the next.
        let written = &lowered.written;
        let unrolled = Vec::from_iter(written.cycles.unrolled(|_| 2).map(|at| written.ops[at]));
        let steps = unrolled.iter().map(|&op| step_of(ir, op)).collect();
        let dag = build_dag(&steps, ir.resource_count());
        edges.extend(dag.edge_references().map(|edge| Edge {
            from: row_of_op(unrolled[edge.source().index()]),
            to: row_of_op(unrolled[edge.target().index()]),
            reason: Reason::Hazard(
                edge.weight().hazard,
                buffers.index(edge.weight().resource, None),
            ),
        }));
        let mut seen = HashSet::new();
        let modules = schedule
            .order
            .iter()
            .filter_map(|&step| Some((step, lowered.nodes[step].variant.as_ref()?)));
        let modules = modules.filter(|(_, variant)| seen.insert(variant.serial));
        Self {
            modules: modules.map(|(step, variant)| (row_of(step), variant.clone())).collect(),
            stats,
            items,
            edges,
            buffers: buffers.list,
            scratch: schedule.pool.all_sizes().collect(),
            order: order.into_iter().map(row_of).collect(),
            sources: sources.into_iter().collect(),
            failure: ir.optimised.failure.clone(),
            warnings: ir.warnings().len(),
            total_time: None,
            fold_depth: None,
        }
    }
}

/// All that orders `op` among the others.
fn step_of(ir: &Ir, op: OpId) -> Step {
    let mut step = Step::default();
    for effect in ir.effects(&ir.ops[op]) {
        let write = if effect.writes { Write::Partial } else { Write::None };
        let (resource, layers) = (ir.stores[effect.store].resource, effect.reach.layers());
        step.add(Access { resource, layers, reads: effect.reads, write });
    }
    step
}

fn new_item(ir: &Ir, row: Row) -> Item {
    let iterations = ir.iterations.get(&row.label);
    let kind = iterations.map(|&most| {
        let bound = if ir.status.is_loop(row.label) { "at most " } else { "" };
        format!("{bound}{}", count(most, "iteration", "iterations"))
    });
    Item {
        row,
        name: ir.labels.short(row.label),
        path: ir.labels.path(row.label),
        kind: kind.unwrap_or_default(),
        is_loop: iterations.is_some(),
        is_helper: row.is_group,
        dispatches: 0,
        fused: 0,
        merged: 0,
        culled: 0,
        notes: BTreeSet::new(),
        bindings: Vec::new(),
        source: None,
        time: None,
        was_skipped: false,
    }
}

fn kind_of(ir: &Ir, op: &Op) -> String {
    let form = match &op.kind {
        _ if op.origin == OpOrigin::Helper => return "added by gexec".to_owned(),
        OpKind::Run(run) => match run.shader.spec.form {
            Form::Map { .. } => return excerpt(&run.shader.spec.pieces[0].text),
            Form::Each => "each",
            Form::Kernel => "kernel",
            Form::Whole => "shader",
        },
        OpKind::Command(command) => match **command {
            Command::Recorded(_) => "recorded by the application",
            Command::Clear(_) | Command::Copy { .. } => "command",
        },
        _ => "kernel",
    };
    let shape = match op.launch {
        _ if op.is_member => return form.to_owned(),
        Some(Launch::Direct(shape)) => shape,
        Some(Launch::Indirect(_)) => return format!("{form}, indirect"),
        None => return form.to_owned(),
    };
    let sides = shape.map(|side| ir.values.estimate(side));
    let groups = count(sides.into_iter().fold(1, u64::saturating_mul), "workgroup", "workgroups");
    format!("{form}, {groups}{}", if ir.gate_of(op).is_some() { ", gated" } else { "" })
}

/// The start of a map's expression, on one line.
fn excerpt(expression: &str) -> String {
    let line = plain(&Vec::from_iter(expression.split_whitespace()).join(" "));
    match line.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn sum_groups(items: &mut [Item]) {
    for index in (0..items.len()).rev() {
        let Item { row, is_helper, dispatches, fused, merged, culled, .. } = items[index];
        if let Some(group) = row.parent.map(|parent| &mut items[parent]) {
            group.is_helper &= is_helper;
            group.dispatches += dispatches;
            group.fused += fused;
            group.merged += merged;
            group.culled += culled;
        }
    }
}

//! An explanation in Graphviz's DOT language.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Formatter, Result};

use super::escape::dot as quoted;
use super::explanation::{Explanation, Item, Reason};
use super::outline::indent;
use super::text::sentence;

/// Finding the edges that others imply takes quadratic time and memory.
const MOST_REDUCED_ITEMS: usize = 4096;
const MOST_NAMES_ON_AN_EDGE: usize = 3;

const DEFAULTS: &str = r##"  graph [fontname="Helvetica", fontsize=12, labelloc=t, labeljust=l, ranksep=0.25, newrank=true];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#ffffff", color="#64748b"];
  edge [fontname="Helvetica", fontsize=9, color="#64748b", fontcolor="#475569", arrowsize=0.7];"##;

pub(super) struct Dot<'a>(pub(super) &'a Explanation);

type Edges = BTreeMap<(usize, usize), BTreeSet<Reason>>;

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let plan = self.0;
        writeln!(f, "digraph plan {{\n{DEFAULTS}\n  label={};", quoted(&plan.headlines()))?;
        let mut open = 0;
        for (index, item) in plan.visible() {
            close_clusters(f, open, item.row.depth)?;
            let (margin, label) = (indent(item.row.depth + 1), label_of(item));
            open = item.row.depth + usize::from(plan.is_open(item));
            if plan.is_open(item) {
                let [line, fill] = group_colours(item);
                let style =
                    format!(r#"style="rounded,filled"; color="{line}"; fillcolor="{fill}""#);
                writeln!(f, "{margin}subgraph cluster_{index} {{ label={label}; {style};")?;
            } else {
                writeln!(f, "{margin}n{index} [label={label}{}];", node_style(item))?;
            }
        }
        close_clusters(f, open, 0)?;
        let edges = plan.visible_edges();
        let implied = implied(&edges, plan.items.len());
        for (ends, reasons) in edges.iter().filter(|(ends, _)| !implied.contains(ends)) {
            edge(plan, *ends, reasons, f)?;
        }
        writeln!(f, "}}")
    }
}

fn close_clusters(f: &mut Formatter<'_>, open: usize, down_to: usize) -> Result {
    (down_to..open).rev().try_for_each(|depth| writeln!(f, "{}}}", indent(depth + 1)))
}

fn label_of(item: &Item) -> String {
    quoted(&Vec::from_iter([item.name.clone(), item.summary()].into_iter().chain(item.timing())))
}

fn group_colours(item: &Item) -> [&'static str; 2] {
    if item.is_loop { ["#8b5cf6", "#8b5cf614"] } else { ["#3b82f6", "#3b82f614"] }
}

fn node_style(item: &Item) -> String {
    if item.dispatches + item.merged == 0 {
        r##", style="rounded,dashed", fontcolor="#64748b""##.to_owned()
    } else if item.row.is_group {
        let [line, fill] = group_colours(item);
        format!(r#", shape=box3d, style=filled, color="{line}", fillcolor="{fill}""#)
    } else if item.is_helper {
        r##", fontsize=9, color="#cbd5e1", fillcolor="#f1f5f9""##.to_owned()
    } else {
        String::new()
    }
}

fn edge(
    plan: &Explanation,
    (to, from): (usize, usize),
    reasons: &BTreeSet<Reason>,
    f: &mut Formatter<'_>,
) -> Result {
    let is_flow = reasons.iter().any(|reason| reason.is_flow());
    let named = reasons.iter().filter(|reason| reason.is_flow() == is_flow);
    let names: BTreeSet<_> = named
        .map(|reason| reason.buffer().map_or("fused", |buffer| &plan.buffers[buffer].short_name))
        .collect();
    let mut lines: Vec<_> =
        names.iter().take(MOST_NAMES_ON_AN_EDGE).map(|n| format!(" {n}")).collect();
    lines
        .extend((names.len() > lines.len()).then(|| format!("{} more", names.len() - lines.len())));
    let sentences: Vec<_> = reasons.iter().map(|&reason| sentence(plan, reason)).collect();
    let (label, tooltip) = (quoted(&lines), quoted(&sentences));
    let line = if is_flow { "" } else { ", style=dashed" };
    // Drawn in reverse, so that it does not pull the loop's end above its start.
    let (ends, carried) = match from >= to {
        true => (format!("n{to} -> n{from}"), r##", dir=back, color="#8b5cf6""##),
        false => (format!("n{from} -> n{to}"), ""),
    };
    writeln!(f, "  {ends} [label={label}, tooltip={tooltip}{line}{carried}];")
}

/// The edges that carry no data, and whose order follows from other edges or from a loop.
fn implied(edges: &Edges, items: usize) -> BTreeSet<(usize, usize)> {
    let mut implied = BTreeSet::new();
    if items > MOST_REDUCED_ITEMS {
        return implied;
    }
    let mut ancestors = vec![vec![false; items]; items];
    for to in 0..items {
        let (earlier, [own, ..]) = ancestors.split_at_mut(to) else { break };
        for (&(_, from), reasons) in edges.range((to, 0)..(to + 1, 0)).rev() {
            if from < to && !own[from] {
                own.iter_mut().zip(&earlier[from]).for_each(|(own, theirs)| *own |= theirs);
                own[from] = true;
            } else if !reasons.iter().any(|reason| reason.is_flow()) {
                implied.insert((to, from));
            }
        }
    }
    implied
}

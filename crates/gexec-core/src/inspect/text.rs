//! An explanation as text.

use std::collections::BTreeSet;
use std::fmt::{Formatter, Result};

use super::escape::plain;
use super::explanation::{Explanation, Reason};
use super::outline::indent;
use super::units;

pub(super) fn write(plan: &Explanation, f: &mut Formatter<'_>) -> Result {
    writeln!(f, "{}\n", plan.headlines().join("; "))?;
    nodes(plan, f)?;
    buffers(plan, f)
}

fn nodes(plan: &Explanation, f: &mut Formatter<'_>) -> Result {
    let edges = plan.visible_edges();
    for (index, item) in plan.visible() {
        let (margin, slash) = (indent(item.row.depth), if item.row.is_group { "/" } else { "" });
        let timing = item.timing().map(|timing| format!("  {timing}")).unwrap_or_default();
        writeln!(f, "{margin}{}{slash}  [{}]{timing}", plain(&item.name), item.summary())?;
        for binding in &item.bindings {
            let names: Vec<_> = binding.buffers.iter().map(|&at| quoted(plan, at)).collect();
            writeln!(f, "{margin}  | {} {}: {}", binding.verb, binding.name, names.join(" or "))?;
        }
        item.notes.iter().try_for_each(|note| writeln!(f, "{margin}  | {}", plain(note)))?;
        for (&(_, from), reasons) in edges.range((index, 0)..(index + 1, 0)) {
            let earlier = &plan.items[from];
            let is_sibling = earlier.row.parent == item.row.parent;
            let name = plain(if is_sibling { &earlier.name } else { &earlier.path });
            let when = if from >= index { " of an earlier iteration" } else { "" };
            let reasons: Vec<_> = reasons.iter().map(|&reason| sentence(plan, reason)).collect();
            writeln!(f, "{margin}  | after {name}{when}: {}", reasons.join("; "))?;
        }
    }
    Ok(())
}

fn buffers(plan: &Explanation, f: &mut Formatter<'_>) -> Result {
    let mut sharers = vec![BTreeSet::new(); plan.scratch.len()];
    writeln!(f, "\nbuffers, with the dispatches from first use to last")?;
    for (index, buffer) in plan.buffers.iter().enumerate() {
        let span = buffer.spans.first().map(|(span, _)| {
            let more = if buffer.spans.len() > 1 { " and later" } else { "" };
            format!("  {}-{}{more}", span.start() + 1, span.end() + 1)
        });
        writeln!(
            f,
            "  {}  [{}]{}",
            plain(&buffer.name),
            buffer.summary(),
            span.unwrap_or_default()
        )?;
        for scratch in buffer.spans.iter().filter_map(|(_, scratch)| *scratch) {
            sharers[scratch].insert(index);
        }
    }
    if !sharers.is_empty() {
        writeln!(f, "\nscratch, with the transients that share it")?;
    }
    for (&bytes, sharers) in plan.scratch.iter().zip(sharers) {
        let names: Vec<_> = sharers.into_iter().map(|buffer| quoted(plan, buffer)).collect();
        writeln!(f, "  {}: {}", units::bytes(bytes), names.join(", "))?;
    }
    Ok(())
}

pub(super) fn sentence(plan: &Explanation, reason: Reason) -> String {
    reason.words().join(&reason.buffer().map(|buffer| quoted(plan, buffer)).unwrap_or_default())
}

fn quoted(plan: &Explanation, buffer: usize) -> String {
    format!("`{}`", plain(&plan.buffers[buffer].name))
}

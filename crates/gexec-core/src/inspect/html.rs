//! An explanation as one page: the files of `page/`, with the plan as JSON.

use std::fmt::Display;

use super::escape::json;
use super::explanation::{BindingUse, BufferRow, Edge, Explanation, Item};
use super::units;

const SCRIPTS: [&str; 6] = [
    include_str!("page/plan.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/details.js"),
    include_str!("page/tables.js"),
    include_str!("page/main.js"),
];

pub(super) fn page(plan: &Explanation) -> String {
    // The plan goes in last, so that nothing in it is taken for a placeholder.
    include_str!("page/page.html")
        .replacen("/* style */", include_str!("page/page.css"), 1)
        .replacen("/* scripts */", &SCRIPTS.join("\n"), 1)
        .replacen("/* plan */", &data(plan), 1)
}

fn data(plan: &Explanation) -> String {
    object(&[
        ("headlines", &array(plan.headlines().iter().map(|line| json(line)))),
        ("depth", &nullable(plan.fold_depth)),
        ("items", &array(plan.items.iter().map(item))),
        ("edges", &array(plan.edges.iter().map(edge))),
        ("buffers", &array(plan.buffers.iter().map(buffer))),
        ("scratch", &array(plan.scratch.iter().map(|&bytes| json(&units::bytes(bytes))))),
        ("order", &array(plan.order.iter())),
        ("sources", &array(plan.sources.iter().map(|source| json(source)))),
    ])
}

fn item(item: &Item) -> String {
    let binding = |BindingUse { name, verb, buffers }: &BindingUse| {
        object(&[("name", &json(name)), ("verb", &json(verb)), ("buffers", &array(buffers.iter()))])
    };
    object(&[
        ("name", &json(&item.name)),
        ("path", &json(&item.path)),
        ("parent", &nullable(item.row.parent)),
        ("summary", &json(&item.summary())),
        ("isLoop", &item.is_loop),
        ("isHelper", &item.is_helper),
        ("dispatches", &item.dispatches),
        ("fused", &item.fused),
        ("merged", &item.merged),
        ("notes", &array(item.notes.iter().map(|note| json(note)))),
        ("bindings", &array(item.bindings.iter().map(binding))),
        ("source", &nullable(item.source)),
        ("time", &nullable(item.time.map(|(time, _)| json(&units::time(time))))),
        ("share", &nullable(item.time.map(|(_, share)| share))),
    ])
}

fn edge(edge: &Edge) -> String {
    object(&[
        ("from", &edge.from),
        ("to", &edge.to),
        ("buffer", &nullable(edge.reason.buffer())),
        ("words", &array(edge.reason.words().into_iter().map(json))),
        ("isFlow", &edge.reason.is_flow()),
    ])
}

fn buffer(buffer: &BufferRow) -> String {
    let spans = buffer.spans.iter().map(|(span, scratch)| {
        object(&[("first", span.start()), ("last", span.end()), ("scratch", &nullable(*scratch))])
    });
    object(&[
        ("name", &json(&buffer.name)),
        ("shortName", &json(&buffer.short_name)),
        ("size", &json(&buffer.size())),
        ("summary", &json(&buffer.summary())),
        ("spans", &array(spans)),
    ])
}

fn object(members: &[(&str, &dyn Display)]) -> String {
    let members: Vec<_> = members.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
    format!("{{{}}}", members.join(","))
}

fn array(values: impl Iterator<Item = impl Display>) -> String {
    format!("[{}]", values.map(|value| value.to_string()).collect::<Vec<_>>().join(","))
}

fn nullable(value: Option<impl Display>) -> String {
    value.map_or("null".to_owned(), |value| value.to_string())
}

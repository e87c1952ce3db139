//! Seeing inside a plan: explanations, profiles, taps and checked mode.

mod checked;
mod explain;
mod profile;
mod stock;
mod taps;

use gexec::prelude::*;

/// A name that would be markup, a string's end or a terminal's command if it were not escaped.
const HOSTILE: &str = "</script><img src=x onerror=alert(1)>\"]; a -> b \\\n\u{1b}[2J&amp;\0\\";

#[derive(Clone, Copy, GLayout)]
struct Step {
    input: GBuffer<u32>,
    output: GBuffer<u32>,
}

fn step(name: &str, body: &str) -> GProgram<(), Step> {
    GProgram::<(), Step>::each(name, |l| l.input, body).unwrap()
}

/// Adds one to each item in place.
fn bump(name: &str) -> GProgram<(), Items> {
    GProgram::<(), Items>::each(name, |l| l.items, "items[i] += 1u;").unwrap()
}

#[derive(Clone, Copy, GLayout)]
struct Items {
    items: GBuffer<u32>,
}

//! Writes the inspector's pages that `inspector.js` opens, into the folder that its argument names.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use gexec::prelude::*;
use gexec_tests::unoptimised;

/// Names that would be markup, or a placeholder of the page, if they were not escaped.
const MARKUP: [&str; 3] = [
    "</script><img src=x onerror=alert(1)>",
    "\"><svg onload=alert(2)>&amp;\\",
    "<!-- /* plan */ <b>bold</b>",
];

#[derive(Clone, Copy, GLayout)]
struct Step {
    input: GBuffer<u32>,
    output: GBuffer<u32>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: inspector_pages FOLDER")?);
    let write = |name: &str, contents: String| fs::write(folder.join(name), contents);
    let region = &mut GBufferRegion::new(gexec_tests::fast());
    let layout = Step { input: region.upload(&[1; 100])?, output: region.buffer(100)? };

    write("merged.html", sample()?.compile(region, &(), layout)?.explain().to_html())?;
    let mut plan = sample()?.compile_with(region, &(), layout, &unoptimised())?;
    write("plain.html", plan.explain().to_html())?;
    write("folded.html", plan.explain().with_depth(0).to_html())?;
    let profile = plan.profile(region)?.wait()?;
    write("profiled.html", plan.explain().with_profile(&profile).to_html())?;

    let stock = compact::<u32>("x > 0u").then(sort::keys()).then(scan::inclusive());
    let mut plan = stock.compile(region, &(), layout.input)?;
    plan.set_checked(region, true)?;
    write("stock.html", plan.explain().to_html())?;

    let empty = GExecution::<(), Step>::new().compile(region, &(), layout)?;
    write("empty.html", empty.explain().to_html())?;

    let deep = (0..5000).fold(copy("copy")?.into_execution(), |inner, _| inner.named("level"));
    write("deep.html", deep.compile(region, &(), layout)?.explain().to_html())?;

    let [group, node, buffer] = MARKUP;
    region.rename(&layout.output, buffer)?;
    let body = format!("output[i] = input[i]; // {node}");
    let program = GProgram::<(), Step>::each(node, |l| l.input, &body)?;
    let plan = program.repeat(|_| 2).named(group).compile(region, &(), layout)?;
    write("markup.html", plan.explain().to_html())?;
    let names = serde_json::json!({ "group": group, "node": node, "buffer": buffer });
    Ok(write("markup.json", names.to_string())?)
}

fn copy(name: &str) -> gexec::Result<GProgram<(), Step>> {
    GProgram::<(), Step>::each(name, |l| l.input, "output[i] = input[i];")
}

/// A fused map, a culled node, a group with a loop, an implied edge, transients that share memory,
/// and a clear that gexec adds.
fn sample() -> gexec::Result<GExecution<(), Step>> {
    let bump = GProgram::<(), GBuffer<u32>>::each("bump", |&data| data, "data[i] += 1u;")?;
    let sparse = "if i == 0u { output[i] += input[i]; }";
    let sparse = GProgram::<(), Step>::each("sparse", |l| l.input, sparse)?;
    Ok(GExecution::<(), Step>::build(move |graph, _, layout| {
        let apply = |graph: &mut Graph<'_>, program: &GProgram<(), Step>, input| {
            let output = graph.transient(input)?;
            graph.add(program, Step { input, output }).map(|_| output)
        };
        let doubled = graph.map(layout.input, "x * 2u")?;
        let first = apply(graph, &copy("first")?, doubled)?;
        apply(graph, &copy("unread")?, first)?;
        let input = graph.named("stage", |graph| {
            let items = apply(graph, &sparse, first)?;
            graph.repeat(5, items, |graph, items| graph.add(&bump, items))?;
            apply(graph, &copy("third")?, items)
        })?;
        graph.add(copy("last")?, Step { input, ..layout })?;
        graph.add(copy("back")?, Step { input: layout.output, output: layout.input })?;
        Ok(layout)
    }))
}

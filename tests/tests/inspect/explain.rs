use gexec::prelude::*;
use gexec::{CompileOptions, Explanation, Result};
use gexec_tests::*;
use serde_json::Value;

use crate::{HOSTILE, Items, Step, bump, step};

/// A fused map, a culled node, a loop, an overwritten input and shared transients.
fn sample(region: &mut GBufferRegion, options: &CompileOptions) -> Result<GPlan<Step>> {
    let pipeline = GExecution::<(), Step>::build(|graph, _, layout| {
        let copy = |graph: &mut Graph<'_>, name, input| {
            let output = graph.transient(input)?;
            graph.add(step(name, "output[i] = input[i];"), Step { input, output }).map(|_| output)
        };
        let doubled = graph.map(layout.input, "x * 2u")?;
        let first = copy(graph, "first", doubled)?;
        copy(graph, "unread", first)?;
        let input = graph.named("stage", |graph| {
            let items = Items { items: copy(graph, "second", first)? };
            graph.repeat(5, items, |graph, items| graph.add(bump("bump"), items))?;
            copy(graph, "third", items.items)
        })?;
        graph.add(step("last", "output[i] = input[i];"), Step { input, ..layout })?;
        graph.clear(layout.input)?;
        Ok(layout)
    });
    let layout = Step { input: region.upload(&[1; 100])?, output: region.buffer(100)? };
    pipeline.compile_with(region, &(), layout, options)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn page_data(explanation: &Explanation) -> Value {
    let page = explanation.to_html();
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// What is left of `dot` without its quoted strings.
fn dot_skeleton(dot: &str) -> String {
    let (mut skeleton, mut is_quoted, mut characters) = (String::new(), false, dot.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => _ = characters.next(),
            _ if is_quoted => {}
            _ => skeleton.push(character),
        }
    }
    skeleton
}

#[test]
fn the_text_tells_fates_reasons_and_sharing() -> Result<()> {
    let text = sample(&mut GBufferRegion::new(baseline()), &unoptimised())?.explain().to_string();
    let expected = [
        "10 dispatches in 1 pass; 1 fused, 0 merged, 1 culled; 800 B of scratch in 2 buffers (1.200 kB unshared)",
        "\nmap  [x * 2u, fused]\n",
        "after map: computes that map in its loads",
        "\nunread  [each, culled]\n",
        "\n  repeat/  [5 iterations, 5 dispatches]\n    bump  [each, 1 workgroup, 5 dispatches]\n",
        "after first: reads `first.output`, written there",
        "after bump of an earlier iteration: reads `stage/second.output`, written there",
        "after first: overwrites `input`, read there",
        "stage/second.output  [400 B, transient]  2-8",
        "400 B: `first.output`, `stage/third.output`",
    ];
    assert_has(&text, &expected);
    Ok(())
}

#[test]
fn a_folded_group_is_one_node_with_the_edges_of_its_members() -> Result<()> {
    let explanation = sample(&mut GBufferRegion::new(baseline()), &unoptimised())?.explain();
    assert_eq!(explanation.to_dot().matches("subgraph").count(), 2);
    let folded = explanation.with_depth(0);
    let (text, dot) = (folded.to_string(), folded.to_dot());
    assert_has(&text, &["stage/  [7 dispatches]\n  | after first: reads", "after stage: reads"]);
    assert_has(&dot, &[r#"n3 [label="stage\n7 dispatches""#, r#"n1 -> n3 [label=" first.output""#]);
    assert!(!text.contains("bump") && !dot.contains("bump") && !dot.contains("subgraph"));
    Ok(())
}

#[test]
fn the_page_holds_the_plan_and_its_times_and_loads_nothing() -> Result<()> {
    [unoptimised(), as_if_large(), CompileOptions::default()].iter().try_for_each(check_page)
}

fn check_page(options: &CompileOptions) -> Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let mut plan = sample(region, options)?;
    let profile = plan.profile(region)?.wait()?;
    let explanation = plan.explain().with_profile(&profile);
    let data = page_data(&explanation);
    for item in data["items"].as_array().unwrap() {
        let share = profile.timing(item["path"].as_str().unwrap()).map(|timing| timing.share());
        assert_eq!(item["share"].is_null(), item["dispatches"] == 0 && item["merged"] == 0);
        assert!((item["share"].as_f64().unwrap_or(0.0) - share.unwrap_or(0.0)).abs() < 1e-9);
    }
    assert_eq!(data["order"].as_array().unwrap().len(), plan.stats().dispatches);
    let page = explanation.to_html();
    assert_has(&page, &["default-src 'none'", "function layOut", "light-dark"]);
    assert!(!page.contains("innerHTML") && !page.contains(" src="));
    Ok(())
}

#[test]
fn hostile_names_stay_text() -> Result<()> {
    let explain = |name: &str| {
        let region = &mut GBufferRegion::new(baseline());
        let items = Items { items: region.upload(&[1])? };
        region.rename(&items.items, name)?;
        let program =
            GProgram::<(), Items>::each(name, |l| l.items, "items[i] += 1u; // </script>")?;
        let pipeline = program.repeat(|_| 2).named(name);
        pipeline.compile(region, &(), items).map(|plan| plan.explain())
    };
    let plain = explain("plain")?;
    for name in [HOSTILE, "/* plan */ /* scripts */ <!--"] {
        let hostile = explain(name)?;
        let data = page_data(&hostile);
        assert_eq!([&data["items"][0]["name"], &data["buffers"][0]["name"]], [name; 2]);
        assert_eq!(hostile.to_html().matches('<').count(), plain.to_html().matches('<').count());
        assert_eq!(dot_skeleton(&hostile.to_dot()), dot_skeleton(&plain.to_dot()));
        for (hostile, plain) in
            [(hostile.to_string(), plain.to_string()), (hostile.to_dot(), plain.to_dot())]
        {
            assert_eq!(hostile.lines().count(), plain.lines().count());
            assert!(!hostile.contains(['\u{1b}', '\0']));
        }
    }
    assert_has(&explain(HOSTILE)?.to_dot(), &["&amp;amp;"]);
    Ok(())
}

#[test]
fn an_empty_plan_and_a_very_deep_one_are_explained() -> Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let items = Items { items: region.upload(&[1])? };
    let empty = GExecution::<(), Items>::new().compile(region, &(), items)?.explain();
    assert_has(&empty.to_string(), &["0 dispatches"]);
    assert_eq!(page_data(&empty)["items"], serde_json::json!([]));

    let deep = (0..5000).fold(bump("bump").into_execution(), |inner, _| inner.named("level"));
    let mut plan = deep.compile(region, &(), items)?;
    let profile = plan.profile(region)?.wait()?;
    assert_eq!(profile.to_trace().matches(r#""ph":"B""#).count(), 5001);
    let explanation = plan.explain();
    assert_eq!(explanation.to_dot().matches("subgraph").count(), 5000);
    assert!(explanation.to_string().len() < 1 << 20);
    Ok(())
}

use crate::base::handle::HandleId;
use crate::ir::Ir;
use crate::passes::Tap;
use crate::passes::testing::Sketch;
use crate::trace::View;

const BUMP: &str = "a[i] += 1u;";
const COPY: &str = "b[i] = a[i];";

/// A sketch with a buffer of the region.
fn with_items() -> (Sketch, View) {
    let mut sketch = Sketch::new();
    let items = sketch.buffer("items", 4);
    (sketch, items)
}

fn resource_count(ir: &Ir, name: &str) -> usize {
    let named = ir.stores.values().filter(|store| store.name.as_deref() == Some(name));
    std::collections::HashSet::<_>::from_iter(named.map(|store| store.resource)).len()
}

#[test]
fn a_swap_has_period_two_and_leaves_a_remainder() {
    let (mut sketch, items) = with_items();
    let other = sketch.buffer("other", 4);
    sketch.repeat(101, |sketch, index| {
        sketch.each("step", COPY, &if index % 2 == 0 { [items, other] } else { [other, items] });
    });
    sketch.assert_after(
        "roll",
        &[
            "50 times:",
            "    run repeat/step(items, other) over 4",
            "    run repeat/step(other, items) over 4",
            "run repeat/step(items, other) over 4",
        ],
    );
}

#[test]
fn a_loop_stays_unrolled_if_it_is_short_or_the_optimiser_is_off() {
    for (count, skips_optimiser) in [(8, false), (100, true)] {
        let (mut sketch, items) = with_items();
        sketch.options.skips_optimiser = skips_optimiser;
        sketch.repeat(count, |sketch, _| sketch.each("bump", BUMP, &[items]));
        assert_eq!(sketch.through("roll").to_string().lines().count(), count as usize);
    }
}

#[test]
fn an_iteration_that_differs_lies_between_two_cycles() {
    let (mut sketch, items) = with_items();
    sketch.repeat(100, |sketch, index| {
        sketch.each("bump", if index == 40 { "a[i] += 2u;" } else { BUMP }, &[items]);
    });
    let bump = "run repeat/bump(items) over 4";
    let within = format!("    {bump}");
    sketch.assert_after("roll", &["40 times:", &within, bump, "59 times:", &within]);
}

#[test]
fn a_tapped_iteration_is_kept_out_of_the_cycles() {
    let (mut sketch, items) = with_items();
    sketch.repeat(100, |sketch, _| sketch.each("bump", BUMP, &[items]));
    let (node, field) = ("repeat/bump".to_owned(), "a".to_owned());
    let tap = Tap {
        id: HandleId::new(0),
        kind: crate::passes::TapKind::Buffer { stride: 4 },
        node,
        field,
        iteration: Some(60),
    };
    sketch.options.taps.push(tap);
    sketch.assert_after(
        "taps",
        &[
            "60 times:",
            "    run repeat/bump(items) over 4",
            "run repeat/bump(items) over 4",
            "tapped length of repeat/bump.a[0] = 4",
            "copy items to tapped items of repeat/bump.a[..4]",
            "39 times:",
            "    run repeat/bump(items) over 4",
        ],
    );
}

#[test]
fn all_turns_of_a_repeat_until_are_alike_and_nothing_follows_its_maximum() {
    let rolled = |max| {
        let (mut sketch, items) = with_items();
        let done = sketch.is_set(items);
        sketch.repeat_until(max, done, |sketch, _| {
            let sums = sketch.transient("sums", 4);
            sketch.each("add", "b[i] += a[i] + loop_iteration();", &[items, sums]);
            sketch.each("store", COPY, &[sums, items]);
        });
        sketch.assert_after(
            "entry_checks",
            &[
                "s2 = until items[0] != 0",
                &format!("at most {max} times:"),
                "    fill sums[..4] with 0, if s2 and 0 < limit",
                "    run loop/add(items, sums) over 4, if s2 and 0 < limit",
                "    run loop/store(sums, items) over 4, if s2 and 0 < limit",
                "    s2 = until items[0] != 0, if 0 < limit",
            ],
        )
    };
    let sizes = |ir: Ir| {
        let values = ir.values.evaluate(|_| Ok(0)).unwrap().len();
        [
            ir.ops.len(),
            ir.stores.len(),
            ir.buffers.len(),
            ir.blocks.len(),
            ir.resource_count(),
            values,
        ]
    };
    assert_eq!(sizes(rolled(50)), sizes(rolled(500)));
}

#[test]
fn transients_are_cleared_in_the_innermost_cycle_that_makes_them() {
    let (mut sketch, items) = with_items();
    let total = sketch.transient("total", 4);
    sketch.repeat(5, |sketch, _| {
        let part = sketch.transient("part", 4);
        sketch.repeat(40, |sketch, _| {
            sketch.each("add", "a[i] += 1u; b[i] += a[i];", &[part, total])
        });
    });
    sketch.each("store", COPY, &[total, items]);
    sketch.assert_after(
        "dead_code",
        &[
            "fill total[..4] with 0",
            "5 times:",
            "    fill part[..4] with 0",
            "    40 times:",
            "        run repeat/repeat/add(part, total) over 4",
            "run store(total, items) over 4",
        ],
    );
}

#[test]
fn a_chain_of_new_transients_takes_two_resources() {
    let (mut sketch, items) = with_items();
    let mut last = items;
    sketch.repeat(100, |sketch, _| {
        let next = sketch.transient("link", 4);
        sketch.each("step", "b[i] += a[i];", &[last, next]);
        last = next;
    });
    sketch.each("store", COPY, &[last, items]);
    let ir = sketch.through("dead_code");
    let text = ir.to_string();
    assert!(text.contains("49 times:\n    fill link"), "{text}");
    assert_eq!(text.matches("    fill link").count(), 2, "{text}");
    // The third is that of the last iteration, which outlives the loop.
    assert_eq!(resource_count(&ir, "link"), 3);
}

#[test]
fn a_write_that_only_the_next_turn_reads_is_live() {
    let (mut sketch, items) = with_items();
    let [older, old, unread] = ["older", "old", "unread"].map(|name| sketch.transient(name, 4));
    sketch.repeat(50, |sketch, _| {
        sketch.each("add", "b[i] += a[i];", &[older, items]);
        sketch.each("age", COPY, &[old, older]);
        sketch.each("keep", COPY, &[items, old]);
        sketch.each("count", BUMP, &[unread]);
    });
    sketch.assert_after(
        "dead_code",
        &[
            "fill older[..4] with 0",
            "fill old[..4] with 0",
            "50 times:",
            "    run repeat/add(older, items) over 4",
            "    run repeat/age(old, older) over 4",
            "    run repeat/keep(items, old) over 4",
        ],
    );
}

#[test]
fn a_map_from_before_a_cycle_is_fused_only_if_the_cycle_leaves_its_source_alone() {
    let (mut sketch, items) = with_items();
    let fixed = sketch.buffer("fixed", 4);
    let (stale, fresh) = (sketch.map("stale", items, "x"), sketch.map("fresh", fixed, "x"));
    let sums = sketch.buffer("sums", 4);
    sketch.repeat(50, |sketch, _| {
        sketch.each("add", "c[i] += a[i] + b[i];", &[stale, fresh, sums]);
        sketch.each("bump", BUMP, &[items]);
    });
    sketch.assert_after(
        "dead_code",
        &[
            "run map(items, stale) over 4",
            "50 times:",
            "    run repeat/add(stale, map(fixed), sums) over 4",
            "    run repeat/bump(items) over 4",
        ],
    );
}

#[test]
fn arguments_that_no_turn_changes_are_written_before_the_cycle() {
    let mut sketch = Sketch::new();
    let counter = sketch.buffer("counter", 1);
    let items = sketch.counted("items", 4_000_000, counter, 0);
    sketch.builder.length(items);
    sketch.repeat(50, |sketch, _| sketch.each("bump", BUMP, &[items]));
    sketch.assert_after(
        "dead_code",
        &[
            "s4 = workgroups for min(counter[0], 4000000)",
            "50 times:",
            "    run repeat/bump(items) over min(counter[0], 4000000), launched by s4",
        ],
    );
}

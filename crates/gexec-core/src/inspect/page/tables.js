// The list of nodes, and the lifetimes of buffers.

/** More would share pixels, so a longer lane is thinned out. */
const MOST_SPANS_IN_A_LANE = 2000;

function nodesView() {
  const isTimed = plan.items.some((item) => item.time);
  const row = (item) => {
    const classes = `${kindOf(item)} ${item === state.selected ? "selected" : ""}`;
    return (item.element = html("tr", { class: classes, onclick: () => toggle(item) },
      html("td", { style: `padding-left: ${16 + 18 * item.depth}px` }, shorten(heading(item))),
      html("td", { class: "muted" }, item.summary),
      isTimed && [
        html("td", { class: "number" }, item.time),
        html("td", { class: "number" }, item.time && percent(item.share)),
        html("td", { class: "wide" }, html("div", { class: "bar", style: `width: ${percent(item.share ?? 0)}` })),
      ]));
  };
  const times = isTimed && ["Time", "Share", ""].map((title) => html("th", { class: "number" }, title));
  return html("table", {},
    html("thead", {}, html("tr", {}, html("th", {}, "Node"), html("th", {}), times)),
    html("tbody", {}, visibleItems().map(row)));
}

/** One row of the timeline. Each of `spans` has a `thing`, and its `first` and `last` dispatch. */
function lane(title, spans, colourOf) {
  const draw = ({ thing, first, last }) => {
    const [left, width] = [first, last + 1 - first].map((count) => (100 * count) / plan.order.length);
    return html("div", {
      class: `span ${thing === state.selected ? "selected" : ""}`,
      style: `left: ${left}%; width: ${width}%; --hue: ${(137.5 * colourOf(thing)) % 360}`,
      title: `${thing.path ?? thing.name}\n${thing.summary}\ndispatches ${first + 1} to ${last + 1}`,
      onclick: () => select(thing),
    }, html("span", {}, thing.shortName ?? thing.name));
  };
  const stride = Math.ceil(spans.length / MOST_SPANS_IN_A_LANE);
  const drawn = spans.filter((_, at) => at % stride === 0).map(draw);
  return html("div", { class: "lane" }, html("span", { title }, title), html("div", { class: "track" }, drawn));
}

/** The stretches of the run that belong to each item at `depth`. */
function stages(depth) {
  const spans = [];
  plan.order.forEach((index, at) => {
    let thing = plan.items[index];
    while (thing.depth > depth) thing = thing.group;
    if (thing.depth < depth) return;
    if (spans.at(-1)?.thing === thing && spans.at(-1).last === at - 1) spans.at(-1).last = at;
    else spans.push({ thing, first: at, last: at });
  });
  return spans;
}

function memoryView() {
  const spans = plan.buffers.flatMap((thing, colour) => thing.spans.map((span) => ({ ...span, thing, colour })));
  const colours = new Map(spans.map(({ thing, colour }) => [thing, colour]));
  const byScratch = Map.groupBy(spans, (span) => span.scratch);
  const bufferLane = (title, own) => lane(title, own, (buffer) => colours.get(buffer));
  const levels = [0, 1, 2].map(stages).filter((level) => level.length > 0);
  return html("div", { class: "lanes" },
    html("h3", {}, `The run, in ${plan.order.length} dispatches from left to right`),
    levels.map((level) => lane("", level, (item) => item.index)),
    plan.scratch.length > 0 && html("h3", {}, "Scratch buffers, and the transients that share them"),
    plan.scratch.map((size, index) => bufferLane(size, byScratch.get(index) ?? [])),
    html("h3", {}, "What outlives the run, from first use to last"),
    (byScratch.get(null) ?? []).map((span) => bufferLane(`${span.thing.shortName}, ${span.thing.size}`, [span])));
}

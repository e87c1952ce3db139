// The graph view. Each open group lays out its own members, so an edge joins two members of one
// group, and stands for all the edges between what they contain.

const PADDING = 14;
const HEAD = 44;
const CARRIED_LINE = 20;
const LEAST_AUTOMATIC_ZOOM = 0.7;
const SCROLL_BAR = 20;
const LONGEST_TEXT = 48;
const MOST_LABELLED_ORDERINGS = 4;

const pen = document.createElement("canvas").getContext("2d");
const shorten = (text) => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text);

function textWidth(text, font = "11px") {
  pen.font = `${font} system-ui, sans-serif`;
  return pen.measureText(text).width;
}

/** The plan's edges, led past the hidden nodes. */
function shownEdges() {
  const into = Map.groupBy(plan.edges.filter((edge) => !isCarried(edge)), (edge) => edge.to);
  const behind = new Map();
  for (const item of plan.items.filter(isHidden)) {
    const edges = (into.get(item) ?? []).flatMap((edge) => behind.get(edge.from) ?? [edge]);
    behind.set(item, [...new Set(edges)]);
  }
  const bridged = (edge) =>
    behind.get(edge.from)?.map((first) => ({ ...first, to: edge.to, via: edge.from, isFlow: first.isFlow && edge.isFlow }));
  return plan.edges.filter((edge) => !isHidden(edge.to)).flatMap((edge) => bridged(edge) ?? [edge]);
}

/** Gives each group the edges between its members, and each loop the buffers that it carries. */
function shareOutEdges() {
  for (const item of [root, ...plan.items]) Object.assign(item, { joins: new Map(), carried: new Set() });
  for (const edge of shownEdges()) {
    let [from, to] = [edge.from, edge.to];
    while (from.group !== to.group) {
      if (from.depth > to.depth) from = from.group;
      else to = to.group;
    }
    if (!isCarried(edge)) {
      const key = `${from.index} ${to.index}`;
      if (!from.group.joins.has(key)) from.group.joins.set(key, { from, to, edges: [] });
      from.group.joins.get(key).edges.push(edge);
    } else if (edge.isFlow && edge.buffer && !edge.via) {
      let loop = from.group;
      while (loop !== root && !loop.isLoop) loop = loop.group;
      loop.carried.add(edge.buffer.shortName);
    }
  }
}

function listOf(names, most) {
  const rest = names.length - most;
  return names.slice(0, most).map(shorten).join(", ") + (rest > 0 ? ` +${rest}` : "");
}

/** Where many links only order their ends, those leave their reasons to the tooltip. */
function labelLinks(links) {
  for (const link of links) link.isFlow = link.edges.some((edge) => edge.isFlow);
  const isCrowded = links.filter((link) => !link.isFlow).length > MOST_LABELLED_ORDERINGS;
  for (const link of links) {
    const named = link.edges.filter((edge) => (link.isFlow ? edge.isFlow : !isCrowded));
    link.label = listOf([...new Set(named.map((edge) => edge.buffer?.shortName ?? "fused"))], 2);
    link.labelWidth = textWidth(link.label) + 6;
  }
}

/** Sizes `item`, whose members have their sizes. */
function measure(item) {
  item.inside = null;
  if (item.isOpen && canOpen(item)) {
    const [members, joins] = [shownMembers(item), [...item.joins.values()]];
    item.links = byId("implied").checked ? joins : essential(members, joins);
    labelLinks(item.links);
    item.inside = layOut(members, item.links);
  }
  if (item === root) return;
  const time = item.time ? textWidth(item.time) + PADDING : 0;
  const text = Math.max(textWidth(shorten(heading(item)), "600 13px") + time, textWidth(item.summary));
  item.footer = item.inside && item.carried.size ? `↻ carries ${listOf([...item.carried], 3)}` : "";
  item.width = 2 * PADDING + Math.max(text, item.inside?.width ?? 0, textWidth(item.footer));
  item.height = HEAD + (item.inside ? item.inside.height + PADDING + 4 : 0) + (item.footer ? CARRIED_LINE : 0);
}

function isRelated(edge) {
  const { selected } = state;
  if (!selected) return false;
  return selected.spans ? edge.buffer === selected : contains(selected, edge.from) !== contains(selected, edge.to);
}

function drawLink({ from, to, stops, edges, label, isFlow }) {
  const port = (box, stop) => {
    const reach = Math.max(0, box.width / 2 - 2 * PADDING);
    return box.x + box.anchor + Math.max(-reach, Math.min(reach, stop.x - box.x - box.anchor));
  };
  let [x, y] = [port(from, stops[0]), from.bottom];
  let path = `M${x},${from.y + from.height} V${y}`;
  const curveTo = (nextX, nextY) => {
    path += ` C${x},${(y + nextY) / 2} ${nextX},${(y + nextY) / 2} ${nextX},${nextY}`;
    [x, y] = [nextX, nextY];
  };
  for (const stop of stops) {
    if (stop.level % 2) curveTo(stop.x, (stop.y + stop.bottom) / 2);
    else {
      curveTo(stop.x, stop.y);
      curveTo(stop.x, stop.bottom);
    }
  }
  curveTo(port(to, stops.at(-1)), to.y - 5);
  const reasons = edges.map((edge) => {
    const reason = edge.via ? `waits for ${edge.via.name}` : edge.words.join(edge.buffer?.name ?? "");
    return `${edge.from.name} → ${edge.to.name}: ${reason}`;
  });
  return svg("g", { class: `edge ${isFlow ? "" : "order"} ${edges.some(isRelated) ? "related" : ""}` },
    svg("title", {}, [...new Set(reasons)].join("\n")),
    svg("path", { d: `${path} v4` }),
    svg("text", { class: "note", x: stops[0].x + 6, y: (stops[0].y + stops[0].bottom) / 2 + 3 }, label));
}

const drawInside = (group, x, y) =>
  svg("g", { transform: `translate(${x},${y})` }, group.links.map(drawLink), shownMembers(group).map((item) => item.element));

/** Draws `item`, whose members are drawn. */
function drawItem(item, related) {
  const { width, height, inside } = item;
  const classes = ["item", kindOf(item), inside && "open", item === state.selected && "selected"];
  classes.push(!inside && related.some((other) => contains(item, other)) && "related");
  const head = svg("g", { class: classes.filter(Boolean).join(" "), onclick: () => toggle(item) },
    svg("title", {}, item.path),
    svg("rect", { class: "box", width, height, rx: 8 }),
    svg("text", { class: "name", x: PADDING, y: 18 }, shorten(heading(item))),
    svg("text", { class: "note", x: PADDING, y: 33 }, item.summary),
    item.time && svg("text", { class: "time", x: width - PADDING, y: 18 }, item.time),
    item.time && !inside && svg("rect", { class: "heat", x: PADDING, y: 37.5, width: item.share * (width - 2 * PADDING), height: 3 }),
    item.footer && svg("text", { class: "carried", x: PADDING, y: height - 11 }, item.footer));
  item.element = svg("g", { transform: `translate(${item.x},${item.y})` },
    head, inside && drawInside(item, (width - inside.width) / 2, HEAD + 4));
}

function graphView() {
  shareOutEdges();
  const innermostFirst = visibleItems().reverse();
  [...innermostFirst, root].forEach(measure);
  if (!root.inside) return html("p", { class: "lane muted" }, "This plan has no nodes.");
  const related = state.selected?.spans
    ? usersOf(state.selected)
    : plan.edges.filter(isRelated).map((edge) => (contains(state.selected, edge.from) ? edge.to : edge.from));
  for (const item of innermostFirst) drawItem(item, related);
  const [width, height] = [root.inside.width + 4 * PADDING, root.inside.height + 4 * PADDING];
  const zoom = state.zoom ?? Math.max(LEAST_AUTOMATIC_ZOOM, Math.min(1, (byId("view").offsetWidth - SCROLL_BAR) / width));
  state.shown = { zoom, width, height };
  const arrow = svg("marker", { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 7, markerHeight: 7, refX: 6, refY: 3.5, orient: "auto" },
    svg("path", { d: "M0,0 L7,3.5 L0,7 Z" }));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, width: width * zoom, height: height * zoom },
    arrow, drawInside(root, 2 * PADDING, 2 * PADDING));
}

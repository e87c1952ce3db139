// The side panel: what is selected, what was searched for, or an overview.

const MOST_LISTED = 200;

const itemLink = (item) => html("span", { class: "link", onclick: () => reveal(item) }, item.path);
const bufferLink = (buffer) => html("span", { class: "link buffer", onclick: () => select(buffer) }, buffer.name);
const binds = (binding, buffer) => binding.buffers.some((index) => plan.buffers[index] === buffer);
const usersOf = (buffer) => plan.items.filter((item) => item.bindings.some((binding) => binds(binding, buffer)));

function section(title, things, line) {
  const rest = things.length - MOST_LISTED;
  const lines = things.slice(0, MOST_LISTED).map((thing) => html("li", {}, line(thing)));
  return things.length > 0 && [html("h3", {}, title), html("ul", {}, lines, rest > 0 && html("li", {}, `${rest} more`))];
}

/** The `edges` by their node at `end`, each with its reasons. */
function neighbours(title, edges, end) {
  const reason = (edge) =>
    html("div", {}, edge.words[0], edge.buffer && bufferLink(edge.buffer), edge.words[1], isCarried(edge) && " in an earlier iteration");
  const distinct = (own) => [...new Map(own.map(reason).map((line) => [line.textContent, line])).values()];
  return section(title, [...Map.groupBy(edges, (edge) => edge[end])], ([other, own]) => [itemLink(other), distinct(own)]);
}

function slowest(group) {
  const timed = plan.items.filter((item) => item.time && !isGroup(item) && contains(group, item));
  timed.sort((a, b) => b.share - a.share);
  return section("Slowest nodes", timed.slice(0, 8), (item) =>
    [html("span", { class: "figure" }, `${item.time}, ${percent(item.share)}`), itemLink(item)]);
}

function itemDetails(item) {
  const crosses = (inner, outer) => contains(item, inner) && !(isGroup(item) && contains(item, outer));
  const bound = ({ verb, name, buffers }) =>
    [`${verb} ${name}`, html("div", {}, buffers.map((index, at) => [at > 0 && " or ", bufferLink(plan.buffers[index])]))];
  return [
    html("h2", {}, item.path),
    html("p", { class: "muted" }, item.summary),
    item.time && html("p", {}, `${item.time}, ${percent(item.share)} of the run`),
    kindOf(item) === "culled" && html("p", {}, "Nothing can see what it writes, so it never runs."),
    isGroup(item) && slowest(item),
    section("Its dispatch", item.notes, (note) => note),
    section("Bindings", item.bindings, bound),
    neighbours("It comes after", plan.edges.filter((edge) => crosses(edge.to, edge.from)), "from"),
    neighbours("These come after it", plan.edges.filter((edge) => crosses(edge.from, edge.to)), "to"),
    item.source !== null && [html("h3", {}, "WGSL"), html("pre", {}, plan.sources[item.source].trim())],
  ];
}

function bufferDetails(buffer) {
  const homes = new Set(buffer.spans.map((span) => span.scratch).filter((scratch) => scratch !== null));
  const sharers = plan.buffers.filter((other) => other !== buffer && other.spans.some((span) => homes.has(span.scratch)));
  const use = (item) =>
    item.bindings.filter((binding) => binds(binding, buffer)).map(({ verb, name }) => html("div", {}, `${verb} ${name}`));
  return [
    html("h2", {}, buffer.name),
    html("p", { class: "muted" }, buffer.summary),
    section("Used by", usersOf(buffer), (item) => [itemLink(item), use(item)]),
    section("Shares its memory with", sharers, bufferLink),
  ];
}

function searchResults(text) {
  const matches = (name) => name.toLowerCase().includes(text.toLowerCase());
  const sections = [
    section("Nodes and groups", plan.items.filter((item) => matches(item.path)), itemLink),
    section("Buffers", plan.buffers.filter((buffer) => matches(buffer.name)), bufferLink),
  ];
  return sections.some(Boolean) ? sections : html("p", { class: "muted" }, "Nothing has that name.");
}

function overview() {
  const nodes = (kind) => plan.items.filter((item) => !isGroup(item) && kindOf(item) === kind);
  const legend = byId("legend").content.cloneNode(true);
  const merged = nodes("node").filter((item) => item.merged > 0);
  const fates = [["Fused", nodes("fused")], ["Merged", merged], ["Culled", nodes("culled")]];
  return [legend, slowest(root), fates.map(([title, items]) => section(title, items, itemLink))];
}

function detailsView() {
  const [text, { selected }] = [byId("search").value, state];
  if (text) return searchResults(text);
  if (!selected) return overview();
  return selected.spans ? bufferDetails(selected) : itemDetails(selected);
}

// The plan as a tree, what the reader has chosen, and helpers that make elements.
// Names reach the page only as text nodes.

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("plan").textContent);
const root = { members: [], depth: -1, isOpen: true, group: null, index: -1, last: -1 };
/** Without a `zoom`, the graph fits the width of the view. `shown` is how it was last drawn. */
const state = { selected: null, zoom: null, shown: { zoom: 1, width: 1, height: 1 } };

plan.items.forEach((item, index) => {
  const group = item.parent === null ? root : plan.items[item.parent];
  Object.assign(item, { index, last: index, group, depth: group.depth + 1, members: [], isOpen: false });
  group.members.push(item);
});
for (const item of plan.items.toReversed()) item.group.last = Math.max(item.group.last, item.last);
for (const edge of plan.edges) {
  Object.assign(edge, { from: plan.items[edge.from], to: plan.items[edge.to], buffer: plan.buffers[edge.buffer] });
}

const isGroup = (item) => item.members.length > 0;
const contains = (group, item) => group.index <= item.index && item.index <= group.last;
const isCarried = (edge) => edge.from.index >= edge.to.index;
const isHidden = (item) => item.isHelper && !byId("helpers").checked && !(state.selected && contains(item, state.selected));
const shownMembers = (group) => group.members.filter((item) => !isHidden(item));
const canOpen = (item) => shownMembers(item).length > 0;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const heading = (item) => (isGroup(item) ? (item.isOpen ? "▾ " : "▸ ") : "") + item.name;

function kindOf(item) {
  if (item.dispatches === 0 && item.merged === 0) return item.fused > 0 ? "fused" : "culled";
  if (isGroup(item)) return item.isLoop ? "loop" : "group";
  return item.isHelper ? "helper" : "node";
}

/** The items that no closed group hides, each group before its members. */
function visibleItems() {
  const items = [];
  for (let index = 0; index < plan.items.length; index++) {
    const item = plan.items[index];
    if (!isHidden(item)) items.push(item);
    if (!item.isOpen) index = item.last;
  }
  return items;
}

function append(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => append(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  append(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

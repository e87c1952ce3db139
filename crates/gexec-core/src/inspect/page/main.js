// Draws the page, and again after each choice.

/** Groups open by themselves while no more items than this show. */
const COMFORTABLE_ITEMS = 24;
/** Browsers crash on elements that are nested thousands deep. */
const DEEPEST_OPENED = 100;
const VIEWS = { "#graph": graphView, "#nodes": nodesView, "#memory": memoryView };

function drawDetails() {
  byId("details").replaceChildren(html("div", {}, detailsView()));
}

function draw() {
  const tab = Object.hasOwn(VIEWS, location.hash) ? location.hash : "#graph";
  for (const link of byId("tabs").children) link.classList.toggle("current", link.hash === tab);
  byId("graph-tools").hidden = tab !== "#graph";
  byId("view").replaceChildren(VIEWS[tab]());
  drawDetails();
}

function select(thing) {
  state.selected = thing;
  byId("search").value = "";
  draw();
  byId("details").scrollTop = 0;
}

/** Opens or closes `item`, and keeps its head where the reader clicked it. */
function toggle(item) {
  const top = () => item.element.getBoundingClientRect().top;
  const before = top();
  item.isOpen = isGroup(item) && !item.isOpen;
  select(item);
  byId("view").scrollBy(0, top() - before);
}

function reveal(item) {
  for (let group = item.group; group; group = group.group) group.isOpen = group.depth < DEEPEST_OPENED;
  select(item);
  item.element?.scrollIntoView({ block: "center", inline: "center" });
}

function openTo(depth) {
  for (const item of plan.items) item.isOpen = isGroup(item) && item.depth < depth;
}

function comfortableDepth() {
  const levels = Map.groupBy(plan.items.filter((item) => !isHidden(item)), (item) => item.depth);
  let [depth, shown] = [0, levels.get(0)?.length];
  // If the plan is one group, that group is opened, however many members it has.
  const fits = (next) => shown + (shown === depth + 1 ? 1 : next.length) <= COMFORTABLE_ITEMS;
  while (levels.has(depth + 1) && fits(levels.get(depth + 1))) shown += levels.get(++depth).length;
  return depth;
}

function zoomToFit() {
  const { clientWidth, clientHeight } = byId("view");
  state.zoom = Math.min(1, clientWidth / state.shown.width, clientHeight / state.shown.height);
}

const actions = {
  "open-all": () => openTo(DEEPEST_OPENED),
  "close-all": () => openTo(0),
  "zoom-in": () => (state.zoom = state.shown.zoom * 1.25),
  "zoom-out": () => (state.zoom = state.shown.zoom / 1.25),
  "zoom-fit": zoomToFit,
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = () => {
    action();
    draw();
  };
}
byId("helpers").onchange = byId("implied").onchange = window.onhashchange = draw;
byId("search").oninput = drawDetails;
byId("view").onclick = (event) => event.target.matches("main, main > svg") && select(null);
document.onkeydown = (event) => event.key === "Escape" && select(null);

byId("headlines").append(...plan.headlines.map((line) => html("li", {}, line)));
openTo(Math.min(plan.depth ?? comfortableDepth(), DEEPEST_OPENED));
draw();

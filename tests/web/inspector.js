// Uses the inspector's pages as a reader would. `inspector_pages.rs` writes them.

import { Page } from "./page.js";

const BOXES = "svg .item .name";
const ROWS = "tbody td:first-child";
const TITLE = "#details h2";
const TABS = ["Graph", "Nodes", "Memory"];
const ALL_NAMES = ["map", "first", "unread", "stage", "sparse", "repeat", "bump", "third", "last", "back"];
const OUTER_NAMES = ["map", "first", "unread", "stage", "last", "back"];

function assert(condition, claim) {
  if (!condition) throw new Error(`expected that ${claim}`);
}

function assertEqual(found, expected) {
  [found, expected] = [found, expected].map((value) => JSON.stringify(value));
  assert(found === expected, `${found} is ${expected}`);
}

function assertDetails(page, ...parts) {
  const [text] = page.texts("#details");
  for (const part of parts) assert(text.includes(part), `"${part}" is in "${text}"`);
}

function drawsTheGraph(page) {
  assertEqual(page.texts(BOXES), ALL_NAMES);
  assertEqual([page.texts("svg .fused .name"), page.texts("svg .culled .name")], [["map"], ["unread"]]);
  assert(page.texts("#headlines li").includes("1 fused, 0 merged, 1 culled"), "the headlines count the fates");
  const labels = ["first.output", "fused", "output", "sparse.output", "sparse.output", "third.output"];
  assertEqual(page.texts("svg .edge text").sort(), labels);
  assert(page.all("svg .edge path").every((path) => path.getTotalLength() > 10), "the edges have a length");

  const boxOf = (name) => page.one(BOXES, name).parentNode.querySelector(".box").getBoundingClientRect();
  const chain = ["map", "first", "sparse", "bump", "third", "last", "back"].map(boxOf);
  assert(chain.every((box) => box.width > 20 && box.height > 20), "the boxes have a size");
  assert(chain.slice(1).every((box, at) => box.top > chain[at].bottom), "each node is below what it reads");
  const [stage, bump] = ["stage", "bump"].map(boxOf);
  assert(stage.left < bump.left && bump.right < stage.right, "a group encloses its members");
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const outer = OUTER_NAMES.map(boxOf);
  assert(outer.every((a) => outer.every((b) => a === b || !overlap(a, b))), "no two boxes overlap");
}

function selects(page) {
  page.click(BOXES, "third");
  assertEqual([page.texts(TITLE), page.texts("svg .selected .name")], [["stage/third"], ["third"]]);
  assert(page.texts("svg .item.related .name").includes("last"), "its consumer is highlighted");
  assertDetails(page, "reads input", "It comes after", "stage/repeat/bump", "output[i] = input[i];");
  page.click("#details .link.buffer", "stage/third.output");
  assertDetails(page, "400 B, transient", "Used by", "Shares its memory with", "first.output");
  page.click("#details .link", "last");
  assertEqual(page.texts(TITLE), ["last"]);
  page.press("Escape");
  assertEqual(page.all(".selected").length, 0);
  assertDetails(page, "Reading the graph");
  page.click(BOXES, "unread");
  assertDetails(page, "it never runs");
  page.click("#view");
  assertEqual(page.texts(TITLE), []);
}

function opensAndClosesGroups(page) {
  page.click(BOXES, "stage");
  assertEqual(page.texts(BOXES), OUTER_NAMES);
  page.click(BOXES, "stage");
  assertEqual(page.texts(BOXES), ALL_NAMES);
  page.click("#close-all");
  assertEqual(page.texts(BOXES), OUTER_NAMES);
  page.click("#open-all");
  assertEqual(page.texts(BOXES), ALL_NAMES);
}

function searches(page) {
  page.click("#close-all");
  page.search("THIRD");
  assertEqual(page.texts("#details .link"), ["stage/third", "stage/third.output"]);
  page.search("abacus");
  assertDetails(page, "Nothing has that name.");
  page.search("bump");
  page.click("#details .link", "stage/repeat/bump");
  assertEqual([page.texts("svg .selected .name"), page.one("#search").value], [["bump"], ""]);
}

function switchesAndZooms(page) {
  const edges = page.all("svg .edge").length;
  page.click("#implied");
  assert(page.all("svg .edge").length > edges, "implied edges appear");
  assertEqual(page.all("svg .helper").length, 0);
  page.click("#helpers");
  assert(page.all("svg .helper").length > 0, "the nodes that gexec added appear");

  const size = () => page.one("#view svg").getBoundingClientRect();
  const { width } = size();
  page.click("#zoom-in");
  assert(size().width > 1.2 * width, "zooming in enlarges the graph");
  page.click("#zoom-out");
  assert(Math.abs(size().width - width) < 1, "zooming out undoes that");
  page.click("#zoom-fit");
  assert(size().height <= page.one("#view").clientHeight + 1, "the whole graph fits");
}

async function drawsTheTables(page) {
  await page.showTab("Nodes");
  assertEqual(page.texts(ROWS), ALL_NAMES);
  assert(page.one("#graph-tools").offsetWidth === 0, "the graph's tools are hidden");
  page.click(ROWS, "stage");
  assertEqual([page.texts(ROWS), page.texts(TITLE)], [OUTER_NAMES, ["stage"]]);

  await page.showTab("Memory");
  assert(page.all(".span").every((span) => span.offsetWidth > 10), "the spans have a width");
  const laneOf = (name) => page.one(".span", name).parentNode;
  assert(laneOf("first.output") === laneOf("third.output"), "transients that share memory share a lane");
  page.click(".span", "third.output");
  assertEqual([page.texts(TITLE), page.texts(".span.selected")], [["stage/third.output"], ["third.output"]]);
}

async function showsTimesOnlyWithAProfile(page, name) {
  const hasProfile = name === "profiled";
  // The fused map and the culled node have no time.
  assertEqual(page.all("svg .time").length, hasProfile ? ALL_NAMES.length - 2 : 0);
  assertEqual(page.texts("#details h3").includes("Slowest nodes"), hasProfile);
  page.click(BOXES, "first");
  assertEqual(page.texts("#details")[0].includes("% of the run"), hasProfile);
  await page.showTab("Nodes");
  assertEqual(page.texts("th").filter(Boolean), hasProfile ? ["Node", "Time", "Share"] : ["Node"]);
}

function tellsWhatSharesADispatch(page) {
  assertEqual(page.texts(BOXES), ALL_NAMES);
  assertDetails(page, "Merged");
  page.click(BOXES, "last");
  assertDetails(page, "Its dispatch", "item by item");
  page.click("#details .link.buffer", "stage/third.output");
  assertDetails(page, "400 B, never stored");
}

function startsFolded(page) {
  assertEqual(page.texts(BOXES), OUTER_NAMES);
}

async function showsEveryItemInEveryTab(page) {
  page.click("#helpers");
  page.click("#open-all");
  page.search("/");
  const paths = page.texts("#details .link");
  assert(paths.length > 10, "a stock pipeline has many nodes and buffers");
  for (const tab of TABS) {
    await page.showTab(tab);
    for (const path of paths) {
      page.search(path);
      page.click("#details .link", path);
      assertEqual(page.texts(TITLE), [path]);
    }
  }
}

async function saysThatItIsEmpty(page) {
  assertEqual(page.texts("#view"), ["This plan has no nodes."]);
  for (const tab of TABS) {
    await page.showTab(tab);
    for (const control of ["#open-all", "#helpers", "#zoom-in", "#zoom-fit"]) page.click(control);
    assertEqual(page.all(".item, tbody tr, .span").length, 0);
  }
}

async function opensOnlyPartOfADeepPlan(page) {
  page.click("#open-all");
  assertEqual(page.all(BOXES).length, 101);
  page.search("copy");
  page.click("#details .link");
  assertDetails(page, "level/copy", "output[i] = input[i];");
  await page.showTab("Nodes");
  assertEqual(page.all(ROWS).length, 101);
}

async function keepsNamesAsText(page) {
  const { group, node, buffer } = await (await fetch("markup.json")).json();
  const assertNoMarkup = () => assertEqual(page.all("img, b, [onload], [onerror]").length, 0);
  assertEqual(page.texts(BOXES), [group, "repeat", node]);
  page.click(BOXES, node);
  assertEqual(page.texts(TITLE), [`${group}/repeat/${node}`]);
  assert(page.texts("#details pre")[0].endsWith(`// ${node}`), "the WGSL is shown as it was written");
  assertNoMarkup();
  await page.showTab("Nodes");
  assertEqual(page.texts(ROWS), [group, "repeat", node]);
  page.search("<b>");
  assertEqual(page.texts("#details .link"), [buffer]);
  assertNoMarkup();
  await page.showTab("Memory");
  page.click(".span", buffer);
  assertEqual(page.texts(TITLE), [buffer]);
  assertNoMarkup();
}

const SAMPLE_CHECKS = [
  drawsTheGraph, selects, opensAndClosesGroups, searches, switchesAndZooms, drawsTheTables, showsTimesOnlyWithAProfile,
];
const CHECKS_BY_PAGE = {
  plain: SAMPLE_CHECKS,
  profiled: SAMPLE_CHECKS,
  merged: [tellsWhatSharesADispatch, opensAndClosesGroups, searches],
  folded: [startsFolded],
  stock: [showsEveryItemInEveryTab],
  empty: [saysThatItIsEmpty],
  deep: [opensOnlyPartOfADeepPlan],
  markup: [keepsNamesAsText],
};

/** Gives what went wrong in `check` on a fresh copy of the page, if anything. */
async function problemOf(check, name) {
  const page = await Page.open(name);
  try {
    page.assertSound();
    await check(page, name);
    page.assertSound();
  } catch (error) {
    return String(error);
  } finally {
    page.frame.remove();
  }
}

export async function run(report) {
  for (const [name, checks] of Object.entries(CHECKS_BY_PAGE)) {
    for (const check of checks) await report(`the ${name} page ${check.name}`, await problemOf(check, name));
  }
}

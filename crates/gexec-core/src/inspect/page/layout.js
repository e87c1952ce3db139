// Lays out one acyclic graph in layers from top to bottom, after Sugiyama, Tagawa and Toda.
//
// Boxes have a `width` and a `height`, and come in an order in which all links lead forwards.
// Links have `from`, `to` and a `labelWidth`. Boxes get `x` and `y` of their top left corner, and
// links get `stops`, the places in the layers between their ends; the first holds the label.

const GAP = 18;
const LABEL_LAYER = 34;
const TALLEST_LABEL_LAYER = 140;
const SWEEPS = 8;

function layOut(boxes, links) {
  const layers = assignLayers(boxes, links);
  orderLayers(layers);
  placeLayers(layers);
  const all = layers.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x), Infinity);
  let [width, y] = [0, 0];
  layers.forEach((layer, level) => {
    // Many links need more room to fan out.
    const forLinks = level % 2 ? Math.min(LABEL_LAYER + 9 * (layer.length - 1), TALLEST_LABEL_LAYER) : 0;
    const height = layer.reduce((most, box) => Math.max(most, box.height), forLinks);
    for (const box of layer) {
      Object.assign(box, { x: box.x - left, y, bottom: y + height });
      width = Math.max(width, box.x + box.width);
    }
    y += height;
  });
  return { width, height: y };
}

/** Boxes take the even layers, and links have a stop in every layer that they pass. */
function assignLayers(boxes, links) {
  for (const box of boxes) Object.assign(box, { level: 0, above: [], below: [], anchor: box.width / 2 });
  const into = Map.groupBy(links, (link) => link.to);
  const outOf = Map.groupBy(links, (link) => link.from);
  for (const box of boxes) {
    for (const link of into.get(box) ?? []) box.level = Math.max(box.level, link.from.level + 2);
  }
  // A box with no incoming link stands just above its first consumer.
  for (const box of boxes.filter((box) => !into.has(box) && outOf.has(box))) {
    box.level = outOf.get(box).reduce((least, link) => Math.min(least, link.to.level - 2), Infinity);
  }
  const layers = [];
  const add = (box) => (layers[box.level] ??= []).push(box);
  boxes.forEach(add);
  for (const link of links) {
    link.stops = [];
    for (let level = link.from.level + 1; level < link.to.level; level++) {
      const width = link.stops.length ? 0 : link.labelWidth;
      link.stops.push({ level, width, height: 0, anchor: 0, above: [], below: [] });
    }
    link.stops.forEach(add);
    [link.from, ...link.stops, link.to].reduce((upper, lower) => {
      upper.below.push(lower);
      lower.above.push(upper);
      return lower;
    });
  }
  return Array.from(layers, (layer) => layer ?? []);
}

const mean = (boxes, value) => boxes.reduce((sum, box) => sum + value(box), 0) / boxes.length;

/** Calls `visit` with each layer and the side of its neighbours, down and up in turn. */
function sweep(layers, visit) {
  for (let turn = 0; turn <= SWEEPS; turn++) {
    for (const layer of turn % 2 ? layers.toReversed() : layers) visit(layer, turn % 2 ? "below" : "above");
  }
}

/** Sorting each layer by its neighbours' mean place removes most crossings. */
function orderLayers(layers) {
  const number = (layer) => layer.forEach((box, place) => (box.place = (place + 0.5) / layer.length));
  layers.forEach(number);
  sweep(layers, (layer, side) => {
    for (const box of layer) if (box[side].length) box.place = mean(box[side], (other) => other.place);
    number(layer.sort((a, b) => a.place - b.place));
  });
}

/** Moves each box towards its neighbours. Boxes that would overlap move as one block. */
function placeLayers(layers) {
  for (const box of layers.flat()) box.x = -box.anchor;
  sweep(layers, (layer, side) => {
    const blocks = [];
    let offset = 0;
    for (const box of layer) {
      const wanted = box[side].length ? mean(box[side], (other) => other.x + other.anchor) - box.anchor : box.x;
      box.offset = offset;
      offset += box.width + GAP;
      let block = { boxes: [box], shift: wanted - box.offset };
      while (blocks.length && blocks.at(-1).shift > block.shift) {
        const left = blocks.pop();
        const boxes = left.boxes.concat(block.boxes);
        block = { boxes, shift: (left.shift * left.boxes.length + block.shift * block.boxes.length) / boxes.length };
      }
      blocks.push(block);
    }
    for (const { boxes, shift } of blocks) for (const box of boxes) box.x = box.offset + shift;
  });
}

/** The links that no path through other links implies. */
function essential(boxes, links) {
  const into = Map.groupBy(links, (link) => link.to);
  const kept = [];
  boxes.forEach((box, place) => {
    Object.assign(box, { bit: 1n << BigInt(place), ancestors: 0n });
    for (const link of (into.get(box) ?? []).sort((a, b) => (a.from.bit < b.from.bit ? 1 : -1))) {
      if (!(box.ancestors & link.from.bit)) kept.push(link);
      box.ancestors |= link.from.ancestors | link.from.bit;
    }
  });
  return kept;
}

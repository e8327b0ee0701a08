// Tiles, cubes and enclosures. A square of the table is one unit.

import { svg } from "/static/kit.js";
import { boxOf, EAST, keyOf, middleOf, neighbours, squaresOf } from "./layout.js";

/** @import { Child, Props } from "/static/kit.js" */
/** @import { Cell, Enclosure, Placement } from "./layout.js" */

/**
 * A sun, waves, a mountain and a clover. White matches nothing, so it is blank.
 * @type {Record<string, string>}
 */
const EMBLEMS = {
  R: "M.5 .27a.23 .23 0 1 0 .001 0z",
  B: "M.22 .33q.14-.13 .28 0t.28 0v.12q-.14 .13-.28 0t-.28 0zM.22 .56q.14-.13 .28 0t.28 0v.12q-.14 .13-.28 0t-.28 0z",
  Y: "M.5 .24l.27 .48h-.54z",
  G: "M.42 .42a.115 .115 0 1 1 .16 0a.115 .115 0 1 1 0 .16a.115 .115 0 1 1-.16 0a.115 .115 0 1 1 0-.16z",
};

const ICONS = {
  rotate: "M19 12a7 7 0 1 1-2.6-5.4M17.5 2.5v4.5H13",
  previous: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  closer: "M12 6v12M6 12h12",
  further: "M6 12h12",
  fit: "M5 9.5V5h4.5M14.5 5H19v4.5M19 14.5V19h-4.5M9.5 19H5v-4.5",
  pile: "M4 5h16v4H4zM4 13h16M4 17h16",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const props = { class: "kk-icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", props, svg("path", { d: ICONS[name] }));
}

/** The table's grid, and the stripes and spots that tell the owners apart without colour. */
export function patterns() {
  /** @type {(id: string, size: number, d: string) => SVGElement} */
  const pattern = (id, size, d) =>
    svg(
      "pattern",
      { id, width: size, height: size, patternUnits: "userSpaceOnUse" },
      svg("path", { class: id, d }),
    );
  return svg(
    "defs",
    {},
    pattern("kk-grid", 1, "M0 0h1v1h-1z"),
    pattern("kk-weave-0", 0.5, "M-.1 .1l.2-.2M0 .5l.5-.5M.4 .6l.2-.2"),
    pattern("kk-weave-1", 0.5, "M.25 .19a.06 .06 0 1 0 .001 0z"),
  );
}

/**
 * The rounded outline of a tile, grown on each side.
 * @param {Placement} placement
 * @param {string} name Its class.
 */
export function rim(placement, name, grown = -0.035) {
  const { left, top, right, bottom } = boxOf(squaresOf(placement));
  const [width, height] = [right - left + 2 * grown, bottom - top + 2 * grown];
  const [x, y, rx] = [left - grown, top - grown, 0.15 + grown];
  return svg("rect", { class: name, x, y, width, height, rx });
}

/**
 * @param {Placement} placement
 * @param {Props} [props]
 * @param {Child} [more]
 */
export function tile(placement, props = {}, more = null) {
  const east = placement.direction === EAST;
  const last = placement.tile.length - 1;
  const squares = squaresOf(placement).map(({ x, y, colour }, n) => {
    // Each face runs a little under the next, so that no seam shows. The rim hides the corners.
    const [from, length] = [n ? 0 : 0.06, (n === last ? 0.94 : 1.02) - (n ? 0 : 0.06)];
    const face = east
      ? { x: from, y: 0.06, width: length, height: 0.88 }
      : { x: 0.06, y: from, width: 0.88, height: length };
    return svg(
      "g",
      { class: `kk-${colour}`, transform: `translate(${x} ${y})` },
      svg("rect", face),
      colour in EMBLEMS && svg("path", { d: EMBLEMS[colour] }),
    );
  });
  const [under, over] = [rim(placement, "kk-side"), rim(placement, "kk-rim")];
  return svg("g", props, more, under, squares, rim(placement, "kk-sheen", -0.09), over);
}

/**
 * A tile by itself, as in a hand.
 * @param {string} spelling
 * @param {string} [label] Left out where its button has one.
 */
export function looseTile(spelling, label) {
  const named = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  const props = { class: "kk-loose", viewBox: `0 0 ${spelling.length} 1.1`, ...named };
  const style = { "--squares": spelling.length };
  return svg("svg", { ...props, style }, tile({ tile: spelling, x: 0, y: 0, direction: EAST }));
}

/**
 * It fills the unit square. Its top has its owner's stripe or spot.
 * @param {number} owner
 * @param {Props} [props]
 */
export function cube(owner, props = {}) {
  const mark = owner ? "M.5 .23a.13 .075 0 1 0 .001 0z" : "M.36 .19l.07-.04 .28 .24-.07 .04z";
  return svg(
    "g",
    { ...props, class: `kk-cube kk-seat-${owner}` },
    svg("path", { class: "kk-body", d: "M.5 .08l.37 .21v.42l-.37 .21-.37-.21v-.42z" }),
    svg("path", { class: "kk-lit", d: "M.5 .08l.37 .21-.37 .21-.37-.21z" }),
    svg("path", { class: "kk-shade", d: "M.87 .29v.42l-.37 .21v-.42z" }),
    svg("path", { class: "kk-mark", d: mark }),
  );
}

/** @param {Cell[]} cells */
export const area = (cells) => cells.map(({ x, y }) => `M${x} ${y}h1v1h-1z`).join("");

/** @param {Cell[]} cells */
export function border(cells) {
  const inside = new Set(cells.map(keyOf));
  /** @param {Cell} cell */
  const edges = (cell) => {
    const { x, y } = cell;
    const sides = [`M${x} ${y}h1`, `M${x + 1} ${y}v1`, `M${x} ${y + 1}h1`, `M${x} ${y}v1`];
    return neighbours(cell).map((next, side) => (inside.has(keyOf(next)) ? "" : sides[side]));
  };
  return cells.flatMap(edges).join("");
}

/**
 * @param {Enclosure} enclosure
 * @param {Props} props
 * @param {string} text Its tooltip.
 * @param {string} [letter] Stands in place of the cube.
 */
export function patch({ owner, cells }, props, text, letter) {
  const middle = middleOf(boxOf(cells));
  /** @param {Cell} cell */
  const away = ({ x, y }) => Math.hypot(x + 0.5 - middle.x, y + 0.5 - middle.y);
  const { x, y } = cells.reduce((a, b) => (away(b) < away(a) ? b : a));
  const [d, transform] = [area(cells), `translate(${x} ${y})`];
  const badge = { class: "kk-letter", transform: `translate(${x + 0.5} ${y + 0.5}) scale(.04)` };
  return svg(
    "g",
    {
      ...props,
      class: `kk-patch kk-seat-${owner}`,
      "data-owner": owner,
      "data-size": cells.length,
    },
    svg("title", {}, text),
    svg("path", { class: "kk-tint", d }),
    svg("path", { d, fill: `url(#kk-weave-${owner})` }),
    letter
      ? svg("g", badge, svg("circle", { r: 11 }), svg("text", { y: 5.5 }, letter))
      : cube(owner, { transform }),
  );
}

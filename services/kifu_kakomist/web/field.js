// The table in SVG: what lies on it, and what the ghost would do there.

import { html, redraw, svg } from "/static/kit.js";
import { area, border, patch, patterns, rim, tile } from "./art.js";
import { centreOf, keyOf } from "./layout.js";

/** @import { Place } from "./history.js" */
/** @import { Contact, Enclosure, Placement, Scene } from "./layout.js" */
/** @import { Turn } from "./turn.js" */
/** @import { Words } from "./words.js" */

/** Further than the camera can see from the longest row of tiles. */
const EXTENT = 1600;
const EVERYWHERE = `M-${EXTENT} -${EXTENT}H${EXTENT}V${EXTENT}H-${EXTENT}z`;

/** @param {number} index */
export const letterOf = (index) => String.fromCharCode(65 + index);

export class Field {
  #patches = svg("g");
  #foretold = svg("g", { class: "kk-foretold" });
  #tiles = svg("g");
  #berths = svg("g", { class: "kk-berths" });
  #spots = svg("g");
  #ghost = svg("g");
  #pointed = svg("g", { class: "kk-pointed" });
  world = svg(
    "g",
    { class: "kk-world" },
    svg("path", { d: EVERYWHERE, fill: "url(#kk-grid)" }),
    [this.#patches, this.#berths, this.#foretold, this.#tiles, this.#spots, this.#ghost],
    this.#pointed,
  );
  /** @type {Turn["fits"] | undefined} */
  #fitsDrawn;
  #words;

  /** @param {Words} words */
  constructor(words) {
    this.#words = words;
    const props = { class: "kk-field", tabindex: 0, role: "application" };
    this.element = html(
      "div",
      { ...props, "aria-label": words.table, "aria-describedby": "kk-keys" },
      svg("svg", {}, patterns(), this.world),
    );
  }

  /**
   * @param {Scene} scene
   * @param {boolean} sending Whether the last tile is still on its way to the server.
   */
  showPosition({ view, names }, sending) {
    const last = view.placed.at(-1);
    const tiles = view.placed.map((laid, n) => {
      const props = { key: n, class: laid === last ? "kk-tile kk-newest" : "kk-tile" };
      return tile(laid, props, svg("title", {}, this.#words.tile(laid.tile)));
    });
    redraw(
      this.#tiles,
      tiles,
      last && rim(last, "kk-halo", 0.07),
      last && rim(last, "kk-last", 0.07),
    );
    this.#tiles.classList.toggle("kk-sending", sending);
    redraw(
      this.#patches,
      view.enclosures.map((enclosure) => this.#patch(enclosure, names)),
    );
  }

  /**
   * @param {Turn | null} turn
   * @param {string[]} names
   */
  showTurn(turn, names) {
    const fits = turn?.choosing || !turn?.layout.placed.length ? undefined : turn.fits;
    if (fits !== this.#fitsDrawn) {
      redraw(
        this.#berths,
        fits?.map((fit) => rim(fit, "kk-berth", -0.1)),
      );
      redraw(this.#spots, fits?.map(spot));
      this.#fitsDrawn = fits;
    }
    const { whole, parts = [] } = turn?.effect ?? {};
    redraw(
      this.#foretold,
      whole && svg("path", { class: "kk-cleared", d: area(whole.cells) }),
      parts.map((part, n) => this.#patch(part, names, turn?.choosing ? letterOf(n) : "")),
    );
    redraw(this.#ghost, turn && ghostOf(turn));
    this.element.dataset.ghost = turn?.ghost ? (turn.fault?.cause ?? "fits") : "";
  }

  /**
   * Dims all the table but one place.
   * @param {Place | null} place
   */
  showPlace(place) {
    if (!place) return redraw(this.#pointed);
    const d = EVERYWHERE + area(place.enclosures.flat());
    redraw(
      this.#pointed,
      svg("path", { class: "kk-veil", d }),
      place.enclosures.map((cells) => svg("path", { class: "kk-edge", d: border(cells) })),
      tile(place.tile),
      rim(place.tile, "kk-edge", 0.07),
    );
  }

  /**
   * @param {Enclosure} enclosure
   * @param {string[]} names
   * @param {string} [letter]
   */
  #patch(enclosure, names, letter) {
    const { owner, cells } = enclosure;
    const text = this.#words.enclosure(names[owner], cells.length);
    return patch(enclosure, { key: keyOf(cells[0]) }, text, letter);
  }
}

/** @param {Placement} fit */
function spot(fit) {
  const { x, y } = centreOf(fit);
  return svg("circle", { class: "kk-spot", cx: x, cy: y, r: 0.17 });
}

/** @param {Turn} turn */
function ghostOf({ ghost, kept, fault, layout }) {
  if (!ghost) return null;
  return [
    fault && kept && tile(kept, { key: "kept", class: "kk-kept" }, rim(kept, "kk-edge", 0.04)),
    tile(ghost, { class: `kk-ghost ${fault ? "kk-misfit" : "kk-fit"}` }),
    rim(ghost, fault ? "kk-edge kk-misfit" : "kk-edge", 0.04),
    fault
      ? svg("path", { class: "kk-blame", d: border(fault.cells) })
      : layout.matches(ghost).map(link),
  ];
}

/**
 * A clasp on the edge where two colours meet.
 * @param {Contact} contact
 */
function link({ from, to }) {
  const transform = `translate(${(from.x + to.x + 1) / 2} ${(from.y + to.y + 1) / 2})`;
  return svg("path", {
    key: "link",
    class: "kk-link",
    transform,
    d: "M0-.22l.22 .22-.22 .22-.22-.22z",
  });
}

// The history on the board: its tiles as pictures, and the place that each line speaks of.

import { html } from "/static/kit.js";
import { looseTile } from "./art.js";
import { WORDS } from "./words.js";

/** @import { Cell, Placement } from "./layout.js" */
/** @typedef {{tile: Placement, enclosures: Cell[][]}} Place */
/** @typedef {{rows: (Cell & {length: number})[]}} Patch */

// The presenter writes for a terminal, whose board has letters and coordinates. This one has neither.
const WRITTEN_TILE = /\b([RBYGW]{2,6}\b(?:[,.、]|×\d+)?)/;
const WRITTEN_PLACE = /(?: (?:east from|south from|at) )?\(-?\d+, -?\d+\)(?:から[東南]向きに|の)?/g;

/**
 * @param {string} text
 * @param {{language: import("/static/contract.js").Language}} context
 */
export function illustrate(text, { language }) {
  const pieces = text.replace(WRITTEN_PLACE, "").split(WRITTEN_TILE);
  return pieces.map((piece, at) => {
    if (at % 2 === 0) return piece;
    // A comma or a count stays on its tile's line.
    const [tile, after] = piece.split(/\b(?=\W)/, 2);
    const picture = looseTile(tile, WORDS[language].tile(tile));
    return html("span", { class: "kk-inline" }, picture, after);
  });
}

/**
 * The tile that an entry laid, and the enclosures that it made or changed.
 * @param {import("/static/contract.js").Entry | null} entry
 * @returns {Place | null}
 */
export function placeOf(entry) {
  const events = entry?.events ?? [];
  const tile = events.find((event) => event.tilePlaced)?.tilePlaced;
  /** @type {Patch[]} */
  const patches = events.flatMap(
    ({ enclosureMade, enclosureSplit, enclosureShrunk }) =>
      enclosureMade?.enclosure ?? enclosureSplit?.parts ?? enclosureShrunk?.rest ?? [],
  );
  const enclosures = patches.map(({ rows }) =>
    rows.flatMap(({ x, y, length }) => Array.from({ length }, (_, n) => ({ x: x + n, y }))),
  );
  return tile ? { tile, enclosures } : null;
}

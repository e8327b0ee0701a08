// The history on the board: its tiles as pictures, and the place that each line speaks of.

import { html } from "/static/kit.js";
import { codeOf, labelledTile } from "./pieces.js";
import { WORDS } from "./words.js";

/**
 * @typedef {object} Place
 * @property {import("./position.js").Group} [laid]
 * @property {boolean} dice
 * @property {string[]} codes Of tiles that were traded, wherever they are now.
 */

/** A tile as the presenter writes it: `[w2 b3]`, `[b1]` or `[白2 黒3]`. Then any stop or count. */
const WRITTEN_TILE = /(\[(?:[wb白黒]\d ?)+\](?:\.|×\d+)?)/;

/**
 * @param {string} text
 * @param {{language: import("/static/contract.js").Language}} context
 */
export function illustrate(text, { language }) {
  return text.split(WRITTEN_TILE).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const dots = (/** @type {RegExp} */ colour) => Number(colour.exec(piece)?.[1] ?? 0);
    const tile = { white: dots(/[w白](\d)/), black: dots(/[b黒](\d)/) };
    const picture = labelledTile(tile, WORDS[language].tile(tile));
    return html("span", { class: "bossa-inline" }, picture, piece.split("]")[1]);
  });
}

/**
 * @param {import("/static/contract.js").Entry | null} entry
 * @returns {Place}
 */
export function placeOf(entry) {
  /** @type {Place} */
  const place = { dice: false, codes: [] };
  for (const event of entry?.events ?? []) {
    const { groupPlaced, groupStacked, diceRolled, tileDiscarded, tilesExchanged } = event;
    place.laid ??= groupPlaced ?? groupStacked;
    if (diceRolled) place.dice = true;
    if (tileDiscarded) place.codes = [codeOf(tileDiscarded.tile)];
    if (tilesExchanged) place.codes = [tilesExchanged.given, tilesExchanged.taken].map(codeOf);
  }
  return place;
}

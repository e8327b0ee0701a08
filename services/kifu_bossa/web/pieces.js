// Bossa's tiles and dice.

import { html, svg } from "/static/kit.js";

/** @typedef {{white: number, black: number}} Tile */
/** @typedef {"white" | "black"} Colour */

/** @type {Colour[]} By seat. */
export const COLOURS = ["white", "black"];

// Where each count's dots lie among the nine places of a die's face.
const DOTS = ["", "4", "26", "246", "0268", "02468", "023568", "0234568", "01235678", "012345678"];

/**
 * @param {Tile} tile
 * @param {Colour} [counted] The other colour is dimmed.
 */
export function tilePicture(tile, counted) {
  /** @type {(colour: Colour, x: number) => SVGElement} */
  const half = (colour, x) =>
    svg(
      "g",
      { class: `${colour}${counted && counted !== colour ? " idle" : ""}` },
      dots(tile[colour], x),
    );
  return svg(
    "svg",
    { class: "bossa-tile", viewBox: "0 0 80 44", "aria-hidden": true },
    svg("rect", { class: "edge", y: 4, width: 80, height: 40, rx: 7 }),
    svg("rect", { class: "face", width: 80, height: 40, rx: 7 }),
    svg("path", { class: "groove", d: "M40 7v26" }),
    half("white", 20),
    half("black", 60),
  );
}

/**
 * A tile that is not a button, for eyes and for screen readers.
 * @param {Tile} tile
 * @param {string} label
 * @param {string} [name] Its class.
 */
export function labelledTile(tile, label, name) {
  const props = { class: name, role: "img", "aria-label": label, title: label };
  return html("span", props, tilePicture(tile));
}

/**
 * @param {number} count
 * @param {Colour} colour
 */
export function diePicture(count, colour) {
  return svg(
    "svg",
    { class: `cube ${colour}`, viewBox: "0 0 40 44", "aria-hidden": true },
    svg("rect", { class: "edge", y: 4, width: 40, height: 40, rx: 9 }),
    svg("rect", { class: "face", width: 40, height: 40, rx: 9 }),
    dots(count, 20),
  );
}

/**
 * Tiles with the same dots have the same code.
 * @param {Tile} tile
 */
export function codeOf({ white, black }) {
  return `w${white}b${black}`;
}

/**
 * @param {number} count
 * @param {number} middle
 */
function dots(count, middle) {
  return Array.from(DOTS[count], Number).map((place) =>
    svg("circle", {
      cx: middle + ((place % 3) - 1) * 10,
      cy: 10 + Math.floor(place / 3) * 10,
      r: count === 1 ? 5.5 : 4.1,
    }),
  );
}

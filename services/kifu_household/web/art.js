// Suits, playing cards and the die.

import { html, svg } from "/static/kit.js";
import { fieldOf, nameOf, say, sign } from "./words.js";

/** @import { Card, Suit } from "./messages.js" */

const PIPS = {
  SUIT_CLUBS:
    "M12 2a4.8 4.8 0 0 0-4.1 7.3A4.8 4.8 0 1 0 11 16.3C10.8 19 10 20.5 8.5 22h7c-1.5-1.5-2.3-3-2.5-5.7a4.8 4.8 0 1 0 3.1-7A4.8 4.8 0 0 0 12 2z",
  SUIT_SPADES:
    "M12 1.5C9 6.5 3 9.5 3 14a4.4 4.4 0 0 0 8 2.6c-.2 2.4-1 3.9-2.5 5.4h7c-1.5-1.5-2.3-3-2.5-5.4a4.4 4.4 0 0 0 8-2.6c0-4.5-6-7.5-9-12.5z",
  SUIT_HEARTS:
    "M12 21.5C8.5 16.5 2 13.5 2 8.2a5.2 5.2 0 0 1 10-2 5.2 5.2 0 0 1 10 2c0 5.3-6.5 8.3-10 13.3z",
  SUIT_DIAMONDS: "M12 1.5q3.6 6 8.5 10.5-4.9 4.5-8.5 10.5Q8.4 16.5 3.5 12 8.4 7.5 12 1.5z",
};
const FACES = ["A", 2, 3, 4, 5, 6, 7, 8, 9, 10, "J", "Q", "K"];

/** @param {Suit} suit The class that gives an element this suit's colour, as `--suit`. */
export function tint(suit) {
  return `hh-${fieldOf(suit)}`;
}

/** @param {Suit} suit */
export function pip(suit) {
  const props = { class: `hh-pip ${tint(suit)}`, viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", props, svg("path", { d: PIPS[suit] }));
}

/** @param {Suit} suit */
export function suitName(suit) {
  return html("span", { class: "hh-suit" }, pip(suit), nameOf(suit));
}

/**
 * @param {Card} card
 * @param {string} [look]
 */
export function playingCard({ suit, rank, jokers }, look = "") {
  const face = FACES[rank - 1];
  const label = `${sign(suit)}${face}${jokers ? say(", for a joker", "（ジョーカーの代わり）") : ""}`;
  return html(
    "span",
    { class: `hh-card ${tint(suit)} ${look}`, role: "img", "aria-label": label, title: label },
    html("b", {}, face),
    pip(suit),
    jokers > 0 && html("i", {}, "★"),
  );
}

/**
 * @param {number} number
 * @param {string} look
 */
export function die(number, look) {
  const label = say(`The die shows ${number}`, `出目${number}`);
  return svg(
    "svg",
    { class: `hh-die ${look}`, viewBox: "0 0 48 48", role: "img", "aria-label": label },
    svg("path", { d: "M24 2 45 20v11L24 46 3 31V20z" }),
    svg("path", { d: "M24 2 38 29 24 38 10 29zM3 31l7-2m35 2-7-2M24 38v8" }),
    svg("text", { x: 24, y: 30 }, number),
  );
}

/**
 * A row of marks, of which the first `filled` are.
 * @param {number} filled
 * @param {number} all
 * @param {string} look
 */
export function marks(filled, all, look) {
  const each = Array.from({ length: all }, (_, n) => html("i", { class: n < filled && "hh-on" }));
  return html("span", { class: look, "aria-hidden": true }, each);
}

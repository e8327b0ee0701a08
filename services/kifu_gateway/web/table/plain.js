// The board of a game that has none: its view, laid out by shape, and its legal moves.

import { html, redraw } from "../kit.js";
import { say } from "../shell/language.js";
import { moveChooser } from "./plain-moves.js";
import { isRecord, titled, worded } from "./plain-words.js";

/** @import { Child } from "../kit.js" */

/** @type {import("../contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const moves = html("section", { key: "moves", class: "kifu-plain-moves", tabindex: -1 });
  const choose = moveChooser(moves, table.play);
  return {
    update({ view, legalMoves, names }) {
      const seats = names.map((name, seat) =>
        html("span", {}, `${seat} = `, html("bdi", {}, name)),
      );
      redraw(
        root,
        html(
          "section",
          { class: "kifu-plain wood", "aria-label": say("The table", "場") },
          facts(view, names),
          html("p", { class: "legend" }, say("Seats", "席"), seats),
        ),
        moves,
      );
      choose(legalMoves, names);
    },
  };
}

/**
 * @param {Record<string, unknown>} record
 * @param {string[]} names
 */
function facts(record, names) {
  return html(
    "dl",
    {},
    Object.entries(record).map(([name, value]) =>
      html("div", {}, html("dt", {}, titled(name)), html("dd", {}, shown(name, value, names))),
    ),
  );
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string[]} names
 * @returns {Child}
 */
function shown(name, value, names) {
  if (isRecord(value)) return facts(value, names);
  if (!Array.isArray(value) || value.length === 0) return worded(name, value, names);
  return html(
    "ol",
    {},
    value.map((item) => html("li", {}, shown(name, item, names))),
  );
}

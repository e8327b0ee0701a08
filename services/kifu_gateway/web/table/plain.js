// The board of a game that has none: its view, laid out by shape, and its legal moves.

import { html, redraw } from "../kit.js";
import { say } from "../shell/language.js";
import { MoveChooser } from "./plain-moves.js";
import { hasOneForEachSeat, isRecord, titled, worded } from "./plain-words.js";

/** @import { Child } from "../kit.js" */

/** @type {import("../contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const moves = new MoveChooser(table);
  return {
    update(scene) {
      const { view, names, toAct, room } = scene;
      // A field called `turn` may as well count the turns.
      const turn = toAct.includes(view.turn) && { turn: names[view.turn] };
      const seats = names.map((name, seat) =>
        html("span", {}, `${seat} = `, html("bdi", {}, name)),
      );
      root.classList.toggle("kifu-plain-wide", room.width > 1.4 * room.height);
      redraw(
        root,
        html(
          "section",
          { class: "kifu-plain wood", "aria-label": say("The table", "場") },
          facts({ ...view, ...turn }, names),
          html("p", { class: "legend" }, say("Seats", "席"), seats),
        ),
        moves.element,
      );
      moves.update(scene);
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
  const bySeat = hasOneForEachSeat(name, value, names);
  return html(
    "ol",
    {},
    value.map((item, place) => {
      const { seat = bySeat ? place : undefined, ...rest } = isRecord(item) ? item : {};
      const owner = typeof seat === "number" && names[seat];
      if (!owner) return html("li", {}, shown(name, item, names));
      const fields = Object.entries(rest);
      const held = fields.length === 1 ? fields[0] : [name, isRecord(item) ? rest : item];
      return html("li", {}, html("bdi", {}, owner), " ", shown(String(held[0]), held[1], names));
    }),
  );
}

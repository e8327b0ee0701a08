// On a small screen, the few numbers that a move depends on, in one strip above it.

import { html } from "/static/kit.js";
import { pip } from "./art.js";
import { LOW_FUEL } from "./sheets.js";
import { inSuit, nameOf, SUITS } from "./words.js";

/** @param {import("./position.js").Position} at */
export function glance({ view, me }) {
  const { needs, collected } = view.goals[0];
  const tracks = SUITS.filter((suit) => inSuit(needs, suit)).map((suit) =>
    html(
      "span",
      {},
      pip(suit),
      html("span", { class: "unseen" }, nameOf(suit)),
      html("b", {}, inSuit(collected, suit)),
      `/${inSuit(needs, suit)}`,
    ),
  );
  /** @type {(name: string, shown: import("/static/kit.js").Child) => Node} */
  const figure = (name, shown) =>
    html("div", {}, html("dt", {}, nameOf(name)), html("dd", {}, shown));
  const fuel = (/** @type {number} */ has) =>
    html("b", { class: has <= LOW_FUEL && "hh-bad" }, has);
  return html(
    "dl",
    { key: "glance", class: "hh-glance" },
    figure("KIND_SCENARIO", tracks),
    me && [
      figure("QUANTITY_STAMINA", fuel(me.stamina)),
      figure("QUANTITY_SECRET", fuel(me.secret)),
    ],
  );
}

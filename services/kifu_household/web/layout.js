// Where the parts of the board go, by the room that there is.

import { html } from "/static/kit.js";
import { unsent } from "./closing.js";
import { desk } from "./desk.js";
import { glance } from "./glance.js";
import { glossary } from "./glossary.js";
import { fixes, goals } from "./goals.js";
import { heading } from "./heading.js";
import { now } from "./now.js";
import { sheets } from "./sheets.js";
import { narration, news, story } from "./story.js";

/** How many times wider than high the room is, once the move goes beside the table's news. */
const WIDE = 1.4;

/**
 * @param {import("./position.js").Position} at
 * @param {import("./story.js").Beat[]} beats
 * @param {HTMLElement} notes
 */
export function layout(at, beats, notes) {
  const begun = at.view.goals.length > 0;
  const besides = [at.mastering && desk(at), unsent(at)];
  const rest = [
    begun && goals(at),
    sheets(at),
    html("div", { key: "lore", class: "hh-stack" }, story(at, beats), fixes(at), glossary(at)),
  ];
  if (!at.compact) {
    const turn = [now(at, news(at, beats), notes), besides];
    return html(
      "div",
      { class: "hh-board hh-stack" },
      heading(at),
      narration(at, beats),
      html(
        "div",
        { key: "play", class: begun ? "hh-stack hh-columns" : "hh-stack" },
        html("div", { key: "turn", class: "hh-stack" }, turn),
        rest,
      ),
    );
  }
  const { width, height } = at.scene.room;
  const told = [heading(at), begun && glance(at), narration(at, beats), news(at, beats), notes];
  return html(
    "div",
    { class: "hh-board hh-stack hh-compact" },
    html(
      "div",
      { key: "top", class: `hh-stack hh-top ${width > WIDE * height ? "hh-wide" : ""}` },
      html("div", { class: "hh-stack" }, told),
      now(at),
    ),
    besides,
    rest,
  );
}

// Household's board. See docs/add-a-game/boards.md for what the page expects of it.

import { html, redraw } from "/static/kit.js";
import { Drafts } from "./drafts.js";
import { glossary } from "./glossary.js";
import { fixes, goals } from "./goals.js";
import { heading } from "./heading.js";
import { desk } from "./master.js";
import { now } from "./now.js";
import { Position } from "./position.js";
import { sheets } from "./sheets.js";
import { beatsOf, narration, news, story } from "./story.js";
import { speak } from "./words.js";

export { setup } from "./setup.js";

/** @import { Move, Scene } from "./messages.js" */

/** The starter pack is balanced for three. */
export const againstBots = { seatCount: 3, seat: 0 };

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  speak(table.language);
  /** @type {Scene} */
  let scene;
  /** @type {Drafts} */
  let drafts;
  /** @type {import("./story.js").Beat[]} */
  let beats;

  /**
   * @param {Move} move
   * @param {string[]} keys
   */
  async function play(move, ...keys) {
    const forget = drafts.sending(keys);
    if (await table.play(move)) return;
    forget();
    const panel = root.querySelector(".hh-now");
    const above = panel && panel.getBoundingClientRect().top < 0;
    if (above && !move.narrate && !move.correct) panel.scrollIntoView();
  }

  function draw() {
    const focused = root.contains(document.activeElement);
    redraw(root, board(new Position(scene, drafts, play), beats));
    // A step takes its controls with it, and the keyboard carries on from the next one's title.
    if (focused && !root.contains(document.activeElement)) {
      const title = root.querySelector(".hh-now > header > [tabindex]");
      if (title instanceof HTMLElement) title.focus({ preventScroll: true });
    }
  }

  return {
    update(next) {
      scene = next;
      drafts ??= new Drafts(scene.entries[0]?.hash ?? "", draw);
      beats = beatsOf(scene.entries);
      draw();
    },
  };
}

/**
 * @param {Position} at
 * @param {import("./story.js").Beat[]} beats
 */
function board(at, beats) {
  const begun = at.view.goals.length > 0;
  return html(
    "div",
    { class: "hh-board hh-stack" },
    heading(at),
    narration(beats),
    html(
      "div",
      { key: "play", class: begun ? "hh-stack hh-columns" : "hh-stack" },
      html(
        "div",
        { key: "turn", class: "hh-stack" },
        now(at, news(at, beats)),
        at.mastering && desk(at),
      ),
      begun && goals(at),
      sheets(at),
      html("div", { key: "lore", class: "hh-stack" }, story(at, beats), fixes(at), glossary(at)),
    ),
  );
}

// Household's board. See docs/add-a-game/boards.md for what the page expects of it.

import { redraw } from "/static/kit.js";
import { Drafts, occasionOf } from "./drafts.js";
import { layout } from "./layout.js";
import { Position } from "./position.js";
import { beatsOf } from "./story.js";
import { tips } from "./tips.js";
import { speak } from "./words.js";

export { describe } from "./description.js";
export { setup } from "./setup.js";

/** @import { Entry } from "/static/contract.js" */
/** @import { Move, Scene } from "./messages.js" */

const DOUBLE_CLICK_MS = 500;

/** The starter pack is balanced for three. */
export const againstBots = { seatCount: 3, seat: 0 };

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  speak(table.language);
  /** @type {Scene} */
  let scene;
  /** @type {Drafts} */
  let drafts;
  /** @type {Drafts} */
  let choices;
  /** @type {import("./story.js").Beat[]} */
  let beats;
  /** @type {Entry | null} */
  let pointed = null;
  /** @type {Element | null} */
  let pressed = null;
  let movedAt = Number.NEGATIVE_INFINITY;

  /** @param {MouseEvent} event */
  function notePress(event) {
    pressed = event.target instanceof Element ? event.target.closest("button") : null;
    // On a quick link, a double click's second half would land on the next step's button.
    if (pressed && event.detail > 1 && event.timeStamp - movedAt < DOUBLE_CLICK_MS) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  /**
   * @param {Move} move
   * @param {string[]} keys
   */
  async function play(move, ...keys) {
    const forget = drafts.sending(keys);
    const sent = scene.sending ? null : pressed;
    const inTurn = sent?.closest(".hh-now");
    sent?.toggleAttribute("data-sent", true);
    const refusal = await table.play(move);
    sent?.toggleAttribute("data-sent", false);
    if (refusal) {
      table.notes.scrollIntoView({ block: "nearest" });
      return;
    }
    movedAt = performance.now();
    forget();
    const top = root.querySelector(".hh-top, .hh-now");
    if (inTurn && top && top.getBoundingClientRect().top < 0) top.scrollIntoView();
  }

  /** @param {string} [text] */
  function tell(text) {
    table.tell(text);
    if (text) table.notes.scrollIntoView({ block: "nearest" });
  }

  function draw() {
    const focused = document.activeElement;
    const hadFocus = focused instanceof HTMLElement && root.contains(focused);
    const at = new Position(scene, { drafts, choices, play, tell, pointed });
    redraw(root, layout(at, beats, table.notes));
    table.teach(tips(at));
    // A step takes its controls with it, and the keyboard carries on from the next one's title.
    if (hadFocus && !root.contains(document.activeElement)) {
      const next = focused.isConnected ? focused : root.querySelector(".hh-now > header > div");
      if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    }
  }

  root.addEventListener("click", notePress, { capture: true });
  return {
    update(next) {
      scene = next;
      const shelf = `${scene.entries[0]?.hash}.${scene.seat}`;
      drafts ??= new Drafts(shelf, draw);
      choices ??= new Drafts(`${shelf}.choices`, draw);
      choices.keepOnlyFor(occasionOf(scene.entries));
      beats = beatsOf(scene.entries);
      draw();
    },
    point(entry) {
      pointed = entry;
      draw();
    },
  };
}

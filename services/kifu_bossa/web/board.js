// Bossa's board: pick tiles from your hand, and then a spot or an action.

import { html, redraw } from "/static/kit.js";
import { actionObjection, spotObjection, tips } from "./advice.js";
import { hand, prompt } from "./hands.js";
import { placeOf } from "./history.js";
import { watchKeys } from "./keys.js";
import { lines } from "./lines.js";
import { viewAfter } from "./position.js";
import { Turn } from "./turn.js";
import { WORDS } from "./words.js";

export { illustrate } from "./history.js";
export { describe, setup } from "./setup.js";

/** @import { Action, Move, Scene, Spot, View } from "./position.js" */
/**
 * What buttons and keys can do. Each acts, or says why it can't.
 * @typedef {object} Presses
 * @property {(index: number) => void} pick A tile of the reader's hand.
 * @property {(index: number) => void} want A tile of the opponent's.
 * @property {(action: Action) => void} action
 * @property {(spot: Spot) => void} spot
 * @property {() => void} confirm
 * @property {() => void} clear
 */
/**
 * All that a part of the board is drawn from.
 * @typedef {object} Context
 * @property {Scene} scene
 * @property {View} view The scene's, with the move that is on its way already made.
 * @property {Move | null} sending
 * @property {Turn} turn
 * @property {import("./history.js").Place} pointed
 * @property {import("./words.js").Words} words
 * @property {Presses} press
 */

/** A room lower than this, in pixels, has the hands beside the lines if it is wide enough. */
const LOW_ROOM = 520;
const NARROW_ROOM = 576;

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const words = WORDS[table.language];
  const turn = new Turn();
  const parts = html("div", { class: "parts" });
  const notes = html("div", { class: "notes" }, table.notes);
  const board = html("div", { class: "bossa" }, parts, notes);
  root.append(board);
  /** @type {Scene} */
  let scene;
  let pointed = placeOf(null);
  /** The view that a move was sent from, as JSON, until the move is drawn or refused. */
  let sentFrom = "";
  let lastClickSent = false;

  function draw() {
    const sending = sentFrom ? scene.sending : null;
    const view = sending ? viewAfter(scene.view, turn.seat, sending) : scene.view;
    const context = { scene, view, sending, turn, pointed, words, press };
    const { width, height } = scene.room;
    const low = height < LOW_ROOM && width > 1.4 * height;
    board.classList.toggle("low", low);
    board.classList.toggle("narrow", low || width < NARROW_ROOM);
    redraw(
      parts,
      hand(1 - turn.seat, context),
      lines(context),
      hand(turn.seat, context),
      scene.playing && prompt(context),
    );
    table.teach(tips(turn, words));
  }

  /** @param {Move} move */
  async function play(move) {
    [sentFrom, lastClickSent] = [JSON.stringify(scene.view), true];
    const refused = await table.play(move);
    sentFrom = "";
    const focused = document.hasFocus() && document.activeElement;
    const first = root.querySelector(".near .tiles button");
    const focusIsOurs = focused && (focused === document.body || parts.contains(focused));
    if (!refused && focusIsOurs && first instanceof HTMLElement)
      first.focus({ preventScroll: true });
  }

  /**
   * Answers a press.
   * @param {string} objection Why it can't be acted on, or "".
   * @param {() => unknown} act
   */
  function answer(objection, act) {
    if (!scene.playing) return;
    const why = sentFrom ? words.stillSending : objection;
    notes.style.setProperty("--tip-height", `${notes.offsetHeight}px`);
    table.tell(why);
    if (why) return;
    act();
    draw();
  }

  /** @type {Presses} */
  const press = {
    pick: (index) => answer("", () => turn.pick(index)),
    want: (index) =>
      answer(turn.action === "ACTION_EXCHANGE" ? "" : words.theirs, () => turn.want(index)),
    action: (action) => answer(actionObjection(turn, action, words), () => turn.choose(action)),
    spot: (spot) =>
      answer(spotObjection(turn, spot, words), () =>
        turn.picked.size > 0 ? play(turn.laying(spot)) : turn.pickFor(spot),
      ),
    confirm: () => answer("", () => turn.trade && play(turn.trade)),
    clear: () => answer("", () => turn.clear()),
  };

  /** @param {MouseEvent} event The second click of a double one that has sent a move is no press. */
  function ignoreEcho(event) {
    if (lastClickSent && event.detail > 1) event.stopPropagation();
    else lastClickSent = false;
  }

  parts.addEventListener("click", ignoreEcho, true);
  const stopKeys = watchKeys(parts, press, () => scene.playing);

  return {
    /** @param {Scene} next */
    update(next) {
      scene = next;
      if (sentFrom && sentFrom !== JSON.stringify(next.view)) {
        sentFrom = "";
        turn.clear();
      }
      turn.follow(next);
      draw();
    },
    point(entry) {
      pointed = placeOf(entry);
      draw();
    },
    destroy: stopKeys,
  };
}

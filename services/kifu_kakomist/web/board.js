// KAKOMIST's board: joins the table, the panels and the player's input.

import { html, redraw } from "/static/kit.js";
import { advise } from "./advice.js";
import { Camera } from "./camera.js";
import { Field } from "./field.js";
import { watchGestures } from "./gestures.js";
import { watchKeys } from "./keys.js";
import { boxOf, centreOf, keyOf, Layout, squaresOf } from "./layout.js";
import { corners, help, moveButtons, seatPanel } from "./panels.js";
import { Turn } from "./turn.js";
import { WORDS } from "./words.js";

export { setup } from "./setup.js";

/** @import { Cell, Scene } from "./layout.js" */
/**
 * What buttons and keys can do. Each does nothing when it doesn't apply.
 * @typedef {object} Actions
 * @property {(index: number) => void} hold
 * @property {(index: number) => void} leave
 * @property {(index: number) => void} pick A tile, or a part while one is being chosen.
 * @property {(quarters: number) => void} rotate
 * @property {(step: number) => void} skip
 * @property {(by: Cell, camera: boolean) => void} move
 * @property {(steps: number) => void} zoom
 * @property {() => void} fit
 * @property {() => void} lay
 * @property {() => void} back
 */

// How far, in squares, a place that fits attracts the ghost. Less than one square for a pointer
// that can be steered, so that the places between can still be tried.
const STEERED_REACH = 0.85;
const TAPPED_REACH = 1.6;
/** Pixels to a square at which a finger can work. */
const FINGER_SCALE = 22;
const PAN_PIXELS = 70;

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const words = WORDS[table.language];
  const field = new Field(words);
  const camera = new Camera(field.element, field.world, draw);
  const [far, near, overlay] = [html("div"), html("div"), html("div")];
  const advice = html("p", { class: "kk-advice", role: "status" });
  const buttons = html("div", { class: "kk-buttons" });
  const bar = html("div", { class: "kk-bar" }, advice, buttons);
  const mat = html("div", { class: "kk-mat" }, field.element, overlay);
  const board = html("div", { class: "kk wood" }, far, mat, near, bar);
  // A host may size its frame by the content, so there the height can't follow the window's.
  board.classList.toggle("kk-framed", window !== window.parent);
  root.append(board, help(words));

  /** @type {Scene | undefined} */
  let scene;
  /** @type {Turn | null} */
  let turn = null;
  let position = "";
  let sending = false;

  function draw() {
    if (!scene) return;
    const context = { scene, turn, words, act };
    const seat = scene.seat ?? 0;
    field.showTurn(turn, scene.names);
    redraw(far, seatPanel(1 - seat, context));
    redraw(near, seatPanel(seat, context));
    redraw(overlay, corners(context, camera));
    redraw(buttons, moveButtons(context));
    const { tone, text } = advise(turn, scene.names[1 - seat], words);
    const where = turn?.ghost && html("span", { class: "unseen" }, ` ${words.laid(turn.ghost)}`);
    redraw(advice, text, where);
    advice.dataset.tone = tone;
    bar.hidden = !scene.playing;
  }

  /**
   * Changes the ghost if it is free to move, and keeps it in sight.
   * @param {(turn: Turn) => void} change
   */
  function steer(change, scale = 0) {
    if (!turn || turn.choosing || sending) return;
    change(turn);
    if (turn.ghost) camera.reveal(boxOf(squaresOf(turn.ghost)), scale);
    draw();
  }

  /**
   * The camera stays still, or the table would slide from under the pointer.
   * @param {Cell} point
   */
  function track(point) {
    if (!turn || turn.choosing || sending) return;
    const before = turn.ghost;
    turn.aim(point, STEERED_REACH);
    if (turn.ghost !== before) draw();
  }

  /** @type {Actions} */
  const act = {
    hold: (index) => steer((turn) => index in turn.hand && turn.hold(index, STEERED_REACH)),
    rotate: (quarters) => steer((turn) => turn.rotate(quarters, STEERED_REACH)),
    skip: (step) => steer((turn) => turn.skip(step)),
    pick: (index) => (turn?.choosing ? act.leave(index) : act.hold(index)),
    zoom: (steps) => camera.zoom(1.4 ** steps),
    fit: () => camera.fit(),
    move(by, panning) {
      if (panning || !turn) camera.pan({ x: -by.x * PAN_PIXELS, y: -by.y * PAN_PIXELS }, true);
      else if (!turn.choosing) steer((turn) => turn.nudge(by));
      else {
        const count = turn.effect?.parts.length ?? 1;
        act.leave((turn.left + by.x + by.y + count) % count);
      }
    },
    leave(index) {
      if (!turn?.choosing || sending) return;
      turn.leave(index);
      draw();
    },
    back() {
      if (!turn?.choosing || sending) return;
      turn.choosing = false;
      field.element.focus({ preventScroll: true });
      draw();
    },
    async lay() {
      if (!turn?.move || sending) return;
      if (turn.offersChoice && !turn.choosing) {
        turn.choosing = true;
        camera.reveal(boxOf(turn.effect?.whole?.cells ?? []));
        return draw();
      }
      sending = true;
      await table.play(turn.move);
      sending = false;
    },
  };

  watchGestures(field.element, camera, {
    hover: track,
    leave() {
      if (!turn?.fault) return;
      turn.withdraw();
      draw();
    },
    tap(point, mouse) {
      if (turn?.choosing) {
        const square = keyOf({ x: Math.floor(point.x), y: Math.floor(point.y) });
        const parts = turn.effect?.parts ?? [];
        act.leave(parts.findIndex(({ cells }) => cells.some((cell) => keyOf(cell) === square)));
      } else if (mouse) {
        // Only what the player has seen is laid: the table may have moved under a still mouse.
        const shown = turn?.ghost;
        track(point);
        if (turn?.ghost === shown) act.lay();
      } else steer((turn) => turn.aim(point, TAPPED_REACH), FINGER_SCALE);
    },
    grab(point) {
      if (!turn?.ghost || turn.choosing) return null;
      /** @param {Cell} square */
      const under = ({ x, y }) => Math.hypot(x + 0.5 - point.x, y + 0.5 - point.y) < 1;
      if (!squaresOf(turn.ghost).some(under)) return null;
      const { x, y } = centreOf(turn.ghost);
      return (to) => track({ x: x + to.x - point.x, y: y + to.y - point.y });
    },
    rotate() {
      act.rotate(1);
      return turn !== null;
    },
  });
  const stopKeys = watchKeys(board, field.element, act);

  return {
    /** @param {Scene} next */
    update(next) {
      scene = next;
      const { view, seat, legalMoves } = next;
      field.showPosition(next);
      // An update that leaves the position alone, such as a new name, must not drop the ghost.
      const now = JSON.stringify([view.placed.length, view.hands, seat, legalMoves.length]);
      if (now !== position) {
        position = now;
        const layout = new Layout(view);
        const moving = seat !== null && legalMoves.length > 0;
        turn = moving ? new Turn(layout, seat, view.hands[seat].tiles, legalMoves) : null;
        const { length } = next.options.tiles[0];
        const empty = { left: 0, top: 0, right: length, bottom: length / 2 };
        camera.follow(view.placed.length ? layout.box : empty);
      }
      draw();
    },
    destroy() {
      stopKeys();
      camera.close();
    },
  };
}

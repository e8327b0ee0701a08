// KAKOMIST's board: joins the table, the panels and the player's input.

import { html, redraw } from "/static/kit.js";
import { advise, objection, tips } from "./advice.js";
import { Camera } from "./camera.js";
import { Field } from "./field.js";
import { watchGestures } from "./gestures.js";
import { placeOf } from "./history.js";
import { watchKeys } from "./keys.js";
import { boxOf, centreOf, keyOf, Layout, squaresOf } from "./layout.js";
import { corners, help, moveButtons, seatPanel } from "./panels.js";
import { Turn } from "./turn.js";
import { WORDS } from "./words.js";

export { illustrate } from "./history.js";
export { describe, setup } from "./setup.js";

/** @import { Cell, Placement, Scene } from "./layout.js" */
/**
 * What buttons and keys can do. Each acts, or says why it can't.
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
// In pixels. A low room has the seats beside the table, if it is wide enough.
const LOW_ROOM = 440;
const NARROW_ROOM = 620;

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const words = WORDS[table.language];
  const field = new Field(words);
  const camera = new Camera(field.element, field.world, draw);
  const [far, near, overlay] = ["kk-far", "kk-near", ""].map((name) =>
    html("div", { class: name }),
  );
  const advice = html("p", { class: "kk-advice", role: "status" });
  const buttons = html("div", { class: "kk-buttons" });
  const bar = html("div", { class: "kk-bar" }, advice, buttons);
  const mat = html("div", { class: "kk-mat" }, field.element, overlay);
  const notes = html("div", { class: "kk-notes" }, table.notes);
  const board = html("div", { class: "kk wood" }, far, mat, notes, near, bar);
  root.append(board, help(words));

  /** @type {Scene | undefined} */
  let scene;
  /** @type {Turn | null} */
  let turn = null;
  /** @type {Turn | null} The turn whose move is on its way. */
  let sent = null;
  let position = "";
  let pointing = false;

  /** The turn, unless its move has been sent. */
  const open = () => (turn === sent ? null : turn);

  /** @param {Scene} scene Gives it with the move that is on its way already made. */
  const foreseen = (scene) =>
    turn && turn === sent ? { ...scene, view: turn.viewAfter(scene.view) } : scene;

  function draw() {
    if (!scene) return;
    const context = { scene: foreseen(scene), turn: open(), words, act };
    const seat = scene.seat ?? 0;
    field.showTurn(open(), scene.names);
    redraw(far, seatPanel(1 - seat, context));
    redraw(near, seatPanel(seat, context));
    redraw(overlay, corners(context, camera));
    redraw(buttons, moveButtons(context));
    const { tone, text } =
      turn === open() && !scene.paused
        ? advise(turn, scene.names[1 - seat], words)
        : { tone: "plain", text: scene.paused ? words.paused : words.sent };
    const ghost = open()?.ghost;
    redraw(advice, text, ghost && html("span", { class: "unseen" }, ` ${words.laid(ghost)}`));
    advice.dataset.tone = tone;
    bar.hidden = !scene.playing;
  }

  /** @param {string} [why] A press did nothing. */
  function tell(why) {
    notes.style.setProperty("--tip-height", `${notes.offsetHeight}px`);
    table.tell(why);
  }

  /** The turn, if the reader can act on it now. If not, a player is told why. */
  function claim() {
    const why = turn ? words.stillSending : words.notYourTurn;
    tell(scene?.playing && !open() ? why : "");
    return open();
  }

  /**
   * Changes the ghost if it is free to move, and keeps it in sight.
   * @param {(turn: Turn) => void} change
   */
  function steer(change, scale = 0) {
    const turn = claim();
    if (!turn) return;
    if (turn.choosing) return tell(words.chooseFirst);
    change(turn);
    turn.keep();
    if (turn.ghost) camera.reveal(boxOf(squaresOf(turn.ghost)), scale);
    draw();
  }

  /**
   * Follows the pointer. The camera stays still, or the table would slide from under it.
   * @param {(turn: Turn) => void} change
   */
  function follow(change) {
    const turn = open();
    if (!turn || turn.choosing) return;
    const before = turn.ghost;
    change(turn);
    if (turn.ghost !== before) draw();
  }

  /** @param {Cell} point */
  const track = (point) => follow((turn) => turn.aim(point, STEERED_REACH));

  /** @param {Placement} example */
  const show = (example) => steer((turn) => turn.goTo(example), FINGER_SCALE);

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
      if (!claim()?.choosing) return;
      turn?.leave(index);
      draw();
    },
    back() {
      const turn = open();
      tell();
      if (!turn?.choosing) return;
      turn.choosing = false;
      field.element.focus({ preventScroll: true });
      draw();
    },
    lay() {
      const turn = claim();
      if (!turn) return;
      if (!turn.move) return tell(objection(turn, words));
      turn.keep();
      if (turn.offersChoice && !turn.choosing) {
        turn.choosing = true;
        camera.reveal(boxOf(turn.effect?.whole?.cells ?? []));
        return draw();
      }
      // The page calls `update` as the move leaves, and again when it is stored or refused.
      sent = turn;
      table.play(turn.move);
    },
  };

  watchGestures(field.element, camera, {
    hover: track,
    rested: () => follow((turn) => turn.effect && turn.keep()),
    leave: () => follow((turn) => turn.fallBack()),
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
      return (to) =>
        follow((turn) => {
          turn.aim({ x: x + to.x - point.x, y: y + to.y - point.y }, STEERED_REACH);
          turn.keep();
        });
    },
    rotate() {
      if (turn) act.rotate(1);
      return turn !== null;
    },
  });
  const stopKeys = watchKeys(board, field.element, act, () => scene?.playing ?? false);

  return {
    /** @param {Scene} next */
    update(next) {
      scene = next;
      const { view, seat, legalMoves, room, sending } = next;
      const low = room.height < LOW_ROOM && room.width > 1.4 * room.height;
      board.classList.toggle("kk-low", low);
      board.classList.toggle("kk-narrow", low || room.width < NARROW_ROOM);
      if (!sending) sent = null;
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
      field.showPosition(foreseen(next), turn !== open());
      table.teach(tips(turn, words, show));
      draw();
    },
    point(entry) {
      const place = placeOf(entry);
      field.showPlace(place);
      if (place) camera.reveal(boxOf([...squaresOf(place.tile), ...place.enclosures.flat()]));
      else if (pointing && camera.fitting) camera.fit();
      pointing = place !== null;
    },
    destroy() {
      stopKeys();
      camera.close();
    },
  };
}

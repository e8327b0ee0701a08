// Mouse, wheel and fingers on the table.

/** @import { Camera } from "./camera.js" */
/** @import { Cell } from "./layout.js" */

/**
 * Points are in squares.
 * @typedef {object} Listener
 * @property {(point: Cell) => void} hover
 * @property {() => void} rested The mouse had stopped, and is about to move on.
 * @property {() => void} leave The mouse has left the table.
 * @property {(point: Cell, mouse: boolean) => void} tap A double click is one tap.
 * @property {(point: Cell) => ((to: Cell) => void) | null} grab What a finger drags from here, if
 *   it is not the table.
 * @property {() => boolean} rotate Says whether there was anything to turn.
 */

/** Pixels that a press may wander and still be a tap, or a mouse and still be at rest. */
const SLOP = 7;
/** Longer than a mouse that is on its way somewhere stays within `SLOP`. */
const REST_MS = 200;
const LINE_PIXELS = 30;

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.clientX, y: event.clientY });

/**
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Listener} listener
 */
export function watchGestures(surface, camera, listener) {
  /** @type {Map<number, Cell>} */
  const pressed = new Map();
  let tapping = false;
  let mouse = true;
  let clicks = 0;
  /** @type {ReturnType<Listener["grab"]>} */
  let drag = null;

  let stop = { x: 0, y: 0, since: Number.POSITIVE_INFINITY };

  /** @param {PointerEvent} event */
  function noticeRest(event) {
    const { x, y } = pixelOf(event);
    if (event.timeStamp - stop.since >= REST_MS) listener.rested();
    if (Math.hypot(x - stop.x, y - stop.y) >= SLOP) stop = { x, y, since: event.timeStamp };
  }

  surface.onpointerdown = (event) => {
    mouse = event.pointerType === "mouse";
    if (event.button > 1 || event.ctrlKey) return;
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    tapping = pressed.size === 1 && event.button === 0;
    drag = tapping && !mouse ? listener.grab(camera.pointAt(pixelOf(event))) : null;
  };

  // Pointer events don't count clicks.
  surface.onmousedown = ({ detail }) => {
    clicks = detail;
  };

  surface.onpointermove = (event) => {
    const [was, now] = [pressed.get(event.pointerId), pixelOf(event)];
    if (!was) {
      if (event.pointerType !== "mouse") return;
      noticeRest(event);
      return listener.hover(camera.pointAt(now));
    }
    const moved = { x: now.x - was.x, y: now.y - was.y };
    if (tapping && Math.hypot(moved.x, moved.y) < SLOP) return;
    tapping = false;
    pressed.set(event.pointerId, now);
    const other = [...pressed.values()].find((pixel) => pixel !== now);
    if (other) {
      /** @param {Cell} pixel */
      const span = ({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y));
      camera.pan({ x: moved.x / 2, y: moved.y / 2 });
      camera.zoom(span(now) / span(was), { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
    } else if (drag) drag(camera.pointAt(now));
    else camera.pan(moved);
  };

  surface.onpointerup = (event) => {
    if (!pressed.delete(event.pointerId) || !tapping) return;
    if (!mouse || clicks < 2) listener.tap(camera.pointAt(pixelOf(event)), mouse);
  };
  surface.onpointerleave = (event) => {
    if (event.pointerType !== "mouse") return;
    noticeRest(event);
    listener.leave();
  };
  surface.onpointercancel = (event) => pressed.delete(event.pointerId);

  // Or Chromium takes a quick drag for a fling, and swallows the next tap to stop it.
  surface.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });

  surface.oncontextmenu = (event) => {
    if (!mouse || listener.rotate()) event.preventDefault();
  };

  /** @param {WheelEvent} event */
  const wheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
    // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
    const steps = Math.max(-1, Math.min(pixels / (event.ctrlKey ? 30 : 150), 1));
    camera.zoom(1.35 ** -steps, pixelOf(event));
  };
  surface.addEventListener("wheel", wheel, { passive: false });
}

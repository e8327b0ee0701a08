// The keyboard.

/** @import { Actions } from "./board.js" */

/** @type {Record<string, import("./layout.js").Cell | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * Keys work while focus is on the board, or while it is nowhere and the mouse is over the board.
 * @param {HTMLElement} board
 * @param {HTMLElement} field
 * @param {Actions} act
 * @returns {() => void} Stops listening.
 */
export function watchKeys(board, field, act) {
  /** @param {KeyboardEvent} event */
  function actionFor({ key, shiftKey, repeat, target }) {
    const arrow = ARROWS[key];
    if (arrow) return target === document.body ? null : () => act.move(arrow, shiftKey);
    if (/^[1-9]$/.test(key)) return () => act.pick(Number(key) - 1);
    // On a button, these two press it.
    if (key === "Enter" || key === " ") return target === field ? () => repeat || act.lay() : null;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      r: () => act.rotate(shiftKey ? 3 : 1),
      n: () => act.skip(1),
      p: () => act.skip(-1),
      escape: act.back,
      "+": () => act.zoom(1),
      "=": () => act.zoom(1),
      "-": () => act.zoom(-1),
      0: act.fit,
    };
    return actions[key.toLowerCase()];
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { target, ctrlKey, metaKey, altKey } = event;
    const hovering = target === document.body && board.matches(":hover");
    const ours = hovering || (target instanceof Node && board.contains(target));
    const action = ours && !ctrlKey && !metaKey && !altKey && actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    // So that the Enter which follows lays the tile, and doesn't press the button last used.
    field.focus({ preventScroll: true });
    action();
  }

  document.addEventListener("keydown", press, true);
  return () => document.removeEventListener("keydown", press, true);
}

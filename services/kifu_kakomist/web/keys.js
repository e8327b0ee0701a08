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
 * A player's keys work wherever the focus is, except in a field or a dialog. An onlooker's need the
 * focus or the mouse on the board, and so do arrows and Escape, which the page also uses.
 * @param {HTMLElement} board
 * @param {HTMLElement} field
 * @param {Actions} act
 * @param {() => boolean} isPlaying
 * @returns {() => void} Stops listening.
 */
export function watchKeys(board, field, act, isPlaying) {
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
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (!(target instanceof Element) || target.closest("input, select, textarea, dialog")) return;
    const hovering = target === document.body && board.matches(":hover");
    const ours = hovering || board.contains(target) || (isPlaying() && key.length === 1);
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

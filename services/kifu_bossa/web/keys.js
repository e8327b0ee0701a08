// The keyboard.

/** @type {Record<string, number | undefined>} */
const SIDEWAYS = { ArrowLeft: -1, ArrowRight: 1 };
/** @type {Record<string, number | undefined>} Off the board, these scroll the page. */
const UPRIGHT = { ArrowUp: -1, ArrowDown: 1 };

/**
 * Keys work wherever the focus is, except in a field or a dialog.
 * @param {HTMLElement} board
 * @param {import("./board.js").Presses} press
 * @param {() => boolean} isPlaying
 * @returns {() => void} Stops listening.
 */
export function watchKeys(board, press, isPlaying) {
  /** @param {number} step */
  function moveFocus(step) {
    const stops = [...board.querySelectorAll("button")].filter((one) => one.tabIndex >= 0);
    const at = stops.findIndex((one) => one.matches(":focus"));
    const next =
      at < 0 ? stops.find((one) => one.closest(".near")) : stops.at((at + step) % stops.length);
    next?.focus();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (!isPlaying() || ctrlKey || metaKey || altKey || event.defaultPrevented) return;
    if (!(target instanceof Element) || target.closest("input, select, textarea, dialog")) return;
    const step = SIDEWAYS[key] ?? (board.contains(target) && UPRIGHT[key]);
    // Escape also closes the page's menus.
    if (key === "Escape") return press.clear();
    if (step) moveFocus(step);
    else if (/^[1-9]$/.test(key)) press.pick(Number(key) - 1);
    else return;
    event.preventDefault();
  }

  document.addEventListener("keydown", onkeydown);
  return () => document.removeEventListener("keydown", onkeydown);
}

// The one way in which a press becomes a request: it shows at once, acts once, or says why not.

import { say } from "./language.js";
import { notify } from "./notices.js";
import { explain } from "./refusals.js";

/** @import { Refusal } from "../contract.js" */

// Leaving may be stopped by the reader, of which a page is not told.
const LEAVING_MS = 30_000;
/** @type {Map<unknown, Element>} The control of each piece of work that is under way. */
const underWay = new Map();

/**
 * A handler that marks its control as busy until `work` ends, and shows its failure.
 * @param {() => Promise<unknown>} work
 * @param {object} [options]
 * @param {(refusal: Refusal) => void} [options.show]
 * @param {boolean} [options.leaves] It ends on another page, so only one such may be under way.
 * @returns {(event: Event) => Promise<void>}
 */
export function acting(work, { show = ({ text }) => notify(text), leaves = false } = {}) {
  return async (event) => {
    const control = /** @type {Element} */ (event.currentTarget);
    const key = leaves ? "leaving" : control;
    event.preventDefault();
    // On a fast link, the second half of a double click may find another button in this place.
    if (underWay.get(key) === control || (event instanceof MouseEvent && event.detail > 1)) return;
    if (underWay.has(key)) {
      const text = say("One moment: a table is opening.", "卓を開いています。少しお待ちください。");
      return show({ reason: "busy", text });
    }
    underWay.set(key, control);
    control.ariaBusy = "true";
    notify();
    try {
      await work();
    } catch (error) {
      show(explain(error));
    } finally {
      underWay.delete(key);
      control.ariaBusy = null;
    }
  };
}

/**
 * Opens another page. This one takes presses until that has come, so the promise lasts until then,
 * and keeps its control busy. It ends if Back brings this page out of the browser's cache.
 * @param {URL} url
 * @returns {Promise<unknown>}
 */
export function go(url) {
  location.assign(url);
  return new Promise((done) => {
    addEventListener("pageshow", done, { once: true });
    setTimeout(done, LEAVING_MS);
  });
}

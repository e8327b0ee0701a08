// Steps through a match's versions, by buttons, a slider or the arrow keys.

import { html, redraw, svg } from "../kit.js";
import { say } from "../shell/language.js";

const STEP_MS = 1400;
const ICONS = {
  first: "M4 4h2v12H4zM16 4v12l-9-6z",
  back: "M13 3.5 6.5 10l6.5 6.5 1.4-1.4L9.3 10l5.1-5.1z",
  play: "M6 3.5v13l11-6.5z",
  pause: "M5 4h3.5v12H5zM11.5 4H15v12h-3.5z",
  on: "m7 3.5 6.5 6.5L7 16.5l-1.4-1.4 5.1-5.1-5.1-5.1z",
  last: "M14 4h2v12h-2zM4 4v12l9-6z",
};

export class Scrubber {
  element = html("section", { key: "scrubber", class: "kifu-scrubber card" });
  #first;
  #last;
  #onMove;
  #timer = 0;

  /**
   * @param {number} first
   * @param {number} last
   * @param {number} version
   * @param {() => void} onMove
   */
  constructor(first, last, version, onMove) {
    this.#first = first;
    this.#last = last;
    this.#onMove = onMove;
    this.version = this.#within(version);
    this.#draw();
    addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      // A board may have its own use for the arrows, as a menu or a slider has.
      const taken = /** @type {Element} */ (event.target).closest("input, select, dialog, .board");
      if (!step || taken || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.go(this.version + step);
    });
  }

  /**
   * @param {number} version
   * @param {boolean} [playing]
   */
  go(version, playing = false) {
    clearTimeout(this.#timer);
    this.version = this.#within(version);
    const more = playing && this.version < this.#last;
    this.#timer = more ? setTimeout(() => this.go(this.version + 1, true), STEP_MS) : 0;
    this.#draw();
    this.#onMove();
  }

  /** @param {number} version */
  #within(version) {
    return Math.min(Math.max(Math.trunc(version), this.#first), this.#last);
  }

  #draw() {
    const [min, max, value] = [this.#first, this.#last, this.version];
    /** @param {{currentTarget: HTMLInputElement}} event */
    const oninput = ({ currentTarget }) => this.go(currentTarget.valueAsNumber);
    const label = say("Position", "局面");
    redraw(
      this.element,
      button("first", say("To the start", "最初へ"), () => this.go(min)),
      button("back", say("Step back", "一手戻る"), () => this.go(value - 1)),
      this.#timer
        ? button("pause", say("Pause", "一時停止"), () => this.go(value))
        : button("play", say("Play", "再生"), () => this.go(value < max ? value + 1 : min, true)),
      button("on", say("Step on", "一手進む"), () => this.go(value + 1)),
      button("last", say("To the end", "最後へ"), () => this.go(max)),
      html("input", { type: "range", min, max, value: `${value}`, "aria-label": label, oninput }),
      html("span", { class: "soft" }, `${value} / ${max}`),
    );
  }
}

/**
 * @param {keyof typeof ICONS} icon
 * @param {string} label
 * @param {() => void} onclick
 */
function button(icon, label, onclick) {
  const main = icon === "play" || icon === "pause";
  return html(
    "button",
    { class: main ? "primary" : "quiet", "aria-label": label, title: label, onclick },
    svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: ICONS[icon] })),
  );
}

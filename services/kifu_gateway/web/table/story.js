// The history in sentences.

import { html } from "../kit.js";
import { say } from "../shell/language.js";

/** @import { Entry } from "../contract.js" */

export class Story {
  #list = html("ol", { tabindex: 0, "aria-label": say("History", "棋譜") });
  element = html(
    "section",
    { key: "story", class: "kifu-story card" },
    html("h2", {}, say("History", "棋譜")),
    this.#list,
  );
  /** @type {Entry[]} */
  #told = [];
  #names = "";
  #onChoice;
  #onPoint;
  #wording;
  /** @type {Element | null} */
  #pointed = null;
  #following;

  /**
   * @param {import("./wording.js").Wording} wording
   * @param {(entry: Entry | null) => void} onPoint Told of the line under the pointer, or of none.
   * @param {(version: number) => void} [onChoice] Makes each entry a button.
   */
  constructor(wording, onPoint, onChoice) {
    this.#wording = wording;
    this.#onPoint = onPoint;
    this.#onChoice = onChoice;
    this.#following = !onChoice;
    const list = this.#list;
    list.onscroll = () => {
      this.#following = !onChoice && list.scrollHeight - list.scrollTop - list.clientHeight < 60;
    };
    list.onpointerover = ({ target }) =>
      this.#point(target instanceof Element ? target.closest("li") : null);
    // A finger's line stays marked, since its board may be a scroll away.
    list.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.#point(null);
    list.onblur = () => this.#point(null);
    list.onkeydown = (event) => this.#step(event);
    new ResizeObserver(() => this.#follow()).observe(list);
  }

  /** @param {Element | null} item */
  #point(item) {
    if (item === this.#pointed) return;
    this.#pointed?.classList.remove("pointed");
    this.#pointed = item;
    item?.classList.add("pointed");
    this.#onPoint(item && this.#told[[...this.#list.children].indexOf(item)]);
  }

  /** The up and down arrows point at one line after another. @param {KeyboardEvent} event */
  #step(event) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const items = [...this.#list.querySelectorAll("li:not([hidden])")];
    const item = this.#pointed ? items[items.indexOf(this.#pointed) + by] : items.at(-1);
    if (item) this.#point(item);
    item?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Draws only what is new, and follows the end unless the reader has scrolled away from it.
   * @param {Entry[]} entries
   * @param {string[]} names
   */
  show(entries, names) {
    const list = this.#list;
    const grew = entries[this.#told.length - 1] === this.#told.at(-1);
    const from = grew && this.#names === names.join("\n") ? this.#told.length : 0;
    const fresh = entries.slice(from);
    // Whoever sat down and left again is not the one who has that seat now.
    const left = new Map(
      fresh.filter((one) => one.command === "leave").map((one) => [one.seat, one.version]),
    );
    /** @param {Entry} entry */
    const namesAt = ({ version }) =>
      names.map((name, seat) => (version < (left.get(seat) ?? 0) ? "" : name));
    const items = fresh.map((entry) => this.#item(entry, namesAt(entry)));
    if (fresh.length > 0) this.#point(null);
    if (from) list.append(...items);
    else list.replaceChildren(...items);
    [this.#told, this.#names] = [[...entries], names.join("\n")];
    this.#follow();
  }

  #follow() {
    if (this.#following) this.#list.scrollTop = this.#list.scrollHeight;
  }

  /** @param {number} version */
  mark(version) {
    const [list, item] = [this.#list, this.#list.children[version - 1]];
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!(item instanceof HTMLElement)) return;
    item.ariaCurrent = "step";
    list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
  }

  /**
   * @param {Entry} entry
   * @param {string[]} names
   */
  #item(entry, names) {
    const { version } = entry;
    const onChoice = this.#onChoice;
    const lines = this.#wording.sentences(entry, names);
    const row = [html("small", {}, version), html("span", { class: "lines" }, lines)];
    return html(
      "li",
      { hidden: lines.length === 0 },
      onChoice ? html("button", { tabindex: -1, onclick: () => onChoice(version) }, row) : row,
    );
  }
}

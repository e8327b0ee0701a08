// A move's list, such as three cards to pass, picked one item at a time from those that fit.

import { html } from "../kit.js";

/** @typedef {{code: string, copy: number}} Item A value in JSON, and which of its equals it is. */

export class ListPick {
  /** @type {Item[]} */
  #picked = [];
  /** @type {string[][]} */
  #lists = [];
  #inOrder = false;

  /**
   * Keeps as much of what was picked as still fits.
   * @param {unknown[]} lists The field in each move that is possible.
   */
  offer(lists) {
    this.#lists = lists.map(codesOf);
    /** @param {string[][]} some */
    const distinct = (some) => new Set(some.map((list) => list.join("\n"))).size;
    this.#inOrder = distinct(this.#lists.map((list) => [...list].sort())) < distinct(this.#lists);
    while (this.#picked.length > 0 && !this.#leadsOn(this.#picked)) this.#picked.pop();
  }

  /**
   * Whether this list is what was picked, or could still become that.
   * @param {unknown} list
   */
  allows(list) {
    return this.#fits(codesOf(list), this.#picked);
  }

  /** @param {unknown} list */
  is(list) {
    return codesOf(list).length === this.#picked.length && this.allows(list);
  }

  /** Such as "2 / 3", or "" if the lists differ in length. */
  get progress() {
    const [length, ...others] = new Set(this.#lists.map((list) => list.length));
    return others.length > 0 ? "" : `${this.#picked.length} / ${length}`;
  }

  /**
   * A button for each item, which picks it or puts it back.
   * @param {(value: unknown) => string} word
   * @param {(fitted: boolean) => void} onPress
   */
  buttons(word, onPress) {
    return this.#items().map((item) => {
      const place = this.#picked.findIndex((one) => keyOf(one) === keyOf(item));
      const fits = place >= 0 || this.#leadsOn([...this.#picked, item]);
      const onclick = () => {
        if (place >= 0) this.#picked.splice(place, 1);
        else if (fits) this.#picked.push(item);
        onPress(fits);
      };
      return html(
        "button",
        {
          key: keyOf(item),
          type: "button",
          "aria-pressed": place >= 0,
          "aria-disabled": !fits,
          onclick,
        },
        word(JSON.parse(item.code)),
        this.#inOrder && place >= 0 && html("small", {}, `#${place + 1}`),
      );
    });
  }

  /** Each value, as many times as any one list has it, with its equals beside it. */
  #items() {
    /** @type {Map<string, number>} */
    const copies = new Map();
    for (const list of this.#lists) {
      for (const code of list) copies.set(code, Math.max(copies.get(code) ?? 0, count(list, code)));
    }
    return [...copies].flatMap(([code, length]) =>
      Array.from({ length }, (_, copy) => ({ code, copy })),
    );
  }

  /** @param {Item[]} items */
  #leadsOn(items) {
    return this.#lists.some((list) => this.#fits(list, items));
  }

  /**
   * @param {string[]} list
   * @param {Item[]} items
   */
  #fits(list, items) {
    const codes = items.map(({ code }) => code);
    return codes.every((code, place) =>
      this.#inOrder ? list[place] === code : count(codes, code) <= count(list, code),
    );
  }
}

/** @param {unknown} list */
function codesOf(list) {
  return Array.isArray(list) ? list.map((item) => JSON.stringify(item)) : [];
}

/** @param {Item} item */
function keyOf({ code, copy }) {
  return `${copy} ${code}`;
}

/**
 * @param {string[]} codes
 * @param {string} code
 */
function count(codes, code) {
  return codes.filter((one) => one === code).length;
}

// What the reader has typed or chosen and not yet sent. It outlives updates, and a reload.

/** Each of these events ends one decision of the table's, or begins the next. */
const OCCASIONS = ["periodBegan", "actionDeclared", "actionEnded", "rested", "passed"];

/**
 * A number for the chore, turn or action in hand, which no other in the match has.
 * @param {import("/static/contract.js").Entry[]} entries
 */
export function occasionOf(entries) {
  const begins = (/** @type {object} */ event) => OCCASIONS.some((kind) => kind in event);
  return entries.findLast(({ events }) => events.some(begins))?.version ?? 0;
}

export class Drafts {
  /** @type {Record<string, any>} */
  #values = {};
  #shelf;
  #redraw;

  /**
   * @param {string} match Anything that tells this match and seat from others.
   * @param {() => void} redraw
   */
  constructor(match, redraw) {
    this.#shelf = `kifu.household.${match}`;
    this.#redraw = redraw;
    try {
      this.#values = JSON.parse(sessionStorage.getItem(this.#shelf) ?? "{}");
    } catch {
      // An embedded table may have no storage.
    }
  }

  /**
   * @template Value
   * @param {string} key
   * @param {Value} usual
   * @returns {Value}
   */
  get(key, usual) {
    return this.#values[key] ?? usual;
  }

  /**
   * The choice that was made, if it is still on offer.
   * @template Value
   * @param {string} key
   * @param {Value[]} offered
   * @param {Value} [usual]
   */
  among(key, offered, usual = offered[0]) {
    const chosen = this.get(key, usual);
    return offered.includes(chosen) ? chosen : usual;
  }

  /**
   * For typing, which needs no redrawing.
   * @param {string} key
   * @param {unknown} value
   */
  note(key, value) {
    this.#values[key] = value;
    try {
      sessionStorage.setItem(this.#shelf, JSON.stringify(this.#values));
    } catch {
      // Then drafts last only as long as the page.
    }
  }

  /** @param {number} occasion Forgets everything, if it was chosen on another. */
  keepOnlyFor(occasion) {
    if (this.#values.occasion === occasion) return;
    this.#values = {};
    this.note("occasion", occasion);
  }

  /** @param {Record<string, unknown>} changes */
  set(changes) {
    for (const [key, value] of Object.entries(changes)) this.note(key, value);
    this.#redraw();
  }

  /**
   * Gives a function that forgets these drafts, but for any that was changed in between.
   * @param {string[]} keys
   */
  sending(keys) {
    const sent = { ...this.#values };
    return () => {
      const same = keys.filter((key) => this.#values[key] === sent[key]);
      this.set(Object.fromEntries(same.map((key) => [key, undefined])));
    };
  }
}

// A list from the API that keeps itself fresh while the page is in view.

import { html } from "../kit.js";
import { say } from "../shell/language.js";
import { loading, nothing } from "../shell/notices.js";
import { client } from "../shell/visitor.js";

const REFRESH_MS = 5000;
const MOST_ROWS = 500;

/**
 * The page shows a list's failure in its place, and the next refresh tries again.
 * @param {string} path
 * @param {Record<string, unknown>} query
 */
export function ask(path, query) {
  return client.request("GET", path, query, { patience: 0 });
}

/** @template Row */
export class Listing {
  /** @type {{rows: Row[], more: boolean} | "loading" | "failed"} */
  state = "loading";
  #fetch;
  #draw;
  #firstSize;
  #size;
  #round = 0;
  #timer = 0;

  /**
   * @param {number} size
   * @param {(size: number) => Promise<{rows: Row[], more: boolean}>} fetch
   * @param {() => void} draw
   */
  constructor(size, fetch, draw) {
    this.#firstSize = size;
    this.#size = size;
    this.#fetch = fetch;
    this.#draw = draw;
    document.addEventListener("visibilitychange", () => this.#refresh());
    addEventListener("kifu:renamed", () => this.#refresh());
  }

  /** At first, and whenever `fetch` would ask for something else. */
  restart() {
    [this.state, this.#size] = ["loading", this.#firstSize];
    this.#draw();
    this.#refresh();
  }

  /**
   * @param {string} empty
   * @param {(rows: Row[]) => import("../kit.js").Child} draw
   */
  shown(empty, draw) {
    const { state } = this;
    if (state === "loading") return loading();
    if (state === "failed") {
      return nothing(
        say(
          "This list can't be had just now. Trying again…",
          "一覧を取得できません。再試行しています…",
        ),
      );
    }
    if (state.rows.length === 0 && !state.more) return nothing(empty);
    const onclick = () => {
      this.#size = Math.min(this.#size * 3, MOST_ROWS);
      this.#refresh();
    };
    const more = html("button", { class: "quiet more", onclick }, say("Show more", "もっと見る"));
    return [draw(state.rows), state.more && this.#size < MOST_ROWS && more];
  }

  async #refresh() {
    const round = ++this.#round;
    clearTimeout(this.#timer);
    if (document.hidden) return;
    const state = await this.#fetch(this.#size).catch(() => /** @type {const} */ ("failed"));
    if (round !== this.#round) return;
    this.state = state;
    this.#draw();
    this.#timer = setTimeout(() => this.#refresh(), REFRESH_MS);
  }
}

// A list from the API that keeps itself fresh.

import { html } from "../kit.js";
import { acting } from "../shell/acting.js";
import { signInButton } from "../shell/frame.js";
import { keepFresh } from "../shell/fresh.js";
import { say } from "../shell/language.js";
import { loading, nothing } from "../shell/notices.js";
import { explain, isRefusal } from "../shell/refusals.js";

const REFRESH_MS = 5000;
const MOST_ROWS = 500;

/** @template Row */
export class Listing {
  /** @type {{rows: Row[], more: boolean} | undefined} */
  page;
  /** @type {unknown} */
  #failure;
  #fetch;
  #draw;
  #firstSize;
  #size;
  #round = 0;
  #fresh = keepFresh(() => this.#refresh(), REFRESH_MS);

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
  }

  /** Whenever `fetch` would ask for something else. */
  restart() {
    this.page = this.#failure = undefined;
    this.#size = this.#firstSize;
    this.#draw();
    this.#fresh.now();
  }

  /**
   * @param {string} empty
   * @param {(rows: Row[]) => import("../kit.js").Child} draw
   */
  shown(empty, draw) {
    const { page } = this;
    if (isRefusal(this.#failure, "no_token")) {
      return nothing(explain(this.#failure).text, html("br"), signInButton());
    }
    if (this.#failure) {
      return nothing(
        say(
          "This list can't be had just now. Trying again…",
          "一覧を取得できません。再試行しています…",
        ),
      );
    }
    if (!page) return loading();
    if (page.rows.length === 0 && !page.more) return nothing(empty);
    const onclick = acting(() => {
      this.#size = Math.min(this.#size * 3, MOST_ROWS);
      return this.#fresh.now();
    });
    const more = html("button", { class: "quiet more", onclick }, say("Show more", "もっと見る"));
    return [draw(page.rows), page.more && this.#size < MOST_ROWS && more];
  }

  async #refresh() {
    const round = ++this.#round;
    const [answer] = await Promise.allSettled([this.#fetch(this.#size)]);
    if (round !== this.#round) return;
    this.page = answer.status === "fulfilled" ? answer.value : undefined;
    this.#failure = answer.status === "rejected" ? answer.reason : undefined;
    this.#draw();
  }
}

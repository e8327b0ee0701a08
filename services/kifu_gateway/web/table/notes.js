// What is said on a board: why a press did nothing, or else a tip for a newcomer.

import { html, redraw } from "../kit.js";
import { say } from "../shell/language.js";
import { prefer, preference, recall, remember } from "../shell/storage.js";

/** @import { Tip } from "../contract.js" */

const READ_TIPS = "kifu.tips";

/** Has every game teach itself again, or never again. @param {boolean} wanted */
export function wantTips(wanted) {
  prefer("tips", wanted ? "" : "off");
  if (wanted) remember(READ_TIPS, {});
}

export class Notes {
  #problemLine = html("div");
  #tipLine = html("div", { role: "status" });
  element = html(
    "div",
    { key: "kifu-notes", class: "kifu-notes" },
    this.#problemLine,
    this.#tipLine,
  );
  /** Where the notes lie, over the top of the board, unless the board has placed them. */
  overlay = html("div", { class: "kifu-overlay" }, this.element);
  /** @type {Tip[]} */
  #tips = [];
  #problem = "";
  #gameId;

  /** @param {string} gameId */
  constructor(gameId) {
    this.#gameId = gameId;
  }

  /** @param {Tip[]} tips */
  teach(tips) {
    this.#tips = tips;
    this.#draw();
  }

  /** @param {string} [text] None clears it. */
  tell(text = "") {
    this.#problem = text;
    this.#draw();
  }

  /** The tip that is due: the first that has not been read. */
  get tip() {
    if (this.#tips.length === 0 || preference("tips") === "off") return undefined;
    const read = recall(READ_TIPS);
    return this.#tips.find(({ id }) => !read[`${this.#gameId} ${id}`]);
  }

  /** @param {Tip} [tip] */
  markRead(tip) {
    if (tip) remember(READ_TIPS, { ...recall(READ_TIPS), [`${this.#gameId} ${tip.id}`]: true });
    this.#draw();
  }

  #draw() {
    const tip = this.#problem ? undefined : this.tip;
    const dismiss = {
      class: "quiet",
      "aria-label": say("Dismiss", "閉じる"),
      onclick: () => this.tell(),
    };
    const stop = () => {
      wantTips(false);
      this.#draw();
    };
    redraw(
      this.#problemLine,
      this.#problem &&
        html(
          "div",
          { class: "kifu-note refused", role: "alert" },
          html("p", {}, this.#problem),
          html("button", dismiss, "×"),
        ),
    );
    redraw(
      this.#tipLine,
      tip &&
        html(
          "div",
          { class: "kifu-note tip" },
          html("p", {}, tip.text),
          html(
            "div",
            { class: "kifu-answers" },
            html(
              "button",
              { class: "quiet", onclick: stop },
              say("No more tips", "今後表示しない"),
            ),
            tip.show &&
              html(
                "button",
                { key: "show", onclick: () => tip.show?.() },
                say("Show me", "例を見る"),
              ),
            html("button", { onclick: () => this.markRead(tip) }, say("Got it", "わかった")),
          ),
        ),
    );
    if (!this.element.isConnected) this.overlay.append(this.element);
  }
}

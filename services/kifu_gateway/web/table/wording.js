// A match in its game's own words and pictures, as far as the board script gives them.

import { html } from "../kit.js";
import { language, say } from "../shell/language.js";

/** @import { BoardScript, Entry } from "../contract.js" */

export class Wording {
  #script;
  /** @type {string[]} */
  #roles;
  /** @type {string[]} */
  #unusual;

  /**
   * @param {BoardScript | null} script
   * @param {import("../client.js").Match} match
   */
  constructor(script, { options, unusualOptions = [], seats }) {
    const asked = { options, unusualOptions, seatCount: seats.length, language };
    const described = attempt(() => script?.describe?.(asked));
    this.#script = script;
    this.#roles = described?.roles ?? [];
    this.#unusual = described?.unusual ?? unusualOptions.map(spaced);
  }

  /** @param {number} seat */
  role(seat) {
    const role = this.#roles[seat];
    return role && html("span", { class: "kifu-tag" }, role);
  }

  /** What one should know before sitting down, if anything. */
  unusualOptions() {
    const title = html("strong", {}, say("Unusual options: ", "通常と異なる設定："));
    const phrases = this.#unusual.map((text, at) => [at > 0 && say("; ", "、"), this.#drawn(text)]);
    const props = { key: "unusual", class: "kifu-unusual" };
    return phrases.length > 0 && html("p", props, title, phrases);
  }

  /**
   * An element for each of an entry's sentences.
   * @param {Entry} entry
   * @param {string[]} names
   */
  sentences(entry, names) {
    const name = (seat = 0) => html("bdi", {}, names[seat] || say("Someone", "誰か"));
    // A host's note is a piece of a sentence too, and its words are not the game's.
    const noted = entry.command === "forfeit" || entry.command === "adjudicate";
    return entry.sentences.map(({ parts }) =>
      html(
        "span",
        {},
        parts.map(({ text, seat }) =>
          text === undefined ? name(seat) : noted ? text : this.#drawn(text),
        ),
      ),
    );
  }

  /** @param {string} text */
  #drawn(text) {
    return attempt(() => this.#script?.illustrate?.(text, { language })) ?? text;
  }
}

/**
 * A board script's failure costs only its own words.
 * @template Result
 * @param {() => Result} call
 */
function attempt(call) {
  try {
    return call();
  } catch (error) {
    reportError(error);
    return undefined;
  }
}

/** @param {string} name In camel case. */
function spaced(name) {
  return name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

// The clocks that a player can choose from.

import { html } from "../kit.js";
import { say } from "../shell/language.js";
import { clockWords } from "../shell/matches.js";

/** @typedef {Partial<import("../client.js").Clock>} Clock */

/** @type {(minutes: number, incrementSeconds: number) => Clock} */
const bank = (minutes, incrementSeconds) => ({ bankSeconds: minutes * 60, incrementSeconds });

const BANKS = [bank(1, 2), bank(3, 2), bank(5, 3), bank(10, 10), bank(30, 20), bank(60, 30)];
const MOVES = [15, 30, 60, 180, 600, 3600, 86_400, 259_200].map((moveSeconds) => ({ moveSeconds }));

/**
 * For a search: few, since only those who choose alike are paired. The first is the default.
 * @type {Clock[]}
 */
export const SEARCH_CLOCKS = [bank(10, 10), bank(3, 2), { moveSeconds: 180 }];

/** A menu of every clock. Its value is the chosen one, in JSON. */
export function clockMenu() {
  /** @param {Clock} clock */
  const option = (clock) =>
    html("option", { value: JSON.stringify(clock) }, clockWords(clock) || say("No clock", "なし"));
  return html(
    "select",
    {},
    option({}),
    html(
      "optgroup",
      { label: say("For the whole match", "対局全体の持ち時間") },
      BANKS.map(option),
    ),
    html("optgroup", { label: say("For each move", "1手ごとの持ち時間") }, MOVES.map(option)),
  );
}

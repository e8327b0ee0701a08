// The line under the table: what to do next, why the ghost doesn't fit, or what it would do.

import { CUBES } from "./layout.js";

/** @import { Effect } from "./layout.js" */
/** @import { Turn } from "./turn.js" */
/** @import { Words } from "./words.js" */
/** @typedef {{tone: "plain" | "bad" | "good" | "gain", text: string}} Advice */

/**
 * @param {Turn | null} turn
 * @param {string} opponent
 * @param {Words} words
 * @returns {Advice}
 */
export function advise(turn, opponent, words) {
  if (!turn) return { tone: "plain", text: words.waiting(opponent) };
  const { ghost, fault, effect, layout, seat } = turn;
  if (turn.choosing) return { tone: "gain", text: words.choose(opponent) };
  if (!layout.placed.length) return { tone: "plain", text: words.first };
  if (!turn.fits.length) {
    return { tone: "bad", text: turn.canLay(turn.hand[turn.held]) ? words.turnIt : words.another };
  }
  if (fault) return { tone: fault.cause === "adrift" ? "plain" : "bad", text: words[fault.cause] };
  if (!ghost || !effect) {
    return { tone: "plain", text: matchMedia("(hover: none)").matches ? words.touch : words.point };
  }
  if (effect.kind === "none") {
    return { tone: "good", text: words.fits(words.tile(layout.matches(ghost)[0].colour)) };
  }
  const after = [...layout.enclosures.filter((one) => one !== effect.whole), ...effect.parts];
  const { tone, text } = foretell(effect, seat, words);
  const wins = after.filter(({ owner }) => owner === seat).length >= CUBES;
  return { tone, text: wins ? `${text} ${words.wins}` : text };
}

/**
 * @param {Effect} effect
 * @param {number} seat
 * @param {Words} words
 * @returns {Advice}
 */
function foretell({ kind, whole, parts }, seat, words) {
  const own = whole?.owner === seat;
  if (kind === "shrunk") return { tone: "good", text: words.shrunk(own) };
  if (kind === "filled") {
    return own
      ? { tone: "bad", text: words.filledOwn }
      : { tone: "gain", text: words.filledTheirs };
  }
  if (kind === "split") {
    return { tone: "gain", text: (own ? words.splitOwn : words.splitTheirs)(parts.length) };
  }
  return { tone: "gain", text: words.made(parts.map(({ cells }) => cells.length)) };
}

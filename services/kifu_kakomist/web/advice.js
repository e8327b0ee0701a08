// What the board tells its player: what to do next, why the ghost doesn't fit or what it would do,
// and a newcomer's tips.

import { CUBES } from "./layout.js";

/** @import { Effect, Placement } from "./layout.js" */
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
  const { tone, text } = foretell(effect, seat, words);
  const wins = turn.enclosures.filter(({ owner }) => owner === seat).length >= CUBES;
  return { tone, text: wins ? `${text} ${words.wins}` : text };
}

/**
 * Why the ghost can't be laid, or "".
 * @param {Turn} turn
 * @param {Words} words
 */
export function objection({ fault, ghost }, words) {
  return fault ? words[fault.cause] : ghost ? "" : words.nowhereYet;
}

/**
 * A tip for each kind of move that is possible now.
 * @param {Turn | null} turn
 * @param {Words} words
 * @param {(example: Placement) => void} show
 * @returns {import("/static/contract.js").Tip[]}
 */
export function tips(turn, words, show) {
  if (!turn) return [];
  if (!turn.layout.placed.length) return [{ id: "first", text: words.tips.first }];
  const kinds = /** @type {const} */ (["made", "splitTheirs", "splitOwn", "filled", "shrunk"]);
  return [
    { id: "match", text: words.tips.match },
    ...kinds.flatMap((id) => {
      const example = turn.openings.get(id);
      return example ? { id, text: words.tips[id], show: () => show(example) } : [];
    }),
  ];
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

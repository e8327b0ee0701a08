// What the board tells its player: what to do next, why a press does nothing, and a newcomer's tips.

import { groupsFor, MOVE_OF, totalOf } from "./position.js";

/** @import { Action, Spot } from "./position.js" */
/** @import { Turn } from "./turn.js" */
/** @import { Words } from "./words.js" */

/** With this few tiles to draw, the turn is one of the reader's last. */
const LOW_PILE = 3;

/**
 * @param {Turn} turn
 * @param {Spot[]} spots
 * @param {Words} words
 */
export function nextStep(turn, spots, words) {
  if (!turn.due) return "";
  const fits = spots.map((spot) => turn.fit(spot));
  if (fits.includes("fits")) return words.lay;
  if (turn.action) return turn.trade ? "" : words.prompts[turn.action];
  if (!turn.canPlace) return words.mustAct;
  if (turn.picked.size === 0) return words.pick;
  return fits.includes("could") ? words.more : words.misfit;
}

/**
 * Why an action can't be chosen, or "".
 * @param {Turn} turn
 * @param {Action} action
 * @param {Words} words
 */
export function actionObjection(turn, action, words) {
  if (!turn.hands[turn.seat].actionsLeft.includes(action)) return words.spent(action);
  if (!turn.due) return words.notYourTurn;
  if (turn.canUse(action)) return "";
  return action === "ACTION_STACK" ? words.nothingToStack : words.pileEmpty;
}

/**
 * Why the picked tiles can't go on a spot, or with none picked why no tiles can. "" if they can.
 * The legal moves decide, and this only finds the words.
 * @param {Turn} turn
 * @param {Spot} spot
 * @param {Words} words
 */
export function spotObjection(turn, spot, words) {
  const { tiles, action } = turn;
  const filled = spot.kind === "filled";
  if (!turn.due) return words.notYourTurn;
  if (action && (turn.trading || spot.kind === "open")) return words.chosen(action);
  if (spot.kind === "die") return words.onDie;
  if (filled && !turn.hands[turn.seat].actionsLeft.includes("ACTION_STACK")) {
    return words.spent("ACTION_STACK");
  }
  if (turn.fit(spot) === "fits") return "";
  const size = filled ? words.count(spot.tiles.length) : words.size(spot.size);
  if (tiles.length === 0) {
    return groupsFor(turn.legalMoves, spot, []).length > 0 ? "" : words.needs(spot, size);
  }
  const total = totalOf(tiles, spot.colour);
  if (total === 0) return words.colourMissing(spot);
  if (total !== spot.number) return words.wrongValue(spot, total);
  return words.wrongSize(size, tiles.length);
}

/**
 * A tip for each kind of move that is possible now. A chosen action has only its own.
 * @param {Turn} turn
 * @param {Words} words
 * @returns {import("/static/contract.js").Tip[]}
 */
export function tips(turn, words) {
  if (!turn.due) return [];
  /** @type {(keyof Words["tips"] | false)[]} */
  const ids = turn.action
    ? [MOVE_OF[turn.action]]
    : [
        turn.canPlace ? "place" : "stuck",
        turn.legalMoves.some(({ place }) => place && place.tiles.length > 1) && "group",
        turn.canUse("ACTION_STACK") && "stack",
        turn.canUse("ACTION_REDRAW") && "redraw",
        turn.canUse("ACTION_EXCHANGE") && "exchange",
        turn.pileCount <= LOW_PILE && "pile",
      ];
  return ids.flatMap((id) => (id ? { id, text: words.tips[id] } : []));
}

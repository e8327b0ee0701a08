// What a view and its legal moves mean for the board. The rules themselves stay on the server.

import { codeOf } from "./pieces.js";

/** @import { Colour, Tile } from "./pieces.js" */
/** @typedef {"LINE_WHITE" | "LINE_BLACK"} Line */
/** @typedef {"ACTION_REDRAW" | "ACTION_EXCHANGE" | "ACTION_STACK"} Action */
/** @typedef {{line: Line, number: number, tiles: Tile[]}} Group */
/** @typedef {{place?: Group, stack?: Group, redraw?: {tile: Tile}, exchange?: {give: Tile, take: Tile}}} Move */
/**
 * @typedef {object} View
 * @property {Record<Colour, number>} dice
 * @property {(Group & {height: number})[]} spots
 * @property {{tiles: Tile[], actionsLeft: Action[]}[]} hands
 * @property {number} pileCount
 * @property {Tile[]} discards
 */
/** @typedef {import("/static/contract.js").Scene<View, Move>} Scene */
/**
 * @typedef {object} Spot
 * @property {Line} line
 * @property {Colour} colour
 * @property {number} number
 * @property {"die" | "filled" | "open"} kind
 * @property {Tile[]} tiles
 * @property {number} height
 * @property {number} size For an open spot: the fewest tiles that it takes.
 */

/** @type {Record<Action, "stack" | "redraw" | "exchange">} */
export const MOVE_OF = {
  ACTION_STACK: "stack",
  ACTION_REDRAW: "redraw",
  ACTION_EXCHANGE: "exchange",
};

/** @type {[Line, Colour][]} */
const LINES = [
  ["LINE_WHITE", "white"],
  ["LINE_BLACK", "black"],
];

/**
 * Each line's die, filled spots and open ends, in the order of their numbers.
 * @param {View} view
 * @returns {Spot[]}
 */
export function spotsOf(view) {
  return LINES.flatMap(([line, colour]) => {
    const blank = { line, colour, tiles: [], height: 0, size: 0 };
    const filled = view.spots.filter((spot) => spot.line === line);
    /** @type {Spot[]} */
    const spots = filled.map((spot) => ({ ...blank, ...spot, kind: "filled" }));
    spots.push({ ...blank, kind: "die", number: view.dice[colour] });
    spots.sort((a, b) => a.number - b.number);
    /** @type {(end: Spot, step: number) => Spot} */
    const beyond = ({ number, tiles }, step) => ({
      ...blank,
      kind: "open",
      number: number + step,
      size: tiles.length || 1,
    });
    const all = [beyond(spots[0], -1), ...spots, beyond(spots[spots.length - 1], 1)];
    return all.filter((spot) => spot.number >= 1);
  });
}

/**
 * The groups that may be laid on a spot and that include these tiles, largest first.
 * @param {Move[]} legalMoves
 * @param {Spot} spot
 * @param {Tile[]} picked
 */
export function groupsFor(legalMoves, { line, number }, picked) {
  const groups = legalMoves.flatMap((move) => move.place ?? move.stack ?? []);
  return groups
    .filter((group) => group.line === line && group.number === number)
    .map((group) => group.tiles)
    .filter((tiles) => keysOf(picked).every((key) => keysOf(tiles).includes(key)))
    .sort((a, b) => b.length - a.length);
}

/**
 * A group's dots of one colour, or 0 if one of its tiles lacks the colour.
 * @param {Tile[]} tiles
 * @param {Colour} colour
 */
export function totalOf(tiles, colour) {
  const counts = tiles.map((tile) => tile[colour]);
  return counts.includes(0) ? 0 : counts.reduce((sum, count) => sum + count, 0);
}

/**
 * The view as a legal move leaves it, before anything more is drawn from the pile.
 * @param {View} before
 * @param {number} seat The mover.
 * @param {Move} move
 */
export function viewAfter(before, seat, move) {
  const view = structuredClone(before);
  const [own, other] = [view.hands[seat], view.hands[1 - seat]];
  /** @type {(from: Tile[], tile: Tile) => Tile[]} */
  const take = (from, tile) => from.splice(from.map(codeOf).indexOf(codeOf(tile)), 1);
  const { place, stack, redraw, exchange } = move;
  const group = place ?? stack;
  if (group) {
    const under = view.spots.find((one) => one.line === group.line && one.number === group.number);
    view.spots = view.spots.filter((one) => one !== under);
    view.spots.push({ ...group, height: (under?.height ?? 0) + 1 });
    for (const tile of group.tiles) take(own.tiles, tile);
  }
  if (redraw) view.discards.push(...take(own.tiles, redraw.tile));
  if (exchange) {
    own.tiles.push(...take(other.tiles, exchange.take));
    other.tiles.push(...take(own.tiles, exchange.give));
  }
  own.actionsLeft = own.actionsLeft.filter((action) => !move[MOVE_OF[action]]);
  return view;
}

/**
 * A key for each tile, which tells apart those with the same dots.
 * @param {Tile[]} tiles
 */
export function keysOf(tiles) {
  const codes = tiles.map(codeOf);
  return codes.map(
    (code, at) => `${code}.${codes.slice(0, at).filter((one) => one === code).length}`,
  );
}

/**
 * Where tiles were last laid, and which tiles the last move brought into each hand.
 * @param {Scene} scene
 */
export function lastMove({ entries }) {
  const entry = entries.findLast(({ events }) =>
    events.some(
      (event) => event.tileDrawn || event.groupPlaced || event.groupStacked || event.tilesExchanged,
    ),
  );
  /** @type {{laid?: Group, gained: string[][]}} */
  const last = { gained: [[], []] };
  for (const { groupPlaced, groupStacked, tileDrawn, tilesExchanged } of entry?.events ?? []) {
    last.laid ??= groupPlaced ?? groupStacked;
    if (tileDrawn) last.gained[tileDrawn.seat].push(codeOf(tileDrawn.tile));
    if (tilesExchanged) {
      last.gained[tilesExchanged.seat].push(codeOf(tilesExchanged.taken));
      last.gained[1 - tilesExchanged.seat].push(codeOf(tilesExchanged.given));
    }
  }
  return last;
}

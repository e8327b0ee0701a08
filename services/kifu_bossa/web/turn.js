// A move in the making: the tiles that are picked, and the action that is chosen.

import { groupsFor, keysOf, MOVE_OF } from "./position.js";

/** @import { Action, Move, Scene, Spot, View } from "./position.js" */

export class Turn {
  /** The reader's, or the one that a spectator sees from. */
  seat = 0;
  /** @type {View["hands"]} */
  hands = [];
  pileCount = 0;
  /** @type {Move[]} */
  legalMoves = [];
  /** @type {Set<string>} Keys of tiles in the reader's hand. */
  picked = new Set();
  /** The key of the opponent's tile, in an Exchange. */
  wanted = "";
  /** @type {Action | null} */
  action = null;

  /** @param {Scene} scene */
  follow({ seat, view, legalMoves, playing }) {
    this.seat = seat ?? 0;
    this.hands = view.hands;
    this.pileCount = view.pileCount;
    this.legalMoves = legalMoves;
    if (!playing) this.clear();
    if (!this.due) [this.action, this.wanted] = [null, ""];
    // Tiles may be picked ahead of one's turn, and an Exchange may take one away meanwhile.
    this.picked = new Set(this.#keys(this.seat).filter((key) => this.picked.has(key)));
  }

  /** Whether the reader is to move. */
  get due() {
    return this.legalMoves.length > 0;
  }

  /** The picked tiles. */
  get tiles() {
    const keys = this.#keys(this.seat);
    return this.hands[this.seat].tiles.filter((_, at) => this.picked.has(keys[at]));
  }

  /** Whether the chosen action gives one tile for another, and lays none. */
  get trading() {
    return this.action === "ACTION_REDRAW" || this.action === "ACTION_EXCHANGE";
  }

  /** @returns {Move | null} The Redraw or Exchange, once its tiles are picked. */
  get trade() {
    const [tile] = this.tiles;
    const other = 1 - this.seat;
    const take = this.hands[other].tiles[this.#keys(other).indexOf(this.wanted)];
    if (tile && this.action === "ACTION_REDRAW") return { redraw: { tile } };
    return tile && take ? { exchange: { give: tile, take } } : null;
  }

  /**
   * The move that lays the picked tiles on a spot.
   * @param {Spot} spot
   * @returns {Move}
   */
  laying({ line, number, kind }) {
    return { [kind === "open" ? "place" : "stack"]: { line, number, tiles: this.tiles } };
  }

  /** @param {Action} action */
  canUse(action) {
    return this.legalMoves.some((move) => move[MOVE_OF[action]]);
  }

  /** Whether an open spot takes anything from the hand. */
  get canPlace() {
    return this.legalMoves.some((move) => move.place);
  }

  /**
   * Whether the picked tiles fit a spot as they are, or could with more.
   * @param {Spot} spot
   * @returns {"fits" | "could" | ""}
   */
  fit(spot) {
    const stacking = this.action === "ACTION_STACK";
    if (this.trading || (stacking && spot.kind !== "filled")) return "";
    const groups = groupsFor(this.legalMoves, spot, this.tiles);
    if (groups.some((tiles) => tiles.length === this.picked.size)) return "fits";
    return groups.length > 0 && (stacking || spot.kind === "open") ? "could" : "";
  }

  /** @param {number} index Of a tile to pick, or to put back. */
  pick(index) {
    const key = this.#keys(this.seat)[index];
    if (!key || this.picked.delete(key)) return;
    if (this.trading) this.picked.clear();
    this.picked.add(key);
  }

  /**
   * Picks as many tiles as fit a spot.
   * @param {Spot} spot
   */
  pickFor(spot) {
    this.picked = new Set(keysOf(groupsFor(this.legalMoves, spot, [])[0] ?? []));
  }

  /** @param {number} index Of the opponent's tile. */
  want(index) {
    const key = this.#keys(1 - this.seat)[index];
    this.wanted = this.wanted === key ? "" : key;
  }

  /** @param {Action} action Choosing it again gives it up. */
  choose(action) {
    [this.action, this.wanted] = [this.action === action ? null : action, ""];
    if (this.trading && this.picked.size > 1) this.picked.clear();
  }

  clear() {
    [this.picked, this.wanted, this.action] = [new Set(), "", null];
  }

  /** @param {number} seat */
  #keys(seat) {
    return keysOf(this.hands[seat].tiles);
  }
}

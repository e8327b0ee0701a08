// A move in the making: the tile that is held, where its ghost is, and the part to leave.

import { centreOf, EAST, keyOf, middleOf, reversed, SOUTH } from "./layout.js";

/** @import { Cell, Effect, Fault, Layout, Move, Placement, View } from "./layout.js" */
/** @typedef {"made" | "splitTheirs" | "splitOwn" | "filled" | "shrunk"} Opening */

/** @type {(a: Cell, b: Cell) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Turn {
  /** Its place in the hand. */
  held = 0;
  /** Clockwise, from running east as it lies in the hand. */
  quarters = 0;
  /** @type {Placement | null} */
  ghost = null;
  /** @type {Fault | null} */
  fault = null;
  /** @type {Effect | null} Only for a ghost that fits. */
  effect = null;
  /** Whether the ghost is fixed, and the mover is choosing what the opponent keeps. */
  choosing = false;
  /** @type {Placement[]} Where the held tile fits as it is turned, clockwise round the table. */
  fits = [];
  /** @type {Placement | null} The place last settled on, where the ghost goes back to. */
  kept = null;
  /** @type {Map<Opening, Placement>} One placement of each kind that does more than fit. */
  openings = new Map();
  /** @type {Cell | null} The point that the player means, about which the ghost turns. */
  #point = null;
  #places;

  /**
   * @param {Layout} layout
   * @param {number} seat
   * @param {string[]} hand
   * @param {Move[]} legalMoves At least one.
   */
  constructor(layout, seat, hand, legalMoves) {
    this.layout = layout;
    this.seat = seat;
    this.hand = hand;
    this.#places = legalMoves.map(({ place }) => place);
    for (const place of this.#places) {
      const { kind, whole } = layout.glance(place);
      const split = whole?.owner === seat ? "splitOwn" : "splitTheirs";
      if (kind !== "none") this.openings.set(kind === "split" ? split : kind, place);
    }
    this.hold(hand.findIndex((tile) => this.canLay(tile)));
  }

  /** @param {string} tile */
  canLay(tile) {
    const spellings = [tile, reversed(tile)];
    return this.#places.some((place) => spellings.includes(place.tile));
  }

  /**
   * Takes a tile, turned so that it fits somewhere if it can.
   * @param {number} index
   */
  hold(index, reach = 0) {
    this.held = index;
    for (let tries = 0; tries < 4 && !this.#findFits().length; tries++) this.quarters++;
    this.#reorient(reach);
  }

  /** @param {number} quarters 1 or 3 */
  rotate(quarters, reach = 0) {
    this.quarters += quarters;
    this.#reorient(reach);
  }

  /**
   * Centres the ghost on a point, or on the nearest place that fits within `reach` squares of it.
   * @param {Cell} point
   * @param {number} reach
   */
  aim(point, reach) {
    this.#point = point;
    const near = this.#nearest(point);
    const first = !this.layout.placed.length;
    if (near && (first || distance(centreOf(near), point) <= reach)) return this.#put(near);
    const atOrigin = { ...this.#orientation(), x: 0, y: 0 };
    const { x, y } = centreOf(atOrigin);
    this.#put({ ...atOrigin, x: Math.round(point.x - x), y: Math.round(point.y - y) });
  }

  /**
   * Takes up the tile of a placement that fits, and puts the ghost there.
   * @param {Placement} placement
   */
  goTo(placement) {
    const { tile, direction } = placement;
    this.held = this.hand.findIndex((one) => one === tile || one === reversed(tile));
    this.quarters = (this.hand[this.held] === tile ? 0 : 2) + (direction === SOUTH ? 1 : 0);
    this.#point = centreOf(placement);
    this.#reorient(0);
  }

  /** Settles on the ghost's place, or on none if it doesn't fit. */
  keep() {
    this.kept = this.effect && this.ghost;
  }

  /** Puts the ghost back where it was kept. Otherwise one that doesn't fit leaves the table. */
  fallBack() {
    if (this.kept) this.aim(centreOf(this.kept), 0);
    else if (this.fault) this.#point = this.ghost = this.fault = null;
  }

  /** @param {Cell} by */
  nudge(by) {
    if (!this.ghost) return this.skip(1);
    const { x, y } = centreOf(this.ghost);
    this.aim({ x: x + by.x, y: y + by.y }, 0);
  }

  /**
   * Goes to the next place that fits, or the one before. The first is the nearest to hand.
   * @param {number} step 1 or -1
   */
  skip(step) {
    const { fits, ghost, layout } = this;
    const at = ghost ? fits.findIndex((fit) => keyOf(fit) === keyOf(ghost)) : -1;
    const from = ghost ?? layout.placed.at(-1) ?? fits[0];
    const next = at < 0 ? this.#nearest(centreOf(from)) : fits.at((at + step) % fits.length);
    if (next) this.aim(centreOf(next), 0);
  }

  /** Whether the ghost cuts the opponent's enclosure, so that a part must be left to them. */
  get offersChoice() {
    return this.effect?.kind === "split" && this.effect.whole?.owner !== this.seat;
  }

  /** The index of the part that the opponent keeps. */
  get left() {
    return this.effect?.parts.findIndex(({ owner }) => owner !== this.seat) ?? -1;
  }

  /** @param {number} index */
  leave(index) {
    const parts = this.effect?.parts ?? [];
    if (!parts[index]) return;
    for (const part of parts) part.owner = part === parts[index] ? 1 - this.seat : this.seat;
  }

  /** @returns {Move | null} */
  get move() {
    const { ghost, effect } = this;
    if (!ghost || !effect) return null;
    if (!this.offersChoice) return { place: ghost };
    return { place: { ...ghost, leave: effect.parts[this.left].cells[0] } };
  }

  /** The enclosures as the ghost would leave them. */
  get enclosures() {
    const { whole, parts = [] } = this.effect ?? {};
    return [...this.layout.enclosures.filter((one) => one !== whole), ...parts];
  }

  /**
   * The view with the ghost laid.
   * @param {View} view
   * @returns {View}
   */
  viewAfter(view) {
    const hands = view.hands.with(this.seat, { tiles: this.hand.toSpliced(this.held, 1) });
    return {
      ...view,
      hands,
      placed: view.placed.concat(this.ghost ?? []),
      enclosures: this.enclosures,
    };
  }

  /** @returns {Pick<Placement, "tile" | "direction">} */
  #orientation() {
    const tile = this.hand[this.held];
    return {
      tile: this.quarters % 4 < 2 ? tile : reversed(tile),
      direction: this.quarters % 2 ? SOUTH : EAST,
    };
  }

  #findFits() {
    const { tile, direction } = this.#orientation();
    return this.#places.filter((place) => place.tile === tile && place.direction === direction);
  }

  /** @param {number} reach */
  #reorient(reach) {
    const middle = middleOf(this.layout.box);
    /** @param {Cell} point */
    const bearing = ({ x, y }) => Math.atan2(y - middle.y, x - middle.x);
    this.fits = this.#findFits().sort((a, b) => bearing(centreOf(a)) - bearing(centreOf(b)));
    if (this.#point || !this.layout.placed.length) this.aim(this.#point ?? middle, reach);
  }

  /** @param {Cell} point */
  #nearest(point) {
    /** @param {Placement} fit */
    const away = (fit) => distance(centreOf(fit), point);
    return this.fits.toSorted((a, b) => away(a) - away(b)).at(0);
  }

  /** @param {Placement} ghost */
  #put(ghost) {
    const old = this.ghost;
    const still = old && keyOf(old) === keyOf(ghost) && old.direction === ghost.direction;
    if (still && old.tile === ghost.tile) return;
    this.ghost = ghost;
    this.fault = this.layout.fault(ghost);
    this.effect = this.fault ? null : this.layout.effect(ghost, this.seat);
  }
}

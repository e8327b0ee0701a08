// The tiles on the table, and what one more would do. The server judges; this only foretells.

/** @typedef {{x: number, y: number}} Cell */
/** @typedef {"DIRECTION_EAST" | "DIRECTION_SOUTH"} Direction */
/** @typedef {{tile: string, x: number, y: number, direction: Direction}} Placement */
/** @typedef {{owner: number, cells: Cell[]}} Enclosure */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/**
 * @typedef {object} View
 * @property {Placement[]} placed
 * @property {{tiles: string[]}[]} hands
 * @property {Enclosure[]} enclosures
 * @property {number} pileCount
 * @property {string[]} discards
 */
/** @typedef {{place: Placement & {leave?: Cell}}} Move */
/** @typedef {import("/static/contract.js").Scene<View, Move, {tiles: string[]}>} Scene */
/** @typedef {{from: Cell, to: Cell, colour: string, other: string}} Contact */
/**
 * @typedef {object} Fault
 * @property {"overlap" | "flush" | "adrift" | "only_white" | "no_colour_match"} cause
 * @property {Cell[]} cells The squares to blame.
 */
/**
 * @typedef {object} Effect
 * @property {"none" | "made" | "split" | "shrunk" | "filled"} kind
 * @property {Enclosure} [whole] The enclosure that the tile lies in.
 * @property {Enclosure[]} parts In order of (y, x), with the owners that they get by default.
 */

export const EAST = "DIRECTION_EAST";
export const SOUTH = "DIRECTION_SOUTH";
export const CUBES = 7;

/** @param {Cell} cell */
export const keyOf = ({ x, y }) => `${x},${y}`;

/** @param {string} tile */
export const reversed = (tile) => [...tile].reverse().join("");

/** @type {(a: Cell, b: Cell) => number} */
const byRows = (a, b) => a.y - b.y || a.x - b.x;

/**
 * North, east, south and west.
 * @param {Cell} cell
 */
export function neighbours({ x, y }) {
  return [
    { x, y: y - 1 },
    { x: x + 1, y },
    { x, y: y + 1 },
    { x: x - 1, y },
  ];
}

/** @param {Placement} placement */
export function squaresOf({ tile, x, y, direction }) {
  const east = direction === EAST;
  return [...tile].map((colour, n) => ({ x: east ? x + n : x, y: east ? y : y + n, colour }));
}

/**
 * The outer edges of some squares.
 * @param {Cell[]} cells
 * @returns {Box}
 */
export function boxOf(cells) {
  const [xs, ys] = [cells.map(({ x }) => x), cells.map(({ y }) => y)];
  const [right, bottom] = [Math.max(...xs) + 1, Math.max(...ys) + 1];
  return { left: Math.min(...xs), top: Math.min(...ys), right, bottom };
}

/** @param {Box} box */
export const middleOf = (box) => ({ x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 });

/** @param {Placement} placement */
export const centreOf = (placement) => middleOf(boxOf(squaresOf(placement)));

export class Layout {
  /** @type {Map<string, Enclosure>} By the key of each square. */
  #enclosed;

  /** @param {Pick<View, "placed" | "enclosures">} view */
  constructor({ placed, enclosures }) {
    const squares = placed.flatMap(squaresOf);
    this.placed = placed;
    this.enclosures = enclosures;
    this.colours = new Map(squares.map((square) => [keyOf(square), square.colour]));
    this.#enclosed = new Map(enclosures.flatMap((one) => one.cells.map((at) => [keyOf(at), one])));
    this.box = boxOf(squares.length ? squares : [{ x: 0, y: 0 }]);
  }

  /**
   * Each edge along which the tile would meet a laid one.
   * @param {Placement} placement
   * @returns {Contact[]}
   */
  contacts(placement) {
    return squaresOf(placement).flatMap((from) =>
      neighbours(from).flatMap((to) => {
        const other = this.colours.get(keyOf(to));
        return other ? { from, to, colour: from.colour, other } : [];
      }),
    );
  }

  /** @param {Placement} placement */
  matches(placement) {
    return this.contacts(placement).filter(
      ({ colour, other }) => colour === other && other !== "W",
    );
  }

  /**
   * Why the tile doesn't fit, or null if it does.
   * @param {Placement} placement
   * @returns {Fault | null}
   */
  fault(placement) {
    if (!this.placed.length) return null;
    const covered = squaresOf(placement).filter((square) => this.colours.has(keyOf(square)));
    if (covered.length) return { cause: "overlap", cells: covered };
    const [along, across] = /** @type {("x" | "y")[]} */ (
      placement.direction === EAST ? ["x", "y"] : ["y", "x"]
    );
    const flush = this.placed.filter(
      (laid) =>
        laid.direction === placement.direction &&
        laid[along] === placement[along] &&
        Math.abs(laid[across] - placement[across]) === 1,
    );
    if (flush.length) return { cause: "flush", cells: flush.flatMap(squaresOf) };
    if (this.matches(placement).length) return null;
    const contacts = this.contacts(placement);
    if (!contacts.length) return { cause: "adrift", cells: [] };
    const white = contacts.some(({ colour, other }) => colour === other);
    return { cause: white ? "only_white" : "no_colour_match", cells: contacts.map(({ to }) => to) };
  }

  /**
   * The kind of effect that a tile which fits would have, from the squares around it alone.
   * @param {Placement} placement
   * @returns {Pick<Effect, "kind" | "whole">}
   */
  glance(placement) {
    const [whole, gaps] = [this.#enclosed.get(keyOf(placement)), this.#gapsAround(placement)];
    if (!whole) return { kind: gaps > 1 ? "made" : "none" };
    return { kind: gaps > 1 ? "split" : gaps ? "shrunk" : "filled", whole };
  }

  /**
   * What a tile that fits would do to the enclosures.
   * @param {Placement} placement
   * @param {number} seat The mover.
   * @returns {Effect}
   */
  effect(placement, seat) {
    const { kind, whole } = this.glance(placement);
    if (kind === "none" || kind === "filled") return { kind, whole, parts: [] };
    const parts = this.#patchesBeside(placement).map((cells) => ({ owner: seat, cells }));
    if (whole) {
      parts.reduce((a, b) => (b.cells.length < a.cells.length ? b : a)).owner = whole.owner;
    }
    return { kind, whole, parts };
  }

  /**
   * How many patches of table would border the tile. All laid tiles hang together, so each gap
   * between the walls around it leads to another patch.
   * @param {Placement} placement
   */
  #gapsAround({ tile: { length }, x, y, direction }) {
    /** @type {(along: number, across: number) => boolean} */
    const isWall = (along, across) =>
      this.colours.has(
        keyOf(
          direction === EAST ? { x: x + along, y: y + across } : { x: x + across, y: y + along },
        ),
      );
    // Clockwise. A square with `corner` touches the tile only there.
    const ring = [];
    for (const [across, end] of [
      [-1, length],
      [1, -1],
    ]) {
      for (let n = -1; n <= length; n++) {
        const along = across < 0 ? n : length - 1 - n;
        ring.push({ wall: isWall(along, across), corner: n < 0 || n === length });
      }
      ring.push({ wall: isWall(end, 0), corner: false });
    }
    let gaps = 0;
    for (const [n, { wall, corner }] of ring.entries()) {
      const before = ring.at(n - 1);
      const walled = before?.wall || (before?.corner && ring.at(n - 2)?.wall);
      if (walled && !wall && !corner) gaps++;
    }
    return gaps;
  }

  /**
   * The patches with no way out that would border the tile.
   * @param {Placement} placement
   */
  #patchesBeside(placement) {
    const squares = squaresOf(placement);
    const { left, top, right, bottom } = boxOf([...this.placed.flatMap(squaresOf), ...squares]);
    // The margin lets a flood go round the outside, so all that is open is one patch.
    const seen = new Set([...this.colours.keys(), ...squares.map(keyOf)]);
    const patches = [];
    for (const seed of squares.flatMap(neighbours)) {
      if (seen.has(keyOf(seed))) continue;
      seen.add(keyOf(seed));
      const patch = [seed];
      let open = false;
      for (const cell of patch) {
        if (cell.x < left - 1 || cell.x > right || cell.y < top - 1 || cell.y > bottom) {
          open = true;
          continue;
        }
        for (const next of neighbours(cell)) {
          if (!seen.has(keyOf(next))) patch.push(next);
          seen.add(keyOf(next));
        }
      }
      if (!open) patches.push(patch.sort(byRows));
    }
    return patches.sort((a, b) => byRows(a[0], b[0]));
  }
}

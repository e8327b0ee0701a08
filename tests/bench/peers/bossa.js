// Bossa's rules for the peers, and the load generator's player. A tile is its dots as two digits,
// a line is 0 for white and 1 for black, and a hand's unused actions are bits.

export const REDRAW = 1;
export const EXCHANGE = 2;
export const STACK = 4;

const dots = (tile, line) => (line ? tile % 10 : Math.floor(tile / 10));

/** Fills an empty position, and gives the tiles that nobody has seen. `below(n)` is chance. */
export function deal(position, below) {
  const unseen = [];
  for (let tile = 1; tile <= 60; tile++) {
    if (dots(tile, 0) + dots(tile, 1) <= 6) unseen.push(tile);
  }
  const white = 1 + below(6);
  const black = 1 + ((white + below(5)) % 6);
  position.dice.push(white, black);
  for (const hand of position.hands) {
    hand.actions = REDRAW | EXCHANGE | STACK;
    for (let count = 0; count < 4; count++) draw(position, unseen, hand, below);
  }
  beginTurn(position, unseen, white > black ? 0 : 1, below);
  return unseen;
}

/** Changes the position, or gives false for an illegal move. `makeSpot` makes an empty spot. */
export function play(position, unseen, move, below, makeSpot) {
  const seat = position.turn;
  const hand = position.hands[seat];
  const other = position.hands[1 - seat];
  if (position.reason || !isLegal(position, move)) return false;
  for (const tile of move.tiles) hand.tiles.splice(hand.tiles.indexOf(tile), 1);
  if (move.kind === "redraw") {
    hand.actions &= ~REDRAW;
    position.discards.push(move.tiles[0]);
    draw(position, unseen, hand, below);
  } else if (move.kind === "exchange") {
    hand.actions &= ~EXCHANGE;
    other.tiles.splice(other.tiles.indexOf(move.take), 1);
    other.tiles.push(move.tiles[0]);
    hand.tiles.push(move.take);
  } else {
    if (move.kind === "stack") hand.actions &= ~STACK;
    else position.spots.push(Object.assign(makeSpot(), { line: move.line, number: move.number }));
    const spot = spotAt(position, move.line, move.number);
    if (spot.height) position.covered.push(...spot.tiles.splice(0, spot.tiles.length));
    spot.tiles.push(...move.tiles);
    spot.height += 1;
  }
  const lead = other.tiles.length - hand.tiles.length;
  if (!hand.tiles.length) end(position, "hand_emptied", seat);
  else if (position.pileCount) beginTurn(position, unseen, 1 - seat, below);
  else end(position, "pile_exhausted", lead ? (lead > 0 ? seat : 1 - seat) : -1);
  return true;
}

/** Lays as many tiles as it can, or else spends an action. Undefined if there is no move. */
export function choose(position) {
  const hand = position.hands[position.turn];
  const tiles = [...hand.tiles];
  let best;
  const consider = (kind, line, number, size) => {
    if (size <= (best?.tiles.length ?? 0)) return;
    const group = findGroup(tiles, line, number, size, 0);
    if (group) best = { kind, line, number, tiles: group };
  };
  for (const { line, number, size } of ends(position)) {
    consider("place", line, number, size + 1);
    consider("place", line, number, size);
  }
  if (hand.actions & STACK) {
    for (const spot of position.spots) consider("stack", spot.line, spot.number, spot.tiles.length);
  }
  if (best) return best;
  if (hand.actions & REDRAW && position.pileCount) return { kind: "redraw", tiles: [tiles[0]] };
  const take = position.hands[1 - position.turn].tiles[0];
  return hand.actions & EXCHANGE ? { kind: "exchange", tiles: [tiles[0]], take } : undefined;
}

function isLegal(position, { kind, line, number, tiles, take }) {
  const hand = position.hands[position.turn];
  const held = [...hand.tiles];
  for (const tile of tiles) {
    if (!held.includes(tile)) return false;
    held.splice(held.indexOf(tile), 1);
  }
  if (kind === "redraw") return tiles.length === 1 && hand.actions & REDRAW && position.pileCount;
  if (kind === "exchange") {
    const other = position.hands[1 - position.turn];
    return tiles.length === 1 && hand.actions & EXCHANGE && other.tiles.includes(take);
  }
  if (!findGroup(tiles, line, number, tiles.length, 0)) return false;
  if (kind === "stack") {
    return hand.actions & STACK && spotAt(position, line, number)?.tiles.length === tiles.length;
  }
  const open = ends(position).find((one) => one.line === line && one.number === number);
  return kind === "place" && open && [open.size, open.size + 1].includes(tiles.length);
}

function findGroup(tiles, line, value, size, from) {
  if (!size) return value ? undefined : [];
  for (let index = from; index <= tiles.length - size; index++) {
    const own = dots(tiles[index], line);
    const rest = own && own <= value && findGroup(tiles, line, value - own, size - 1, index + 1);
    if (rest) return [tiles[index], ...rest];
  }
  return undefined;
}

/** Each next empty spot, with the size of its inner neighbour. */
function ends(position) {
  const found = [];
  for (const line of [0, 1]) {
    for (const step of [-1, 1]) {
      let number = position.dice[line] + step;
      let size = 1;
      for (let spot = spotAt(position, line, number); spot; spot = spotAt(position, line, number)) {
        size = spot.tiles.length;
        number += step;
      }
      if (number >= 1) found.push({ line, number, size });
    }
  }
  return found;
}

function spotAt(position, line, number) {
  return position.spots.find((spot) => spot.line === line && spot.number === number);
}

function draw(position, unseen, hand, below) {
  hand.tiles.push(unseen.splice(below(unseen.length), 1)[0]);
  position.pileCount = unseen.length - 1;
}

function beginTurn(position, unseen, seat, below) {
  position.turn = seat;
  const hand = position.hands[seat];
  draw(position, unseen, hand, below);
  if (!(hand.actions & EXCHANGE || choose(position))) end(position, "stuck", 1 - seat);
}

function end(position, reason, winner) {
  position.reason = reason;
  position.winner = winner;
}

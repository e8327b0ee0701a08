// The position as a Colyseus schema, which its server encodes and its clients decode.

import { ArraySchema, defineTypes, Schema } from "@colyseus/schema";

export class Spot extends Schema {
  constructor() {
    super();
    this.tiles = new ArraySchema();
    this.height = 0;
  }
}
defineTypes(Spot, { line: "uint8", number: "uint8", tiles: ["uint8"], height: "uint8" });

export class Hand extends Schema {
  constructor() {
    super();
    this.tiles = new ArraySchema();
  }
}
defineTypes(Hand, { tiles: ["uint8"], actions: "uint8" });

export class Position extends Schema {
  constructor() {
    super();
    for (const list of ["dice", "spots", "hands", "discards", "covered"]) {
      this[list] = new ArraySchema();
    }
  }
}
defineTypes(Position, {
  dice: ["uint8"],
  spots: [Spot],
  hands: [Hand],
  discards: ["uint8"],
  covered: ["uint8"],
  pileCount: "uint8",
  turn: "uint8",
  moves: "uint8",
  reason: "string",
  winner: "int8",
});

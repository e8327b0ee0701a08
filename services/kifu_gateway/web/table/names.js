// The names of a match's players. A match knows only their ids.

import { KifuError } from "../client.js";
import { namesOf } from "../shell/matches.js";

/** @import { Seat } from "../messages.js" */

export class Names {
  /** @type {Map<string, string>} */
  #known = new Map();
  #asked = new Set();
  #client;

  /** @param {import("../client.js").Kifu} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {Seat[]} seats */
  of(seats) {
    return namesOf(seats, this.#known);
  }

  /** @param {string} playerId */
  ofPlayer(playerId) {
    return this.#known.get(playerId) ?? "";
  }

  /** Has the next `learn` ask again. */
  doubt() {
    this.#asked.clear();
  }

  /**
   * Play goes on without names, so one that can't be had is only asked for again next time.
   * @param {Seat[]} seats
   * @returns {Promise<boolean>} Whether anything was asked.
   */
  async learn(seats) {
    const people = seats.filter((seat) => seat.bot === "LEVEL_UNSPECIFIED");
    const ids = people.map((seat) => seat.playerId || seat.reservedFor);
    const wanted = ids.filter((id) => id && !this.#asked.has(id));
    await Promise.all(wanted.map((id) => this.#ask(id)));
    return wanted.length > 0;
  }

  /** @param {string} id */
  async #ask(id) {
    this.#asked.add(id);
    try {
      const { name } = await this.#client.request("GET", `/v1/players/${id}`, {}, { patience: 0 });
      this.#known.set(id, name);
    } catch (error) {
      if (error instanceof KifuError && error.code === "NOT_FOUND") this.#known.delete(id);
      else this.#asked.delete(id);
    }
  }
}

// The names of a match's players. A match knows only their ids.

import { KifuError } from "../client.js";
import { namesOf } from "../shell/matches.js";

/** @import { Seat } from "../messages.js" */

export class Names {
  /** @type {Map<string, string>} */
  #known = new Map();
  /** @type {Map<string, {seated: boolean}>} */
  #asked = new Map();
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
   * So is that of a player who takes a reserved seat: a host's user has none until they sign in.
   * @param {Seat[]} seats
   * @returns {Promise<boolean>} Whether anything was asked.
   */
  async learn(seats) {
    const wanted = seats
      .filter((seat) => seat.bot === "LEVEL_UNSPECIFIED")
      .map((seat) => ({ id: seat.playerId || seat.reservedFor, seated: Boolean(seat.playerId) }))
      .filter(({ id, seated }) => id && this.#asked.get(id)?.seated !== seated);
    await Promise.all(wanted.map((question) => this.#ask(question)));
    return wanted.length > 0;
  }

  /** @param {{id: string, seated: boolean}} question */
  async #ask(question) {
    const { id } = question;
    this.#asked.set(id, question);
    try {
      const { name } = await this.#client.request("GET", `/v1/players/${id}`, {}, { patience: 0 });
      if (this.#asked.get(id) === question) this.#known.set(id, name);
    } catch (error) {
      if (error instanceof KifuError && error.code === "NOT_FOUND") this.#known.delete(id);
      else this.#asked.delete(id);
    }
  }
}

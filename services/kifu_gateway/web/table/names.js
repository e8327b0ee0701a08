// The names of a match's players. A match knows only their ids.

import { ask } from "../shell/fresh.js";
import { isBot, namesOf } from "../shell/matches.js";
import { isRefusal } from "../shell/refusals.js";

/** @import { Seat } from "../client.js" */

export const NAMES_REFRESH_MS = 15_000;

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

  /**
   * Empty for one who has been erased.
   * @param {string} playerId
   */
  ofPlayer(playerId) {
    return this.#known.get(playerId) ?? "";
  }

  /**
   * Asks for every name again, since anyone may be renamed or erased.
   * @param {Seat[]} seats
   */
  refresh(seats) {
    this.#asked.clear();
    return this.learn(seats);
  }

  /**
   * Play goes on without names, so one that can't be had is only asked for again next time.
   * So is that of a player who takes a reserved seat: a host's user has none until they sign in.
   * @param {Seat[]} seats
   * @returns {Promise<boolean>} Whether the server answered anything.
   */
  async learn(seats) {
    const wanted = seats
      .filter((seat) => !isBot(seat))
      .map((seat) => ({ id: seat.playerId || seat.reservedFor, seated: Boolean(seat.playerId) }))
      .filter(({ id, seated }) => id && this.#asked.get(id)?.seated !== seated);
    return (await Promise.all(wanted.map((question) => this.#ask(question)))).includes(true);
  }

  /** @param {{id: string, seated: boolean}} question */
  async #ask(question) {
    const { id } = question;
    this.#asked.set(id, question);
    try {
      const { name } = await ask(this.#client, `/v1/players/${id}`);
      if (this.#asked.get(id) === question) this.#known.set(id, name);
      return true;
    } catch (error) {
      const erased = isRefusal(error, "no_such_player");
      (erased ? this.#known : this.#asked).delete(id);
      return erased;
    }
  }
}

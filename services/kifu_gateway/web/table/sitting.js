// One reader's stay at one match: what they know of it, kept up to date, and their moves.

import { KifuError, matchPath } from "../client.js";
import { language } from "../shell/language.js";
import { seatOf } from "../shell/matches.js";
import { Names } from "./names.js";

/** @import { Kifu } from "../client.js" */
/** @import { Entry } from "../contract.js" */
/** @import { Game, Match } from "../messages.js" */

const BOT_PAUSE_MS = 800;
const MOST_HELD = 6;
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * A match and its game.
 * @param {Kifu} client
 * @param {{matchId: string, inviteCode: string}} address
 * @returns {Promise<{match: Match, game: Game}>}
 */
export async function lookUp(client, { matchId, inviteCode }) {
  const [match, { games }] = await Promise.all([
    client.request("GET", matchPath(matchId), { inviteCode }),
    client.request("GET", "/v1/games"),
  ]);
  const game = games.find((/** @type {Game} */ game) => game.id === match.game);
  return { match, game: game ?? (await client.request("GET", `/v1/games/${match.game}`)) };
}

export class Sitting {
  /** @type {Entry[]} */
  entries = [];
  /** @type {KifuError | null} Why the match can no longer be followed. */
  failure = null;
  #changes = new EventTarget();
  #stop = () => {};
  /** @type {Match[]} Bots' moves that have come, and wait to be shown. */
  #held = [];
  #shownAt = 0;
  #timer = 0;

  /**
   * @param {Kifu} client
   * @param {{playerId: string}} reader Who may yet sign in.
   * @param {Match} match
   */
  constructor(client, reader, match) {
    this.client = client;
    this.reader = reader;
    this.match = match;
    this.inviteCode = match.inviteCode;
    this.names = new Names(client);
  }

  get seat() {
    return seatOf(this.match, this.reader.playerId);
  }

  get playing() {
    const { seat, match } = this;
    return seat !== null && match.status === "STATUS_PLAYING" && !match.seats[seat].resigned;
  }

  /** @returns {import("./stage.js").Position} */
  get scene() {
    const { options, view, legalMoves, toAct, seats, outcome = null, version } = this.match;
    const { seat, playing } = this;
    const [names, entries] = [this.names.of(seats), this.entries.slice(0, version)];
    return { options, view, legalMoves, seat, playing, toAct, names, entries, outcome };
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#changes.addEventListener("change", listener);
  }

  /** From the last entry that is known. Call it again when the client's token has changed. */
  follow() {
    this.#stop();
    this.failure = null;
    this.#stop = this.client.watch(this.match.matchId, {
      after: this.entries.length,
      hash: this.entries.at(-1)?.hash,
      language,
      inviteCode: this.inviteCode,
      onUpdate: ({ entry, match }) => {
        if (entry) this.entries.push(entry);
        if (match) this.#pace(match, entry);
      },
      onError: (error) => {
        this.failure = error;
        this.#announce();
      },
    });
  }

  close() {
    this.#stop();
  }

  async refreshNames() {
    this.names.doubt();
    await this.names.learn(this.match.seats);
    this.#announce();
  }

  /** @param {number} [seat] */
  async join(seat) {
    try {
      await this.client.join(this.match.matchId, { seat, inviteCode: this.inviteCode });
    } catch (error) {
      if (!(error instanceof KifuError && error.reason === "already_seated")) throw error;
    } finally {
      this.follow();
    }
  }

  /**
   * @param {"bots" | "leave" | "resign"} verb
   * @param {Record<string, unknown>} [fields]
   */
  command(verb, fields) {
    return this.client.command(matchPath(this.match.matchId, verb), fields);
  }

  /**
   * Ends once the move is stored and its entry has come back. Throws KifuError.
   * @param {unknown} move
   */
  async play(move) {
    await this.#reach((await this.#send(move)).version);
  }

  /**
   * A lone turn's move names its version, so that a late one can't land in a later turn. An entry
   * that left the turn as it was, such as another seat's remark, is no reason to refuse it.
   * @param {unknown} move
   */
  async #send(move) {
    for (;;) {
      const { matchId, version, toAct, legalMoves } = this.match;
      const alone = toAct.length === 1 && toAct[0] === this.seat;
      try {
        return await this.client.move(matchId, move, alone ? version : undefined);
      } catch (error) {
        if (!(error instanceof KifuError && error.reason === "stale_version")) throw error;
        await this.#reach(version + 1);
        const since = this.entries.slice(version);
        const moved = since.some((one) => one.seat === this.seat && one.command !== "extend_clock");
        const same = JSON.stringify(legalMoves) === JSON.stringify(this.match.legalMoves);
        if (this.failure || moved || !same) throw error;
      }
    }
  }

  /** @param {number} version */
  async #reach(version) {
    while (this.match.version < version && !this.failure) {
      await new Promise((wake) => this.#changes.addEventListener("change", wake, { once: true }));
    }
  }

  /**
   * A bot answers faster than the eye can follow, so its moves are spaced out, where that keeps
   * nobody from acting and costs nobody time.
   * @param {Match} match
   * @param {Entry} [entry]
   */
  #pace(match, entry) {
    const mover = entry?.command === "move" && match.seats[entry.seat ?? 0];
    const byBot = mover && mover.bot !== "LEVEL_UNSPECIFIED";
    const hurried = match.clock?.moveSeconds || this.match.legalMoves.length > 0 || STILL.matches;
    if (!byBot || hurried || this.#held.length >= MOST_HELD) this.#held = [];
    else if (this.#held.push(match) > 1) return;
    clearTimeout(this.#timer);
    if (this.#held.length > 0) this.#release();
    else this.#take(match);
  }

  #release() {
    const next = () => {
      const match = this.#held.shift();
      if (match) this.#take(match);
      if (this.#held.length > 0) this.#release();
    };
    this.#timer = setTimeout(next, this.#shownAt + BOT_PAUSE_MS - performance.now());
  }

  /** @param {Match} match */
  #take(match) {
    this.#shownAt = performance.now();
    const ending = match.outcome && !this.match.outcome;
    this.match = match;
    if (ending && this.seat !== null) {
      // The record is signed too, so nothing is lost without this one.
      this.client.keepReceipt(match.matchId, match.version).catch(() => {});
    }
    this.names.learn(match.seats).then((asked) => asked && this.#announce());
    this.#announce();
  }

  #announce() {
    this.#changes.dispatchEvent(new Event("change"));
  }
}

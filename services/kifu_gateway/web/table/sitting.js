// One reader's stay at one match: what they know of it, kept up to date, and their moves.

import { matchPath } from "../client.js";
import { language } from "../shell/language.js";
import { isBot, seatOf } from "../shell/matches.js";
import { takeSeat } from "../shell/receipts.js";
import { isAlarm, isRefusal } from "../shell/refusals.js";
import { ServerTime } from "./clock.js";
import { Names } from "./names.js";

/** @import { Kifu, KifuError } from "../client.js" */
/** @import { Entry } from "../contract.js" */
/** @import { Game, Match } from "../client.js" */

/**
 * @typedef {object} Reader
 * @property {string} playerId Empty for a stranger, who may yet sign in.
 * @property {() => Promise<void>} [renewToken] Ends once the client has a token for the expired one.
 */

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
  time = new ServerTime();
  #changes = new EventTarget();
  #stop = () => {};
  /** @type {Match[]} Bots' moves that have come, and wait to be shown. */
  #held = [];
  #shownAt = 0;
  #timer = 0;

  /**
   * @param {Kifu} client
   * @param {Reader} reader
   * @param {Match} match
   */
  constructor(client, reader, match) {
    this.client = client;
    this.reader = reader;
    this.match = match;
    this.inviteCode = match.inviteCode;
    this.names = new Names(client);
    this.time.check(client.now());
  }

  get seat() {
    return seatOf(this.match, this.reader.playerId);
  }

  get playing() {
    const { seat, match } = this;
    if (seat === null || match.status !== "STATUS_PLAYING") return false;
    return !match.seats[seat].resigned && !match.seats[seat].standIn;
  }

  /** The seat whose player declined the match, or withdrew from it. */
  get declinedBy() {
    const declined = this.entries.at(-1)?.events.find((event) => event.seatDeclined);
    return /** @type {number | null} */ (declined?.seatDeclined.seat ?? null);
  }

  /** @returns {import("./stage.js").Position} */
  get scene() {
    const { options, view, toAct, seats, outcome = null, version, paused } = this.match;
    const { seat, playing } = this;
    const legalMoves = playing && !paused ? this.match.legalMoves : [];
    const standIns = seats.flatMap((one, at) => (one.standIn ? [at] : []));
    const [names, entries] = [this.names.of(seats), this.entries.slice(0, version)];
    const turn = { legalMoves, playing, paused, toAct };
    return { options, view, seat, names, entries, outcome, standIns, ...turn };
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
        if (entry && match) this.time.heard(entry);
        if (match) this.#pace(match, entry);
      },
      onError: (error) => {
        if (this.reader.renewToken && isRefusal(error, "token_expired")) {
          this.reader.renewToken();
          return;
        }
        this.failure = error;
        this.#announce();
      },
    });
  }

  close() {
    this.#stop();
  }

  async refreshNames() {
    if (!(await this.names.refresh(this.match.seats))) return;
    this.time.check(this.client.now());
    this.#announce();
  }

  /**
   * Takes a seat, or takes it back from a stand-in.
   * @param {number} [seat]
   */
  async join(seat) {
    const { client, match, inviteCode } = this;
    try {
      await this.#reach(
        await this.#signedIn(() => takeSeat(client, match.matchId, { seat, inviteCode })),
      );
    } catch (error) {
      if (isAlarm(error)) {
        this.close();
        this.failure = /** @type {KifuError} */ (error);
        this.#announce();
      }
      throw error;
    }
  }

  /** Gives the seat up, or declines it. A private match can't be followed afterwards. */
  async leave() {
    await this.client.command(matchPath(this.match.matchId, "leave"));
    this.close();
  }

  /**
   * Ends once the command is stored and its entry has come back. Throws KifuError.
   * @param {"bots" | "resign" | "draw" | "pause" | "resume" | "stand-in"} verb
   * @param {Record<string, unknown>} [fields]
   */
  async command(verb, fields) {
    const path = matchPath(this.match.matchId, verb);
    const { version } = await this.#signedIn((again) =>
      this.client.command(path, { ...fields, ...again }),
    );
    await this.#reach(version);
  }

  /**
   * Sends again with a new token, if the reader can get one. An earlier attempt may have landed
   * with its answer lost, so the command keeps its id.
   * @template Answer
   * @param {(again?: {commandId: string}) => Promise<Answer>} send
   */
  async #signedIn(send) {
    let again;
    for (;;) {
      const { token } = this.client;
      try {
        return await send(again);
      } catch (error) {
        if (!this.reader.renewToken || !isRefusal(error, "token_expired")) throw error;
        again = { commandId: /** @type {KifuError} */ (error).commandId };
        if (token === this.client.token) await this.reader.renewToken();
      }
    }
  }

  /**
   * Ends once the move's entry has come back, which may be before its answer. Throws KifuError.
   * @param {unknown} move
   */
  async play(move) {
    const from = this.match.version;
    const answer = this.#signedIn((again) => this.#send(move, again?.commandId));
    const isShown = () =>
      this.entries
        .slice(from, this.match.version)
        .some((one) => one.command === "move" && one.seat === this.seat);
    const shown = this.#until(isShown);
    await Promise.race([shown, answer.then(({ version }) => this.#reach(version))]);
  }

  /**
   * A lone turn's move names its version, so that a late one can't land in a later turn. An entry
   * that left the turn as it was, such as another seat's remark, is no reason to refuse it.
   * @param {unknown} move
   * @param {string} [commandId]
   */
  async #send(move, commandId) {
    for (;;) {
      const { matchId, version, toAct, legalMoves } = this.match;
      const alone = toAct.length === 1 && toAct[0] === this.seat;
      try {
        return await this.client.move(matchId, move, alone ? version : undefined, commandId);
      } catch (error) {
        if (!isRefusal(error, "stale_version")) throw error;
        await this.#reach(version + 1);
        const since = this.entries.slice(version);
        const moved = since.some((one) => one.seat === this.seat && one.command !== "extend_clock");
        const same = JSON.stringify(legalMoves) === JSON.stringify(this.match.legalMoves);
        if (this.failure || moved || !same) throw error;
      }
    }
  }

  /** @param {number} version */
  #reach(version) {
    return this.#until(() => this.match.version >= version);
  }

  /** @param {() => boolean} done */
  async #until(done) {
    while (!done() && !this.failure) {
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
    const byBot = mover && (isBot(mover) || mover.standIn);
    const timed = match.clock?.moveSeconds || match.clock?.bankSeconds;
    const hurried = timed || this.match.legalMoves.length > 0 || STILL.matches;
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

// Kifu's client for browsers. Public, and whole in this one file: see docs/play/web.md.

/** @import { Entry } from "./contract.js" */
/** @import { Match, Receipt } from "./messages.js" */

/**
 * @typedef {object} Watching
 * @property {(update: {entry?: Entry, match?: Match}) => void} onUpdate Each entry comes once, in
 *   order. The Match, with its view and legal moves, comes with the newest.
 * @property {(error: KifuError) => void} [onError] The watch can't go on.
 * @property {number} [after] The last version that the caller has. 0 by default.
 * @property {string} [hash] That version's.
 * @property {string} [language] `en` or `ja`, to get sentences.
 * @property {string} [inviteCode]
 */

const ANSWER_MS = 20_000;
const PING_MS = 10_000;
const RECEIPTS = "kifu.receipts";
const MOST_RECEIPTS = 2000;

/** A refusal, or a server that stayed out of reach. */
export class KifuError extends Error {
  /** @param {{code: string, reason: string, message: string, retryAfterSeconds?: number}} error */
  constructor({ code, reason, message, retryAfterSeconds = 0 }) {
    super(message);
    this.name = "KifuError";
    this.code = code;
    this.reason = reason;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

export class Kifu {
  #url;
  #patience;
  #storage;
  #onConnection;
  /** The requests and watches that are trying to get through. */
  #troubled = new Set();
  /** @type {Receipt[]} */
  #receipts = [];
  #skewMs = 0;

  /**
   * @param {object} [options]
   * @param {string} [options.url] The gateway's. By default, the one that served this file.
   * @param {string} [options.token] None for a spectator.
   * @param {number} [options.patience] For how many seconds a request is tried again.
   * @param {Pick<Storage, "getItem" | "setItem">} [options.storage] Where receipts outlive the page.
   * @param {(connected: boolean) => void} [options.onConnection]
   */
  constructor({ url, token = "", patience = 60, storage, onConnection } = {}) {
    this.token = token;
    this.#url = (url ?? new URL(import.meta.url).origin).replace(/\/$/, "");
    this.#patience = patience;
    this.#storage = storage;
    this.#onConnection = onConnection;
  }

  /**
   * Any route. The fields are a POST's body, or else the query. It is sent again, unchanged, while
   * the server is out of reach or busy.
   * @param {"GET" | "POST" | "DELETE"} method
   * @param {string} path
   * @param {Record<string, unknown>} [fields]
   * @param {{patience?: number, signal?: AbortSignal}} [options]
   * @returns {Promise<any>}
   */
  async request(method, path, fields = {}, { patience = this.#patience, signal } = {}) {
    const deadline = performance.now() + patience * 1000;
    const call = {};
    try {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.#send(method, path, fields, signal);
        } catch (error) {
          if (!(error instanceof KifuError) || !passes(error)) throw error;
          const ms = Math.max(backOff(attempt), error.retryAfterSeconds * 1000);
          if (performance.now() + ms > deadline) throw error;
          this.#note(call, error.code !== "UNAVAILABLE");
          await new Promise((wake) => setTimeout(wake, ms));
        }
      }
    } finally {
      this.#note(call, true);
    }
  }

  /**
   * A POST with a new command id, so that it acts once however often it has to be sent.
   * @param {string} path
   * @param {Record<string, unknown>} [fields]
   */
  command(path, fields = {}) {
    return this.request("POST", path, { commandId: randomHex(16), ...fields });
  }

  /**
   * Makes a guest, and signs in as them.
   * @param {string} name
   * @returns {Promise<{playerId: string, token: string, name: string}>}
   */
  async signInAsGuest(name) {
    const session = await this.request("POST", "/v1/players", { name });
    this.token = session.token;
    return session;
  }

  /**
   * @param {string} game
   * @param {Record<string, unknown>} [terms] `seatCount`, `options`, `clock`, `rated`, `private`.
   * @returns {Promise<Match>}
   */
  create(game, terms = {}) {
    return this.command("/v1/matches", { game, ...terms });
  }

  /**
   * Takes a seat, and adds entropy of this browser's own to the match's chance.
   * @param {string} matchId
   * @param {{seat?: number, inviteCode?: string}} [wishes]
   * @returns {Promise<Match>}
   */
  join(matchId, wishes = {}) {
    return this.command(matchPath(matchId, "join"), { entropy: randomHex(32), ...wishes });
  }

  /**
   * @param {string} matchId An ended match.
   * @returns {Promise<Match>} The new one, joined.
   */
  rematch(matchId) {
    return this.command(matchPath(matchId, "rematch"), { entropy: randomHex(32) });
  }

  /**
   * Makes a move. Its receipt is fetched and kept in the background.
   * @param {string} matchId
   * @param {unknown} move
   * @param {number} [expectedVersion]
   * @returns {Promise<{version: number, hash: string, events: any[]}>}
   */
  async move(matchId, move, expectedVersion) {
    const moved = await this.command(matchPath(matchId, "moves"), { move, expectedVersion });
    // If this one can't be had, the next move's receipt covers its version too.
    this.keepReceipt(matchId, moved.version).catch(() => {});
    return moved;
  }

  /**
   * @param {string} matchId
   * @param {number} version
   */
  async keepReceipt(matchId, version) {
    const receipt = await this.request("GET", matchPath(matchId, `receipts/${version}`));
    this.#receipts = [receipt, ...this.#kept()].slice(0, MOST_RECEIPTS);
    try {
      this.#storage?.setItem(RECEIPTS, JSON.stringify(this.#receipts));
    } catch {
      // Storage is full. They are still held while the page lasts.
    }
  }

  /**
   * Those that were kept, oldest first. As JSON, they are a file for `kifu verify --receipt`.
   * @param {string} matchId
   */
  receipts(matchId) {
    const own = this.#kept().filter((receipt) => receipt.matchId === matchId);
    return own.sort((a, b) => a.version - b.version);
  }

  /** The server's time in milliseconds, by which deadlines are set. */
  now() {
    return Date.now() + this.#skewMs;
  }

  /**
   * Follows a match to its end on a socket of its own, through any lost connection.
   * @param {string} matchId
   * @param {Watching} watching
   * @returns {() => void} Stops it.
   */
  watch(matchId, { onUpdate, onError, after = 0, hash = "", language, inviteCode }) {
    const watcher = {};
    let attempt = 0;
    let hangUp = () => {};
    /** @type {unknown} */
    let options;

    const stop = () => {
      hangUp();
      this.#note(watcher, true);
    };
    const reconnect = (leastMs = 0) => {
      hangUp();
      this.#note(watcher, false);
      const timer = setTimeout(connect, Math.max(backOff(attempt++), leastMs));
      hangUp = () => clearTimeout(timer);
    };
    /** @param {any} frame */
    const take = ({ update, watchFailed, error = watchFailed?.error }) => {
      if (error) {
        const refusal = new KifuError(error);
        if (passes(refusal)) return reconnect(refusal.retryAfterSeconds * 1000);
        stop();
        return onError?.(refusal);
      }
      if (!update) return;
      const { entry, match } = update;
      if (entry && entry.version !== after + 1) return reconnect();
      if (entry) ({ version: after, hash } = entry);
      if (match) options = match.options ??= options;
      attempt = 0;
      this.#note(watcher, true);
      if (match?.status === "STATUS_ENDED") stop();
      onUpdate({ entry, match });
    };
    const connect = () => {
      const watch = { matchId, after, hash, view: true, legalMoves: true, language, inviteCode };
      const frames = [{ signIn: { token: this.token } }, { watch }];
      hangUp = openSocket(`${this.#url.replace(/^http/, "ws")}/v1/live`, frames, take, reconnect);
    };
    connect();
    return stop;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Record<string, unknown>} fields
   * @param {AbortSignal} [signal]
   */
  async #send(method, path, fields, signal) {
    const url = new URL(this.#url + path);
    const headers = new Headers(this.token ? { Authorization: `Bearer ${this.token}` } : {});
    const body = method === "POST" ? JSON.stringify(fields) : undefined;
    if (body) headers.set("Content-Type", "application/json");
    for (const [name, value] of body ? [] : Object.entries(fields)) {
      if ((value ?? "") !== "") url.searchParams.set(name, String(value));
    }
    const late = AbortSignal.timeout(ANSWER_MS + Number(fields.wait ?? 0) * 1000);
    const either = AbortSignal.any(signal ? [signal, late] : [late]);
    let response;
    let text;
    try {
      response = await fetch(url, { method, headers, body, signal: either, cache: "no-store" });
      text = await response.text();
    } catch {
      signal?.throwIfAborted();
      throw unreachable();
    }
    // The header counts whole seconds, so a small difference means nothing.
    const skew = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
    this.#skewMs = Math.abs(skew) > 1500 ? skew : 0;
    const answer = parsed(text);
    if (response.ok && answer) return answer;
    if (answer?.reason) throw new KifuError(answer);
    if (response.ok || response.status >= 500) throw unreachable();
    const message = `Something that is not Kifu answered with HTTP ${response.status}.`;
    throw new KifuError({ code: "UNKNOWN", reason: "unexpected_answer", message });
  }

  /** Other tabs may have stored some too. */
  #kept() {
    const stored = parsed(this.#storage?.getItem(RECEIPTS) ?? "");
    /** @type {Receipt[]} */
    const all = [...this.#receipts, ...(Array.isArray(stored) ? stored : [])];
    return [...new Map(all.map((receipt) => [receipt.hash, receipt])).values()];
  }

  /**
   * @param {object} party
   * @param {boolean} through
   */
  #note(party, through) {
    const was = this.#troubled.size === 0;
    if (through) this.#troubled.delete(party);
    else this.#troubled.add(party);
    if (was !== (this.#troubled.size === 0)) this.#onConnection?.(!was);
  }
}

/**
 * @param {string} matchId
 * @param {string} [rest]
 */
export function matchPath(matchId, rest) {
  return `/v1/matches/${encodeURIComponent(matchId)}${rest ? `/${rest}` : ""}`;
}

/**
 * A browser is not told of a link that has gone dead, so silence after a ping counts as loss.
 * @param {string} url
 * @param {object[]} frames Each is sent when the one before it has been answered.
 * @param {(frame: any) => void} onFrame
 * @param {() => void} onLoss
 * @returns {() => void} Closes it, and calls nothing more.
 */
function openSocket(url, frames, onFrame, onLoss) {
  const socket = new WebSocket(url);
  let id = 0;
  let silences = 0;
  const send = () => socket.send(JSON.stringify({ ...(frames[id] ?? { ping: {} }), id: ++id }));
  const pinger = setInterval(() => {
    if (++silences > 1) onLoss();
    else if (id >= frames.length) send();
  }, PING_MS);
  socket.onopen = send;
  socket.onclose = () => onLoss();
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    silences = 0;
    if (id < frames.length && !frame.error) send();
    onFrame(frame);
  };
  return () => {
    clearInterval(pinger);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  };
}

/**
 * Whether waiting a little may help.
 * @param {KifuError} error
 */
function passes({ code, reason }) {
  return code === "UNAVAILABLE" || ["rate_limited", "overloaded", "too_slow"].includes(reason);
}

function unreachable() {
  const message = "The server can't be reached. A command may or may not have landed.";
  return new KifuError({ code: "UNAVAILABLE", reason: "unreachable", message });
}

/**
 * With jitter, so that a restarted server is not met by everyone at once.
 * @param {number} attempt
 */
function backOff(attempt) {
  return Math.min(200 * 2 ** attempt, 3000) * (0.5 + Math.random() / 2);
}

/** @param {number} bytes */
function randomHex(bytes) {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

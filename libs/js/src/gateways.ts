// The gateways of one deployment: which to call, and when to try again.

import { fromBinary } from "@bufbuild/protobuf";
import { closed, KifuError, mayPass, notKifu, unreachable } from "./errors.js";
import { plainJson } from "./json.js";
import { kifuMessage } from "./schema.js";
import { onAbort, sleep } from "./waiting.js";

export const PROTOBUF = "application/x-protobuf";
export const JSON_TYPE = "application/json";

/** What Node.js says of a connection that was never made. A browser doesn't say. */
const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export interface Patience {
  /** For how many seconds the call is tried again. By default, the client's. */
  patience?: number;
  /** Ends the call, which then throws the signal's reason. */
  signal?: AbortSignal;
}

export interface HttpRequest {
  verb: string;
  /** The path and the query. */
  target: string;
  /** The media type of the body and of the answer. */
  form: typeof PROTOBUF | typeof JSON_TYPE;
  body?: Uint8Array<ArrayBuffer> | string;
  /** For how long the server was asked to hold it. */
  waitSeconds?: number;
  /** It is not sent again once it may have landed. */
  once?: boolean;
  /** How a repeat is refused if the attempt whose answer was lost did the work. */
  alreadyDone?: string[];
  /** It has been sent another way, with no answer. */
  mayHaveLanded?: boolean;
}

export interface GatewayOptions {
  addresses: string[];
  token: () => string;
  patience: number;
  timeout: number;
  onConnection?: (connected: boolean) => void;
}

export class Gateways {
  readonly addresses: string[];
  readonly patience: number;
  readonly timeoutMs: number;
  address: string;
  closed = false;
  /** How far the server's clock is ahead of this one. */
  skewMs = 0;
  readonly #options: GatewayOptions;
  readonly #calls = new Set<AbortController>();
  /** The calls and sockets that are trying to get through. */
  readonly #troubled = new Set<object>();

  constructor(options: GatewayOptions) {
    this.addresses = [...new Set(options.addresses.map(normalAddress))];
    if (this.addresses.length === 0) throw new TypeError("Give the address of a server.");
    if (!(options.patience >= 0 && options.timeout > 0 && Number.isFinite(options.timeout))) {
      throw new RangeError("patience must be 0 or more seconds, and timeout more than 0.");
    }
    this.address = this.addresses[0];
    this.patience = options.patience;
    this.timeoutMs = options.timeout * 1000;
    this.#options = options;
  }

  /** Checked here, because the error of a bad header would quote it. */
  get token(): string {
    const token = (this.#options.token() ?? "").trim();
    if (/^[ -~]*$/.test(token)) return token;
    throw new TypeError("A token is one line of ASCII. Check that it was copied whole.");
  }

  close(): void {
    this.closed = true;
    for (const call of this.#calls) call.abort(closed());
  }

  /** Calls that fail together move on by one address, not by one each. */
  moveOnFrom(address: string): void {
    if (address !== this.address) return;
    this.address = this.addresses[(this.addresses.indexOf(address) + 1) % this.addresses.length];
  }

  /** Milliseconds to wait before the next attempt, or undefined if there is to be none. */
  pauseAfter(error: KifuError, failures: number, deadline: number): number | undefined {
    if (!mayPass(error)) return undefined;
    if (failures % this.addresses.length > 0 && error.code === "UNAVAILABLE") return 0;
    const left = deadline - performance.now();
    if (error.retryAfterSeconds * 1000 >= left) return undefined;
    // Jitter keeps the clients that were refused together from coming back together.
    const laps = Math.ceil(failures / this.addresses.length);
    const backOff = Math.min(100 * 2 ** laps, 3000) * (0.5 + Math.random() / 2);
    const asked = error.retryAfterSeconds * 1000 * (1 + Math.random() / 5);
    return Math.min(left, Math.max(backOff, asked));
  }

  /** Says whether a call or a socket is getting through, for `onConnection`. */
  report(party: object, through: boolean): void {
    const was = this.#troubled.size === 0;
    if (through) this.#troubled.delete(party);
    else this.#troubled.add(party);
    if (was !== (this.#troubled.size === 0)) this.#options.onConnection?.(!was);
  }

  /** The answer's body. The request is sent again, unchanged, while the server is away or busy. */
  async send(http: HttpRequest, { patience = this.patience, signal }: Patience = {}) {
    if (this.closed) throw closed();
    const call = new AbortController();
    const forget = onAbort(signal, () => call.abort(signal?.reason));
    this.#calls.add(call);
    let deadline = Number.POSITIVE_INFINITY;
    let { mayHaveLanded = false } = http;
    try {
      for (let failures = 1; ; failures++) {
        const address = this.address;
        const answer = await this.#attempt(address, http, call.signal);
        if (answer instanceof Uint8Array) return answer;
        const { error, neverSent } = answer;
        if (mayHaveLanded && http.alreadyDone?.includes(error.reason)) return new Uint8Array();
        if (error.code === "UNAVAILABLE") {
          this.moveOnFrom(address);
          mayHaveLanded ||= !neverSent;
        }
        deadline = Math.min(deadline, performance.now() + patience * 1000);
        const pause = this.pauseAfter(error, failures, deadline);
        if (pause === undefined || (mayHaveLanded && http.once)) {
          // A refusal would promise that nothing was written.
          if (mayHaveLanded && mayPass(error)) error.code = "UNAVAILABLE";
          throw error;
        }
        if (pause > 0) this.report(call, error.code !== "UNAVAILABLE");
        await sleep(pause, call.signal);
      }
    } finally {
      forget();
      this.#calls.delete(call);
      this.report(call, true);
    }
  }

  async #attempt(address: string, http: HttpRequest, signal: AbortSignal) {
    const { token } = this;
    const headers = new Headers({ Accept: http.form });
    if (token) headers.set("Authorization", `Bearer ${token}`);
    if (http.body !== undefined) headers.set("Content-Type", http.form);
    const attempt = new AbortController();
    const forget = onAbort(signal, () => attempt.abort());
    const timer = setTimeout(
      () => attempt.abort(),
      this.timeoutMs + (http.waitSeconds ?? 0) * 1000,
    );
    try {
      const response = await fetch(address + http.target, {
        method: http.verb,
        headers,
        body: http.body,
        signal: attempt.signal,
        cache: "no-store",
      });
      const body = new Uint8Array(await response.arrayBuffer());
      // The header counts whole seconds, so a small difference means nothing.
      const skew = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
      this.skewMs = Math.abs(skew) > 1500 ? skew : 0;
      const form = response.headers.get("Content-Type")?.split(";")[0];
      if (response.ok && form === http.form) return body;
      return { error: refusalIn(body, form) ?? proxysRefusal(response) };
    } catch (fault) {
      signal.throwIfAborted();
      const code = (fault as { cause?: { code?: string } }).cause?.code ?? "";
      const error = unreachable();
      if (code) error.message = `${address} can't be reached (${code}).`;
      return { error, neverSent: NEVER_SENT.includes(code) };
    } finally {
      clearTimeout(timer);
      forget();
    }
  }
}

function refusalIn(body: Uint8Array, form?: string): KifuError | undefined {
  try {
    const error =
      form === PROTOBUF
        ? plainJson("Error", fromBinary(kifuMessage("Error"), body))
        : JSON.parse(new TextDecoder().decode(body));
    return error.code && error.reason ? new KifuError(error) : undefined;
  } catch {
    return undefined;
  }
}

/** For an answer that something else gave in the gateway's place. A captive portal says 200. */
function proxysRefusal({ ok, status, headers }: Response): KifuError {
  const retryAfterSeconds = Number(headers.get("Retry-After")) || 0;
  if (status === 429) {
    const message = "The server asks for fewer requests.";
    const refusal = { code: "RESOURCE_EXHAUSTED", reason: "rate_limited", message };
    return new KifuError({ ...refusal, retryAfterSeconds: retryAfterSeconds || 1 });
  }
  if (!ok && status !== 408 && status < 500) return notKifu(`HTTP ${status}`);
  return Object.assign(unreachable(), { retryAfterSeconds });
}

function normalAddress(given: string): string {
  const address = given.trim().replace(/\/+$/, "");
  if (/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i.test(address))
    return new URL(address).href.replace(/\/$/, "");
  throw new TypeError("A server's address looks like http://HOST:PORT or https://HOST/PATH.");
}

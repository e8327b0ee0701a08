// A call of any route in binary protobuf, by what gateway.proto says of it.

import { type DescMessage, fromBinary, type Message, toBinary, toJson } from "@bufbuild/protobuf";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { Commitments } from "./commitments.js";
import { concerning, KifuError, mayPass, noSuch, notKifu, unreachable } from "./errors.js";
import { Games } from "./games.js";
import { type Gateways, type HttpRequest, JSON_TYPE, type Patience, PROTOBUF } from "./gateways.js";
import { ROUTES, type Routes } from "./generated/routes.js";
import { type Fields, isPayload, readJson } from "./json.js";
import type { Live } from "./live.js";
import { kifuMessage } from "./schema.js";
import { unlessAborted } from "./waiting.js";

export type CallOptions = Patience;
export type Route = keyof Routes;
export type Answer<R extends Route> = Routes[R]["answer"];

/** A route's fields, less those that its method takes as arguments of their own. */
export type Options<R extends Route, Given extends string = never> = CallOptions &
  Omit<Routes[R]["request"], "matchId" | Given>;

interface Wishes {
  /** A move that goes on the socket brings its receipt along. */
  wantsReceipt?: boolean;
}

type Given<R extends Route> = CallOptions & Wishes & Routes[R]["request"];

const REPEATING: { [R in Route]?: Pick<HttpRequest, "once" | "alreadyDone"> } = {
  // With no command id, a second one would register a second webhook.
  CreateWebhook: { once: true },
  DeleteWebhook: { alreadyDone: ["no_such_webhook"] },
  DeletePlayer: { alreadyDone: ["no_such_player", "token_revoked"] },
};

export function newCommandId(): string {
  return bytesToHex(randomBytes(16));
}

export class Api {
  readonly games = new Games((game, patience) => this.call("GetGame", { game, patience }));
  readonly #gateways: Gateways;
  readonly #commitments: Commitments;
  readonly #live: Live;

  constructor(gateways: Gateways, commitments: Commitments, live: Live) {
    this.#live = live;
    this.#gateways = gateways;
    this.#commitments = commitments;
  }

  /** The answer in its JSON shape, held against the commitment that its match first showed. */
  async call<R extends Route>(route: R, given: Given<R>): Promise<Answer<R>> {
    const fields = withCommandId(route, given);
    const { matchId, commandId } = fields as Identified;
    const answer = await this.unchecked(route, fields);
    try {
      this.#commitments.check(matchId, answer);
    } catch (error) {
      throw concerning(error, { matchId, commandId });
    }
    return answer;
  }

  async unchecked<R extends Route>(route: R, given: Given<R>): Promise<Answer<R>> {
    const { signal, patience, wantsReceipt, ...fields } = given as Fields & Patience & Wishes;
    const waiting = { signal, patience };
    const [input, output] = [ROUTES[route].request, ROUTES[route].answer].map(kifuMessage);
    try {
      // Learnt first, so that a command that has landed can't fail for want of its game.
      const game = holdsPayload(output) ? await this.#gameOf(fields, waiting) : "";
      const request = await this.#request(input, fields, game, waiting);
      const http = { ...httpRequest(route, input, request), ...REPEATING[route] };
      const quick =
        route === "MakeMove" && (await this.#moveOnSocket(request, http, { signal, wantsReceipt }));
      const answer = quick || decoded(output, await this.#gateways.send(http, waiting));
      return await this.games.toJson<Answer<R>>(output, answer, game, waiting);
    } catch (error) {
      throw concerning(error, fields);
    }
  }

  /** The bytes of a route's answer in JSON, for what is to be kept exactly as the server wrote it. */
  async file<R extends Route>(route: R, given: Given<R>): Promise<Uint8Array> {
    const { signal, patience, ...fields } = given as Fields & Patience;
    const input = kifuMessage(ROUTES[route].request);
    try {
      const http = httpRequest(route, input, readJson(input, fields));
      return await this.#gateways.send({ ...http, form: JSON_TYPE }, { signal, patience });
    } catch (error) {
      throw concerning(error, fields);
    }
  }

  /** Any route in JSON. The fields are a POST's body, or else the query. */
  async request(verb: string, path: string, fields: Fields, waiting: Patience): Promise<unknown> {
    const body = verb === "POST" ? JSON.stringify(fields) : undefined;
    const target = body ? path : withQuery(path, fields);
    const once = verb === "POST" && path === ROUTES.CreateWebhook.path;
    const http = { verb, target, body, once, waitSeconds: Number(fields.wait ?? 0) };
    const matchId = /^\/v1\/matches\/([^/?]+)/.exec(path)?.[1];
    try {
      const answer = parsed(await this.#gateways.send({ ...http, form: JSON_TYPE }, waiting));
      // A record and a receipt are evidence, which must be had even after the alarm.
      if (!/\/(record|receipts)\b/.test(path)) this.#commitments.check(matchId, answer);
      return answer;
    } catch (error) {
      throw concerning(error, { ...fields, matchId });
    }
  }

  /** Undefined if the move is to go by HTTP after all, where it is retried. It acts once. */
  async #moveOnSocket(request: Message, http: HttpRequest, options: Patience & Wishes) {
    const { signal, wantsReceipt = false } = options;
    signal?.throwIfAborted();
    const sent = this.#live.move(String((request as Fields).matchId), request, wantsReceipt);
    const answer = sent && (await unlessAborted(sent, signal));
    if (!(answer instanceof KifuError)) return answer;
    if (!mayPass(answer)) throw answer;
    http.mayHaveLanded = answer.code === "UNAVAILABLE";
    return undefined;
  }

  async #gameOf({ matchId, game }: Fields, waiting: Patience): Promise<string> {
    if (matchId !== undefined) return this.games.ofMatch(String(matchId), waiting);
    return game ? this.games.named(String(game), waiting) : "";
  }

  async #request(type: DescMessage, fields: Fields, game: string, waiting: Patience) {
    const kind = type.fields.find(isPayload)?.jsonName as "move" | "options" | undefined;
    if (!kind) return readJson(type, fields);
    const { [kind]: payload, ...rest } = fields;
    const request = readJson(type, rest);
    if (payload === undefined || payload === null) return request;
    return { ...request, [kind]: await this.games.pack(game, kind, payload, waiting) };
  }
}

interface Identified {
  matchId?: string;
  commandId?: string;
}

function withCommandId<R extends Route>(route: R, given: Given<R>): Given<R> {
  if (!kifuMessage(ROUTES[route].request).field.commandId) return given;
  return { ...given, commandId: (given as Identified).commandId || newCommandId() };
}

function holdsPayload(type: DescMessage): boolean {
  return type.fields.some(
    (field) => isPayload(field) || (field.message && holdsPayload(field.message)),
  );
}

function httpRequest(route: Route, type: DescMessage, request: Message): HttpRequest {
  const { verb, path: pattern } = ROUTES[route];
  const inPath = new Set<string>();
  const path = pattern.replace(/{(\w+)}/g, (_, name: string) => {
    const value = String((request as Fields)[name]);
    // It would name another route.
    if (/^\.*$/.test(value)) throw noSuch(name.replace(/Id$/, ""));
    inPath.add(name);
    return encodeURIComponent(value);
  });
  if (verb === "POST") return { verb, target: path, form: PROTOBUF, body: toBinary(type, request) };
  const fields = toJson(type, request) as Fields;
  for (const name of inPath) delete fields[name];
  const waitSeconds = Number(fields.wait ?? 0);
  return { verb, target: withQuery(path, fields), form: PROTOBUF, waitSeconds };
}

/** A list is written with commas. */
function withQuery(path: string, fields: Fields): string {
  const url = new URL(path, "http://gateway");
  for (const [name, value] of Object.entries(fields)) {
    if ((value ?? "") !== "") url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

function decoded(type: DescMessage, body: Uint8Array): Message {
  try {
    return fromBinary(type, body);
  } catch {
    throw notKifu(`bytes that are no ${type.name}`);
  }
}

export function parsed(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw unreachable();
  }
}

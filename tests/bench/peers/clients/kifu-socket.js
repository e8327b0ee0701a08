// Kifu's live socket, in protobuf or in JSON.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import protobuf from "protobufjs";
import { connect } from "./wire.js";

const PROTO = fileURLToPath(new URL("../../../../proto/", import.meta.url));

const root = new protobuf.Root();
root.resolvePath = (_, file) => (file.startsWith("google/") ? file : PROTO + file);
root.loadSync(["kifu/v1/live.proto", "kifu_bossa/v1/bossa.proto"]).resolveAll();

export const type = (name) => root.lookupType(name);
const Request = type("kifu.v1.LiveRequest");
const Response = type("kifu.v1.LiveResponse");

export class KifuSocket {
  /** Whether a request that is refused as `overloaded` is sent again. Any other refusal throws. */
  static retries = false;
  /** How long each such refusal took, in ms. */
  static refusals = [];

  /** By match id: what to call with each update. */
  watchers = new Map();
  #waiting = new Map();
  #lastId = 0;

  static async signedIn(port, token, json = false) {
    const live = new KifuSocket();
    live.json = json;
    live.token = token;
    live.socket = await connect(port, "/v1/live", (data) => live.#receive(data));
    live.socket.on("close", (code) => {
      throw new Error(`the socket closed with ${code}`);
    });
    await live.ask({ signIn: { token } });
    return live;
  }

  ask(request) {
    request.id = ++this.#lastId;
    this.socket.send(this.json ? JSON.stringify(request) : Request.encode(request).finish());
    const answer = new Promise((resolve) => this.#waiting.set(request.id, resolve));
    return KifuSocket.retries ? this.#retried(request, answer) : answer;
  }

  async #retried(request, answer) {
    const sent = performance.now();
    const response = await answer;
    if (!response.error) return response;
    KifuSocket.refusals.push(performance.now() - sent);
    await sleep(1000 * (response.error.retryAfterSeconds || 1) * (1 + Math.random()));
    return this.ask(request);
  }

  #receive(data) {
    const response = this.json ? JSON.parse(data) : Response.decode(data);
    const foreseen = KifuSocket.retries && response.error?.reason === "overloaded";
    if ((response.error && !foreseen) || response.watchFailed) {
      throw new Error(JSON.stringify(response));
    }
    if (response.update) {
      this.watchers.get(response.update.matchId)(response.update);
    } else {
      this.#waiting.get(response.id)(response);
      this.#waiting.delete(response.id);
    }
  }
}

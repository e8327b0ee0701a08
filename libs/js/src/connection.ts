// One WebSocket to /v1/live: its frames, its sign-in, and the pings that show that it is alive.

import { fromBinary, type Message, toBinary } from "@bufbuild/protobuf";
import type { Any } from "@bufbuild/protobuf/wkt";
import { KifuError, notKifu, unreachable } from "./errors.js";
import { type Fields, plainJson, readJson } from "./json.js";
import { kifuMessage } from "./schema.js";

/** What differs between Node.js and a browser. */
export const platform: { WebSocket?: unknown } = {};

/** An Update that is still in protobuf's form, as far as following a match reads it. */
export interface PackedUpdate extends Message {
  matchId: string;
  entry?: { version: number; hash: string; events: Any[] };
  match?: { version: number; hash: string; status: number; options?: Any };
}

interface Frame extends Message {
  id: number;
  kind:
    | { case: "error"; value: Message }
    | { case: "update"; value: PackedUpdate }
    | { case: "watchFailed"; value: { matchId: string; error: Message } }
    | { case: "moved"; value: Message }
    | { case: "signedIn"; value: { bareMovesAndReceipts?: boolean } }
    | { case: "done" | undefined };
}

/** A MoveResult, or why there is none. */
export type MoveAnswer = Message | KifuError;

/** A socket can be dead without a sign, so a move waits no longer than this for its answer. */
const MOVE_PATIENCE_MS = 2000;

export interface Listener {
  signedIn(): void;
  updated(update: PackedUpdate): void;
  watchFailed(matchId: string, error: KifuError): void;
  /** The connection has closed itself, and calls nothing more. */
  lost(error: KifuError): void;
}

export class Connection {
  signedInAt: number | undefined;
  /** Whether the server knows `bareMoves` in a watch, and `receipt` in a move. */
  savesWork = false;
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #listener: Listener;
  readonly #pinger: ReturnType<typeof setInterval>;
  readonly #asked = new Map<number, (refusal?: KifuError, moved?: Message) => void>();
  readonly #moving = new Set<(answer: MoveAnswer) => void>();
  #lastId = 0;
  #silences = 0;

  constructor(address: string, token: string, timeoutMs: number, listener: Listener) {
    const Socket = (platform.WebSocket as typeof WebSocket | undefined) ?? WebSocket;
    const socket = new Socket(`${address.replace(/^http/, "ws")}/v1/live`);
    this.#socket = socket;
    this.#listener = listener;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.ask({ signIn: { token } }, (refusal) => this.#signIn(refusal));
    socket.onerror = () => {}; // It closes next.
    socket.onclose = () => this.#lose(unreachable());
    socket.onmessage = ({ data }) => this.#take(data);
    // Nobody is told of a link that has gone dead, so silence after a ping counts as loss.
    this.#pinger = setInterval(() => {
      if (++this.#silences > 1) this.#lose(unreachable());
      else if (this.signedInAt !== undefined) this.ask({ ping: {} });
    }, timeoutMs / 2);
  }

  /** Sends a LiveRequest, given in its JSON shape. */
  ask(request: Fields, answered?: (refusal?: KifuError) => void): void {
    const type = kifuMessage("LiveRequest");
    const id = ++this.#lastId;
    if (answered) this.#asked.set(id, answered);
    this.#socket.send(toBinary(type, readJson(type, { ...request, id })));
  }

  /** Sends a MakeMoveRequest. With `receipt`, the answer brings that too if the server can. */
  move(request: Message, receipt: boolean): Promise<MoveAnswer> {
    const value = receipt && this.savesWork ? { ...request, receipt } : request;
    const type = kifuMessage("LiveRequest");
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const settle = (answer: MoveAnswer) => {
        clearTimeout(timer);
        this.#moving.delete(settle);
        this.#asked.delete(id);
        resolve(answer);
      };
      const timer = setTimeout(() => settle(unreachable()), MOVE_PATIENCE_MS);
      this.#moving.add(settle);
      this.#asked.set(id, (refusal, moved) => settle(refusal ?? moved ?? unreachable()));
      const frame = { $typeName: type.typeName, id, kind: { case: "move", value } };
      this.#socket.send(toBinary(type, frame));
    });
  }

  close(): void {
    for (const settle of this.#moving) settle(unreachable());
    const socket = this.#socket;
    clearInterval(this.#pinger);
    socket.onopen = socket.onclose = socket.onmessage = null;
    // In Node.js, waiting for the farewell of a dead peer would keep the process alive.
    if (socket.terminate) socket.terminate();
    else socket.close();
  }

  #signIn(refusal?: KifuError): void {
    if (refusal) {
      this.#lose(refusal);
    } else {
      this.signedInAt = performance.now();
      this.#listener.signedIn();
    }
  }

  #take(data: ArrayBuffer): void {
    this.#silences = 0;
    let frame: Frame;
    try {
      frame = fromBinary(kifuMessage("LiveResponse"), new Uint8Array(data)) as Frame;
    } catch {
      this.#lose(notKifu("a frame that can't be read"));
      return;
    }
    const { id, kind } = frame;
    const refusal = kind.case === "error" ? refusalOf(kind.value) : undefined;
    if (kind.case === "signedIn") this.savesWork = kind.value.bareMovesAndReceipts ?? false;
    if (kind.case === "update") {
      this.#listener.updated(kind.value);
    } else if (kind.case === "watchFailed") {
      this.#listener.watchFailed(kind.value.matchId, refusalOf(kind.value.error));
    } else if (refusal && (id === 0 || refusal.code === "UNAUTHENTICATED")) {
      this.#lose(refusal);
    } else {
      const answered = this.#asked.get(id);
      this.#asked.delete(id);
      answered?.(refusal, kind.case === "moved" ? kind.value : undefined);
    }
  }

  #lose(error: KifuError): void {
    this.close();
    this.#listener.lost(error);
  }
}

function refusalOf(error: Message): KifuError {
  return new KifuError(plainJson("Error", error));
}

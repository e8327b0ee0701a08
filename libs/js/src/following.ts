// One watched match: where it has got to, whatever becomes of the connection.

import type { Any } from "@bufbuild/protobuf/wkt";
import type { PackedUpdate } from "./connection.js";
import { concerning } from "./errors.js";
import { isEnding } from "./json.js";

const STATUS_ENDED = 3;

/** The live socket's Watch message. */
export interface WatchRequest {
  matchId: string;
  after?: number;
  hash?: string;
  view: boolean;
  legalMoves: boolean;
  language?: string;
  inviteCode?: string;
}

/** What a following needs of its socket. */
export interface Carrier {
  ask(following: Following): void;
  pause(following: Following): void;
  drop(following: Following): void;
}

/** What a following needs of its watch. */
export interface Inbox {
  /** How many unread updates a match may have. */
  room: number;
  /** For how many seconds it is tried again. */
  patience: number;
  put(item: Item): void;
  changed(): void;
}

export type Item = { from: Following } & ({ update: PackedUpdate } | { error: unknown });

export class Following {
  readonly matchId: string;
  readonly patience: number;
  socket: Carrier | undefined;
  /** Stands for the request that is waiting for its answer, if one is. */
  asking: object | undefined;
  /** Until the latest request is answered, updates are left over from an earlier one. */
  accepted = false;
  paused = false;
  stopped = false;
  failures = 0;
  deadline = Number.POSITIVE_INFINITY;
  readonly #inbox: Inbox;
  readonly #watch: WatchRequest;
  #unread = 0;
  #told = false;
  #options: Any | undefined;
  /** A watch that resumes at the very end is sent nothing, unless it asks for the view. */
  #probing: boolean;

  constructor(inbox: Inbox, watch: WatchRequest) {
    this.matchId = watch.matchId;
    this.patience = inbox.patience;
    this.#inbox = inbox;
    this.#watch = watch;
    this.#probing = !watch.view && !watch.legalMoves && Boolean(watch.after);
  }

  get begun(): boolean {
    return this.stopped || this.#told || (this.accepted && this.#watch.after !== undefined);
  }

  request(): WatchRequest {
    return { ...this.#watch, view: this.#watch.view || this.#probing };
  }

  accept(): void {
    this.accepted = true;
    this.failures = 0;
    this.deadline = Number.POSITIVE_INFINITY;
    this.#inbox.changed();
  }

  take(update: PackedUpdate): void {
    const { entry, match } = update;
    const next = Number(this.#watch.after ?? 0) + 1;
    if (!this.accepted || (entry && entry.version < next)) return;
    if (entry && entry.version > next) {
      this.socket?.ask(this);
      return;
    }
    if (entry && this.#unread >= this.#inbox.room) {
      this.socket?.pause(this);
      return;
    }
    const over = match?.status === STATUS_ENDED || entry?.events.some(isEnding);
    const probed = this.#probing && match;
    if (probed) {
      this.#probing = false;
      update.match = undefined;
    }
    if (entry || (update.match && !this.#told)) this.#tell(update);
    if (over) {
      this.accepted = false; // The server has ended this watch itself.
      this.stop();
    } else if (probed) this.socket?.ask(this);
  }

  oneWasRead(): void {
    if (--this.#unread > this.#inbox.room / 2 || !this.paused) return;
    this.paused = false;
    this.socket?.ask(this);
  }

  fail(error: unknown): void {
    this.#inbox.put({ from: this, error: concerning(error, { matchId: this.matchId }) });
    this.stop();
  }

  stop(): void {
    this.stopped = true;
    this.socket?.drop(this);
    this.#inbox.changed();
  }

  #tell(update: PackedUpdate): void {
    // Only the first Match of a watch comes with the options.
    if (update.match) this.#options = update.match.options ??= this.#options;
    const newest = update.entry ?? update.match;
    this.#watch.after = newest?.version;
    this.#watch.hash = newest?.hash;
    this.#told = true;
    this.#unread++;
    this.#inbox.put({ from: this, update });
  }
}

// A watch on one match or many, as its reader sees it.

import type { Commitments } from "./commitments.js";
import type { PackedUpdate } from "./connection.js";
import { concerning, KifuError } from "./errors.js";
import { Following, type Inbox, type Item } from "./following.js";
import { type Games, gameOfMatch } from "./games.js";
import type { Patience } from "./gateways.js";
import type { Update } from "./generated/messages.js";
import { readJson } from "./json.js";
import type { Live } from "./live.js";
import { kifuMessage } from "./schema.js";
import { onAbort } from "./waiting.js";

/** Where the watch of one match begins. */
export interface WatchStart {
  /** The last version that you have. 0 gives the whole history. */
  after?: number;
  /** That version's. Another history is refused as `history_diverged`. */
  hash?: string;
  inviteCode?: string;
}

export interface WatchOptions extends WatchStart, Patience {
  /** Whether the Match, with its view, comes with the newest entry. By default it does. */
  view?: boolean;
  /** The same, with your legal moves in it. */
  legalMoves?: boolean;
  /** `en` or `ja`, to get the events in sentences too. */
  language?: string;
  /** How many unread updates are held for each match: 512. The rest wait on the server. */
  buffer?: number;
}

export interface WatchCallbacks {
  onUpdate: (update: WatchUpdate) => void;
  /** The watch can't go on. */
  onError?: (error: KifuError) => void;
}

/** A later watch can go on from its `version` and `hash`. */
export interface WatchUpdate extends Update {
  version: number;
  hash: string;
}

export interface WatchNeeds {
  live: Live;
  games: Games;
  commitments: Commitments;
}

/**
 * Gives each match's versions once and in order, until every match has ended. An error concerns
 * the one match that its `matchId` names: reading can go on for the others.
 */
export class Watch implements AsyncIterableIterator<WatchUpdate> {
  readonly #needs: WatchNeeds;
  readonly #options: WatchOptions;
  readonly #inbox: Inbox;
  /** The matches that have more to come, or more to be read. */
  readonly #following = new Map<string, Following>();
  readonly #items = new Set<Item>();
  #forgetSignal?: () => void;
  #waiting: (() => void)[] = [];
  #reading: Promise<unknown> = Promise.resolve();

  constructor(needs: WatchNeeds, options: WatchOptions & { patience: number }) {
    const { buffer = 512, patience } = options;
    if (!(buffer >= 1)) throw new RangeError("The buffer must hold at least one update.");
    this.#needs = needs;
    this.#options = options;
    this.#inbox = {
      room: buffer,
      patience,
      put: (item) => {
        this.#items.add(item);
        this.#announce();
      },
      changed: () => this.#announce(),
    };
  }

  /** Watches one more match. */
  add(matchId: string, { after, hash, inviteCode }: WatchStart = {}): void {
    const { view = true, legalMoves = false, language, signal } = this.#options;
    if (signal?.aborted || this.#following.get(matchId)?.stopped === false) return;
    this.#forgetSignal ??= onAbort(signal, () => this.#clear());
    this.remove(matchId);
    const request = {
      matchId,
      after: after ?? undefined,
      hash,
      inviteCode,
      view,
      legalMoves,
      language,
    };
    const following = new Following(this.#inbox, request);
    this.#following.set(matchId, following);
    try {
      readJson(kifuMessage("Watch"), request); // A mistake is named here, and not on the socket.
      this.#needs.live.follow(following);
    } catch (error) {
      following.fail(error);
    }
  }

  /** Stops watching a match, and forgets its unread updates. */
  remove(matchId: string): void {
    const following = this.#following.get(matchId);
    if (!following) return;
    this.#following.delete(matchId);
    for (const item of this.#items) if (item.from === following) this.#items.delete(item);
    following.stop();
  }

  /** Waits until the server has answered, so that "from now on" means from here. */
  async ready(): Promise<void> {
    while ([...this.#following.values()].some((following) => !following.begun))
      await this.#change();
  }

  close(): void {
    this.#forgetSignal?.();
    this.#forgetSignal = undefined;
    this.#clear();
  }

  next(): Promise<IteratorResult<WatchUpdate, undefined>> {
    const result = this.#reading.then(() => this.#read());
    this.#reading = result.catch(() => {});
    return result;
  }

  /** Leaving a `for await` early closes the watch. */
  async return(): Promise<IteratorResult<WatchUpdate, undefined>> {
    this.close();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async #read(): Promise<IteratorResult<WatchUpdate, undefined>> {
    for (;;) {
      this.#options.signal?.throwIfAborted();
      const [item] = this.#items;
      if (!item) {
        // One running match goes to the back each time, so that none keeps ended ones behind it.
        for (const [matchId, following] of this.#following) {
          this.#following.delete(matchId);
          if (following.stopped) continue;
          this.#following.set(matchId, following);
          break;
        }
        if (this.#following.size === 0) return this.return();
        await this.#change();
        continue;
      }
      const { matchId } = item.from;
      try {
        if ("error" in item) throw item.error;
        const update = await this.#unpack(item.update);
        // It may have been removed meanwhile.
        if (!this.#items.delete(item)) continue;
        item.from.oneWasRead();
        return { done: false, value: update };
      } catch (error) {
        if (!this.#items.has(item)) continue;
        this.remove(matchId);
        throw concerning(error, { matchId });
      }
    }
  }

  async #unpack(packed: PackedUpdate): Promise<WatchUpdate> {
    const { games, commitments } = this.#needs;
    const { matchId } = packed;
    const type = kifuMessage("Update");
    const update = await games.toJson<Update>(type, packed, gameOfMatch(matchId), this.#options);
    commitments.check(matchId, update);
    const { version = 0, hash = "" } = update.entry ?? update.match ?? {};
    return { ...update, version, hash };
  }

  #clear(): void {
    this.#items.clear();
    for (const matchId of [...this.#following.keys()]) this.remove(matchId);
  }

  #change(): Promise<void> {
    return new Promise((wake) => this.#waiting.push(wake));
  }

  #announce(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}

/** Hands a watch's updates to callbacks. Gives the function that stops it. */
export function deliver(watch: Watch, given: WatchCallbacks & Patience): () => void {
  const { onUpdate, onError, signal } = given;
  let stopped = false;
  const readOn = (): void => {
    watch.next().then(
      ({ done, value }) => {
        if (done || stopped) return;
        // First, so that the watch outlives a callback that throws.
        readOn();
        onUpdate(value);
      },
      (error) => {
        if (stopped || signal?.aborted) return;
        readOn();
        if (!(error instanceof KifuError)) throw error;
        onError?.(error);
      },
    );
  };
  readOn();
  return () => {
    stopped = true;
    watch.close();
  };
}

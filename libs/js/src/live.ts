// The live socket: it connects while there is something to watch, and again whenever it is lost.

import type { Message } from "@bufbuild/protobuf";
import { Connection, type MoveAnswer } from "./connection.js";
import { closed, type KifuError } from "./errors.js";
import type { Carrier, Following } from "./following.js";
import type { Gateways } from "./gateways.js";

const REFUSALS_BEFORE_MOVING_ON = 2;
const STEADY_MS = 1000;
const QUOTA_SECONDS = 10;

type Timer = ReturnType<typeof setTimeout>;

class LiveSocket implements Carrier {
  readonly following = new Map<string, Following>();
  /** The one that it last signed in with. */
  token = "";
  readonly #gateways: Gateways;
  #connection: Connection | undefined;
  #address = "";
  #failures = 0;
  /** The pauses before connecting again, and before asking again for a watch that was refused. */
  readonly #timers = new Set<Timer>();

  constructor(gateways: Gateways) {
    this.#gateways = gateways;
  }

  add(following: Following): void {
    this.following.set(following.matchId, following);
    following.socket = this;
    if (this.following.size === 1) this.reconnect();
    else this.ask(following);
  }

  drop(following: Following): void {
    this.pause(following);
    following.socket = undefined;
    this.following.delete(following.matchId);
    this.#gateways.report(following, true);
    if (this.following.size > 0) return;
    this.#failures = 0;
    this.#hangUp();
  }

  /** Asks for what comes after the last version that it has. */
  ask(following: Following): void {
    following.accepted = false;
    if (this.#connection?.signedInAt === undefined) return;
    if (following.socket !== this || following.paused) return;
    const asking = {};
    following.asking = asking;
    const watch = { ...following.request(), bareMoves: this.#connection.savesWork };
    this.#connection.ask({ watch }, (refusal) => {
      if (following.asking !== asking) return;
      following.asking = undefined;
      if (refusal) this.#refused(following, refusal);
      else this.#accept(following);
    });
  }

  /** Undefined unless this socket has that match's watch, and so is known to reach its game. */
  move(matchId: string, request: Message, receipt: boolean): Promise<MoveAnswer> | undefined {
    if (!this.following.get(matchId)?.accepted) return undefined;
    return this.#connection?.move(request, receipt);
  }

  pause(following: Following): void {
    if (following.accepted || following.asking) {
      this.#connection?.ask({ unwatch: { matchId: following.matchId } });
    }
    following.paused = true;
    following.accepted = false;
    following.asking = undefined;
  }

  /** Ends the connection, and makes another if there is anything to watch. */
  reconnect(): void {
    this.#hangUp();
    if (this.following.size === 0) return;
    const gateways = this.#gateways;
    try {
      this.#address = gateways.address;
      this.token = gateways.token;
      this.#connection = new Connection(this.#address, this.token, gateways.timeoutMs, {
        signedIn: () => {
          for (const following of this.following.values()) {
            if (following.paused) this.#accept(following);
            this.ask(following);
          }
        },
        updated: (update) => this.following.get(update.matchId)?.take(update),
        watchFailed: (matchId, error) => {
          const following = this.following.get(matchId);
          if (following?.accepted) this.#refused(following, error);
        },
        lost: (error) => this.#lost(error),
      });
    } catch (error) {
      this.failAll(error);
    }
  }

  failAll(error: unknown): void {
    for (const following of [...this.following.values()]) following.fail(error);
  }

  #hangUp(): void {
    this.#connection?.close();
    this.#connection = undefined;
    this.#timers.forEach(clearTimeout);
    this.#timers.clear();
    for (const following of this.following.values()) {
      following.accepted = false;
      following.asking = undefined;
    }
  }

  #accept(following: Following): void {
    following.accept();
    this.#gateways.report(following, true);
  }

  #lost(error: KifuError): void {
    const signedInAt = this.#connection?.signedInAt ?? Number.POSITIVE_INFINITY;
    this.#hangUp();
    if (error.code === "UNAUTHENTICATED" && this.token !== this.#gateways.token) {
      this.reconnect();
      return;
    }
    this.#failures = performance.now() - signedInAt > STEADY_MS ? 1 : this.#failures + 1;
    if (error.code === "UNAVAILABLE") this.#gateways.moveOnFrom(this.#address);
    const failures = this.#failures;
    const pauses = [...this.following.values()].flatMap(
      (following) => this.#pauseOrFail(following, error, failures) ?? [],
    );
    if (pauses.length > 0) this.#after(Math.min(...pauses), () => this.reconnect());
  }

  #refused(following: Following, error: KifuError): void {
    const gateways = this.#gateways.addresses.length;
    // The next attempt goes to the same gateway, so each refusal counts as a whole lap.
    const pause = this.#pauseOrFail(following, error, ++following.failures * gateways);
    if (pause === undefined) return;
    const stuck = following.failures % REFUSALS_BEFORE_MOVING_ON === 0;
    if (stuck && gateways > 1 && error.code === "UNAVAILABLE") {
      this.#gateways.moveOnFrom(this.#address);
      this.#after(pause, () => this.reconnect());
    } else this.#after(pause, () => this.ask(following));
  }

  #pauseOrFail(following: Following, error: KifuError, failures: number): number | undefined {
    following.accepted = false;
    // A quota may stay full for good, so even one who waits out any outage is told of it.
    const most = error.reason.startsWith("too_many_") ? QUOTA_SECONDS : Number.POSITIVE_INFINITY;
    const patience = Math.min(following.patience, most);
    following.deadline = Math.min(following.deadline, performance.now() + patience * 1000);
    const pause = this.#gateways.pauseAfter(error, failures, following.deadline);
    if (pause === undefined) following.fail(error);
    else if (pause > 0) this.#gateways.report(following, false);
    return pause;
  }

  #after(ms: number, action: () => void): void {
    if (this.following.size === 0) return;
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      action();
    }, ms);
    this.#timers.add(timer);
  }
}

/** One socket for all watches. A second watch of the same match, or another token, takes a second. */
export class Live {
  readonly #gateways: Gateways;
  readonly #sockets: LiveSocket[] = [];

  constructor(gateways: Gateways) {
    this.#gateways = gateways;
  }

  follow(following: Following): void {
    if (this.#gateways.closed) throw closed();
    const { token } = this.#gateways;
    let socket =
      this.#sockets.find((one) => one.token === token && !one.following.has(following.matchId)) ??
      this.#sockets.find((one) => one.following.size === 0);
    if (!socket) {
      socket = new LiveSocket(this.#gateways);
      this.#sockets.push(socket);
    }
    socket.add(following);
  }

  /** Sends a move on the socket that watches its match, if one does. */
  move(matchId: string, request: Message, receipt: boolean): Promise<MoveAnswer> | undefined {
    const { token } = this.#gateways;
    return this.#sockets
      .find((one) => one.token === token && one.following.has(matchId))
      ?.move(matchId, request, receipt);
  }

  signInAgain(): void {
    for (const socket of this.#sockets) socket.reconnect();
  }

  close(): void {
    for (const socket of this.#sockets) socket.failAll(closed());
  }
}

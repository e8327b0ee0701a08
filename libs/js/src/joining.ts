// The ways to a seat. None sends entropy before it holds a signed receipt of the commitment.

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Api, newCommandId, type Options } from "./api.js";
import { type Commitments, commitmentChanged } from "./commitments.js";
import { concerning, failure, hasReason } from "./errors.js";
import type { Match, MatchRequest } from "./generated/messages.js";
import type { Receipts } from "./receipts.js";

const POLL_SECONDS = 20;

export type JoinOptions = Options<"JoinMatch", "commitment">;

export class Joining {
  readonly #api: Api;
  readonly #commitments: Commitments;
  readonly #receipts: Receipts;
  readonly #secret = randomBytes(32);

  constructor(api: Api, commitments: Commitments, receipts: Receipts) {
    this.#api = api;
    this.#commitments = commitments;
    this.#receipts = receipts;
  }

  async join(matchId: string, options: JoinOptions): Promise<Match> {
    const { inviteCode, signal, patience } = options;
    const commandId = options.commandId || newCommandId();
    try {
      const seen = await this.#api.call("GetMatch", { matchId, inviteCode, signal, patience });
      return await this.#join(seen, { ...options, commandId });
    } catch (error) {
      throw concerning(error, { matchId, commandId });
    }
  }

  async rematch(matchId: string, options: Options<"Rematch">): Promise<Match> {
    const { openOnly, entropy, ...rest } = options;
    const command = { ...rest, commandId: options.commandId || newCommandId() };
    let opened: Match;
    try {
      opened = await this.#api.call("Rematch", { ...command, matchId, openOnly: true });
    } catch (error) {
      if (openOnly || !hasReason(error, "malformed")) throw error;
      // The first release shows a rematch only to one who joins it, so it gets no entropy.
      return this.#api.call("Rematch", { ...command, matchId });
    }
    if (openOnly) return opened;
    try {
      return await this.#join(opened, { ...command, entropy });
    } catch (error) {
      if (!hasReason(error, "already_seated")) throw concerning(error, command);
      const { signal, patience } = command;
      return this.#api.call("GetMatch", { matchId: opened.matchId, signal, patience });
    }
  }

  async find(game: string, options: Options<"FindMatch", "game">): Promise<Match> {
    const { signal, ...terms } = options;
    const { patience } = terms;
    signal?.throwIfAborted();
    // Not cut short by the signal: a request can be withdrawn only once its id is known.
    let request = await this.#api.call("FindMatch", { ...terms, game });
    try {
      while (request.state === "STATE_WAITING") {
        const poll = { requestId: request.requestId, wait: POLL_SECONDS, signal, patience };
        request = await this.#api.call("PollMatchRequest", poll);
      }
      signal?.throwIfAborted();
    } catch (error) {
      if (signal?.aborted) await this.#withdraw(request, patience);
      throw error;
    }
    if (request.state === "STATE_MATCHED") return this.join(request.matchId, { patience });
    const message = "The request was withdrawn, or nobody came. Ask again.";
    throw failure("CANCELLED", "not_matched", message);
  }

  /** If it was paired at the last moment, the seat is declined, so that the others don't wait. */
  async #withdraw({ requestId }: MatchRequest, patience?: number): Promise<void> {
    const { matchId } = await this.#api.call("CancelMatchRequest", { requestId, patience });
    if (matchId) await this.#api.call("LeaveMatch", { matchId, patience }).catch(() => {});
  }

  async #join(seen: Match, options: JoinOptions & { commandId: string }): Promise<Match> {
    const { matchId } = seen;
    const { commandId, inviteCode, signal, patience } = options;
    if (!this.#commitments.get(matchId)) {
      const first = { matchId, version: 1 };
      const receipt = await this.#receipts.take(first, { inviteCode, signal, patience });
      this.#commitments.hold(seen, receipt);
    }
    const entropy = options.entropy ?? this.#entropy(matchId, commandId);
    // Lifecycle 1 has no place for it.
    const commitment = seen.lifecycleVersion >= 2 ? seen.commitment : undefined;
    const joined = await this.#api
      .call("JoinMatch", { ...options, matchId, entropy, commitment })
      .catch((error) => {
        if (!hasReason(error, "commitment_differs")) throw error;
        throw commitmentChanged(matchId, "the server refused it");
      });
    // After the start, a join only takes a seat back, and its entropy does not count.
    const noted = seen.status === "STATUS_OPEN" ? entropy : undefined;
    await this.#receipts.afterCommand({ ...joined, entropy: noted }, options);
    return joined;
  }

  /** The same for a command that is sent again, which would otherwise count as another. */
  #entropy(matchId: string, commandId: string): string {
    return bytesToHex(hmac(sha256, this.#secret, utf8ToBytes(`${matchId} ${commandId}`)));
  }
}

// The commitments that a client was shown before it sent entropy, and the alarm if one changes.

import { base64Decode } from "@bufbuild/protobuf/wire";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { failure, type KifuError } from "./errors.js";
import type { LifecycleEvent, Match, Receipt } from "./generated/messages.js";
import { type KeyValueStorage, loadList, saveList, setNewest } from "./storage.js";

const KEY = "kifu.commitments";
const MOST_HELD = 10_000;
const MOST_STORED = 200;

export interface Held {
  commitment: string;
  /** Of entry 1, whose hash covers the commitment. */
  receipt: Receipt;
}

/** What any answer may show of a match's commitment. */
interface Shown {
  matchId?: string;
  commitment?: string;
  version?: number;
  hash?: string;
  events?: LifecycleEvent[];
  /** In a Verification, their number. */
  entries?: Shown[] | number;
  entry?: Shown;
  match?: Shown;
}

export class Commitments {
  readonly #held = new Map<string, Held>();
  readonly #storage?: KeyValueStorage;

  constructor(storage?: KeyValueStorage) {
    this.#storage = storage;
    for (const held of loadList<Held>(storage, KEY)) this.#held.set(held.receipt?.matchId, held);
  }

  get(matchId: string): Held | undefined {
    return this.#held.get(matchId);
  }

  /** The first that is held for a match stays, even if another tab took it. */
  hold(match: Match, receipt: Receipt): void {
    const { matchId, commitment } = match;
    const stored = loadList<Held>(this.#storage, KEY);
    const earlier = this.get(matchId) ?? stored.find((held) => held.receipt?.matchId === matchId);
    const held = earlier ?? { commitment, receipt };
    setNewest(this.#held, matchId, held, MOST_HELD);
    if (this.#storage && !earlier)
      saveList(this.#storage, KEY, [...stored, held].slice(-MOST_STORED));
    this.check(matchId, match);
  }

  /** Throws `commitment_changed` if an answer about a match contradicts what is held for it. */
  check(askedAbout: string | undefined, answer: unknown): void {
    const matchId = (answer as Shown | null)?.matchId ?? askedAbout ?? "";
    const held = this.get(matchId);
    const sign = held && contradiction(held, answer as Shown);
    if (sign) throw commitmentChanged(matchId, sign);
  }
}

export function commitmentChanged(matchId: string, sign: string): KifuError {
  const message =
    `The dice of ${matchId} can't be trusted: after you were shown its commitment, ${sign}.` +
    " Keep your receipt of entry 1, which kifu verify holds against the record.";
  return Object.assign(failure("ABORTED", "commitment_changed", message), { matchId });
}

function contradiction(held: Held, shown?: Shown): string | undefined {
  if (!shown) return undefined;
  if ((shown.commitment ?? held.commitment) !== held.commitment) return "the server showed another";
  if (shown.version === 1 && (shown.hash ?? held.receipt.hash) !== held.receipt.hash) {
    return "the server showed another first entry than it had signed";
  }
  const seed = shown.events?.findLast((event) => event.matchEnded)?.matchEnded?.seed;
  if (seed && commitmentOf(base64Decode(seed)) !== held.commitment) {
    return "the server revealed a seed that does not fit it";
  }
  const parts = [shown.entry, shown.match, ...(Array.isArray(shown.entries) ? shown.entries : [])];
  return parts.map((part) => contradiction(held, part)).find(Boolean);
}

function commitmentOf(seed: Uint8Array): string {
  return bytesToHex(sha256(concatBytes(utf8ToBytes("kifu-commitment-1"), seed)));
}

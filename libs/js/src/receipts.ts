// Checks receipts, and keeps them in the form that `kifu verify --receipt` reads.

import { hashes, verify } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2.js";
import { hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Api, Options } from "./api.js";
import type { Commitments } from "./commitments.js";
import { concerning, failure } from "./errors.js";
import { gameOfMatch } from "./games.js";
import type { Patience } from "./gateways.js";
import type { Receipt } from "./generated/messages.js";
import { type KeyValueStorage, loadList, saveList, setNewest } from "./storage.js";

const KEY = "kifu.receipts";
const MOST_KEPT = 2000;

export interface KeptReceipt extends Receipt {
  /** On a join's receipt: the entropy that the player sent. It is their own note, and not signed. */
  entropy?: string;
}

export interface Keeping {
  /** Such as `localStorage`, where receipts and commitments outlive the page. */
  storage?: KeyValueStorage;
  /** Given each checked receipt, to save. A call that takes one waits for this. */
  onReceipt?: (receipt: KeptReceipt) => unknown;
}

/** An entry that the server said it had appended. */
interface Appended {
  matchId: string;
  version: number;
  hash?: string;
  entropy?: string;
  /** If it came with the answer. */
  receipt?: Receipt;
}

export class Receipts {
  readonly #api: Api;
  readonly #commitments: Commitments;
  readonly #keeping: Keeping;
  /** By hash, oldest first. */
  readonly #kept = new Map<string, KeptReceipt>();
  readonly #signers = new Set<string>();

  constructor(api: Api, commitments: Commitments, keeping: Keeping) {
    this.#api = api;
    this.#commitments = commitments;
    this.#keeping = keeping;
  }

  /** Whether there is somewhere to save receipts. */
  get areSaved(): boolean {
    return Boolean(this.#keeping.onReceipt ?? this.#keeping.storage);
  }

  /** Fetches a receipt if need be, checks it, and keeps it. */
  async take(entry: Appended, options: Options<"GetReceipt", "version"> = {}): Promise<Receipt> {
    const { matchId, version, hash, entropy } = entry;
    const receipt =
      entry.receipt ?? (await this.#api.unchecked("GetReceipt", { ...options, matchId, version }));
    const fault = await this.#fault(entry, receipt, options);
    if (fault) throw concerning(failure("DATA_LOSS", "bad_receipt", fault), entry);
    // One that contradicts what was seen is kept too: beside an earlier one, it is the proof.
    await this.#keep(entropy ? { ...receipt, entropy } : receipt);
    this.#commitments.check(matchId, receipt);
    if (hash && receipt.hash !== hash.toLowerCase()) {
      const message =
        `The server signed the hash ${receipt.hash} for version ${version}, where you saw` +
        ` ${hash}. Keep your receipts, and tell the operator.`;
      throw concerning(failure("ABORTED", "history_diverged", message), entry);
    }
    return receipt;
  }

  /** Takes the receipt of a command's entry, if there is somewhere to save it. */
  async afterCommand(entry: Appended, command: Patience & { commandId: string }): Promise<void> {
    const { signal, patience } = command;
    if (this.#keeping.onReceipt) {
      await this.take(entry, { signal, patience }).catch((error) => {
        throw concerning(error, command);
      });
    } else if (this.#keeping.storage) this.takeLater(entry);
  }

  /** If this one can't be had, the next receipt covers its version too. */
  takeLater(entry: Appended): void {
    this.take(entry).catch(() => {});
  }

  of(matchId: string): KeptReceipt[] {
    const first = this.#commitments.get(matchId)?.receipt;
    const own = this.#newestFirst().filter((receipt) => receipt.matchId === matchId);
    if (first && own.every(({ hash }) => hash !== first.hash)) own.push(first);
    return own.reverse().sort((a, b) => a.version - b.version);
  }

  async #fault(wanted: Appended, receipt: Receipt, { signal, patience }: Patience) {
    if (receipt.matchId !== wanted.matchId || receipt.version !== Number(wanted.version)) {
      return "The server gave a receipt for another match or version. Tell its operator.";
    }
    if (!isSigned(receipt))
      return "The receipt's signature does not hold. Tell the server's operator.";
    const signer = `${gameOfMatch(receipt.matchId)} ${receipt.publicKey}`;
    if (!this.#signers.has(signer)) {
      const { keys } = await this.#api.call("ListKeys", { signal, patience });
      for (const key of keys) this.#signers.add(`${key.game} ${key.publicKey}`);
    }
    if (this.#signers.has(signer)) return undefined;
    return "The receipt is signed with a key that the server does not publish.";
  }

  async #keep(receipt: KeptReceipt): Promise<void> {
    const { storage, onReceipt } = this.#keeping;
    setNewest(this.#kept, receipt.hash, { ...this.#kept.get(receipt.hash), ...receipt }, MOST_KEPT);
    if (storage) saveList(storage, KEY, this.#newestFirst().slice(0, MOST_KEPT));
    await onReceipt?.(receipt);
  }

  /** Other tabs may have stored some too. */
  #newestFirst(): KeptReceipt[] {
    const all = new Map([...this.#kept].reverse());
    for (const stored of loadList<KeptReceipt>(this.#keeping.storage, KEY)) {
      all.set(stored.hash, { ...stored, ...all.get(stored.hash) });
    }
    return [...all.values()];
  }
}

function isSigned(receipt: Receipt): boolean {
  const { matchId, version, hash, publicKey, signature, time, timeSignature } = receipt;
  // WebCrypto would do, but a page that is served over plain HTTP lacks it.
  hashes.sha512 ??= (message) => Uint8Array.from(sha512(message));
  const holds = (signed: string, text: string) =>
    verify(hexToBytes(signed), utf8ToBytes(text), hexToBytes(publicKey), { zip215: false });
  const entry = `${matchId}:${version}:${hash}`;
  try {
    if (!holds(signature, `kifu-receipt-1:${entry}`)) return false;
    // The first release's receipts have no time.
    if (!time && !timeSignature) return true;
    return holds(timeSignature, `kifu-time-1:${entry}:${Date.parse(time ?? "")}`);
  } catch {
    return false;
  }
}

// Each game's messages, learnt from the server's descriptors.

import type { DescMessage, FileRegistry, Message } from "@bufbuild/protobuf";
import type { Any } from "@bufbuild/protobuf/wkt";
import { hasReason, noSuch, notKifu } from "./errors.js";
import type { Patience } from "./gateways.js";
import type { Game, GameSchema } from "./generated/messages.js";
import { JsonWriter, pack, readJson } from "./json.js";
import { messageIn, readDescriptors } from "./schema.js";
import { unlessAborted } from "./waiting.js";

/** A schema that is this new is not fetched again for a field that it lacks. */
const FRESH_MS = 1000;

interface Learnt {
  schema: GameSchema;
  descriptors: FileRegistry;
  at: number;
}

/** By their encoding. A program may hold a client for each of thousands of players. */
const shared = new Map<string, FileRegistry>();

export function gameOfMatch(matchId: string): string {
  const game = /^(.+)-[0-9a-f]{32}$/.exec(matchId)?.[1];
  if (!game) throw noSuch("match");
  return game;
}

export class Games {
  readonly #fetchGame: (game: string, patience?: number) => Promise<Game>;
  readonly #known = new Map<string, Learnt>();
  readonly #learning = new Map<string, Promise<Learnt>>();

  constructor(fetchGame: (game: string, patience?: number) => Promise<Game>) {
    this.#fetchGame = fetchGame;
  }

  /** Learns a match's game, if need be, and gives its id. */
  async ofMatch(matchId: string, patience: Patience): Promise<string> {
    try {
      return await this.named(gameOfMatch(matchId), patience);
    } catch (error) {
      throw hasReason(error, "no_such_game") ? noSuch("match") : error;
    }
  }

  async named(game: string, patience: Patience): Promise<string> {
    if (!this.#known.has(game)) await this.#learn(game, patience);
    return game;
  }

  /** A move or options, from their JSON shape. */
  async pack(game: string, kind: "move" | "options", json: unknown, patience: Patience) {
    const packWith = ({ schema, descriptors }: Learnt): Any => {
      const type = messageIn(descriptors, schema[kind]);
      return pack(type, readJson(type, json, descriptors));
    };
    try {
      return packWith(this.#known.get(game) ?? (await this.#learn(game, patience)));
    } catch (error) {
      if (!hasReason(error, "malformed")) throw error;
      return packWith(await this.#learn(game, patience));
    }
  }

  /** A message in its JSON shape. A game that has gained fields since it was learnt is learnt again. */
  async toJson<T>(type: DescMessage, message: Message, game: string, patience: Patience) {
    const writer = new JsonWriter((id) => this.#known.get(id));
    const json = writer.write<T>(type, message, game);
    if (writer.lacking.size === 0) return json;
    await Promise.all([...writer.lacking].map((id) => this.#learn(id, patience)));
    return writer.write<T>(type, message, game);
  }

  /** Callers who are as patient as each other share one request. */
  async #learn(game: string, { patience, signal }: Patience): Promise<Learnt> {
    const known = this.#known.get(game);
    if (known && performance.now() - known.at < FRESH_MS) return known;
    const key = `${patience} ${game}`;
    let learning = this.#learning.get(key);
    if (!learning) {
      learning = this.#fetch(game, patience).finally(() => this.#learning.delete(key));
      this.#learning.set(key, learning);
    }
    return unlessAborted(learning, signal);
  }

  async #fetch(game: string, patience?: number): Promise<Learnt> {
    const { schema } = await this.#fetchGame(game, patience);
    if (!schema) throw notKifu("a game that has no schema");
    const descriptors = shared.get(schema.files) ?? readDescriptors(schema.files);
    shared.set(schema.files, descriptors);
    const learnt = { schema, descriptors, at: performance.now() };
    this.#known.set(game, learnt);
    return learnt;
  }
}

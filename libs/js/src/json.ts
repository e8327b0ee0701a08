// Between protobuf messages and the JSON shape that the server's JSON routes have.

import {
  type DescField,
  type DescMessage,
  fromBinary,
  fromJson,
  type Message,
  type Registry,
  toBinary,
  toJson,
} from "@bufbuild/protobuf";
import { type ReflectMessage, reflect } from "@bufbuild/protobuf/reflect";
import { base64Encode } from "@bufbuild/protobuf/wire";
import type { Any } from "@bufbuild/protobuf/wkt";
import { failure } from "./errors.js";
import { kifuMessage } from "./schema.js";

export type Fields = Record<string, unknown>;

const ANY = "google.protobuf.Any";
const LIFECYCLE_EVENT = "kifu.v1.LifecycleEvent";

/** Whether a field holds a game's own message, which in JSON is a plain object with no `@type`. */
export function isPayload(field: DescField): boolean {
  return field.message?.typeName === ANY && field.parent.typeName.startsWith("kifu.v1.");
}

interface KnownGame {
  descriptors: Registry;
  schema: { move: string };
}

/** Writes messages as the server does: fields in their order, defaults included, maps sorted. */
export class JsonWriter {
  /** The games whose descriptors were absent, or older than one of their messages. */
  readonly lacking = new Set<string>();
  readonly #known: (game: string) => KnownGame | undefined;

  constructor(known: (game: string) => KnownGame | undefined = () => undefined) {
    this.#known = known;
  }

  /** `game` is the game of any payload, except inside a message that names its own. */
  write<T>(type: DescMessage, message: Message, game = ""): T {
    return this.#message(reflect(type, message, false), game) as T;
  }

  #message(message: ReflectMessage, outerGame: string): unknown {
    const type = message.desc;
    if (type.typeName.startsWith("google.protobuf.")) {
      const registry = this.#known(outerGame)?.descriptors;
      return toJson(type, message.message, { alwaysEmitImplicit: true, registry });
    }
    const own = type.typeName.startsWith("kifu.v1.");
    if (!own && message.getUnknown()?.length) this.lacking.add(outerGame);
    const game = (own && type.field.game && (message.get(type.field.game) as string)) || outerGame;
    const json: [string, unknown][] = [];
    for (const field of type.fields) {
      if (field.fieldKind === "list") {
        const items = Array.from(message.get(field), (item) => this.#value(field, item, game));
        json.push([field.jsonName, items]);
      } else if (field.fieldKind === "map") {
        const sorted = [...message.get(field)].sort(([a], [b]) => (`${a}` < `${b}` ? -1 : 1));
        const items = sorted.map(([key, item]) => [key, this.#value(field, item, game)]);
        json.push([field.jsonName, Object.fromEntries(items)]);
      } else if (!hasPresence(field) || message.isSet(field)) {
        json.push([field.jsonName, this.#value(field, message.get(field), game)]);
      }
    }
    return Object.fromEntries(json);
  }

  #value(field: DescField, value: unknown, game: string): unknown {
    if (isPayload(field)) return this.#payload((value as ReflectMessage).message as Any, game);
    if (field.message) return this.#message(value as ReflectMessage, game);
    if (field.enum) {
      const name = field.enum.values.find((known) => known.number === value)?.name;
      if (!name && !field.enum.typeName.startsWith("kifu.v1.")) this.lacking.add(game);
      return name ?? value;
    }
    if (value instanceof Uint8Array) return base64Encode(value);
    const quoted =
      typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
    return quoted ? String(value) : value;
  }

  #payload({ typeUrl, value }: Any, game: string): unknown {
    const known = this.#known(game);
    // Only a watch's legal moves come without their type.
    const name = typeUrl.slice(typeUrl.lastIndexOf("/") + 1) || (known?.schema.move ?? "");
    const type =
      name === LIFECYCLE_EVENT
        ? kifuMessage("LifecycleEvent")
        : known?.descriptors.getMessage(name);
    if (type) return this.write(type, fromBinary(type, value), game);
    this.lacking.add(game);
    return {};
  }
}

const IMPLICIT_PRESENCE = 2;

function hasPresence(field: DescField): boolean {
  return field.presence !== IMPLICIT_PRESENCE;
}

/** One of Kifu's messages that holds nothing of a game's, in its JSON shape. */
export function plainJson<T>(name: string, message: Message): T {
  return new JsonWriter().write(kifuMessage(name), message);
}

/** Whether a packed event is the lifecycle's ending of a match. */
export function isEnding({ typeUrl, value }: Any): boolean {
  if (!typeUrl.endsWith(`/${LIFECYCLE_EVENT}`)) return false;
  const event = fromBinary(kifuMessage("LifecycleEvent"), value);
  return "matchEnded" in plainJson<Fields>("LifecycleEvent", event);
}

/** A caller's fields as a message. A `Date` may stand for a time, and a `Uint8Array` for bytes. */
export function readJson(type: DescMessage, fields: unknown, registry?: Registry): Message {
  try {
    return fromJson(type, JSON.parse(JSON.stringify(fields, withBase64)), { registry });
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw failure("INVALID_ARGUMENT", "malformed", `This is no ${type.name}: ${cause}.`);
  }
}

function withBase64(this: Fields, key: string, value: unknown): unknown {
  const given = this[key]; // A Buffer has turned itself into an object by now.
  if (given instanceof Uint8Array) return base64Encode(given);
  if (given instanceof Date) return given.toISOString(); // It throws, where JSON would say null.
  return typeof value === "bigint" ? String(value) : value;
}

export function pack(type: DescMessage, message: Message): Any {
  const typeUrl = `type.googleapis.com/${type.typeName}`;
  return { $typeName: ANY, typeUrl, value: toBinary(type, message) };
}

// Turns a pack's or a sheet's file, with its short forms, into the API's JSON.
// Whether it is sound is for the rules to say.

import { Mistakes } from "./mistakes.js";
import { readTree } from "./upload.js";
import { listed, quote, say } from "./words.js";

/** @import { Pack, Sheet } from "./messages.js" */
/**
 * Gives the value as the API takes it, or notes why it can't.
 * @typedef {(value: any, place: string, found: string[]) => any} Shape
 */

const MOST_NUMBER = 2 ** 31 - 1;
const MOST_SHOWN = 40;

/** @type {Shape} */
const text = (value, place, found) =>
  typeof value === "string"
    ? value
    : wrong(value, place, found, say("text in quotes", "引用符で囲んだ文字列"));

/** @type {Shape} */
const flag = (value, place, found) =>
  typeof value === "boolean"
    ? value
    : wrong(value, place, found, say("true or false", "trueかfalse"));

/** @type {Shape} */
const number = (value, place, found) => {
  const whole = typeof value === "string" && /^[-+]?\d{1,9}$/.test(value) ? Number(value) : value;
  if (Number.isInteger(whole) && Math.abs(whole) <= MOST_NUMBER) return whole;
  return wrong(value, place, found, say("a small whole number", "整数"));
};

/** @type {Shape} */
const words = (value, ...rest) =>
  table({ en: text, ja: text })(typeof value === "string" ? { en: value } : value, ...rest);

const suit = oneOf("SUIT", "clubs spades hearts diamonds");
const effects = list(
  table({
    kind: oneOf("KIND", "bonus reroll extra_action stamina secret bond stock"),
    amount: number,
    suit,
  }),
);
const numbers = bySuit(number);

const PACK = table({
  title: words,
  credit: words,
  prices: table({ ability: number, fuel: number, symbol: number, talent: number }),
  family: bySuit(words),
  scenarios: items({ needs: numbers, goodEnd: words, badEnd: words, gentle: flag }),
  missions: items({ needs: numbers }),
  tasks: items({ needs: numbers, upkeep: numbers }),
  accidents: items({ cards: list(text), effects }),
  symbols: items({
    kind: oneOf("KIND", "housework trait gift uncanny"),
    suit,
    bonus: number,
    effects,
  }),
  talents: items({ cost: number, effects }),
  characters: items({ abilities: numbers, symbols: list(text), talent: text }),
});

const SHEET = table(
  {
    name: text,
    readyMade: text,
    abilities: numbers,
    stamina: number,
    secret: number,
    family: bySuit(text),
    symbols: list(text),
    talents: list(text),
    tasks: list(table({ task: text, lapses: number }, ["task"])),
    experience: number,
    lost: flag,
  },
  ["abilities", "stamina", "secret", "symbols", "talents"],
);

/**
 * From a pack, or from a match's options that hold one.
 * @param {Blob} file
 * @returns {Promise<Partial<Pack>>}
 */
export async function readPack(file) {
  const tree = await readTree(file);
  if ("abilities" in tree) {
    throw new Mistakes([
      say("it is a character's sheet, not a pack", "パックではなくキャラクターシートです"),
    ]);
  }
  return shaped(PACK, "pack" in tree ? tree.pack : tree);
}

/**
 * @param {Blob} file
 * @returns {Promise<Sheet>}
 */
export async function readSheet(file) {
  const tree = await readTree(file);
  if ("scenarios" in tree || "pack" in tree) {
    throw new Mistakes([
      say("it is a pack, not a character's sheet", "キャラクターシートではなくパックです"),
    ]);
  }
  return { name: "", readyMade: "", tasks: [], experience: 0, lost: false, ...shaped(SHEET, tree) };
}

/**
 * @param {Shape} shape
 * @param {unknown} tree
 */
function shaped(shape, tree) {
  /** @type {string[]} */
  const found = [];
  const message = shape(tree, "", found);
  if (found.length > 0) throw new Mistakes(found);
  return message;
}

/**
 * Takes each key as `goodEnd` or as `good_end`.
 * @param {Record<string, Shape>} fields
 * @param {string[]} [needed]
 * @returns {Shape}
 */
function table(fields, needed = []) {
  const names = Object.keys(fields);
  const snake = (/** @type {string} */ name) => name.replace(/[A-Z]/g, "_$&").toLowerCase();
  return (value, place, found) => {
    if (typeof value !== "object" || !value || Array.isArray(value)) {
      return wrong(value, place, found, say("a table", "テーブル"));
    }
    /** @type {Record<string, unknown>} */
    const message = {};
    const inside = (/** @type {string} */ key) => (place && `${place}.`) + key.slice(0, MOST_SHOWN);
    for (const [key, inner] of Object.entries(value)) {
      const name = names.find((one) => one === key || snake(one) === key);
      if (!name) {
        const known = listed(names.map(snake));
        const cause = say(
          `there is no such key; the keys are ${known}`,
          `不明なキーです（使えるのは${known}）`,
        );
        found.push(`${inside(key)}: ${cause}`);
      } else if (name in message) {
        found.push(
          `${inside(key)}: ${say("is given twice, in two spellings", "二通りの綴りで重複しています")}`,
        );
      } else message[name] = fields[name](inner, inside(key), found);
    }
    for (const name of needed.filter((one) => !(one in message))) {
      found.push(`${inside(name)}: ${say("is missing", "ありません")}`);
    }
    return message;
  };
}

/**
 * @param {Shape} shape
 * @returns {Shape}
 */
function list(shape) {
  return (value, place, found) => {
    if (!Array.isArray(value)) return wrong(value, place, found, say("a list", "リスト"));
    return value.map((item, index) => {
      const id = typeof item?.id === "string" ? `:${item.id.slice(0, MOST_SHOWN)}` : "";
      return shape(item, `${place}[${index}${id}]`, found);
    });
  };
}

/** @param {Record<string, Shape>} fields */
function items(fields) {
  return list(table({ id: text, title: words, text: words, ...fields }, ["id", "title"]));
}

/** @param {Shape} shape */
function bySuit(shape) {
  return table({ clubs: shape, spades: shape, hearts: shape, diamonds: shape });
}

/**
 * @param {string} prefix
 * @param {string} names
 * @returns {Shape}
 */
function oneOf(prefix, names) {
  const known = names.split(" ");
  return (value, place, found) => {
    const name = typeof value === "string" ? value.replace(`${prefix}_`, "").toLowerCase() : "";
    if (known.includes(name) || name === "unspecified") return `${prefix}_${name.toUpperCase()}`;
    return wrong(value, place, found, say(`one of ${listed(known)}`, `${listed(known)}のどれか`));
  };
}

/**
 * @param {unknown} value
 * @param {string} place
 * @param {string[]} found
 * @param {string} wanted
 */
function wrong(value, place, found, wanted) {
  let shown = typeof value === "object" && value ? say("a table", "テーブル") : String(value);
  if (Array.isArray(value)) shown = say("a list", "リスト");
  if (typeof value === "string") shown = quote(value.slice(0, MOST_SHOWN)) || '""';
  const cause = say(`must be ${wanted}, not ${shown}`, `${shown}ではなく${wanted}にしてください`);
  found.push(place ? `${place}: ${cause}` : cause);
}

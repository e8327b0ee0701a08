// A message's field names and values, as nearly in words as can be without knowing the game.
// The default presenter reads names by the same conventions, in kifu/rules/_plain.py.

import { say } from "../shell/language.js";

const SEAT = /(^| )(seat|winner|loser|leader|dealer|bidder|owner)s?$/;
const FOR_EACH_SEAT =
  /^(?!my |own )(.* )?(scores?|points|totals|counts|sizes|hands|players|teams|tricks|wins|bids|bets|coins|chips|money|lives|(by|per) seat)( |$)/;

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {string} name `myDice` gives "My dice". */
export function titled(name) {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Its length alone can't say, since a hand may have as many cards as there are seats.
 * @param {string} name The field's.
 * @param {unknown[]} list
 * @param {string[]} names By seat.
 */
export function hasOneForEachSeat(name, list, names) {
  return list.length === names.length && FOR_EACH_SEAT.test(titled(name).toLowerCase());
}

/**
 * @param {string} name The field's.
 * @param {unknown} value
 * @param {string[]} names By seat.
 * @returns {string}
 */
export function worded(name, value, names) {
  if (Array.isArray(value)) return value.map((one) => worded(name, one, names)).join(", ") || "–";
  if (isRecord(value)) {
    const fields = Object.entries(value);
    return `(${fields.map(([key, one]) => `${titled(key)} ${worded(key, one, names)}`).join(", ")})`;
  }
  if (typeof value === "boolean") return value ? say("Yes", "はい") : say("No", "いいえ");
  if (typeof value === "number" && SEAT.test(titled(name).toLowerCase())) {
    return names[value] ?? `${value}`;
  }
  const constant = /^[A-Z\d]+_([A-Z\d_]+)$/.exec(String(value))?.[1];
  if (constant) return constant.endsWith("UNSPECIFIED") ? "–" : titled(constant);
  return String(value ?? "") || "–";
}

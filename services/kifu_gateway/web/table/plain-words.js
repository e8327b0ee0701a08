// A message's field names and values, as nearly in words as can be without knowing the game.

import { say } from "../shell/language.js";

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
  if (typeof value === "number" && /^seats?$|Seats?$/.test(name)) return names[value] ?? `${value}`;
  const constant = /^[A-Z\d]+_([A-Z\d_]+)$/.exec(String(value))?.[1];
  if (constant) return constant.endsWith("UNSPECIFIED") ? "–" : titled(constant);
  return String(value ?? "") || "–";
}

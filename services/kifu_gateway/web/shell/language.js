// The reader's language: the address's `lang`, then their choice, then their browser's.

const wishes = [
  new URLSearchParams(location.search).get("lang"),
  document.documentElement.dataset.language,
  ...navigator.languages.map((tag) => tag.split("-")[0]),
];

/** @type {import("../contract.js").Language} */
export const language = wishes.find((wish) => wish === "en" || wish === "ja") ?? "en";
document.documentElement.lang = language;

/**
 * @template Words
 * @param {Words} en
 * @param {Words} ja
 */
export function say(en, ja) {
  return language === "ja" ? ja : en;
}

/** @param {import("../client.js").Text} [text] A game's, which may lack its Japanese. */
export function read(text) {
  return text?.[language] || text?.en || "";
}

/** @param {string[]} items */
export function listed(items) {
  return new Intl.ListFormat(say("en-GB", "ja")).format(items);
}

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

/**
 * @param {number} seconds
 * @param {"long" | "short"} [unitDisplay]
 */
export function duration(seconds, unitDisplay = "long") {
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ["second", 1];
  const format = new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay });
  const words = format.format(seconds / size);
  return say(words, words.replace(" ", ""));
}

/** @param {number} milliseconds Since it happened. */
export function ago(milliseconds) {
  const found = UNITS.find(([, size]) => milliseconds >= size * 1000);
  if (!found) return say("just now", "たった今");
  const unit = /** @type {Intl.RelativeTimeFormatUnit} */ (found[0]);
  const count = Math.floor(milliseconds / 1000 / found[1]);
  return new Intl.RelativeTimeFormat(language).format(-count, unit);
}

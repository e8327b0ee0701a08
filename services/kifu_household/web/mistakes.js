// What is wrong with a pack's or a sheet's file.

import { quote, say } from "./words.js";

const MOST_TOLD = 8;

export class Mistakes extends Error {
  /** @param {string[]} found Each with its place, if it has one. */
  constructor(found) {
    super(found.join("; "));
    this.found = found;
  }
}

/**
 * A heading, and then what is wrong with the file.
 * @param {{name: string}} file
 * @param {unknown} error
 */
export function mistakesIn(file, error) {
  const found = error instanceof Mistakes ? error.found : [String(error)];
  const more = found.length - MOST_TOLD;
  return [
    say(`${file.name} can't be used:`, `${file.name}は使えません：`),
    ...found.slice(0, MOST_TOLD).map(withPlainPlaces),
    ...(more > 0 ? [say(`and ${more} more`, `ほか${more}件`)] : []),
  ];
}

/** @param {string} mistake Names each item by its id, or else counts from 1, as people do. */
function withPlainPlaces(mistake) {
  return mistake.replace(/\[(\d+)(?::([^\]]+))?\](\.?)/g, (_, index, id, inside) => {
    const number = Number(index) + 1;
    const item = id ? say(" ", "") + quote(id) : say(` no. ${number}`, `の${number}番目`);
    return item + (inside && say(", ", "の"));
  });
}

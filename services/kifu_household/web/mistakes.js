// What is wrong with a pack's or a sheet's file.

import { say } from "./words.js";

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
 * @param {File} file
 * @param {unknown} error
 */
export function mistakesIn(file, error) {
  const found = error instanceof Mistakes ? error.found : [String(error)];
  const more = found.length - MOST_TOLD;
  return [
    say(`${file.name} can't be used:`, `${file.name}は使えません：`),
    ...found.slice(0, MOST_TOLD),
    ...(more > 0 ? [say(`and ${more} more`, `ほか${more}件`)] : []),
  ];
}

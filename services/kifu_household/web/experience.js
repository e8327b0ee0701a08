// What a sheet has spent of its experience.

import { total } from "./words.js";

/** @import { Pack, Sheet } from "./messages.js" */

/** What a new character has. */
export const NEW = { abilities: 24, fuel: 24, symbols: 2, talents: 1 };
export const [LEAST_ABILITY, MOST_ABILITY] = [4, 8];

/**
 * @param {Pack} pack
 * @param {Sheet} sheet
 */
export function spent({ prices }, sheet) {
  return (
    prices.ability * (total(sheet.abilities) - NEW.abilities) +
    prices.fuel * (sheet.stamina + sheet.secret - NEW.fuel) +
    prices.symbol * (sheet.symbols.length - NEW.symbols) +
    prices.talent * (sheet.talents.length - NEW.talents)
  );
}

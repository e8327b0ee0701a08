// Why something was refused, in a player's words. The API's own sentences are for programmers.

import { KifuError } from "../client.js";
import { read, say } from "./language.js";
import { REASONS } from "./reasons.js";

/** @import { Refusal } from "../contract.js" */

/** The server's own sentence names the very setting, which a form shows on request. */
const DETAILED = ["bad_options", "malformed", "too_large"];

/**
 * @param {string} reason One that the page finds by itself.
 * @returns {Refusal}
 */
export function refusal(reason) {
  return { reason, text: say(...REASONS[reason]) };
}

/**
 * @param {unknown} error
 * @param {import("../client.js").Game} [game] Explains its own rules.
 * @returns {Refusal}
 */
export function explain(error, game) {
  if (!(error instanceof KifuError)) {
    return { reason: "failed", text: error instanceof Error ? error.message : String(error) };
  }
  const { code, reason, message } = error;
  const ofRules = game && code === "INVALID_ARGUMENT";
  if (ofRules && game.reasons[reason]) return { reason, text: read(game.reasons[reason]) };
  if (Object.hasOwn(REASONS, reason)) {
    return { ...refusal(reason), detail: DETAILED.includes(reason) ? message : undefined };
  }
  // A rule that its game has not worded, or a reason that is newer than this page.
  if (ofRules) return { reason, text: say(message, `その手はルール上できません（${message}）`) };
  return { ...refusal(code === "UNAVAILABLE" ? "unavailable" : "internal"), reason };
}

/**
 * Whether the server has been caught out, and the player should keep the evidence.
 * @param {unknown} error
 */
export function isAlarm(error) {
  const reasons = ["bad_receipt", "commitment_changed", "commitment_differs", "history_diverged"];
  return error instanceof KifuError && reasons.includes(error.reason);
}

/**
 * @param {unknown} error
 * @param {string[]} reasons
 */
export function isRefusal(error, ...reasons) {
  return error instanceof KifuError && reasons.includes(error.reason);
}

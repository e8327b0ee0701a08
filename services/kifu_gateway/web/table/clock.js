// The server's time, and the clocks that count down by it.

import { html } from "../kit.js";
import { say } from "../shell/language.js";

/** @import { Entry } from "../contract.js" */
/** @import { Match } from "../client.js" */

const SHORT_SECONDS = 10;
// The client reads the server's time from a header that counts whole seconds.
const COARSE_MS = 2000;

/** It runs on the browser's steady timer, so setting the device's clock changes nothing. */
export class ServerTime {
  #offset = Number.NEGATIVE_INFINITY;

  now() {
    return performance.now() + this.#offset;
  }

  /** @param {number} roughly The client's estimate, just after an answer. */
  check(roughly) {
    if (Math.abs(roughly - this.now()) > COARSE_MS) this.#offset = roughly - performance.now();
  }

  /** @param {Entry} entry One that has just come, whose time has therefore passed. */
  heard(entry) {
    this.#offset = Math.max(this.#offset, Date.parse(entry.time) - performance.now());
  }
}

/**
 * The time until a moment. Empty until `tick` fills it.
 * @param {string | number | undefined} moment
 * @param {string} [label]
 */
export function countdown(moment, label = say("Time left", "残り時間")) {
  const until = moment && new Date(moment).getTime();
  const props = { class: "kifu-clock", role: "timer", "aria-label": label, "data-until": until };
  return until ? html("span", props) : undefined;
}

/**
 * A seat's bank, which runs during its turn. Nothing in a match without banks.
 * @param {Match} match
 * @param {number} seat
 * @param {Entry[]} entries
 */
export function bank(match, seat, entries) {
  const { bankMs, waitingSince, standIn } = match.seats[seat];
  if (bankMs === undefined || standIn) return undefined;
  const emptyAt = waitingSince && !match.outcome && Date.parse(waitingSince) + bankMs;
  if (!emptyAt) return stopped(bankMs);
  return match.paused ? stopped(emptyAt - pausedAt(entries)) : countdown(emptyAt);
}

/** @param {number} milliseconds */
export function stopped(milliseconds) {
  return html("span", { key: "stopped", class: "kifu-clock stopped" }, face(milliseconds));
}

/**
 * @param {Element} within
 * @param {number} now
 */
export function tick(within, now) {
  for (const element of within.querySelectorAll("[data-until]")) {
    const left = Number(element.getAttribute("data-until")) - now;
    if (element.textContent !== face(left)) element.textContent = face(left);
    element.toggleAttribute("data-short", left <= SHORT_SECONDS * 1000);
  }
}

/**
 * When the present pause began. The host may have paused again on top of the players' pause.
 * @param {Entry[]} entries
 */
function pausedAt(entries) {
  const resumed = entries.findLastIndex(({ events }) => events.some((one) => one.matchResumed));
  const paused = entries
    .slice(resumed + 1)
    .find(({ events }) => events.some((one) => one.matchPaused));
  return Date.parse(paused?.time ?? "");
}

/** @param {number} milliseconds */
function face(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const [days, hours] = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24];
  const minutes = Math.floor(seconds / 60) % 60;
  if (days) return say(`${days} d ${hours} h`, `${days}日${hours}時間`);
  if (hours) return say(`${hours} h ${minutes} min`, `${hours}時間${minutes}分`);
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

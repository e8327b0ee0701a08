// A seat's time, counting down.

import { html } from "../kit.js";
import { say } from "../shell/language.js";

const SHORT_SECONDS = 10;

/**
 * Empty until `tick` fills it.
 * @param {string | undefined} deadline
 */
export function clock(deadline) {
  const label = say("Time left", "残り時間");
  const props = {
    class: "kifu-clock",
    role: "timer",
    "aria-label": label,
    "data-deadline": deadline,
  };
  return deadline && html("span", props);
}

/**
 * @param {Element} within
 * @param {number} now
 */
export function tick(within, now) {
  for (const element of within.querySelectorAll("[data-deadline]")) {
    const deadline = Date.parse(element.getAttribute("data-deadline") ?? "");
    const seconds = Math.max(0, Math.ceil((deadline - now) / 1000));
    if (element.textContent !== face(seconds)) element.textContent = face(seconds);
    element.toggleAttribute("data-short", seconds <= SHORT_SECONDS);
  }
}

/** @param {number} seconds */
function face(seconds) {
  const [days, hours] = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24];
  const minutes = Math.floor(seconds / 60) % 60;
  if (days) return say(`${days} d ${hours} h`, `${days}日${hours}時間`);
  if (hours) return say(`${hours} h ${minutes} min`, `${hours}時間${minutes}分`);
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

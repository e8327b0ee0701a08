// The house under the sky of the hour, and how far the five days have gone.

import { html } from "/static/kit.js";
import { dayName, read, say } from "./words.js";

/** @import { Position } from "./position.js" */

const DAYS = [1, 2, 3, 4, 5];
const PERIODS = ["PERIOD_MORNING", "PERIOD_AFTERNOON", "PERIOD_LATE_NIGHT"];
const SKIES = ["morning", "evening", "night"];
const FIRST_SKIES = ["morning", "afternoon", "night"];

/** @param {Position} at */
export function heading(at) {
  const { view } = at;
  const scenario = view.goals[0];
  const over = at.closed || view.step === "STEP_LAST_DEPOSITS";
  const period = PERIODS.indexOf(view.period);
  const usual = (at.firstRules ? FIRST_SKIES : SKIES)[period] ?? "morning";
  const sky = at.closed ? (scenario.met ? "morning" : "rain") : usual;
  const time = over
    ? say("The closing", "エンディング")
    : view.day
      ? `${dayName(view.day)} · ${at.periodName(view.period)}`
      : say("Moving in", "入居の日");
  const superMode = view.superMode && !at.closed;
  return html(
    "header",
    { key: "heading", class: `hh-heading hh-sky-${sky}` },
    html("div", { class: "hh-house" }),
    html("p", {}, read(scenario ? at.goalItem(scenario).title : at.pack.title)),
    html("h2", {}, time),
    calendar(view.day ? (view.day - 1) * PERIODS.length + period : -1, over),
    superMode && html("b", { class: "hh-super" }, say("Super mode", "スーパーモード")),
  );
}

/**
 * @param {number} now How many rounds are over.
 * @param {boolean} over
 */
function calendar(now, over) {
  const days = DAYS.map((day) => {
    const rounds = PERIODS.map((_, n) => (day - 1) * PERIODS.length + n);
    const dots = rounds.map((round) =>
      html("i", { class: round > now ? "" : round < now || over ? "hh-on" : "hh-current" }),
    );
    const today = !over && rounds.includes(now);
    return html("span", { class: today && "hh-today" }, html("b", {}, day), dots);
  });
  const [round, all] = [now + 1, DAYS.length * PERIODS.length];
  const label = say(`Round ${round} of ${all}`, `全${all}ラウンド中${round}`);
  return html("div", { class: "hh-calendar", role: "img", "aria-label": label }, days);
}

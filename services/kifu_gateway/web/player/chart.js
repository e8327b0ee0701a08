// A rating, match by match.

import { html, svg } from "../kit.js";
import { language, say } from "../shell/language.js";
import { changeWords, ratingWords } from "../shell/matches.js";

const MOST_DOTS = 60;
const MOST_STEPS = 4;

/** @param {import("../client.js").RatingChange[]} changes Oldest first, and at least one. */
export function ratingChart(changes) {
  const ratings = [changes[0].ratingBefore, ...changes.map((change) => change.ratingAfter)];
  const marks = scale(Math.min(...ratings), Math.max(...ratings));
  const [low, high] = [marks[0], marks[marks.length - 1]];
  // In percent, so that the chart fills any width and its lines and figures keep their size.
  const x = (/** @type {number} */ at) => (100 * at) / changes.length;
  const y = (/** @type {number} */ rating) => (100 * (high - rating)) / (high - low);
  const points = ratings.map((rating, at) => `${x(at)},${y(rating)}`).join(" ");
  const day = (/** @type {number} */ at) =>
    new Date(changes[at].time ?? "").toLocaleDateString(language, { dateStyle: "medium" });
  const dots = changes.map((change, at) =>
    svg(
      "circle",
      { cx: `${x(at + 1)}%`, cy: `${y(change.ratingAfter)}%`, r: 4 },
      svg("title", {}, `${day(at)}: ${ratingWords(change.ratingAfter)} (${changeWords(change)})`),
    ),
  );
  const [first, last] = [ratings[0], ratings[changes.length]].map(ratingWords);
  const label = say(
    `The rating went from ${first} to ${last}`,
    `レートは${first}から${last}に推移`,
  );
  return html(
    "figure",
    { class: "kifu-chart" },
    svg(
      "svg",
      { role: "img", "aria-label": label },
      marks.map((mark) => [
        svg("line", { x1: 0, x2: "100%", y1: `${y(mark)}%`, y2: `${y(mark)}%` }),
        svg("text", { x: -8, y: `${y(mark)}%` }, mark),
      ]),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        svg("polyline", { points }),
      ),
      changes.length > MOST_DOTS ? dots.at(-1) : dots,
    ),
    html(
      "figcaption",
      { class: "soft" },
      html("span", {}, day(0)),
      html("span", {}, day(changes.length - 1)),
    ),
  );
}

/**
 * Round numbers that span these two.
 * @param {number} least
 * @param {number} most
 */
function scale(least, most) {
  const step = [1, 2, 5, 10, 20].find((size) => most - least <= size * MOST_STEPS) ?? 50;
  const from = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step) - from);
  return Array.from({ length: count + 1 }, (_, at) => (from + at) * step);
}

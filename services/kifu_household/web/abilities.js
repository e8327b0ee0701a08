// Dealing a new character's abilities among the suits.

import { html } from "/static/kit.js";
import { suitName, tint } from "./art.js";
import { group, stepper, tile } from "./controls.js";
import { LEAST_ABILITY, MOST_ABILITY, NEW } from "./experience.js";
import { fieldOf, inSuit, nameOf, SUITS, say, total } from "./words.js";

/** @import { BySuit, Suit } from "./messages.js" */
/** @import { Position } from "./position.js" */
/**
 * @typedef {object} Deal
 * @property {BySuit} abilities
 * @property {import("/static/kit.js").Child} controls
 * @property {string} [unfinished] Why it can't be sent yet.
 */

const [BEST, USUAL, WORST] = [7, 6, 5];

/** @param {Position} at */
export function deal(at) {
  return at.firstRules ? bestAndWorst(at) : points(at);
}

/**
 * @param {Position} at
 * @returns {Deal}
 */
function points({ drafts, tell }) {
  /** @type {BySuit} */
  const abilities = drafts.get("abilities", {
    clubs: USUAL,
    spades: USUAL,
    hearts: USUAL,
    diamonds: USUAL,
  });
  const left = NEW.abilities - total(abilities);
  const range = say(`${LEAST_ABILITY} to ${MOST_ABILITY}`, `${LEAST_ABILITY}〜${MOST_ABILITY}`);
  const steppers = SUITS.map((suit) =>
    stepper(nameOf(suit), suitName(suit), inSuit(abilities, suit), {
      set: (to) => drafts.set({ abilities: { ...abilities, [fieldOf(suit)]: to } }),
      tell,
      whyNot: (to) =>
        (to < LEAST_ABILITY || to > MOST_ABILITY) &&
        say(`An ability is from ${range}.`, `能力値は${range}です。`),
    }),
  );
  const standing =
    left < 0
      ? say(
          `Points too many: ${-left}. Lower an ability.`,
          `${-left}点多すぎます。どれかを下げてください。`,
        )
      : say(`Points still to deal: ${left}`, `残り${left}点`);
  const legend = say(
    `Abilities: ${NEW.abilities} points, ${range} in each`,
    `能力値（合計${NEW.abilities}点、それぞれ${range}）`,
  );
  const status = html("p", { role: "status", class: left ? "hh-warning" : "soft" }, standing);
  const controls = group(legend, "hh-stack", html("div", { class: "hh-tiles" }, steppers), status);
  return { abilities, controls, unfinished: left ? standing : undefined };
}

/**
 * Version 1 of the rules deals exactly 7, 6, 6 and 5.
 * @param {Position} at
 * @returns {Deal}
 */
function bestAndWorst({ drafts }) {
  const best = drafts.among("best", SUITS);
  const others = SUITS.filter((suit) => suit !== best);
  const worst = drafts.among("worst", others, others.at(-1));
  /** @type {(name: string, chosen: Suit, barred?: Suit) => Node[]} */
  const suits = (name, chosen, barred) =>
    SUITS.map((suit) => {
      const onchange = () => drafts.set({ [name]: suit });
      const props = { name, checked: suit === chosen, disabled: suit === barred, onchange };
      return tile({ ...props, look: tint(suit) }, suitName(suit));
    });
  const ability = (/** @type {Suit} */ suit) =>
    suit === best ? BEST : suit === worst ? WORST : USUAL;
  return {
    abilities: Object.fromEntries(SUITS.map((suit) => [fieldOf(suit), ability(suit)])),
    controls: [
      group(
        say(`Best at (ability ${BEST})`, `得意（能力値${BEST}）`),
        "hh-tiles",
        suits("best", best),
      ),
      group(
        say(
          `Worst at (ability ${WORST}; the other two are ${USUAL})`,
          `苦手（能力値${WORST}、残りは${USUAL}）`,
        ),
        "hh-tiles",
        suits("worst", worst, best),
      ),
    ],
  };
}

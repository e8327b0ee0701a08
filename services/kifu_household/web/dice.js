// A check before the roll, and after it.

import { html } from "/static/kit.js";
import { die, suitName } from "./art.js";
import { STOCK } from "./position.js";
import { noun, percent, say, sign } from "./words.js";

/** @import { Roll, Terms } from "./messages.js" */
/** @import { Position } from "./position.js" */

const SIDES = 10;

/** @type {Record<string, [string, string]>} */
const TERMS = {
  ability: ["ability", "能力値"],
  symbols: ["symbols", "シンボル"],
  card: ["card", "カード"],
  passed: ["pass", "パス"],
  effects: ["effects", "効果"],
  modifier: ["master", "修正"],
  fix: ["fix", "フィックス"],
  fuel: ["spent", "消費"],
};

/** @param {Terms} terms Every term that counts, and the target that they make. */
export function sum(terms) {
  const target = Object.values(terms).reduce((all, term) => all + term, 0);
  const counted = Object.keys(TERMS).filter((name) => name === "ability" || terms[name]);
  const parts = counted.map((name, n) => {
    const operator = n === 0 ? "" : terms[name] < 0 ? "− " : "+ ";
    const number = html("b", {}, Math.abs(terms[name]));
    return [html("span", {}, `${operator}${say(...TERMS[name])} `, number), " "];
  });
  const result = html("span", {}, say("= target ", "= 目標値 "), html("b", {}, target));
  return html("p", { key: "sum", class: "hh-sum" }, parts, result);
}

/**
 * The die's ten faces, with those that succeed lit.
 * @param {Terms} terms
 * @param {number} tenths
 * @param {number} [unaided] The chance before the choice that is being made.
 */
export function odds(terms, tenths, unaided = tenths) {
  const faces = Array.from({ length: SIDES }, (_, n) =>
    html("i", { class: n >= tenths ? "" : n < unaided ? "hh-on" : "hh-on hh-bought" }, n + 1),
  );
  const needed = say(`Roll ${tenths} or less`, `${tenths}以下で成功`);
  return html(
    "div",
    { key: "odds", class: "hh-odds" },
    html("p", { class: "hh-chance" }, html("b", {}, percent(tenths)), " ", needed),
    html("div", { class: "hh-faces", "aria-hidden": true }, faces),
    sum(terms),
  );
}

/** @param {Roll} roll */
export function thrown({ dice, success }) {
  const [first, ...rush] = dice;
  const look = first === 1 ? "hh-lucky" : success ? "hh-hit" : "hh-miss";
  const rushed = rush.map((number) => die(number, number === 1 ? "hh-lucky" : "hh-miss"));
  return html("span", { class: "hh-dice" }, die(first, look), rushed);
}

/** @param {Roll} roll */
export function resultOf({ dice, success, target }) {
  if (dice[0] === 1) return say("A 1! Rush!", "出目1！ ラッシュ！");
  if (success) return say("Success", "成功");
  return dice[0] <= target ? say("A 10 always fails", "10は必ず失敗") : say("Failure", "失敗");
}

/**
 * @param {Position} at
 * @param {Roll} roll
 * @param {any[]} results The events that tell what it gained or lost.
 */
export function rolled(at, roll, results) {
  const kind = roll.chore
    ? say("chore", "家事")
    : roll.reroll
      ? say("reroll", "振り直し")
      : say("action", "行動");
  const told = consequence(at, roll, results);
  const result = html("b", { class: roll.success ? "hh-good" : "hh-bad" }, resultOf(roll));
  return html(
    "div",
    { class: "hh-roll" },
    thrown(roll),
    html(
      "div",
      {},
      html(
        "p",
        { class: "hh-whose" },
        at.who(roll.seat),
        " · ",
        suitName(roll.suit),
        say(" ", "の"),
        kind,
      ),
      html("p", {}, result, told && [" · ", told]),
      sum(roll.terms),
    ),
  );
}

/**
 * @param {Position} at
 * @param {Roll} roll
 * @param {any[]} results
 */
function consequence(at, { seat, suit, chore, success }, results) {
  const member = at.relative(seat, suit);
  if (!success) {
    const [en, ja] = results.length > 0 ? [": −1 bond", "絆−1。"] : ["", ""];
    return chore && say(`${member} sighs${en}.`, `${member}がため息。${ja}`);
  }
  const gains = results.map(({ goal = STOCK, count, change }) => {
    const [gain, name] = [sign(suit) + (count ?? change), at.goalName(goal)];
    return say(`${gain} for ${name}. `, `${name}に${gain}。`);
  });
  if (!chore) return gains;
  const thanks = at.withCards
    ? say(`+1 to ${noun(suit)} actions. `, `${noun(suit)}の行動に+1。`)
    : say(`${member} is pleased. `, `${member}はご機嫌です。`);
  return [thanks, gains];
}

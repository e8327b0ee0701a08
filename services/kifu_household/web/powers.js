// Talents, gifts and deposits: what a player may do besides the step's own move.

import { html } from "/static/kit.js";
import { button, hint, menu, warning } from "./controls.js";
import { inSuit, nameOf, read, say, sign, useOf } from "./words.js";

/** @import { Character, Suit } from "./messages.js" */
/** @import { Position } from "./position.js" */

/**
 * @param {Position} at
 * @param {Character} me
 */
export function powerOffers(at, me) {
  const uses = at.moves("usePower");
  const ids = [...new Set(uses.map(({ power }) => power))];
  return ids.map((id) => {
    const ways = uses.filter(({ power }) => power === id);
    return offer(at, me, id, ways);
  });
}

/** @param {Position} at For each goal and suit, all that fits, or just one. */
export function depositOffers(at) {
  const deposits = at.moves("deposit");
  const largest = deposits.filter(
    (one) => one === deposits.find(({ goal, suit }) => goal === one.goal && suit === one.suit),
  );
  return largest.map(({ goal, suit, count }) => {
    const buttons = [...new Set([count, 1])].map((count) => {
      const [what, name] = [sign(suit) + count, at.goalName(goal)];
      const label = say(`Deposit ${what}`, `${what}を入れる`);
      const more = { "aria-label": say(`${label} into ${name}`, `${name}に${label}`) };
      return button(label, () => at.play({ deposit: { goal, suit, count } }), more);
    });
    const title = html("b", {}, read(at.goalItem(at.goal(goal)).title));
    return html(
      "div",
      { key: `${goal} ${suit}`, class: "hh-offer" },
      html("div", {}, title, hint(at.goalKind(at.goal(goal)))),
      buttons,
    );
  });
}

/**
 * @param {Position} at
 * @param {Character} me
 * @param {string} power
 * @param {{payer: Suit, suit: Suit}[]} ways
 */
function offer(at, me, power, ways) {
  const { drafts } = at;
  const item = at.power(power);
  const [title, payerKey, suitKey] = [read(item.title), `payer.${power}`, `suit.${power}`];
  const bond = (/** @type {Suit} */ suit) => inSuit(me.bonds, suit);
  const payers = [...new Set(ways.map(({ payer }) => payer))];
  const suits = [...new Set(ways.map(({ suit }) => suit))];
  const payer = drafts.among(payerKey, payers, payers.toSorted((a, b) => bond(b) - bond(a))[0]);
  const suit = drafts.among(suitKey, suits);
  const use = () => at.play({ usePower: { power, payer, suit } }, payerKey, suitKey);
  return html(
    "div",
    { key: power, class: "hh-offer", role: "group", "aria-label": title },
    html("div", {}, html("b", {}, title), hint(useOf(item))),
    sign(payer) &&
      menu(
        say("Whose bond pays", "誰との絆で払う"),
        payers.map((one) => [one, `${at.relative(me.seat, one)} (${bond(one)})`]),
        payer,
        (chosen) => drafts.set({ [payerKey]: chosen }),
      ),
    sign(suit) &&
      menu(
        say("In which suit", "対象のスート"),
        suits.map((one) => [one, `${sign(one)} ${nameOf(one)}`]),
        suit,
        (chosen) => drafts.set({ [suitKey]: chosen }),
      ),
    button(say("Use", "使う"), use, { "aria-label": say(`Use ${title}`, `${title}を使う`) }),
    "cost" in item &&
      bond(payer) === item.cost &&
      warning(say("A bond at 0 brings another mission.", "絆が0になるとミッションが増えます。")),
  );
}

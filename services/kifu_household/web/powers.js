// Talents, gifts and deposits: what a player may do besides the step's own move.

import { html } from "/static/kit.js";
import { button, hint, menu, warning } from "./controls.js";
import { inSuit, nameOf, read, SUITS, say, sign, useOf } from "./words.js";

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

/**
 * For each goal and suit, all that fits, or just one.
 * @param {Position} at
 * @param {string} [look] Of the buttons for all that fits.
 */
export function depositOffers(at, look) {
  const deposits = at.moves("deposit");
  return [...new Set(deposits.map(({ goal }) => goal))].map((goal) => {
    const name = at.goalName(goal);
    const buttons = SUITS.flatMap((suit) => {
      const fitting = deposits.filter((one) => one.goal === goal && one.suit === suit);
      const most = Math.max(0, ...fitting.map(({ count }) => count));
      return (most > 1 ? [most, 1] : most ? [1] : []).map((count) => {
        const label = say(`Deposit ${sign(suit)}${count}`, `${sign(suit)}${count}を入れる`);
        return button(label, () => at.play({ deposit: { goal, suit, count } }), {
          class: count === most && look,
          "aria-label": say(`${label} into ${name}`, `${name}に${label}`),
        });
      });
    });
    const title = html("b", {}, read(at.goalItem(at.goal(goal)).title));
    return html(
      "div",
      { key: goal, class: "hh-offer" },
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
    button(say("Use", "使う"), use, {
      class: at.view.step === "STEP_REROLL" && "primary",
      "aria-label": say(`Use ${title}`, `${title}を使う`),
    }),
    "cost" in item &&
      bond(payer) === item.cost &&
      warning(say("A bond at 0 brings another mission.", "絆が0になるとミッションが増えます。")),
  );
}

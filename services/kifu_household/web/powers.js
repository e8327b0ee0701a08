// Talents, gifts and deposits: what a player may do besides the step's own move.

import { html } from "/static/kit.js";
import { button, hint, menu, warning } from "./controls.js";
import { FULL_BOND, MOST_STOCK } from "./sheets.js";
import { fieldOf, inSuit, isGainOrLoss, nameOf, read, SUITS, say, sign, useOf } from "./words.js";

/** @import { Character, Effect, Mark, MaybeSuit, Suit, Talent } from "./messages.js" */
/** @import { Position } from "./position.js" */

/**
 * @param {Position} at
 * @param {Character} me
 */
export function powerOffers(at, me) {
  const uses = at.moves("usePower");
  const owned = me.sheet ? [...me.sheet.talents, ...me.sheet.symbols] : [];
  return owned.flatMap((id) => {
    const item = at.power(id);
    // Version 1 of the rules lists even a use that would be paid for and gain nothing.
    const ways = uses.filter(({ power, suit }) => power === id && !isWasted(me, item, suit));
    if (ways.length > 0) return [offer(at, me, id, ways)];
    const waiting = at.view.step === "STEP_ACTION" && isForOnesTurn(item);
    return waiting && !me.usedPowers.includes(id) ? [unusable(me, item)] : [];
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
  const { choices } = at;
  const item = at.power(power);
  const [title, payerKey, suitKey] = [read(item.title), `payer.${power}`, `suit.${power}`];
  const bond = (/** @type {Suit} */ suit) => inSuit(me.bonds, suit);
  const payers = [...new Set(ways.map(({ payer }) => payer))];
  const suits = [...new Set(ways.map(({ suit }) => suit))];
  const payer = choices.among(payerKey, payers, payers.toSorted((a, b) => bond(b) - bond(a))[0]);
  const suit = choices.among(suitKey, suits);
  const use = () => at.play({ usePower: { power, payer, suit } });
  return html(
    "div",
    { key: power, class: "hh-offer", role: "group", "aria-label": title },
    html("div", {}, html("b", {}, title), hint(useOf(asItWouldBe(me, item, { payer, suit })))),
    sign(payer) &&
      menu(
        say("Whose bond pays", "誰との絆で払う"),
        payers.map((one) => [one, `${at.relative(me.seat, one)} (${bond(one)})`]),
        payer,
        (chosen) => choices.set({ [payerKey]: chosen }),
      ),
    sign(suit) &&
      menu(
        say("In which suit", "対象のスート"),
        suits.map((one) => [one, `${sign(one)} ${nameOf(one)}`]),
        suit,
        (chosen) => choices.set({ [suitKey]: chosen }),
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

/**
 * A talent or gift that the reader can't use in this turn, with the reason.
 * @param {Character} me
 * @param {Mark | Talent} item
 */
function unusable(me, item) {
  const title = read(item.title);
  return hint(
    SUITS.every((suit) => isWasted(me, item, suit))
      ? say(
          `${title} would gain you nothing now: what it gives is full.`,
          `${title}：回復する数値が上限なので、今は効果がありません。`,
        )
      : say(`${title} costs more bond than you have.`, `${title}：払える絆が足りません。`),
  );
}

/** @param {Mark | Talent} item */
function isForOnesTurn({ effects }) {
  const forACheck = ["KIND_BONUS", "KIND_REROLL"];
  return effects.length > 0 && effects.every(({ kind }) => !forACheck.includes(kind));
}

/**
 * @param {Character} me
 * @param {Mark | Talent} item
 * @param {MaybeSuit} suit For effects that name none.
 */
function isWasted(me, { effects }, suit) {
  const gains = effects.filter(({ amount }) => amount > 0);
  const isFull = (/** @type {Effect} */ gain) => roomFor(me, gain, suit) === 0;
  return effects.every(isGainOrLoss) && gains.length > 0 && gains.every(isFull);
}

/**
 * How much of a gain the character can take.
 * @param {Character} me
 * @param {Effect} gain
 * @param {MaybeSuit} openSuit
 */
function roomFor({ sheet, stamina, secret, bonds, stock }, gain, openSuit) {
  const suit = /** @type {Suit} */ (sign(gain.suit) ? gain.suit : openSuit);
  /** @type {Record<string, number>} */
  const room = {
    KIND_STAMINA: (sheet?.stamina ?? 0) - stamina,
    KIND_SECRET: (sheet?.secret ?? 0) - secret,
    KIND_BOND: FULL_BOND - inSuit(bonds, suit),
    KIND_STOCK: MOST_STOCK - inSuit(stock, suit),
  };
  return Math.max(0, room[gain.kind]);
}

/**
 * The talent or gift, with each gain cut to what it would come to now.
 * @param {Character} me
 * @param {Mark | Talent} item
 * @param {{payer: Suit, suit: Suit}} way
 */
function asItWouldBe(me, item, { payer, suit }) {
  const cost = "cost" in item ? item.cost : 0;
  const paid = { ...me, bonds: { ...me.bonds, [fieldOf(payer)]: inSuit(me.bonds, payer) - cost } };
  const effects = item.effects.flatMap((effect) => {
    if (!isGainOrLoss(effect) || effect.amount < 0) return effect;
    const amount = Math.min(effect.amount, roomFor(paid, effect, me.check?.suit ?? suit));
    return amount ? { ...effect, amount } : [];
  });
  return { ...item, effects };
}

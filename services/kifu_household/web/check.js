// A check in hand: spending, rolling, and rolling again.

import { html } from "/static/kit.js";
import { button, buttonRow, form, group, submit, tile, warning } from "./controls.js";
import { odds } from "./dice.js";
import { powerOffers } from "./powers.js";
import { LOW_FUEL } from "./sheets.js";
import { noun, percent, quote, say, sign, signed } from "./words.js";

/** @import { Character, Check } from "./messages.js" */
/** @import { Prompt } from "./now.js" */
/** @import { Position } from "./position.js" */

/**
 * @param {Position} at
 * @param {Character} me
 * @param {Check} check
 * @returns {Prompt}
 */
export function rollPrompt(at, me, check) {
  const { choices } = at;
  const { suit, terms, tenths, tenthsBySpend } = check;
  const spend = choices.among("spend", [...tenthsBySpend.keys()]);
  const [fuel, member, work] = [noun(check.fuel), at.relative(me.seat, suit), noun(suit)];
  const held = check.fuel === "QUANTITY_STAMINA" ? me.stamina : me.secret;
  const amounts = tenthsBySpend.map((chance, amount) =>
    tile(
      { name: "spend", checked: amount === spend, onchange: () => choices.set({ spend: amount }) },
      html("span", {}, amount ? say(`Spend ${amount}`, `${amount}使う`) : say("None", "使わない")),
      " ",
      html("b", {}, percent(chance)),
    ),
  );
  const question = say(`Spend ${fuel} to better the odds?`, `${fuel}を使って成功率を上げますか？`);
  const left = say(` You have ${held}, to last the five days.`, `（残り${held}、5日間ぶんです）`);
  const legend = at.compact ? question : question + left;
  const powers = powerOffers(at, me);
  const [en, ja] = at.withCards
    ? [`Succeed, and your ${work} actions get +1. `, `成功すれば${work}の行動に+1。`]
    : ["", ""];
  return {
    title: check.chore
      ? say(`${member} has a ${work} chore for you`, `${member}から${work}の家事を頼まれました`)
      : say(`Roll for ${at.goalName(check.goal)}`, `${at.goalName(check.goal)}の判定`),
    lead: check.chore
      ? say(
          `${en}Fail, and you lose 1 bond with ${member}.`,
          `${ja}失敗すると${member}との絆が1減ります。`,
        )
      : say(
          `A success collects ${sign(suit)}1, and a roll of 1 collects more.`,
          `成功で${sign(suit)}1を獲得。出目が1ならさらに増えます。`,
        ),
    body: [
      remarks(check),
      form(
        "roll",
        () => at.play({ roll: { spend } }),
        odds({ ...terms, fuel: terms.fuel + spend }, tenthsBySpend[spend], tenths),
        amounts.length > 1 && group(legend, "hh-tiles hh-scale", amounts),
        spend > 0 && runningLow(held - spend, fuel),
        buttonRow(submit(say("Roll the die", "ダイスを振る"))),
      ),
      powers.length > 0 && group(say("Before you roll", "振る前に使えます"), "hh-stack", powers),
    ],
  };
}

/**
 * @param {Position} at
 * @param {Character} me
 * @param {Check} check
 * @returns {Prompt}
 */
export function rerollPrompt(at, me, { tenths }) {
  return {
    title: say("Roll again?", "振り直しますか？"),
    lead: say(
      `A reroll keeps the target, so the chance is ${percent(tenths)}.`,
      `目標値はそのままで、成功率は${percent(tenths)}です。`,
    ),
    body: [
      powerOffers(at, me),
      buttonRow(button(say("Let it stand", "このままにする"), () => at.play({ done: {} }))),
    ],
  };
}

/** @param {Check} check The deed, and what the master said of it. */
export function remarks({ deed, reason, terms }) {
  const ruling = say(
    `The master (${signed(terms.modifier)}): `,
    `マスター（${signed(terms.modifier)}）：`,
  );
  return [
    deed && html("p", { key: "deed", class: "hh-deed" }, quote(deed)),
    reason && html("p", { key: "ruling", class: "soft" }, ruling, quote(reason)),
  ];
}

/**
 * @param {number} left
 * @param {string} fuel
 */
function runningLow(left, fuel) {
  if (left > LOW_FUEL) return null;
  return warning(
    left
      ? say(
          `That leaves ${left} ${fuel}. At 0 you are out.`,
          `${fuel}は残り${left}。0になると脱落します。`,
        )
      : say(
          `That is all your ${fuel}: after this roll you are out.`,
          `${fuel}を使い切り、この判定のあと脱落します。`,
        ),
  );
}

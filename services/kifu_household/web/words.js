// The game's vocabulary, in the reader's language.

/** @import { BySuit, Effect, Mark, MaybeSuit, Suit, SuitField, Talent, Words } from "./messages.js" */

/** @type {Suit[]} */
export const SUITS = ["SUIT_CLUBS", "SUIT_SPADES", "SUIT_HEARTS", "SUIT_DIAMONDS"];

/** @type {Record<string, [string, string]>} */
const NAMES = {
  SUIT_CLUBS: ["Clothing", "衣"],
  SUIT_SPADES: ["Cooking", "食"],
  SUIT_HEARTS: ["Housing", "住"],
  SUIT_DIAMONDS: ["Money", "お金"],
  PERIOD_MORNING: ["Daytime", "昼"],
  PERIOD_AFTERNOON: ["Night", "夜"],
  PERIOD_LATE_NIGHT: ["Late night", "深夜"],
  // As version 1 of the rules names them.
  FIRST_PERIOD_MORNING: ["Morning", "朝"],
  FIRST_PERIOD_AFTERNOON: ["Afternoon", "昼"],
  QUANTITY_STAMINA: ["Stamina", "体力"],
  QUANTITY_SECRET: ["Secret", "秘密"],
  QUANTITY_BOND: ["Bond", "絆"],
  QUANTITY_STOCK: ["Stock", "ストック"],
  QUANTITY_ABILITY: ["Ability", "能力値"],
  QUANTITY_COLLECTED: ["Successes", "成功数"],
  KIND_SCENARIO: ["Scenario", "シナリオ"],
  KIND_MISSION: ["Mission", "ミッション"],
  KIND_TASK: ["Task", "課題"],
};

let japanese = false;

/** @param {import("/static/contract.js").Language} language */
export function speak(language) {
  japanese = language === "ja";
}

/**
 * @template Said
 * @param {Said} en
 * @param {Said} ja
 */
export function say(en, ja) {
  return japanese ? ja : en;
}

/** @param {Words} [words] A pack's, in which either language stands in for the other. */
export function read(words) {
  return say(words?.en || words?.ja, words?.ja || words?.en) ?? "";
}

/** @param {string} value A suit, a period, a quantity or a kind of goal. */
export function nameOf(value) {
  return say(...NAMES[value]);
}

/** @param {string} value As for `nameOf`, to stand inside a sentence. */
export function noun(value) {
  return nameOf(value).toLowerCase();
}

/** @param {Suit} suit */
export function fieldOf(suit) {
  return /** @type {SuitField} */ (suit.replace("SUIT_", "").toLowerCase());
}

/**
 * @param {BySuit | undefined} numbers
 * @param {Suit} suit
 */
export function inSuit(numbers, suit) {
  return numbers?.[fieldOf(suit)] ?? 0;
}

/** @param {BySuit} [numbers] */
export function total(numbers) {
  return SUITS.reduce((sum, suit) => sum + inSuit(numbers, suit), 0);
}

/** @param {MaybeSuit} suit The selector after each sign keeps phones from drawing an emoji. */
export function sign(suit) {
  return suit === "SUIT_UNSPECIFIED" ? "" : `${"♣♠♥♦"[SUITS.indexOf(suit)]}\ufe0e`;
}

/** @param {number} number */
export function signed(number) {
  return number < 0 ? `−${-number}` : number > 0 ? `+${number}` : "0";
}

/** @param {number} tenths */
export function percent(tenths) {
  return `${tenths * 10}%`;
}

/** @param {string} text */
export function quote(text) {
  return text && say(`“${text}”`, `「${text}」`);
}

/** @param {string[]} parts */
export function listed(parts) {
  return parts.join(say(", ", "、"));
}

/** @param {number} day */
export function dayName(day) {
  return say(`Day ${day}`, `${day}日目`);
}

/**
 * @param {Effect[]} effects
 * @param {boolean} [lasting] An accident's bonus holds for as long as its card rules.
 */
export function effectsOf(effects, lasting = false) {
  const told = effects.map(({ kind, amount, suit }) => {
    const [by, of] = [signed(amount), sign(suit) && sign(suit) + say(" ", "の")];
    switch (kind) {
      case "KIND_BONUS":
        if (lasting) return say(`${by} to every check`, `すべての判定に${by}`);
        return say(`${by} to one ${of}check`, `${of}判定1回に${by}`);
      case "KIND_REROLL":
        return say(`reroll a failed ${of}action`, `失敗した${of}行動を振り直す`);
      case "KIND_EXTRA_ACTION":
        return say("an extra action", "追加の行動");
      default:
        return changeOf({ quantity: quantityOf(kind), suit, change: amount });
    }
  });
  return listed(told);
}

/** @param {string} kind Of an effect that is a gain or a loss. */
export function quantityOf(kind) {
  return kind.replace("KIND", "QUANTITY");
}

/** @param {Effect} effect */
export function isGainOrLoss({ kind }) {
  return quantityOf(kind) in NAMES;
}

/** @param {{quantity: string, suit: MaybeSuit, change: number}} change A gain or a loss. */
export function changeOf({ quantity, suit, change }) {
  const [by, of, what] = [
    signed(change),
    sign(suit) && sign(suit) + say(" ", "の"),
    noun(quantity),
  ];
  return say(`${by} ${of}${what}`, `${of}${what}${by}`);
}

/** @param {Mark | Talent} item What a symbol or a talent does. */
export function useOf(item) {
  const effects = effectsOf(item.effects);
  if ("cost" in item) {
    return say(`${effects}, for ${item.cost} bond`, `絆${item.cost}で${effects}`);
  }
  const [by, suit] = [signed(item.bonus), sign(item.suit)];
  switch (item.kind) {
    case "KIND_HOUSEWORK":
      return say(`${by} to ${suit} chores and actions`, `${suit}の家事と行動に${by}`);
    case "KIND_TRAIT":
      return say(`${by} to ${suit} actions`, `${suit}の行動に${by}`);
    case "KIND_GIFT":
      return say(`${effects}, once a game`, `1ゲームに1回、${effects}`);
    default:
      return say("true in the story, with no bonus", "物語上の事実、ボーナスなし");
  }
}

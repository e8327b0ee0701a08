// A player's turn: choosing a goal and a suit, and saying what they do.

import { html } from "/static/kit.js";
import { suitName, tint } from "./art.js";
import {
  button,
  buttonRow,
  fold,
  form,
  group,
  hint,
  MOST_REMARK,
  menu,
  submit,
  textField,
  tile,
  warning,
} from "./controls.js";
import { STOCK } from "./position.js";
import { depositOffers, powerOffers } from "./powers.js";
import { inSuit, nameOf, percent, read, SUITS, say, sign } from "./words.js";

/** @import { Character, Suit } from "./messages.js" */
/** @import { Position } from "./position.js" */
/** @typedef {{goal: number, suit: Suit}} Aim */

const LATE_NIGHT_STAMINA = 2;

/** @type {Record<Suit, [string, string]>} */
const EXAMPLES = {
  SUIT_CLUBS: ["I iron everything, even the socks", "靴下までアイロンをかける"],
  SUIT_SPADES: ["I bring out the big pot", "いちばん大きな鍋を出す"],
  SUIT_HEARTS: ["I polish the hall until it squeaks", "廊下をきゅっきゅと磨き上げる"],
  SUIT_DIAMONDS: ["I search the sofa for coins", "座布団の下の小銭を探す"],
};

/**
 * @param {Position} at
 * @param {Character} me
 * @returns {import("./now.js").Prompt}
 */
export function actionPrompt(at, me) {
  const fee = at.view.period === "PERIOD_LATE_NIGHT" && !me.tapped;
  const [deposits, powers] = [depositOffers(at), powerOffers(at, me)];
  const depositing = say(
    "Deposit from your stock, for free",
    "ストックを入れる（行動は使いません）",
  );
  const stock = SUITS.filter((suit) => inSuit(me.stock, suit)).map(
    (suit) => sign(suit) + inSuit(me.stock, suit),
  );
  const pass = at.compact
    ? say("Pass (−1)", "パス（−1）")
    : say("Pass: act last, at −1", "パス：最後に回る（−1）");
  const others = [
    button(fee ? say("Go to bed", "寝る") : say("Rest", "休む"), () => at.play({ rest: {} })),
    at.moves("passTurn").length > 0 && button(pass, () => at.play({ passTurn: {} })),
  ];
  return {
    title: fee
      ? say("Stay up for one more action?", "夜更かしして、もうひと働き？")
      : me.tapped
        ? say("You have another action", "もう一度行動できます")
        : say("Your action: what will you work on?", "あなたの行動：何に取り組みますか？"),
    lead: fee
      ? say(
          `It costs ${LATE_NIGHT_STAMINA} stamina, and you have ${me.stamina}.`,
          `体力を${LATE_NIGHT_STAMINA}使います（現在${me.stamina}）。`,
        )
      : at.compact
        ? undefined
        : say(
            "Pick a goal and a suit. A success fills one mark on its track, and a failure costs nothing.",
            "目標とスートを選びます。成功すれば1マス進み、失敗しても失うものはありません。",
          ),
    body: [
      fee &&
        me.stamina === LATE_NIGHT_STAMINA &&
        warning(
          say("It would be your last: at 0 you are out.", "体力が0になり、行動後に脱落します。"),
        ),
      me.hectic &&
        warning(
          say(
            "A jack, queen or king makes a hectic day: your own missions and upkeep come first.",
            "J・Q・Kは多忙な日。自分のミッションと課題の維持が先です。",
          ),
        ),
      deposits.length > 0 &&
        (at.compact
          ? fold(`${depositing}: ${stock.join(" ")}`, deposits)
          : group(depositing, "hh-stack", deposits)),
      at.moves("declare").length > 0 ? declaration(at, me, others) : buttonRow(others),
      powers.length > 0 &&
        group(say("Or first, a talent or gift", "先に特技やギフトを使う"), "hh-stack", powers),
    ],
  };
}

/**
 * @param {Position} at
 * @param {string} label
 * @param {string} key
 * @param {number} [usual]
 */
export function fixChoice(at, label, key, usual = 0) {
  const fixes = at.view.masterSeated ? at.view.fixes.filter(({ bonus }) => bonus) : [];
  /** @type {[number, string][]} */
  const options = fixes.map((fix) => [fix.number, `${fix.number}. ${at.fixText(fix)}`]);
  const fix = at.choices.among(key, [0, ...fixes.map(({ number }) => number)], usual);
  const choose = (/** @type {number} */ chosen) => at.choices.set({ [key]: chosen });
  const control =
    fixes.length > 0 && menu(label, [[0, say("None", "なし")], ...options], fix, choose);
  return { fix, control };
}

/**
 * @param {Position} at
 * @param {Character} me
 * @param {import("/static/kit.js").Child} others
 */
function declaration(at, me, others) {
  const { drafts, choices } = at;
  const nearness = (/** @type {Aim} */ { goal }) =>
    goal === STOCK ? 2 : Number((at.goal(goal).owner ?? me.seat) !== me.seat);
  /** @type {Aim[]} */
  const aims = at.moves("declare").toSorted((a, b) => nearness(a) - nearness(b));
  const chance = (/** @type {Aim} */ { suit }) => inSuit(me.actionTenths, suit);
  const numbers = [...new Set(aims.map(({ goal }) => goal))];
  const likeliest = (/** @type {number} */ number) =>
    aims.filter(({ goal }) => goal === number).toSorted((a, b) => chance(b) - chance(a))[0];
  const chosen = aims.find((aim) => idOf(aim) === choices.get("aim", "")) ?? likeliest(numbers[0]);
  const choose = (/** @type {Aim} */ aim) => choices.set({ aim: idOf(aim) });
  const tiles = (/** @type {number} */ goal) =>
    aims
      .filter((aim) => aim.goal === goal)
      .map((aim) => {
        const onchange = () => choose(aim);
        const props = { name: "aim", checked: aim === chosen, onchange, look: tint(aim.suit) };
        const { needs, collected } = goal === STOCK ? {} : at.goal(goal);
        const progress =
          needs && html("small", {}, ` ${inSuit(collected, aim.suit)}/${inSuit(needs, aim.suit)}`);
        const odds = html("span", {}, html("b", {}, percent(chance(aim))), progress);
        return tile(props, suitName(aim.suit), " ", odds);
      });
  const titleAndKind = (/** @type {number} */ goal) =>
    goal === STOCK
      ? [nameOf("QUANTITY_STOCK"), say("Keep a success for later", "成功を取っておく")]
      : [read(at.goalItem(at.goal(goal)).title), at.goalKind(at.goal(goal))];
  const row = (/** @type {number} */ goal) => {
    const [title, kind] = titleAndKind(goal);
    return html(
      "fieldset",
      { key: goal, class: "hh-group" },
      html("legend", { class: at.compact && "unseen" }, title, " ", html("small", {}, kind)),
      html("div", { class: "hh-tiles hh-aims" }, tiles(goal)),
    );
  };
  // A small screen has room for one goal's suits at a time.
  const rows = at.compact
    ? [
        menu(
          say("Goal", "目標"),
          numbers.map((goal) => [goal, titleAndKind(goal).join(" · ")]),
          chosen.goal,
          (goal) => choose(likeliest(goal)),
        ),
        row(chosen.goal),
      ]
    : numbers.map(row);
  const asked = fixChoice(at, say("Ask for a fix's +1", "フィックスの+1を申請"), "asked");
  const send = () => {
    const { goal, suit } = chosen;
    const declare = { goal, suit, deed: drafts.get("deed", "").trim(), fix: asked.fix };
    at.play({ declare }, "deed");
  };
  return form(
    "declare",
    send,
    rows,
    textField(drafts, "deed", say("What do you do? (optional)", "何をしますか？（省略可）"), {
      most: MOST_REMARK,
      placeholder: say(...EXAMPLES[chosen.suit]),
    }),
    asked.control,
    at.view.masterSeated &&
      !at.compact &&
      hint(
        say(
          "The master may give −2 to +2 for it.",
          "内容を見て、マスターが−2〜+2の修正をつけます。",
        ),
      ),
    buttonRow(submit(say("Try it", "やってみる")), others),
  );
}

/** @param {Aim} aim */
function idOf({ goal, suit }) {
  return `${goal} ${suit}`;
}

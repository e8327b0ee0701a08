// The master's screen.

import { html } from "/static/kit.js";
import { fixChoice } from "./action.js";
import { remarks } from "./check.js";
import {
  button,
  buttonRow,
  fold,
  form,
  group,
  hint,
  labelled,
  MOST_REMARK,
  MOST_STORY,
  menu,
  submit,
  textField,
  tile,
} from "./controls.js";
import { odds } from "./dice.js";
import { FULL_BOND } from "./sheets.js";
import { inSuit, nameOf, noun, percent, SUITS, say, sign, signed } from "./words.js";

/** @import { Character, Check, Goal } from "./messages.js" */
/** @import { Prompt } from "./now.js" */
/** @import { Position } from "./position.js" */
/** @typedef {{label: string, now: number, most: number, place: object}} Figure */

const MODIFIERS = [-2, -1, 0, 1, 2];
const MOST = { fuel: 20, stock: 99, ability: 10, tenths: 9 };

/**
 * @param {Position} at
 * @param {Character} actor
 * @param {Check} check
 * @returns {Prompt}
 */
export function rulingPrompt(at, actor, check) {
  const { drafts } = at;
  const [who, goal, suit] = [at.who(actor.seat), at.goalName(check.goal), noun(check.suit)];
  const modifier = drafts.among("modifier", MODIFIERS, 0);
  const allowed = fixChoice(
    at,
    say("Allow a fix's +1", "フィックスの+1を認める"),
    "allowed",
    check.askedFix,
  );
  const terms = { ...check.terms, modifier, fix: allowed.fix ? 1 : 0 };
  // The view's chances by modifier know nothing of the fix that is being chosen here.
  const unjudged = Object.values(terms).reduce((sum, term) => sum + term, -modifier);
  const chance = (/** @type {number} */ by) => Math.max(1, Math.min(unjudged + by, MOST.tenths));
  const tiles = MODIFIERS.map((by) =>
    tile(
      { name: "modifier", checked: by === modifier, onchange: () => drafts.set({ modifier: by }) },
      html("b", {}, signed(by)),
      " ",
      html("span", {}, percent(chance(by))),
    ),
  );
  const send = () => {
    const judge = { modifier, fix: allowed.fix, reason: drafts.get("ruling", "").trim() };
    at.play({ judge }, "modifier", "allowed", "ruling");
  };
  return {
    title: say(`Judge ${who}'s action`, `${who}の行動を裁定`),
    lead: say(`${who} works on ${goal} with ${suit}.`, `${who}は${suit}で${goal}に取り組みます。`),
    body: form(
      "judge",
      send,
      remarks(check),
      group(say("How well does the deed fit?", "行動のふさわしさは？"), "hh-tiles hh-scale", tiles),
      check.askedFix > 0 &&
        hint(
          say(
            `${who} asks for fix ${check.askedFix}.`,
            `フィックス${check.askedFix}の申請があります。`,
          ),
        ),
      allowed.control,
      odds(terms, chance(modifier), chance(0)),
      textField(drafts, "ruling", say("Why? (optional)", "理由（省略可）"), { most: MOST_REMARK }),
      buttonRow(submit(say("Give the ruling", "裁定する"))),
    ),
  };
}

/**
 * @param {Position} at
 * @param {Check} check
 * @returns {Prompt}
 */
export function fixPrompt(at, check) {
  const { drafts } = at;
  const send = () => {
    const noteFix = { text: drafts.get("fix", "").trim(), reason: drafts.get("cause", "").trim() };
    at.play({ noteFix }, "fix", "cause");
  };
  return {
    title: say("Does this success leave a fix?", "この成功をフィックスにしますか？"),
    lead: say(
      "A fix is a fact that stays true. Later actions that build on it may get +1.",
      "フィックスは以後ずっと変わらない事実です。それを活かす行動には+1を認められます。",
    ),
    body: form(
      "fix",
      send,
      textField(drafts, "fix", say("What is true from now on?", "確定する事実"), {
        most: MOST_REMARK,
        placeholder: check.deed,
        required: !check.deed,
      }),
      textField(drafts, "cause", say("Why? (optional)", "理由（省略可）"), { most: MOST_REMARK }),
      buttonRow(
        submit(say("Note the fix", "フィックスにする")),
        button(say("No fix", "フィックスなし"), () => at.play({ done: {} }, "fix", "cause")),
      ),
    ),
  };
}

/** @param {Position} at What the master may do at any time. */
export function desk(at) {
  const { drafts } = at;
  const narrate = () => at.play({ narrate: { text: drafts.get("narration", "") } }, "narration");
  return html(
    "section",
    { key: "desk", class: "card hh-desk hh-stack" },
    html("h3", {}, say("The master's screen", "マスタースクリーン")),
    form(
      "narrate",
      narrate,
      textField(
        drafts,
        "narration",
        say("Tell the story, at any time", "語り（いつでも送れます）"),
        {
          most: MOST_STORY,
          rows: 3,
          required: true,
        },
      ),
      buttonRow(html("button", { type: "submit" }, say("Narrate", "語る"))),
    ),
    at.view.goals.length > 0 &&
      !at.closed &&
      fold(say("Correct a number", "数値を訂正する"), correction(at)),
  );
}

/** @param {Position} at */
function correction(at) {
  const { drafts, view } = at;
  const owners = [
    ...view.characters
      .filter(({ resigned }) => !resigned)
      .map((one) => ({
        id: `seat ${one.seat}`,
        label: at.who(one.seat),
        figures: ofCharacter(at, one),
      })),
    ...view.goals.map((goal) => ({
      id: `goal ${goal.number}`,
      label: `${at.goalKind(goal)} ${at.goalName(goal.number)}`,
      figures: ofGoal(goal),
    })),
  ];
  const owner = owners.find(({ id }) => id === drafts.get("owner", "")) ?? owners[0];
  const index = drafts.among("figure", [...owner.figures.keys()]);
  const { now, most, place } = owner.figures[index];
  const value = () => drafts.get("value", `${now}`);
  const send = () => {
    const correct = { ...place, value: Number(value()), reason: drafts.get("correction", "") };
    at.play({ correct }, "value", "correction");
  };
  /** @param {{currentTarget: HTMLInputElement}} event */
  const oninput = ({ currentTarget }) => drafts.note("value", currentTarget.value);
  const number = { type: "number", min: 0, max: most, required: true, value: value(), oninput };
  return form(
    "correct",
    send,
    html(
      "div",
      { class: "hh-fields" },
      menu(
        say("Whose", "対象"),
        owners.map(({ id, label }) => [id, label]),
        owner.id,
        (id) => drafts.set({ owner: id, figure: undefined, value: undefined }),
      ),
      menu(
        say("Which number", "項目"),
        owner.figures.map(({ label, now }, n) => [n, `${label}: ${now}`]),
        index,
        (figure) => drafts.set({ figure, value: undefined }),
      ),
      labelled("value", say("New value", "新しい値"), html("input", number)),
    ),
    textField(drafts, "correction", say("The reason, for the record", "理由（記録に残ります）"), {
      most: MOST_REMARK,
      required: true,
    }),
    buttonRow(html("button", { type: "submit" }, say("Correct it", "訂正する"))),
  );
}

/**
 * @param {Position} at
 * @param {Character} character
 * @returns {Figure[]}
 */
function ofCharacter(at, { seat, stamina, secret, bonds, stock, abilities }) {
  /** @type {(quantity: string, now: number) => Figure} */
  const fuel = (quantity, now) => ({
    label: nameOf(quantity),
    now,
    most: MOST.fuel,
    place: { quantity, seat },
  });
  /** @type {(quantity: string, numbers: typeof bonds, most: number) => Figure[]} */
  const bySuit = (quantity, numbers, most) =>
    SUITS.map((suit) => {
      const which = quantity === "QUANTITY_BOND" ? at.relative(seat, suit) : nameOf(suit);
      const label = `${nameOf(quantity)} ${sign(suit)} ${which}`;
      return { label, now: inSuit(numbers, suit), most, place: { quantity, seat, suit } };
    });
  return [
    fuel("QUANTITY_STAMINA", stamina),
    fuel("QUANTITY_SECRET", secret),
    ...bySuit("QUANTITY_BOND", bonds, FULL_BOND),
    ...bySuit("QUANTITY_STOCK", stock, MOST.stock),
    ...bySuit("QUANTITY_ABILITY", abilities, MOST.ability),
  ];
}

/**
 * @param {Goal} goal
 * @returns {Figure[]}
 */
function ofGoal({ number, needs, collected }) {
  return SUITS.filter((suit) => inSuit(needs, suit)).map((suit) => ({
    label: `${sign(suit)} ${nameOf(suit)}`,
    now: inSuit(collected, suit),
    most: inSuit(needs, suit),
    place: { quantity: "QUANTITY_COLLECTED", goal: number, suit },
  }));
}

// The master's screen: narrating, setting a modifier for chores, and correcting a number.

import { html } from "/static/kit.js";
import {
  buttonRow,
  fold,
  form,
  group,
  hint,
  labelled,
  MOST_REMARK,
  MOST_STORY,
  menu,
  textField,
  tile,
} from "./controls.js";
import { MODIFIERS } from "./master.js";
import { FULL_BOND, MOST_STOCK } from "./sheets.js";
import { inSuit, nameOf, SUITS, say, sign, signed } from "./words.js";

/** @import { Character, Goal } from "./messages.js" */
/** @import { Position } from "./position.js" */
/** @typedef {{label: string, now: number, most: number, place: object}} Figure */

const MOST = { fuel: 20, ability: 10 };
const EVERYONE = -1;

/** @param {Position} at What the master may do at any time. */
export function desk(at) {
  const { drafts } = at;
  // The closing narration takes the place of this one, and what was typed here.
  if (at.moves("tellEpisode").length > 0) return null;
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
    at.setsChoreModifiers && fold(say("A modifier for chores", "家事の修正"), choreModifier(at)),
    at.view.goals.length > 0 &&
      !at.closed &&
      fold(say("Correct a number", "数値を訂正する"), correction(at)),
  );
}

/** @param {Position} at */
function choreModifier(at) {
  const { drafts } = at;
  const present = at.view.characters.filter(({ resigned }) => !resigned);
  const seat = drafts.among("chores.seat", [EVERYONE, ...present.map((one) => one.seat)]);
  const concerned = present.filter((one) => seat === EVERYONE || one.seat === seat);
  const [standing = 0, ...others] = new Set(concerned.map((one) => one.choreModifier));
  const modifier = drafts.among("chores.modifier", MODIFIERS, others.length > 0 ? 0 : standing);
  const tiles = MODIFIERS.map((by) => {
    const onchange = () => drafts.set({ "chores.modifier": by });
    return tile({ name: "chores", checked: by === modifier, onchange }, html("b", {}, signed(by)));
  });
  /** @type {[number, string][]} */
  const whose = present.map((one) => [
    one.seat,
    `${at.who(one.seat)} (${signed(one.choreModifier)})`,
  ]);
  const send = () => {
    const reason = drafts.get("chores.reason", "").trim();
    const setChoreModifier = { modifier, reason, ...(seat !== EVERYONE && { seat }) };
    at.play({ setChoreModifier }, "chores.modifier", "chores.reason");
  };
  return form(
    "chores",
    send,
    hint(
      say(
        "It counts from the next chore, until you set it again.",
        "次の家事から、決め直すまで続きます。",
      ),
    ),
    menu(
      say("Whose chores", "誰の家事"),
      [[EVERYONE, say("Everyone's", "全員")], ...whose],
      seat,
      (to) => drafts.set({ "chores.seat": to, "chores.modifier": undefined }),
    ),
    group(say("Modifier", "修正"), "hh-tiles hh-scale", tiles),
    textField(drafts, "chores.reason", say("Because (optional)", "わけ（省略可）"), {
      most: MOST_REMARK,
    }),
    buttonRow(html("button", { type: "submit" }, say("Set the modifier", "修正を決める"))),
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
    ...bySuit("QUANTITY_STOCK", stock, MOST_STOCK),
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

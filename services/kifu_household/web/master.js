// The master's turns: ruling on an action, and noting a fix.

import { html } from "/static/kit.js";
import { fixChoice } from "./action.js";
import { remarks } from "./check.js";
import {
  button,
  buttonRow,
  form,
  group,
  hint,
  MOST_REMARK,
  submit,
  textField,
  tile,
} from "./controls.js";
import { odds } from "./dice.js";
import { noun, percent, say, signed } from "./words.js";

/** @import { Character, Check } from "./messages.js" */
/** @import { Prompt } from "./now.js" */
/** @import { Position } from "./position.js" */

export const MODIFIERS = [-2, -1, 0, 1, 2];
const MOST_TENTHS = 9;

/**
 * @param {Position} at
 * @param {Character} actor
 * @param {Check} check
 * @returns {Prompt}
 */
export function rulingPrompt(at, actor, check) {
  const { choices } = at;
  const [who, goal, suit] = [at.who(actor.seat), at.goalName(check.goal), noun(check.suit)];
  const modifier = choices.among("modifier", MODIFIERS, 0);
  const allowed = fixChoice(
    at,
    say("Allow a fix's +1", "フィックスの+1を認める"),
    "allowed",
    check.askedFix,
  );
  const terms = { ...check.terms, modifier, fix: allowed.fix ? 1 : 0 };
  // The view's chances by modifier know nothing of the fix that is being chosen here.
  const unjudged = Object.values(terms).reduce((sum, term) => sum + term, -modifier);
  const chance = (/** @type {number} */ by) => Math.max(1, Math.min(unjudged + by, MOST_TENTHS));
  const tiles = MODIFIERS.map((by) =>
    tile(
      { name: "modifier", checked: by === modifier, onchange: () => choices.set({ modifier: by }) },
      html("b", {}, signed(by)),
      " ",
      html("span", {}, percent(chance(by))),
    ),
  );
  const send = () => {
    const judge = { modifier, fix: allowed.fix, reason: choices.get("ruling", "").trim() };
    at.play({ judge });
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
      !at.compact && odds(terms, chance(modifier), chance(0)),
      textField(choices, "ruling", say("Why? (optional)", "理由（省略可）"), { most: MOST_REMARK }),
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
  const { choices } = at;
  const send = () => {
    const noteFix = {
      text: choices.get("fix", "").trim(),
      reason: choices.get("cause", "").trim(),
    };
    at.play({ noteFix });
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
      textField(choices, "fix", say("What is true from now on?", "確定する事実"), {
        most: MOST_REMARK,
        placeholder: check.deed,
        required: !check.deed,
      }),
      textField(choices, "cause", say("Why? (optional)", "理由（省略可）"), { most: MOST_REMARK }),
      buttonRow(
        submit(say("Note the fix", "フィックスにする")),
        button(say("No fix", "フィックスなし"), () => at.play({ done: {} })),
      ),
    ),
  };
}

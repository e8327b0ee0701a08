// The panel that says what the table is waiting for, and takes the reader's move.

import { html } from "/static/kit.js";
import { actionPrompt } from "./action.js";
import { playingCard } from "./art.js";
import { remarks, rerollPrompt, rollPrompt } from "./check.js";
import { closingPrompt } from "./closing.js";
import { button, buttonRow, hint, warning } from "./controls.js";
import { odds } from "./dice.js";
import { characterPrompt } from "./making.js";
import { fixPrompt, rulingPrompt } from "./master.js";
import { MASTER } from "./position.js";
import { depositOffers } from "./powers.js";
import { faceOf } from "./sheets.js";
import { listed, noun, say } from "./words.js";

/** @import { Child } from "/static/kit.js" */
/** @import { Character } from "./messages.js" */
/** @import { Position } from "./position.js" */
/** @typedef {{title: string, lead?: string, body?: Child}} Prompt */

/**
 * @param {Position} at
 * @param {Child} [news]
 * @param {Child} [notes]
 */
export function now(at, news, notes) {
  const { me, view, scene } = at;
  const mine = at.legalMoves.length > 0;
  /** @type {Character | undefined} */
  const actor = at.character(view.order[0]);
  const { title, lead, body } = at.closed
    ? closingPrompt(at)
    : (mine && asked(at, actor)) || watched(at, actor);
  const subject = at.closed ? undefined : mine && me ? me : actor;
  return html(
    "section",
    {
      key: "now",
      class: `card hh-now hh-stack ${mine ? "hh-yours" : ""}`,
      "data-step": view.step,
      "aria-busy": mine && Boolean(scene.sending),
    },
    news,
    html(
      "header",
      { class: "hh-person" },
      subject?.sheet && faceOf(at, subject),
      html(
        "div",
        { tabindex: -1 },
        html("h3", {}, title),
        lead && html("p", { class: "soft" }, lead),
      ),
      subject?.card && playingCard(subject.card, "hh-large"),
    ),
    notes,
    standIn(at),
    body,
  );
}

/** @param {Position} at Tells of a bot in the reader's seat, or in the master's. */
function standIn({ replaced, standIns, view, scene }) {
  if (scene.outcome) return null;
  if (replaced) {
    return warning(
      say(
        "A bot is standing in for you, while you watch.",
        "ボットがあなたの代わりに進めています。",
      ),
    );
  }
  return (
    view.masterSeated &&
    standIns.has(MASTER) &&
    hint(say("A bot is standing in for the master.", "ボットがマスターを代行しています。"))
  );
}

/**
 * @param {Position} at
 * @param {Character} [actor]
 * @returns {Prompt | undefined}
 */
function asked(at, actor) {
  const { me, play } = at;
  if (!me) {
    if (!actor?.check) return;
    const ruling = at.view.step === "STEP_RULING";
    return ruling ? rulingPrompt(at, actor, actor.check) : fixPrompt(at, actor.check);
  }
  switch (at.view.step) {
    case "STEP_CHARACTERS":
      return characterPrompt(at);
    case "STEP_ACTION":
      return actionPrompt(at, me);
    case "STEP_REROLL":
      return me.check && rerollPrompt(at, me, me.check);
    case "STEP_ORDER":
      return {
        title: say("An ace lets you choose your place", "エースなら行動順を選べます"),
        lead: say(
          "The others act by rising card number.",
          "ほかの人はカードの数字が小さい順です。",
        ),
        body: buttonRow(
          button(say("Go first", "最初に動く"), () => play({ choosePlace: { last: false } }), {
            class: "primary",
          }),
          button(say("Go last", "最後に動く"), () => play({ choosePlace: { last: true } })),
        ),
      };
    case "STEP_LAST_DEPOSITS":
      return {
        title: say("Last deposits", "最後のストック投入"),
        lead: say(
          "The five days are over. Put your stock into goals now: it is not kept.",
          "5日間が終わりました。ストックは持ち越せないので、目標に入れましょう。",
        ),
        body: [
          depositOffers(at, "primary"),
          buttonRow(button(say("I'm done", "終わる"), () => play({ done: {} }))),
        ],
      };
    default:
      return me.check && rollPrompt(at, me, me.check);
  }
}

/**
 * @param {Position} at
 * @param {Character} [actor]
 * @returns {Prompt}
 */
function watched(at, actor) {
  const { scene, view, me } = at;
  if (scene.outcome) return { title: say("The story stops here", "物語はここで中断されました") };
  if (scene.paused) return { title: say("The match is paused", "対局は中断中です") };
  const names = listed(scene.toAct.map((seat) => at.who(seat)));
  const out =
    me?.out &&
    say(
      " You are out, but your goals still count.",
      " あなたは脱落中ですが、目標は最後に判定されます。",
    );
  const lead = say(`Waiting for ${names}.`, `${names}を待っています。`) + (out || "");
  if (actor?.check && !actor.check.chore) {
    const { check } = actor;
    const [who, goal, suit] = [at.who(actor.seat), at.goalName(check.goal), noun(check.suit)];
    const unrolled = view.step === "STEP_RULING" || view.step === "STEP_SPENDING";
    return {
      title: say(`${who} works on ${goal} with ${suit}`, `${who}は${suit}で${goal}に取り組みます`),
      lead,
      body: [remarks(check), unrolled && odds(check.terms, check.tenths)],
    };
  }
  /** @type {Record<string, string>} */
  const titles = {
    STEP_CHARACTERS: say("Everyone chooses a character", "キャラクターを選んでいます"),
    STEP_CHORE: say("Time for chores", "家事の時間です"),
    STEP_ORDER: say("Aces choose their places", "エースが行動順を選んでいます"),
    STEP_LAST_DEPOSITS: say("Last deposits", "最後のストック投入"),
  };
  return {
    title:
      titles[view.step] ?? say(`${names} is choosing an action`, `${names}が行動を選んでいます`),
    lead,
  };
}

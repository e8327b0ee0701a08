// The story so far, a day at a time. The page's own history has every small change.

import { html } from "/static/kit.js";
import { button, hint } from "./controls.js";
import { rolled } from "./dice.js";
import { verdictOf } from "./goals.js";
import { byId } from "./position.js";
import { dayName, effectsOf, nameOf, noun, quote, read, say, sign, signed } from "./words.js";

/** @import { Child } from "/static/kit.js" */
/** @import { Position } from "./position.js" */

/**
 * An event that is worth telling. `goal` is that of the action in hand.
 * @typedef {{key: string, version: number, chapter: number, kind: string, event: any, goal: number}} Beat
 */

const CLOSING = 6;
const MOST_NEWS = 4;
const MOST_NARRATIONS = 3;
const OWN_NEWS = ["checkRolled", "choreDone", "accidentHappened", "droppedOut", "cameBack"];
const SHARED_NEWS = ["scenarioAnnounced", "goalMet", "superModeBegan", "masterResigned"];

/** @type {Record<string, (at: Position, event: any, who: string, goal: number) => Child>} */
const TELLERS = {
  narrated: (_, { text }) => html("blockquote", { class: "hh-narration" }, text),
  periodBegan: (_, { period }) => html("h4", {}, nameOf(period)),
  checkRolled: (at, roll, _, goal) => rolled(at, roll, goal),
  characterEntered: (_, __, who) => say(`${who} moves in.`, `${who}が入居しました。`),
  scenarioAnnounced: (at, { scenario }) => [
    titled(say("The scenario: ", "シナリオ："), byId(at.pack.scenarios, scenario)),
    say(
      " Fill its tracks within five days, and you all win.",
      " 5日間でマスをすべて埋めれば全員の勝利です。",
    ),
  ],
  missionDrawn(at, { seat, mission, bond }, who) {
    const member = sign(bond) && at.relative(seat, bond);
    const cause =
      member && say(`${member} has had enough. `, `${member}の堪忍袋の緒が切れました。`);
    const lead = say(`${who} has a new mission: `, `${who}の新しいミッション：`);
    return titled(cause + lead, byId(at.pack.missions, mission));
  },
  accidentHappened(at, { accident }, who) {
    const item = byId(at.pack.accidents, accident);
    const effects = effectsOf(item.effects, true);
    const lead = say(`★ A joker for ${who}! `, `★ ${who}にジョーカー！ `);
    return [titled(lead, item), effects && say(` (${effects})`, `（${effects}）`)];
  },
  choreDone: (_, { suit }, who) =>
    say(
      `An ace: ${who}'s ${noun(suit)} chore is done with no roll, and stocks ${sign(suit)}1.`,
      `エース！ ${who}は振らずに${noun(suit)}の家事を済ませ、${sign(suit)}1をストックしました。`,
    ),
  actionDeclared: (_, { deed }, who) => [html("b", {}, who), " ", quote(deed)],
  actionJudged(_, { modifier, fix, reason }) {
    const [en, ja] = fix ? [`, and allows fix ${fix}`, `、フィックス${fix}を適用`] : ["", ""];
    const by = signed(modifier);
    return [say(`The master gives ${by}${en}. `, `マスターの修正は${by}${ja}。`), quote(reason)];
  },
  powerUsed: (at, { power }, who) =>
    titled(say(`${who} uses `, `${who}の奥の手：`), at.power(power)),
  successesPut(at, { goal, suit, count }, who) {
    const [what, name] = [sign(suit) + count, at.goalName(goal)];
    return say(`${who} deposits ${what} into ${name}.`, `${who}は${what}を${name}に入れました。`);
  },
  goalMet: (at, { goal }) =>
    html("b", { class: "hh-good" }, at.goalName(goal), say(" is done!", "を達成！")),
  superModeBegan: () => [
    html("b", {}, say("Super mode! ", "スーパーモード！ ")),
    say("Anyone may now help with any mission or task.", "誰のミッションや課題も手伝えます。"),
  ],
  fixNoted: (at, { fix, reason }) => [
    html("b", {}, say(`Fix ${fix.number}: `, `フィックス${fix.number}：`)),
    `${at.fixText(fix)} ${quote(reason)}`,
  ],
  numberCorrected(at, { quantity, seat, goal, suit, was, value, reason }) {
    const whose = goal ? at.goalName(goal) : at.who(seat);
    const change = `${whose} ${sign(suit)}${noun(quantity)} ${was} → ${value}`;
    return [say(`The master corrects ${change}. `, `マスターの訂正：${change}。`), quote(reason)];
  },
  rested: (_, __, who) => say(`${who} rests.`, `${who}は休みます。`),
  passed: (_, __, who) => say(`${who} passes, to act last.`, `${who}はパスして最後に回ります。`),
  droppedOut: (_, __, who) => say(`${who} is worn out.`, `${who}は力尽きて脱落しました。`),
  cameBack: (_, __, who) => say(`${who} is back.`, `${who}が復帰しました。`),
  playerResigned: (_, __, who) => say(`${who} leaves the story.`, `${who}は物語から退場します。`),
  masterResigned: () => say("The automatic master takes over.", "ここからは自動マスターです。"),
  lastDepositsBegan: () => say("The five days are over.", "5日間が終わりました。"),
  goalJudged: (at, { goal }) => [`${at.goalName(goal)} `, html("b", {}, verdictOf(at.goal(goal)))],
  taskGained: (at, { task }, who) =>
    titled(say(`${who} gains a task: `, `${who}の新しい課題：`), byId(at.pack.tasks, task)),
  characterLost: (_, __, who) => say(`${who} is lost.`, `${who}はロストしました。`),
  episodeTold: (_, { text }, who) => [html("b", {}, who), " ", quote(text)],
};

/**
 * Events of these kinds are told only if they add something.
 * @type {Record<string, (event: any) => unknown>}
 */
const WORTH_TELLING = {
  choreDone: ({ byAce }) => byAce,
  actionDeclared: ({ deed }) => deed,
  actionJudged: ({ modifier, fix, reason }) => modifier || fix || reason,
  successesPut: ({ fromStock }) => fromStock,
  episodeTold: ({ text }) => text,
};

/** @param {import("/static/contract.js").Entry[]} entries */
export function beatsOf(entries) {
  /** @type {Beat[]} */
  const beats = [];
  let [chapter, goal] = [0, 0];
  for (const { version, events } of entries) {
    for (const [n, wrapped] of events.entries()) {
      const [kind = ""] = Object.keys(wrapped);
      const event = wrapped[kind];
      if (kind === "periodBegan") chapter = event.day;
      if (kind === "lastDepositsBegan" || kind === "goalJudged") chapter = CLOSING;
      if (kind === "actionDeclared") goal = event.goal;
      if (kind in TELLERS && (WORTH_TELLING[kind] ?? Boolean)(event)) {
        beats.push({ key: `${version}.${n}`, version, chapter, kind, event, goal });
      }
    }
  }
  return beats;
}

/**
 * @param {Position} at
 * @param {Beat[]} beats
 */
export function story(at, beats) {
  const chapters = [...new Set(beats.map(({ chapter }) => chapter))];
  const draft = `chapter.${chapters.length}`;
  const open = at.drafts.among(draft, chapters, chapters.at(-1));
  const tabs = chapters.map((chapter) =>
    button(chapterName(chapter), () => at.drafts.set({ [draft]: chapter }), {
      "aria-pressed": chapter === open,
    }),
  );
  const title = say("The story so far", "これまでの物語");
  const told = beats.filter(({ chapter }) => chapter === open).map((beat) => tell(at, beat));
  return html(
    "section",
    { key: "story", class: "card hh-story hh-stack" },
    html("h3", {}, title),
    told.length === 0 && hint(say("Nothing has happened yet.", "まだ何も起きていません。")),
    html("div", { key: "tabs", class: "hh-tabs" }, tabs),
    html(
      "div",
      { key: open, class: "hh-pages", tabindex: 0, role: "region", "aria-label": title },
      html("ol", {}, told),
    ),
  );
}

/**
 * What befell the reader since their last move, which quick bots would otherwise sweep away,
 * and for one who is not to move, the latest roll at the table.
 * @param {Position} at
 * @param {Beat[]} beats
 */
export function news(at, beats) {
  const { seat, entries, legalMoves } = at.scene;
  const moved = entries.findLast((entry) => entry.seat === seat && entry.command === "move");
  const since = at.me && moved ? moved.version : (entries.at(-1)?.version ?? 0);
  const latest = beats.findLast(({ kind }) => kind === "checkRolled");
  const step = at.view.step;
  const watching = legalMoves.length === 0 || step === "STEP_FIX" || step === "STEP_REROLL";
  const fresh = beats.filter((beat) => {
    const { kind, event, version } = beat;
    if (step === "STEP_ENDED") return false;
    if (beat === latest && watching && !at.closed) return true;
    const own = OWN_NEWS.includes(kind) || (kind === "missionDrawn" && sign(event.bond));
    return version >= since && (SHARED_NEWS.includes(kind) || (own && event.seat === seat));
  });
  const items = fresh.slice(-MOST_NEWS).map((beat) => tell(at, beat));
  return html("ol", { key: "news", class: "hh-news" }, items);
}

/**
 * What the master has told in this round and the one before.
 * @param {Beat[]} beats
 */
export function narration(beats) {
  const since = beats.filter(({ kind }) => kind === "periodBegan").at(-2)?.version ?? 0;
  const told = beats.filter(({ kind, version }) => kind === "narrated" && version > since);
  const speaker = html("cite", { class: "hh-eyebrow" }, say("The master", "マスター"));
  const lines = told
    .slice(-MOST_NARRATIONS)
    .map(({ key, event }) => html("p", { key }, event.text));
  return html(
    "div",
    { key: "narration", class: "hh-spoken", "aria-live": "polite" },
    lines.length > 0 && html("blockquote", { class: "hh-narration" }, speaker, lines),
  );
}

/**
 * @param {Position} at
 * @param {Beat} beat
 */
function tell(at, { key, kind, event, goal }) {
  return html("li", { key }, TELLERS[kind](at, event, at.who(event.seat ?? 0), goal));
}

/** @param {number} chapter */
function chapterName(chapter) {
  if (chapter === CLOSING) return say("Closing", "結末");
  return chapter ? dayName(chapter) : say("Prologue", "序章");
}

/**
 * @param {string} lead
 * @param {import("./messages.js").Item} item
 */
function titled(lead, { title, text }) {
  const flavour = html("span", { class: "hh-flavour" }, read(text));
  return [lead, html("b", {}, read(title)), " ", flavour];
}

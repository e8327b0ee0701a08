// The story so far, a day at a time. The page's own history has every small change.

import { html } from "/static/kit.js";
import { button, hint } from "./controls.js";
import { rolled } from "./dice.js";
import { verdictOf } from "./goals.js";
import { byId } from "./position.js";
import {
  changeOf,
  dayName,
  effectsOf,
  isGainOrLoss,
  listed,
  noun,
  quote,
  read,
  say,
  sign,
  signed,
} from "./words.js";

/** @import { Child } from "/static/kit.js" */
/** @import { Position } from "./position.js" */

/**
 * An event that is worth telling. `results` are the gains and losses that it really brought.
 * @typedef {{key: string, version: number, chapter: number, kind: string, event: any, results: any[]}} Beat
 */

const CLOSING = 6;
const MOST_NEWS = 4;
const MOST_NARRATIONS = 3;
const CAUSES = ["checkRolled", "choreDone", "accidentHappened", "powerUsed"];
const RESULTS = ["numberChanged", "successesPut"];
const OWN_NEWS = [
  "checkRolled",
  "choreDone",
  "accidentHappened",
  "powerUsed",
  "droppedOut",
  "cameBack",
];
const SHARED_NEWS = [
  "scenarioAnnounced",
  "goalMet",
  "superModeBegan",
  "masterResigned",
  "choreModifierSet",
];

/** @type {Record<string, (at: Position, event: any, who: string, beat: Beat) => Child>} */
const TELLERS = {
  narrated: (_, { text }) => html("blockquote", { class: "hh-narration" }, text),
  periodBegan: (at, { period }) => html("h4", {}, at.periodName(period)),
  checkRolled: (at, roll, _, { results }) => rolled(at, roll, results),
  characterEntered: (_, __, who) => say(`${who} moves in.`, `${who}が入居しました。`),
  scenarioAnnounced: (at, { scenario }) => [
    titled(say("The scenario: ", "シナリオ："), byId(at.pack.scenarios, scenario)),
    html(
      "p",
      {},
      say(
        "Fill its tracks within five days, and you all win.",
        "5日間でマスをすべて埋めれば全員の勝利です。",
      ),
    ),
  ],
  missionDrawn(at, { seat, mission, bond }, who) {
    const member = sign(bond) && at.relative(seat, bond);
    const cause =
      member && say(`${member} has had enough. `, `${member}の堪忍袋の緒が切れました。`);
    const lead = say(`${who} has a new mission: `, `${who}の新しいミッション：`);
    return titled(cause + lead, byId(at.pack.missions, mission));
  },
  accidentHappened(at, { accident }, who, { results }) {
    const item = byId(at.pack.accidents, accident);
    const lead = say(`★ A joker for ${who}! `, `★ ${who}にジョーカー！ `);
    return [titled(lead, item), whatItDid(item.effects, results, true)];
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
  powerUsed: (at, { power }, who, { results }) => [
    titled(say(`${who} uses `, `${who}の奥の手：`), at.power(power)),
    whatItDid(at.power(power).effects, results),
  ],
  choreModifierSet(_, { seat, modifier, reason }, who) {
    const [whose, by] = [seat === undefined ? say("everyone", "全員") : who, signed(modifier)];
    const told = say(
      `The master gives ${by} to ${whose}'s coming chores. `,
      `これから${whose}の家事の修正は${by}です。`,
    );
    return [told, quote(reason)];
  },
  standInSeated: (_, __, who) => say(`A bot stands in for ${who}.`, `ボットが${who}を代行します。`),
  seatRetaken: (_, __, who) => say(`The bot hands back to ${who}.`, `${who}が席に戻りました。`),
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
  let chapter = 0;
  for (const { version, events } of entries) {
    /** @type {Beat | undefined} */
    let cause;
    for (const [n, wrapped] of events.entries()) {
      const [kind = ""] = Object.keys(wrapped);
      const event = wrapped[kind];
      if (kind === "periodBegan") chapter = event.day;
      if (kind === "lastDepositsBegan" || kind === "goalJudged") chapter = CLOSING;
      const isResult = RESULTS.includes(kind) && event.cause !== "CAUSE_SPENT";
      if (isResult && cause?.event.seat === event.seat) cause?.results.push(event);
      if (kind in TELLERS && (WORTH_TELLING[kind] ?? Boolean)(event)) {
        const beat = { key: `${version}.${n}`, version, chapter, kind, event, results: [] };
        beats.push(beat);
        if (CAUSES.includes(kind)) cause = beat;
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
  const { seat, entries } = at.scene;
  const since = (at.me && lastMove(at)) || (entries.at(-1)?.version ?? 0);
  const latest = beats.findLast(({ kind }) => kind === "checkRolled");
  const step = at.view.step;
  const watching = at.legalMoves.length === 0 || step === "STEP_FIX" || step === "STEP_REROLL";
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
 * What the master has told in this round and the one before. A small screen keeps only the latest,
 * and any since the reader's last move.
 * @param {Position} at
 * @param {Beat[]} beats
 */
export function narration(at, beats) {
  const since = beats.filter(({ kind }) => kind === "periodBegan").at(-2)?.version ?? 0;
  const told = beats.filter(({ kind, version }) => kind === "narrated" && version > since);
  const moved = lastMove(at);
  const lines = told
    .filter((beat) => !at.compact || beat === told.at(-1) || beat.version > moved)
    .slice(-MOST_NARRATIONS)
    .map(({ key, event }) => html("p", { key }, event.text));
  const sending = at.scene.sending?.narrate?.text;
  if (sending && sending !== told.at(-1)?.event.text) {
    lines.push(html("p", { key: "sending", class: "soft" }, sending));
  }
  const speaker = html("cite", { class: "hh-eyebrow" }, say("The master", "マスター"));
  const props = { class: "hh-narration", tabindex: at.compact && "0" };
  return html(
    "div",
    { key: "narration", class: "hh-spoken", "aria-live": "polite" },
    lines.length > 0 && html("blockquote", props, speaker, lines),
  );
}

/**
 * @param {Position} at
 * @param {Beat} beat
 */
function tell(at, beat) {
  const { key, kind, event, version } = beat;
  const props = { key, class: version === at.pointed?.version && "hh-pointed" };
  return html("li", props, TELLERS[kind](at, event, at.who(event.seat ?? 0), beat));
}

/** @param {Position} at The version of the reader's last move, or 0. */
function lastMove({ scene: { entries, seat } }) {
  return entries.findLast((entry) => entry.seat === seat && entry.command === "move")?.version ?? 0;
}

/**
 * In brackets, with the gains and losses as they came out, and not as they were promised.
 * @param {import("./messages.js").Effect[]} effects
 * @param {any[]} results
 * @param {boolean} [lasting]
 */
function whatItDid(effects, results, lasting) {
  const others = effectsOf(
    effects.filter((effect) => !isGainOrLoss(effect)),
    lasting,
  );
  const told = listed([others, ...results.map(changeOf)].filter(Boolean));
  return told && say(` (${told})`, `（${told}）`);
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

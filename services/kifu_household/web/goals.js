// The goals and their tracks, and the fixes.

import { html } from "/static/kit.js";
import { marks, suitName, tint } from "./art.js";
import { hint } from "./controls.js";
import { inSuit, listed, read, SUITS, say, sign } from "./words.js";

/** @import { Goal } from "./messages.js" */
/** @import { Position } from "./position.js" */

const FEW = 3;

/** @param {Position} at */
export function goals(at) {
  const [scenario, ...rest] = at.view.goals;
  const mine = rest.filter(({ owner }) => owner === at.scene.seat);
  const theirs = rest.filter((goal) => !mine.includes(goal)).map((goal) => note(at, goal, !at.me));
  const summary = say("Other missions and tasks", "ほかのミッションと課題");
  return html(
    "section",
    { key: "goals", class: "hh-goals hh-stack", "aria-label": say("Goals", "目標") },
    [scenario, ...mine].map((goal) => note(at, goal, true)),
    at.me &&
      theirs.length > 0 &&
      !(at.view.superMode || at.closed) &&
      hint(
        say(
          "Until super mode, only their owners can work on these:",
          "以下はスーパーモードになるまで、本人しか取り組めません。",
        ),
      ),
    theirs.length > FEW
      ? html(
          "div",
          { class: "hh-stack hh-scroll", tabindex: 0, role: "group", "aria-label": summary },
          theirs,
        )
      : theirs,
  );
}

/** @param {Position} at */
export function fixes(at) {
  const items = at.view.fixes.map((fix) =>
    html("li", {}, at.fixText(fix), fix.bonus > 0 && [" ", html("b", { class: "hh-tag" }, "+1")]),
  );
  return (
    items.length > 0 &&
    html(
      "section",
      { key: "fixes", class: "card hh-fixes hh-stack" },
      html("h3", {}, say("Fixes", "フィックス")),
      hint(say("True for the rest of the game.", "このゲームのあいだ変わらない事実です。")),
      html("ol", { class: "hh-scroll", tabindex: 0 }, items),
    )
  );
}

/** @param {Goal} goal How it stands or was judged, if there is anything to say. */
export function verdictOf({ kind, met, keptUp, verdict }) {
  const task = kind === "KIND_TASK";
  if (met) return task ? say("Solved", "解決") : say("Done", "達成");
  if (verdict === "VERDICT_UNMET") return task ? say("Worse", "悪化") : say("Unmet", "未達成");
  return keptUp ? say("Kept up", "維持") : "";
}

/**
 * @param {Position} at
 * @param {Goal} goal
 * @param {boolean} inFull
 */
function note(at, goal, inFull) {
  const [item, verdict] = [at.goalItem(goal), verdictOf(goal)];
  const look = goal.kind === "KIND_SCENARIO" ? "hh-scenario" : "";
  const stamp = `hh-stamp ${goal.verdict === "VERDICT_UNMET" ? "hh-bad" : "hh-good"}`;
  return html(
    "article",
    { key: goal.number, class: `hh-goal ${look} ${at.pointer("goal", goal.number)}` },
    verdict && html("b", { class: stamp }, verdict),
    html("p", { class: "hh-eyebrow" }, at.goalKind(goal)),
    html("h3", { title: !inFull && read(item.text) }, read(item.title)),
    inFull && html("p", { class: "hh-flavour" }, read(item.text)),
    html("div", { class: "hh-tracks" }, tracks(goal)),
    goal.kind === "KIND_TASK" && !goal.met && upkeep(goal),
  );
}

/** @param {Goal} goal */
function tracks({ needs, collected }) {
  return SUITS.filter((suit) => inSuit(needs, suit)).map((suit) => {
    const [has, all] = [inSuit(collected, suit), inSuit(needs, suit)];
    const track = marks(has, all, `hh-track ${tint(suit)}`);
    return [suitName(suit), track, html("b", {}, `${has}/${all}`)];
  });
}

/** @param {Goal} goal */
function upkeep({ upkeep, lapses }) {
  const suits = SUITS.filter((suit) => inSuit(upkeep, suit));
  const needed = listed(suits.map((suit) => `${sign(suit)}${inSuit(upkeep, suit)}`));
  return hint(
    say(
      `${needed} keeps it from worsening. Lapses: ${lapses} of 3.`,
      `${needed}で維持できます。悪化は3回中${lapses}回。`,
    ),
  );
}

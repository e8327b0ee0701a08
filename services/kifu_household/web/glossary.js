// What the table's words mean, and the pack that it plays.

import { html, saveFile } from "/static/kit.js";
import { button, buttonRow, fold, hint } from "./controls.js";
import { read, say } from "./words.js";

/** A term and its meaning, in English and then in Japanese. */
const TERMS = [
  [
    "Winning",
    "Fill the scenario's tracks together within five days. Each day has two chores and three rounds of actions.",
    "勝利条件",
    "5日間で、全員でシナリオのマスを埋めます。1日に家事が2回、行動が3回あります。",
  ],
  [
    "A check",
    "Roll the target or less on a ten-sided die. A 10 always fails. A 1 collects one extra and starts a rush: each further 1 collects another.",
    "判定",
    "10面ダイスで目標値以下なら成功。10は必ず失敗です。1は1つ多く獲得してラッシュになり、1が続くたびにさらに増えます。",
  ],
  [
    "Stamina, secret",
    "Each one spent adds 1 to a target: stamina in clothing and cooking, secret in housing and money. At 0 in either you are out.",
    "体力・秘密",
    "1使うごとに目標値+1。衣と食は体力、住とお金は秘密を使います。どちらかが0になると脱落します。",
  ],
  [
    "Bond",
    "Failed chores and talents use it up. A bond at 0 brings another mission.",
    "絆",
    "家事の失敗と特技で減ります。0になるとミッションが増えます。",
  ],
  [
    "Stock",
    "Successes kept for later. Deposit them into a goal on your turn, for free.",
    "ストック",
    "取っておいた成功です。自分の手番に、行動を使わず目標へ入れられます。",
  ],
  [
    "Mission, task",
    "An unmet mission leaves you a task for the next game. A task that goes without upkeep three times loses the character.",
    "ミッション・課題",
    "未達成のミッションは次のゲームの課題になります。課題の維持に3回失敗するとロストします。",
  ],
  [
    "Cards",
    "Your card sets your chore's suit and your place in the order, and is tapped, or turned sideways, once you have acted. An ace does the chore for you, a joker (★) brings an accident, and a jack, queen or king puts your own missions first.",
    "カード",
    "家事のスートと行動順を決め、行動を終えると横向き（タップ）になります。エースは家事が自動で成功、ジョーカー（★）はアクシデント、J・Q・Kは自分のミッションが先になります。",
  ],
  [
    "Super mode",
    "Once the scenario is done, or someone is down to 3 stamina or secret, anyone may work on any mission or task.",
    "スーパーモード",
    "シナリオを達成するか、誰かの体力か秘密が3以下になると、誰のミッションや課題にも取り組めます。",
  ],
];

/** @param {import("./position.js").Position} at */
export function glossary({ pack }) {
  const entries = TERMS.map(([en, meaning, ja, imi]) => [
    html("dt", {}, say(en, ja)),
    html("dd", {}, say(meaning, imi)),
  ]);
  const save = () => saveFile("pack.json", `${JSON.stringify(pack, null, 2)}\n`);
  return html(
    "section",
    { key: "glossary", class: "card hh-glossary hh-stack" },
    fold(say("What the words mean", "用語の説明"), html("dl", {}, entries)),
    fold(
      say(`The pack: ${read(pack.title)}`, `パック：${read(pack.title)}`),
      hint(read(pack.credit)),
      buttonRow(button(say("Save this pack", "このパックを保存"), save)),
    ),
  );
}

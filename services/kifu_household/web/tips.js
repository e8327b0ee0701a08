// What a newcomer is told of each kind of move, when it first becomes possible.

import { say } from "./words.js";

/** @import { Position } from "./position.js" */

/**
 * In the order of teaching: an id, when the tip applies, and its words in both languages.
 * @type {[string, (at: Position) => unknown, string, string][]}
 */
const TIPS = [
  [
    "character",
    offers("pickCharacter"),
    "You all win or lose together. Any ready-made character will do for a first game.",
    "勝つのも負けるのも全員いっしょです。初めてなら、作成済みの誰を選んでも大丈夫。",
  ],
  [
    "chore",
    (at) => at.me?.check?.chore && offers("roll")(at),
    "A chore can't be skipped. Most players just roll, and save stamina and secret for actions.",
    "家事は断れません。体力と秘密は行動のために残し、そのまま振るのが基本です。",
  ],
  [
    "lateNight",
    (at) => at.view.period === "PERIOD_LATE_NIGHT" && offers("declare")(at),
    "Late at night an action costs 2 stamina. Bed is free, but gives no stamina back.",
    "深夜の行動には体力を2使います。寝れば減りませんが、回復もしません。",
  ],
  [
    "declare",
    offers("declare"),
    "Actions win the game. Pick a suit that the scenario lacks and you are good at, and try it.",
    "勝敗を決めるのは行動です。シナリオに足りない得意なスートを選んで、やってみましょう。",
  ],
  [
    "spend",
    (at) => at.me?.check?.chore === false && offers("roll")(at),
    "Each point that you spend adds 10%. It is gone even if you fail, and at 0 you are out.",
    "1使うごとに成功率が10%上がります。失敗しても戻らず、0になると脱落します。",
  ],
  [
    "reroll",
    (at) => at.view.step === "STEP_REROLL" && offers("usePower")(at),
    "A talent or gift of yours can roll a failure again. Or let it stand, and keep that for later.",
    "特技かギフトで、失敗を振り直せます。使わずに取っておくこともできます。",
  ],
  [
    "deposit",
    offers("deposit"),
    "You have successes in stock. They count only once you deposit them, which takes no action.",
    "ストックに成功があります。目標に入れて初めて数えられます。行動は使いません。",
  ],
  [
    "place",
    offers("choosePlace"),
    "Go first to take the suits that you want, or last to see what is still needed.",
    "最初なら好きなスートを選べ、最後なら足りないものを見てから動けます。",
  ],
  [
    "power",
    (at) => at.view.step !== "STEP_REROLL" && offers("usePower")(at),
    "You can use a talent or gift, below. A talent costs bond, once a day. A gift is free, once a game.",
    "下の特技やギフトが使えます。特技は絆を払って1日1回、ギフトは無料で1ゲームに1回です。",
  ],
  [
    "pass",
    offers("passTurn"),
    "To pass is to act after the others, at −1. To rest is to give this turn up.",
    "パスすると最後に回り、判定に−1。休むと、この手番は行動しません。",
  ],
  [
    "superMode",
    (at) => at.view.superMode && offers("declare")(at) && !at.me?.hectic,
    "In super mode you may also work on the others' missions and tasks.",
    "スーパーモードでは、ほかの人のミッションや課題にも取り組めます。",
  ],
  [
    "episode",
    (at) => at.me && offers("tellEpisode")(at),
    "Say what became of your character, or leave it empty. Then you can save your sheet.",
    "キャラクターのその後を語りましょう。空欄でも構いません。そのあとシートを保存できます。",
  ],
  [
    "judge",
    offers("judge"),
    "Give a fitting deed +1 or +2, and a far-fetched one −1 or −2. Each step is 10%, and 0 is usual.",
    "ふさわしい行動には+1か+2、無理のある行動には−1か−2を。1につき10%で、ふだんは0です。",
  ],
  [
    "fix",
    offers("noteFix"),
    "Note a fix when a success has changed the story. Most successes need none.",
    "成功で物語が動いたらフィックスにします。たいていはフィックスなしで構いません。",
  ],
  [
    "closing",
    (at) => at.mastering && offers("tellEpisode")(at),
    "The last word is yours: the match ends once you and the players have all spoken.",
    "最後はマスターの語りです。あなたとプレイヤー全員が語り終えると対局が終わります。",
  ],
  [
    "narrate",
    (at) => at.mastering && !at.closed,
    "You are the master: you have no character, and judge each action. Narrate below, at any time.",
    "あなたはマスターです。キャラクターは持たず、行動を裁定します。語りは下からいつでも送れます。",
  ],
  [
    "choreModifier",
    (at) => at.mastering && at.setsChoreModifiers,
    "Chores wait for no ruling. To make them easier or harder, set a modifier on your screen beforehand.",
    "家事に裁定はありません。難しさを変えるには、マスタースクリーンで先に修正を決めておきます。",
  ],
  [
    "correct",
    (at) => at.mastering && at.view.day > 0 && !at.closed,
    "On your screen you can also correct any number. Everyone sees the change and your reason.",
    "マスタースクリーンでは数値の訂正もできます。訂正と理由は全員に見えます。",
  ],
];

/** @param {Position} at */
export function tips(at) {
  const due = TIPS.filter(([, applies]) => applies(at));
  return due.map(([id, , en, ja]) => ({ id, text: say(en, ja) }));
}

/** @param {string} kind Of move. */
function offers(kind) {
  return (/** @type {Position} */ at) => at.moves(kind).length > 0;
}

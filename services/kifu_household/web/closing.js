// The ending, the episodes, and the sheet to take home.

import { html } from "/static/kit.js";
import { button, buttonRow, form, hint, MOST_STORY, submit, textField } from "./controls.js";
import { byId } from "./position.js";
import { faceOf, saveSheet } from "./sheets.js";
import { listed, quote, read, say } from "./words.js";

/** @import { Character } from "./messages.js" */
/** @import { Position } from "./position.js" */

/**
 * @param {Position} at
 * @returns {import("./now.js").Prompt}
 */
export function closingPrompt(at) {
  const { me, view } = at;
  const { met, id } = view.goals[0];
  const { goodEnd, badEnd } = byId(at.pack.scenarios, id);
  const telling = at.moves("tellEpisode").length > 0;
  const waited = listed(at.scene.toAct.map((seat) => at.who(seat)));
  return {
    title: met ? say("A good end", "グッドエンド") : say("A bad end", "バッドエンド"),
    body: [
      html("p", { key: "ending", class: "hh-ending" }, read(met ? goodEnd : badEnd)),
      telling && episodeForm(at),
      !telling &&
        waited &&
        hint(say(`Still to tell their episode: ${waited}`, `後日談を待っています：${waited}`)),
      html(
        "ul",
        { class: "hh-epilogues" },
        view.characters.map((one) => epilogue(at, one)),
      ),
      me &&
        !telling &&
        !me.lost && [
          buttonRow(
            button(say("Save your sheet", "シートを保存する"), () => saveSheet(at, me), {
              class: "primary",
            }),
          ),
          hint(
            say(
              "Bring it to your next game, and spend its experience there.",
              "次のゲームに持ち込むと、経験点で成長できます。",
            ),
          ),
        ],
    ],
  };
}

/** @param {Position} at What the reader typed, if the time to send it has gone. */
export function unsent(at) {
  const told = at.closed && at.moves("tellEpisode").length === 0;
  const texts = [
    at.mastering ? "" : at.drafts.get("narration", ""),
    told ? at.drafts.get("episode", "") : "",
  ].filter((text) => text.trim());
  return (
    texts.length > 0 &&
    !at.scene.sending &&
    html(
      "section",
      { key: "unsent", class: "card hh-unsent hh-stack" },
      html("h3", {}, say("Not sent", "送信されなかった文章")),
      hint(
        say(
          "The table went on before you sent this. Only you can see it.",
          "送る前に進行しました。あなたにだけ表示されています。",
        ),
      ),
      texts.map((text) => html("p", { class: "hh-deed" }, text)),
    )
  );
}

/** @param {Position} at The master's episode is the closing narration. */
function episodeForm({ drafts, play, mastering }) {
  const [key, label, action] = mastering
    ? [
        "narration",
        say("Your closing narration (optional)", "締めくくりの語り（省略可）"),
        say("Close the story", "物語を締めくくる"),
      ]
    : [
        "episode",
        say("What became of your character? (optional)", "あなたのキャラクターの後日談（省略可）"),
        say("Tell your episode", "後日談を語る"),
      ];
  return form(
    "episode",
    () => play({ tellEpisode: { text: drafts.get(key, "").trim() } }, key),
    textField(drafts, key, label, { most: MOST_STORY, rows: 3 }),
    buttonRow(submit(action)),
  );
}

/**
 * @param {Position} at
 * @param {Character} character
 */
function epilogue(at, character) {
  const { seat, episode, experienceGained: earned, tasksGained, lost } = character;
  const tasks = listed(tasksGained.map((id) => quote(read(byId(at.pack.tasks, id).title))));
  const facts = [
    earned > 0 && say(`Earns ${earned} experience. `, `経験点+${earned}。`),
    tasks && say(`Takes ${tasks} into the next game. `, `課題${tasks}を持ち越します。`),
    lost && say("Lost to a task, and can't be played again.", "課題でロストし、もう使えません。"),
  ];
  return html(
    "li",
    { class: "hh-person" },
    faceOf(at, character),
    html(
      "div",
      {},
      html("b", {}, at.who(seat)),
      episode && html("p", { class: "hh-deed" }, episode),
      html("p", { class: "soft" }, facts),
    ),
  );
}

// A player's evidence: taking a seat with a receipt in hand, and saving receipts.

import { html, saveFile } from "../kit.js";
import { openDialog } from "./dialog.js";
import { say } from "./language.js";
import { explain, isAlarm, isRefusal } from "./refusals.js";

/** @import { Kifu } from "../client.js" */

/**
 * Every join goes through here, so that a server which changes its commitment raises the alarm.
 * Having the seat already is no failure.
 * @param {Kifu} client
 * @param {string} matchId
 * @param {{seat?: number, inviteCode?: string}} [wishes]
 * @returns {Promise<number>} The version from which the seat is shown, or 0 if it already was.
 */
export async function takeSeat(client, matchId, wishes) {
  try {
    return (await client.join(matchId, wishes)).version;
  } catch (error) {
    if (isRefusal(error, "already_seated")) return 0;
    if (isAlarm(error)) {
      const dialog = openDialog(
        alarmTitle(),
        html("p", {}, explain(error).text),
        html("div", { class: "row actions" }, receiptsButton(client, matchId, "primary")),
      );
      dialog.role = "alertdialog";
      dialog.classList.add("kifu-alarm");
    }
    throw error;
  }
}

/**
 * In place of a match whose server has been caught out.
 * @param {unknown} error
 * @param {Kifu} client
 * @param {string} matchId
 */
export function alarm(error, client, matchId) {
  return html(
    "div",
    { key: "alarm", class: "kifu-state kifu-alarm", role: "alert" },
    html("h1", {}, alarmTitle()),
    html("p", {}, explain(error).text),
    receiptsButton(client, matchId, "primary"),
  );
}

function alarmTitle() {
  return say("This match can't be trusted", "この対局は信頼できません");
}

/**
 * @param {Kifu} client
 * @param {string} matchId
 * @param {"quiet" | "primary"} [look]
 */
export function receiptsButton(client, matchId, look = "quiet") {
  const save = () =>
    saveFile(`${matchId}.receipts.json`, JSON.stringify(client.receipts(matchId), null, 2));
  const title = say(
    "The server's signed word for each of your moves",
    "あなたの各手に対する、サーバーの署名付き証明",
  );
  const props = { key: "receipts", class: look, title, onclick: save };
  return html("button", props, say("Save receipts", "受領証を保存"));
}

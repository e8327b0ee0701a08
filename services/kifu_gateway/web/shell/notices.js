// What the page says of itself: loading, failure, a passing notice, and the connection.

import { html, redraw } from "../kit.js";
import { say } from "./language.js";
import { explain } from "./refusals.js";

/** @import { Children } from "../kit.js" */

const NOTICE_MS = 8000;
const connection = html("div", { role: "status" });
const notice = html("div");
document.body.append(html("div", { class: "kifu-notices" }, connection, notice));
let timer = 0;

/** @param {boolean} connected */
export function showConnection(connected) {
  const words = say("Connection lost. Trying again…", "接続が切れました。再接続しています…");
  redraw(connection, !connected && html("p", { class: "notice offline" }, stones(), words));
}

/** @param {string} [text] None clears it. */
export function notify(text) {
  const close = {
    class: "dismiss",
    "aria-label": say("Dismiss", "閉じる"),
    onclick: () => notify(),
  };
  clearTimeout(timer);
  notice.replaceChildren();
  if (!text) return;
  notice.append(
    html(
      "p",
      { class: "notice", role: "alert" },
      html("span", {}, text),
      html("button", close, "×"),
    ),
  );
  timer = setTimeout(notify, NOTICE_MS + text.length * 50);
}

export function stones() {
  return html(
    "span",
    { class: "kifu-stones", "aria-hidden": true },
    html("i"),
    html("i"),
    html("i"),
  );
}

/** @param {string} [words] */
export function loading(words = say("Loading…", "読み込み中…")) {
  return html("div", { class: "kifu-state", role: "status" }, stones(), html("p", {}, words));
}

/** @param {Children} children */
export function nothing(...children) {
  return html("div", { class: "kifu-state empty" }, html("p", {}, children));
}

/**
 * @param {unknown} error
 * @param {Children} ways What can be done about it.
 */
export function failure(error, ...ways) {
  return html(
    "div",
    { key: "failure", class: "kifu-state failure", role: "alert" },
    html("h1", {}, say("That didn't work", "うまくいきませんでした")),
    html("p", {}, explain(error).text),
    html("div", { class: "row" }, ways),
  );
}

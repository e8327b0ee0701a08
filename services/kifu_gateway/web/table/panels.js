// What stands around a board, in play and in a replay: the banner and the players.

import { html, saveFile } from "../kit.js";
import { rulesButton } from "../shell/games.js";
import { listed, read, say } from "../shell/language.js";
import { termsOf, verdictOf } from "../shell/matches.js";

/** @import { Entry, Outcome } from "../contract.js" */
/** @import { Children } from "../kit.js" */
/** @import { Game, Match } from "../messages.js" */

/** @type {Record<string, string>} */
const ENDINGS = {
  resigned: say("By resignation.", "投了により終局しました。"),
  timed_out: say("A player ran out of time.", "時間切れで終局しました。"),
  aborted: say("The host aborted the match.", "運営により中止されました。"),
  expired: say("The match lay idle for too long.", "長く動きがなかったため終了しました。"),
  too_long: say("The match reached the limit on its length.", "長さの上限に達しました。"),
};

/**
 * Whose turn it is, or the result.
 * @param {Match} match
 * @param {string[]} names
 * @param {number | null} seat The reader's.
 */
export function headline({ status, outcome, toAct }, names, seat) {
  if (outcome) return verdictOf(outcome, names, seat);
  if (status === "STATUS_OPEN") return say("Waiting for players", "参加者を待っています");
  if (seat !== null && toAct.includes(seat)) return say("Your turn", "あなたの番です");
  const count = toAct.length;
  if (count > 2) return say(`${count} players to play`, `${count}人の番です`);
  const who = listed(toAct.map((waited) => names[waited]));
  return say(`${who} to play`, `${who}の番です`);
}

/**
 * @param {{game: Game, match: Match, names: string[], seat: number | null, wording: import("./wording.js").Wording, last?: Entry, sending?: boolean}} table
 * @param {Children} aside
 */
export function banner({ game, match, names, seat, wording, last, sending }, ...aside) {
  const { outcome, toAct } = match;
  const mine = seat !== null && toAct.includes(seat);
  const detail = outcome
    ? (ENDINGS[outcome.reason] ?? read(game.reasons[outcome.reason]))
    : last &&
      wording
        .sentences(last, names)
        .slice(last.command === "join" || last.command === "seat_bot" ? 1 : 0)
        .map((line) => [line, say(" ", "")]);
  return html(
    "section",
    { class: `kifu-banner${mine ? " mine" : ""}${outcome ? " ended" : ""}` },
    outcome ? seal(outcome, seat) : html("span", { class: "lamp" }),
    html(
      "div",
      { class: "words", role: "status" },
      html(
        "h2",
        {},
        sending && !outcome ? say("Sending…", "送信中…") : headline(match, names, seat),
      ),
      html("p", {}, detail),
    ),
    html("div", { class: "row" }, aside),
  );
}

/**
 * @param {Outcome} outcome
 * @param {number | null} seat
 */
function seal({ kind, winners }, seat) {
  const won = kind === "KIND_WIN" && seat !== null && winners.includes(seat);
  const mark = won ? "勝" : kind === "KIND_DRAW" ? "和" : "終";
  return html(
    "span",
    { key: "seal", class: `seal${won ? " won" : ""}`, "aria-hidden": true },
    mark,
  );
}

/**
 * @param {{game: Game, match: Match, names: string[], seat: number | null, wording: import("./wording.js").Wording}} table
 * @param {Children} [clocks] By seat.
 */
export function players({ game, match, names, seat, wording }, clocks = []) {
  const rows = match.seats.map(({ resigned }, at) => {
    const acting = match.toAct.includes(at);
    const note =
      (match.outcome?.winners.includes(at) && say("won", "勝ち")) ||
      (resigned && say("resigned", "投了")) ||
      (acting && say("to play", "手番"));
    return html(
      "li",
      { class: acting ? "acting" : "" },
      avatar(names[at]),
      html("bdi", {}, names[at] || say("Free seat", "空席")),
      wording.role(at),
      at === seat && html("small", {}, say("you", "あなた")),
      html("span", { class: "note" }, clocks[at] || note),
    );
  });
  return html(
    "section",
    { class: "kifu-players card" },
    html("header", {}, html("h1", {}, read(game.titles)), rulesButton(game)),
    html("p", { class: "soft" }, termsOf(match).join(" · ")),
    wording.unusualOptions(),
    html("ol", { "aria-label": say("Players", "プレイヤー") }, rows),
  );
}

/** @param {string} name */
export function avatar(name) {
  const [first] = new Intl.Segmenter().segment(name);
  const hue = [...name].reduce((sum, letter) => ((sum + letter.charCodeAt(0)) * 137) % 360, 7);
  const props = { class: name ? "kifu-avatar" : "kifu-avatar free", style: { "--hue": hue } };
  return html("span", { ...props, "aria-hidden": true }, first?.segment.toUpperCase());
}

/**
 * @param {import("../client.js").Kifu} client
 * @param {string} matchId
 */
export function receiptsButton(client, matchId) {
  const save = () =>
    saveFile(`${matchId}.receipts.json`, JSON.stringify(client.receipts(matchId), null, 2));
  const title = say(
    "The server's signed word for each of your moves",
    "あなたの各手に対する、サーバーの署名付き証明",
  );
  const props = { key: "receipts", class: "quiet", title, onclick: save };
  return html("button", props, say("Save receipts", "受領証を保存"));
}

// What stands around a board, in play and in a replay: the banner and the players.

import { html, svg } from "../kit.js";
import { playerAddress } from "../shell/addresses.js";
import { rulesButton } from "../shell/games.js";
import { language, listed, read, say } from "../shell/language.js";
import { botMark, isBot, isTurnOf, placeWords, termsOf, verdictOf } from "../shell/matches.js";
import { embedded } from "../shell/storage.js";

/** @import { Entry, Outcome } from "../contract.js" */
/** @import { Child, Children } from "../kit.js" */
/** @import { Game, Match, Seat } from "../client.js" */

/**
 * A match as one reader sees it.
 * @typedef {object} Shown
 * @property {Game} game
 * @property {Match} match
 * @property {import("./wording.js").Wording} wording
 * @property {string[]} names
 * @property {number | null} seat The reader's.
 */

/** @type {Record<string, string>} */
const ENDINGS = {
  aborted: say("The host aborted the match.", "運営により中止されました。"),
  adjudicated: say("The host decided the match.", "運営の裁定により終局しました。"),
  agreed: say("By agreement.", "合意により終局しました。"),
  expired: say("The match lay idle for too long.", "長く動きがなかったため終了しました。"),
  forfeited: say("A seat was forfeited.", "棄権により終局しました。"),
  no_show: say("A player didn't come.", "不参加により終局しました。"),
  resigned: say("By resignation.", "投了により終局しました。"),
  timed_out: say("A player ran out of time.", "時間切れで終局しました。"),
  too_long: say("The match reached the limit on its length.", "長さの上限に達しました。"),
};

/**
 * Whose turn it is, or the result.
 * @param {Pick<Shown, "match" | "names" | "seat">} shown
 */
export function headline({ match, names, seat }) {
  const { status, outcome, toAct, paused } = match;
  if (outcome) return verdictOf(outcome, names, seat);
  if (status === "STATUS_OPEN") return say("Waiting for players", "参加者を待っています");
  if (paused) return say("Paused", "中断中");
  if (isTurnOf(match, seat)) return say("Your turn", "あなたの番です");
  const count = toAct.length;
  if (count > 2) return say(`${count} players to play`, `${count}人の番です`);
  const who = listed(toAct.map((waited) => names[waited]));
  return say(`${who} to play`, `${who}の番です`);
}

/**
 * @param {Shown} shown
 * @param {object} parts
 * @param {Entry} [parts.last] The entry to tell of.
 * @param {boolean} [parts.sending] Whether the reader's move is on its way.
 * @param {Child} [parts.result] More about the ending.
 * @param {Child} [parts.aside]
 * @param {Child} [parts.prompts]
 */
export function banner(shown, { last, sending, result, aside, prompts }) {
  const { game, match, wording, names, seat } = shown;
  const { outcome } = match;
  const seating = last?.command === "join" || last?.command === "seat_bot";
  const detail = outcome
    ? [ENDINGS[outcome.reason] ?? read(game.reasons[outcome.reason]), scoreLine(outcome, names)]
    : last && wording.sentences(last, names).slice(seating && last.sentences.length > 1 ? 1 : 0);
  const mine = isTurnOf(match, seat) && !sending;
  return html(
    "section",
    { class: `kifu-banner${mine ? " mine" : ""}${outcome ? " ended" : ""}` },
    outcome ? seal(outcome, seat) : html("span", { class: "lamp" }),
    html(
      "div",
      { class: "words", role: "status" },
      html("h2", {}, sending && !outcome ? say("Sending…", "送信中…") : headline(shown)),
      html(
        "p",
        {},
        detail?.map((piece) => [piece, " "]),
        result,
      ),
    ),
    html("div", { class: "row" }, aside),
    prompts,
  );
}

/**
 * The scores of two. Those of more are in the list of players.
 * @param {Outcome} outcome
 * @param {string[]} names
 */
function scoreLine({ scores = [] }, names) {
  if (scores.length !== 2) return undefined;
  const [first, second] = names.map((name) => html("bdi", {}, name));
  const figures = html("b", {}, ` ${scores.map(scoreWords).join(" – ")} `);
  return html("span", { class: "score" }, first, figures, second);
}

/** @param {number} score */
function scoreWords(score) {
  return score.toLocaleString(language, { maximumFractionDigits: 2 });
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
 * @param {Shown} shown
 * @param {Children} clocks By seat.
 */
export function players({ game, match, wording, names, seat }, clocks) {
  const { seats, outcome, toAct } = match;
  const order = [...seats.keys()];
  const places = outcome?.places ?? [];
  if (seats.length > 2 && places.length > 0) order.sort((a, b) => places[a] - places[b]);
  const rows = order.map((at) =>
    html(
      "li",
      { key: at, class: toAct.includes(at) ? "acting" : "" },
      avatar(seats[at], names[at]),
      nameOf(seats[at], names[at]),
      botMark(seats[at]),
      wording.role(at),
      at === seat && html("small", {}, say("you", "あなた")),
      html("span", { class: "note" }, (!outcome && clocks[at]) || standing(match, at)),
    ),
  );
  return html(
    "section",
    { class: "kifu-players card" },
    html("header", {}, html("h1", {}, read(game.titles)), rulesButton(game)),
    html("p", { class: "soft" }, termsOf(match).join(" · ")),
    wording.unusualOptions(),
    html("ol", { "aria-label": say("Players", "プレイヤー") }, rows),
  );
}

/**
 * How a seat stands, or how it finished.
 * @param {Match} match
 * @param {number} at
 */
function standing({ seats, outcome, toAct }, at) {
  const { resigned, forfeited } = seats[at];
  const [place, score] = [outcome?.places?.[at], outcome?.scores?.[at]];
  const ranked = seats.length > 2 && new Set(outcome?.places).size > 1;
  const words = [
    ranked && place ? placeWords(place) : outcome?.winners.includes(at) && say("won", "勝ち"),
    forfeited ? say("forfeited", "棄権") : resigned && say("resigned", "投了"),
    score !== undefined && say(`${scoreWords(score)} pts`, `${scoreWords(score)}点`),
    toAct.includes(at) && say("to play", "手番"),
  ];
  return words.filter(Boolean).join(" · ");
}

/**
 * A person's name leads to their page. An embedded table leads nowhere.
 * @param {Seat} seat
 * @param {string} name
 */
export function nameOf(seat, name) {
  const text = html("bdi", {}, name);
  if (embedded || isBot(seat) || !seat.playerId) return text;
  return html("a", { class: "name", href: playerAddress(seat.playerId) }, text);
}

/**
 * @param {Seat | null} seat
 * @param {string} name
 */
export function avatar(seat, name) {
  if (seat && (isBot(seat) || seat.standIn)) {
    const head = svg("path", { d: "M10 2.5v3M4 6h12v10H4zM7.5 10v1.5M12.5 10v1.5" });
    const picture = svg("svg", { viewBox: "0 0 20 20" }, head);
    return html("span", { key: "bot", class: "kifu-avatar bot", "aria-hidden": true }, picture);
  }
  const [first] = new Intl.Segmenter().segment(name);
  const hue = [...name].reduce((sum, letter) => ((sum + letter.charCodeAt(0)) * 137) % 360, 7);
  const props = { class: name ? "kifu-avatar" : "kifu-avatar free", style: { "--hue": hue } };
  return html("span", { ...props, "aria-hidden": true }, first?.segment.toUpperCase());
}

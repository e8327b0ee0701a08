// Matches as the rows of a list, for the lobby and for a player's page.

import { html } from "../kit.js";
import { addressOf } from "../shell/addresses.js";
import { ask } from "../shell/fresh.js";
import { cover } from "../shell/games.js";
import { ago, read, say } from "../shell/language.js";
import {
  botMark,
  isAwaited,
  isTurnOf,
  namesOf,
  seatOf,
  termsOf,
  verdictOf,
} from "../shell/matches.js";
import { client, visitor } from "../shell/visitor.js";

/** @import { Child } from "../kit.js" */
/** @import { Game, MatchSummary } from "../client.js" */
/** @typedef {{match: MatchSummary, game: Game, names: string[]}} Row */
/** @typedef {{status?: string, player?: string, game?: string, pageSize?: number}} Query */

/**
 * The rows of each query in turn, but first those that wait for the visitor.
 * @param {Game[]} games
 * @param {Query[]} queries
 * @param {number} pageSize
 * @returns {Promise<{rows: Row[], more: boolean}>}
 */
export async function fetchRows(games, queries, pageSize) {
  const possible = queries.filter(({ player }) => player !== "me" || visitor.playerId);
  /** @type {{matches: MatchSummary[], names: Record<string, string>, nextPageToken: string}[]} */
  const pages = await Promise.all(
    possible.map((query) => ask(client, "/v1/matches", { pageSize, ...query })),
  );
  const rows = pages.flatMap(({ matches, names }) =>
    matches.filter(isWorthListing).flatMap((match) => {
      const game = games.find(({ id }) => id === match.game);
      const known = new Map(Object.entries(names));
      return game ? { match, game, names: namesOf(match.seats, known) } : [];
    }),
  );
  // A match that changes its status between two queries is in both.
  const distinct = [...new Map(rows.map((row) => [row.match.matchId, row])).values()];
  distinct.sort((a, b) => Number(waitsForVisitor(b.match)) - Number(waitsForVisitor(a.match)));
  return { rows: distinct, more: pages.some((page) => page.nextPageToken) };
}

/**
 * @param {Row[]} rows
 * @param {(match: MatchSummary) => Child} [mark] Drawn before a row's button.
 */
export function matchList(rows, mark) {
  return html(
    "ul",
    { class: "match-list" },
    rows.map((row) => item(row, mark?.(row.match))),
  );
}

/**
 * Not a table that everyone has left, nor one that came to nothing before it was full.
 * @param {MatchSummary} match
 */
function isWorthListing({ seats, outcome }) {
  if (outcome?.kind === "KIND_NO_RESULT") return seats.every((seat) => seat.playerId);
  return seats.some((seat) => seat.playerId || seat.reservedFor);
}

/** @param {MatchSummary} match */
function waitsForVisitor(match) {
  return isTurnOf(match, seatOf(match, visitor.playerId)) || isAwaited(match, visitor.playerId);
}

/**
 * @param {Row} row
 * @param {Child} mark
 */
function item({ match, game, names }, mark) {
  const { state, action, urgent } = standing(match, names, seatOf(match, visitor.playerId));
  const when = ago(client.now() - Date.parse(match.endedAt ?? match.createdAt));
  const who = match.seats.flatMap((seat, at) =>
    names[at] ? html("span", { class: "who" }, html("bdi", {}, names[at]), botMark(seat)) : [],
  );
  const unusual =
    match.unusualOptions.length > 0 &&
    html("span", { class: "kifu-tag unusual" }, say("Unusual options", "特殊な設定"));
  const played = match.outcome && match.seats.every((seat) => seat.playerId);
  return html(
    "li",
    { key: match.matchId },
    html(
      "a",
      { href: addressOf(played ? "replay" : "table", match) },
      cover(game),
      html(
        "span",
        { class: "about" },
        html("span", { class: "names" }, html("strong", {}, read(game.titles)), who),
        html("span", { class: "soft" }, unusual, [state, ...termsOf(match), when].join(" · ")),
      ),
      mark || html("span", { class: urgent ? "button primary" : "button" }, action),
    ),
  );
}

/**
 * @param {MatchSummary} match
 * @param {string[]} names
 * @param {number | null} seat
 */
function standing(match, names, seat) {
  const { status, outcome, seats, paused } = match;
  if (outcome) return { state: verdictOf(outcome, names, seat), action: say("Replay", "再生") };
  const back = seat !== null && say("Return", "戻る");
  if (status === "STATUS_OPEN") {
    const free = seats.filter((one) => !one.playerId);
    const mine = !back && free.some((one) => ["", visitor.playerId].includes(one.reservedFor));
    return {
      state: free.length
        ? say(`Waiting for ${free.length} more`, `あと${free.length}人`)
        : say("Starts later", "開始待ち"),
      action: back || (mine ? say("Join", "参加") : say("Watch", "観戦")),
      urgent: mine,
    };
  }
  const urgent = isTurnOf(match, seat);
  const action = urgent ? say("Your turn", "あなたの番") : back || say("Watch", "観戦");
  return { state: paused ? say("Paused", "中断中") : say("In play", "対局中"), action, urgent };
}

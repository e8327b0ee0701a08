// A match in words, and the addresses of its pages.

import { LEVELS } from "./games.js";
import { duration, listed, say } from "./language.js";

/** @import { MatchSummary, Seat } from "../messages.js" */

/**
 * @param {"table" | "replay"} page
 * @param {{matchId: string, inviteCode?: string}} match
 */
export function addressOf(page, { matchId, inviteCode }) {
  const url = new URL(`/${page}`, location.href);
  const lang = new URLSearchParams(location.search).get("lang");
  url.searchParams.set("match", matchId);
  if (inviteCode) url.searchParams.set("invite", inviteCode);
  if (lang) url.searchParams.set("lang", lang);
  return url;
}

/** The match that this page's address names. */
export function addressed() {
  const query = new URLSearchParams(location.search);
  return { matchId: query.get("match") || "-", inviteCode: query.get("invite") ?? "" };
}

/**
 * @param {MatchSummary} match
 * @param {string} playerId
 */
export function seatOf(match, playerId) {
  const seat = match.seats.findIndex((seat) => seat.playerId === playerId);
  return playerId && seat >= 0 ? seat : null;
}

/**
 * By seat, and empty for a free one. Those who would read alike are numbered.
 * @param {Seat[]} seats
 * @param {Map<string, string>} known An erased player's name is empty.
 */
export function namesOf(seats, known) {
  const names = seats.map(({ playerId, bot }, seat) => {
    if (bot !== "LEVEL_UNSPECIFIED") return say(`${LEVELS[bot]} bot`, `ボット（${LEVELS[bot]}）`);
    return playerId && (known.get(playerId) || say(`Player ${seat + 1}`, `プレイヤー${seat + 1}`));
  });
  return names.map((name, seat) => {
    const alike = names.flatMap((other, at) => (name && other === name ? [at] : []));
    return alike.length > 1 ? `${name} ${alike.indexOf(seat) + 1}` : name;
  });
}

/** @param {MatchSummary} match */
export function termsOf({ rated, private: hidden, clock }) {
  const time = clock?.moveSeconds && duration(clock.moveSeconds);
  const terms = [
    time && say(`${time} a move`, `1手 ${time}`),
    rated && say("Rated", "レート戦"),
    hidden && say("Private", "非公開"),
  ];
  return terms.filter((term) => typeof term === "string");
}

/**
 * @param {import("../contract.js").Outcome} outcome
 * @param {string[]} names
 * @param {number | null} seat The reader's.
 */
export function verdictOf({ kind, winners }, names, seat) {
  if (kind === "KIND_DRAW") return say("A draw", "引き分け");
  if (kind === "KIND_ALL_LOSE") return say("Everyone loses", "全員の負け");
  if (kind !== "KIND_WIN") return say("No result", "勝敗なし");
  if (seat !== null && winners.includes(seat)) return say("You win", "あなたの勝ち");
  const who = listed(winners.map((winner) => names[winner]));
  return say(`${who} ${winners.length > 1 ? "win" : "wins"}`, `${who}の勝ち`);
}

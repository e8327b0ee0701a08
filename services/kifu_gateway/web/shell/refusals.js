// Why something was refused, in a player's words. The API's own sentences are for programmers.

import { KifuError } from "../client.js";
import { read, say } from "./language.js";

const signedOut = say(
  "You are no longer signed in. Reload the page.",
  "サインインが無効になりました。ページを再読み込みしてください。",
);
const down = say("The server can't be reached just now.", "現在サーバーに接続できません。");

/** @type {Record<string, string>} */
const REASONS = {
  already_seated: say("You already have a seat here.", "すでに席に着いています。"),
  already_started: say("The match has already started.", "対局はすでに始まっています。"),
  bad_token: signedOut,
  busy: say("Your last move is still on its way.", "前の手を送信中です。"),
  guests_off: say(
    "Guests can't play here. Sign in on the site that sent you.",
    "ここではゲストは遊べません。案内元のサイトからサインインしてください。",
  ),
  history_diverged: say(
    "The server now tells another history than the one you saw. Save your receipts, and tell its operator.",
    "サーバーの履歴が、これまでに見たものと異なります。受領証を保存し、運営者に連絡してください。",
  ),
  match_over: say("The match is over.", "対局は終了しています。"),
  no_such_game: say("That game isn't played here.", "そのゲームはここでは遊べません。"),
  no_such_match: say(
    "There is no such match, or it is private. Check that the link is whole.",
    "対局が見つからないか、非公開です。リンクが途中で切れていないか確かめてください。",
  ),
  no_token: signedOut,
  not_seated: say("You have no seat in this match.", "この対局にあなたの席はありません。"),
  out_of_turn: say("It isn't your turn yet.", "あなたの手番ではありません。"),
  resigned: say("You have resigned from this match.", "すでに投了しています。"),
  seat_reserved: say("That seat is kept for someone else.", "その席はほかの人の予約席です。"),
  seat_taken: say("Someone took that seat first.", "その席は先に埋まりました。"),
  stale_version: say(
    "The table changed before your move arrived. Look again.",
    "手が届く前に局面が変わりました。もう一度確認してください。",
  ),
  token_expired: signedOut,
  token_revoked: signedOut,
  too_many_open_matches: say(
    "Too many of your matches are waiting for players. Fill one first.",
    "参加者を待っている対局が多すぎます。先にどれかを始めてください。",
  ),
};

/** @param {string} reason One that the page finds by itself. */
export function refusal(reason) {
  return { reason, text: REASONS[reason] };
}

/**
 * @param {unknown} error
 * @param {import("../messages.js").Game} [game] Explains its own rules.
 * @returns {import("../contract.js").Refusal}
 */
export function explain(error, game) {
  if (!(error instanceof KifuError)) {
    return { reason: "failed", text: error instanceof Error ? error.message : String(error) };
  }
  const { code, reason, message } = error;
  const rule = code === "INVALID_ARGUMENT" && read(game?.reasons[reason]);
  return { reason, text: rule || REASONS[reason] || (code === "UNAVAILABLE" ? down : message) };
}

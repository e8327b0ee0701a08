// A match in words.

import { html } from "../kit.js";
import { LEVELS } from "./games.js";
import { duration, listed, say } from "./language.js";

/** @import { Clock, Match, MatchSummary, Seat } from "../client.js" */
/** @typedef {(Match | MatchSummary) & {voided?: boolean}} AnyMatch */

/**
 * @param {AnyMatch} match
 * @param {string} playerId
 */
export function seatOf(match, playerId) {
  const seat = match.seats.findIndex((seat) => seat.playerId === playerId);
  return playerId && seat >= 0 ? seat : null;
}

/**
 * Whether an open match keeps a seat for this player, who has not taken it.
 * @param {AnyMatch} match
 * @param {string} playerId
 */
export function isAwaited({ status, seats }, playerId) {
  const kept = seats.some((seat) => !seat.playerId && seat.reservedFor === playerId);
  return Boolean(playerId) && kept && status === "STATUS_OPEN";
}

/**
 * Whether the person in this seat can move now.
 * @param {AnyMatch} match
 * @param {number | null} seat
 */
export function isTurnOf({ toAct, seats, paused }, seat) {
  return seat !== null && toAct.includes(seat) && !seats[seat].standIn && !paused;
}

/** @param {Seat} seat */
export function isBot({ bot }) {
  return bot !== "LEVEL_UNSPECIFIED";
}

/**
 * The seats that people are playing.
 * @param {AnyMatch} match
 */
export function peopleOf({ seats }) {
  return seats.flatMap((seat, at) => (isBot(seat) || seat.standIn || seat.resigned ? [] : [at]));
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

/**
 * What tells a bot from a person, who can take any name.
 * @param {Seat} seat
 */
export function botMark(seat) {
  const word = seat.standIn ? say("Stand-in", "代打ち") : isBot(seat) && "BOT";
  return word && html("span", { class: "kifu-tag bot" }, word);
}

/**
 * Empty for no clock.
 * @param {Partial<Clock>} [clock]
 */
export function clockWords({ moveSeconds, bankSeconds, incrementSeconds } = {}) {
  const bank = bankSeconds && duration(bankSeconds, "short");
  const more = incrementSeconds && duration(incrementSeconds, "short");
  const move = moveSeconds && duration(moveSeconds);
  const parts = [
    bank && !more && say(`${bank} each`, `持ち時間${bank}`),
    bank && more && say(`${bank} + ${more} a move`, `持ち時間${bank}＋1手${more}`),
    move && !bank && say(`${move} a move`, `1手${move}`),
    move && bank && say(`at most ${move} a move`, `1手${move}まで`),
  ];
  return parts.filter(Boolean).join(say(", ", "、"));
}

/** @param {AnyMatch} match */
export function termsOf(match) {
  const rated = match.outcome?.rated ?? (match.rated && !match.seats.some(isBot));
  const terms = [
    clockWords(match.clock),
    match.voided ? say("Voided", "無効") : rated && say("Rated", "レート戦"),
    match.private && say("Private", "非公開"),
    match.rematchOf && say("Rematch", "再戦"),
  ];
  return terms.flatMap((term) => term || []);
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

/** @param {number} place From 1. */
export function placeWords(place) {
  const form = new Intl.PluralRules("en", { type: "ordinal" }).select(place);
  const ending = { one: "st", two: "nd", few: "rd" }[/** @type {string} */ (form)] ?? "th";
  return say(`${place}${ending}`, `${place}位`);
}

/** @param {number} rating */
export function ratingWords(rating) {
  return rating.toFixed(1).replace("-", "−");
}

export const RATING_SCALE = say(
  "Ratings start at 0 and can fall below it. Most rise as more matches are played.",
  "レートは0から始まり、マイナスにもなります。対局を重ねると、たいていは上がります。",
);

/** @param {import("../client.js").RatingChange} change */
export function changeWords({ ratingBefore, ratingAfter }) {
  // Between the two figures as they are shown, so that it adds up.
  const change = Number(ratingAfter.toFixed(1)) - Number(ratingBefore.toFixed(1));
  return `${change > 0 ? "+" : change < 0 ? "−" : "±"}${Math.abs(change).toFixed(1)}`;
}

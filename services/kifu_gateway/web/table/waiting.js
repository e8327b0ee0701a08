// The waiting room: the terms, who has sat down, and the ways to fill the other seats.
// A match that ended without starting stays here.

import { html } from "../kit.js";
import { acting, go } from "../shell/acting.js";
import { address, addressOf } from "../shell/addresses.js";
import { linkToCopy } from "../shell/copying.js";
import { field } from "../shell/dialog.js";
import { cover, LEVELS, rulesButton, usualLevel } from "../shell/games.js";
import { listed, read, say } from "../shell/language.js";
import { botMark, isAwaited, termsOf, verdictOf } from "../shell/matches.js";
import { stones } from "../shell/notices.js";
import { countdown } from "./clock.js";
import { avatar, nameOf } from "./panels.js";

/** @import { Child } from "../kit.js" */
/** @import { Shown } from "./panels.js" */
/** @import { Sitting } from "./sitting.js" */
/** @import { Site } from "./view.js" */

/**
 * @param {Sitting} sitting
 * @param {Shown} shown
 * @param {Site} [site]
 * @param {{buttons: Child, prompt?: Child}} [next] What can be done once it has ended.
 */
export function waitingRoom(sitting, shown, site, next) {
  const { game, match, wording } = shown;
  const terms = termsOf(match).map((term) => html("span", { class: "kifu-tag" }, term));
  return html(
    "section",
    { key: "waiting", class: "kifu-waiting card" },
    cover(game),
    html("header", {}, html("h1", {}, read(game.titles)), rulesButton(game)),
    html("p", { class: "soft" }, read(game.summary)),
    terms.length > 0 && html("p", { key: "terms", class: "row" }, terms),
    wording.unusualOptions(),
    match.outcome ? whyUnplayed(sitting, shown) : awaiting(sitting),
    html("ol", { "aria-label": say("Players", "プレイヤー") }, seatRows(sitting, shown, site)),
    match.outcome
      ? [next?.prompt, html("div", { key: "next", class: "row next" }, next?.buttons)]
      : ways(sitting, shown, site),
  );
}

/** @param {Sitting} sitting */
function awaiting({ match: { seats, joinBy, startsAt }, time }) {
  const free = seats.filter((one) => !one.playerId).length;
  const words = free
    ? say(`Waiting for ${free} more`, `あと${free}人を待っています`)
    : say("Everyone is here", "全員そろいました");
  /** @type {(label: string, moment: string) => Child} */
  const line = (label, moment) =>
    html("p", { key: label, class: "due" }, label, " ", countdown(moment, label));
  return [
    html("h2", { role: "status" }, words, stones()),
    startsAt && Date.parse(startsAt) > time.now() && line(say("Starts in", "開始まで"), startsAt),
    joinBy && free > 0 && line(say("Time left to join", "参加の締め切りまで"), joinBy),
  ];
}

/**
 * @param {Sitting} sitting
 * @param {Shown} shown
 */
function whyUnplayed(sitting, { match: { seats, outcome, joinBy }, names, seat }) {
  /** @param {number} at */
  const name = (at) => {
    if (seats[at].reservedFor === sitting.reader.playerId) return say("You", "あなた");
    return sitting.names.ofPlayer(seats[at].reservedFor) || say("A player", "参加者");
  };
  const { declinedBy } = sitting;
  const late = listed(
    seats.flatMap((one, at) => (one.reservedFor && !one.playerId ? name(at) : [])),
  );
  let why = say("Nobody came in time.", "時間内に参加者がそろいませんでした。");
  if (outcome?.reason === "aborted" || outcome?.reason === "adjudicated") {
    why = say("The host ended the match.", "運営により終了しました。");
  } else if (declinedBy !== null) {
    const who = name(declinedBy);
    const sat = sitting.entries.some((one) => one.command === "join" && one.seat === declinedBy);
    why = sat
      ? say(`${who} withdrew.`, `${who}が取り下げました。`)
      : say(`${who} declined.`, `${who}が辞退しました。`);
  } else if (late && joinBy) {
    why = say(`${late} didn't come in time.`, `${late}は時間内に来ませんでした。`);
  }
  const title = outcome?.winners.length
    ? verdictOf(outcome, names, seat)
    : say("This match wasn't played", "この対局は行われませんでした");
  return html("div", { key: "why", role: "status" }, html("h2", {}, title), html("p", {}, why));
}

/**
 * @param {Sitting} sitting
 * @param {Shown} shown
 * @param {Site} [site]
 */
function seatRows(sitting, { match, wording, names, seat }, site) {
  const choice = canSit(sitting, site) && match.seats.filter((one) => !one.playerId).length > 1;
  return match.seats.map((one, at) => {
    const { playerId, reservedFor } = one;
    const awaited =
      reservedFor === sitting.reader.playerId
        ? say("you", "あなた")
        : sitting.names.ofPlayer(reservedFor) || say("a player", "参加者");
    const vacancy = reservedFor
      ? say(`Kept for ${awaited}`, `${awaited}の予約席`)
      : say("Free seat", "空席");
    const open = !playerId && !reservedFor && !match.outcome;
    const addBot = acting(() => sitting.command("bots", { seat: at, level: entered("level") }));
    return html(
      "li",
      {},
      avatar(one, names[at]),
      playerId ? nameOf(one, names[at]) : html("bdi", { class: "soft" }, vacancy),
      botMark(one),
      wording.role(at),
      at === seat && html("small", {}, say("you", "あなた")),
      html(
        "span",
        { class: "note row" },
        open &&
          choice &&
          html("button", { onclick: sit(sitting, site, at) }, say("Sit here", "ここに座る")),
        open &&
          isCreator(sitting) &&
          html("button", { key: "bot", onclick: addBot }, say("Add a bot", "ボットを入れる")),
      ),
    );
  });
}

/**
 * The ways to sit down, to fill the table, and to leave it.
 * @param {Sitting} sitting
 * @param {Shown} shown
 * @param {Site} [site]
 */
function ways(sitting, { game, match, seat }, site) {
  const { reader, inviteCode } = sitting;
  const awaited = isAwaited(match, reader.playerId);
  const seatable = canSit(sitting, site) || awaited;
  const levels = game.levels.map((level) =>
    html("option", { value: level, selected: level === usualLevel(game) }, LEVELS[level]),
  );
  const leave = acting(() => sitting.leave().then(() => go(address("/"))), { leaves: true });
  const leaving = awaited
    ? say("Decline", "辞退する")
    : seat !== null &&
      (match.seats[seat].reservedFor
        ? say("Withdraw", "取り下げる")
        : say("Leave the table", "席を立つ"));
  return [
    isCreator(sitting) &&
      hasFreeSeat(sitting) &&
      html(
        "label",
        { class: "row level", hidden: levels.length < 2 },
        say("Bots' level", "ボットの強さ"),
        html("select", { id: "waiting-level" }, levels),
      ),
    seatable &&
      html(
        "form",
        { onsubmit: sit(sitting, site) },
        !reader.playerId &&
          field(
            say("Your name, if you like", "名前（省略できます）"),
            html("input", { id: "waiting-name", autocomplete: "nickname" }),
          ),
        html("button", { key: "sit", class: "primary" }, say("Take a seat", "席に着く")),
      ),
    site &&
      hasFreeSeat(sitting) &&
      !seatable &&
      html(
        "div",
        { key: "invite", class: "field" },
        say("Send this link to whoever should join", "一緒に遊ぶ人にこのリンクを送ってください"),
        linkToCopy(
          say("Invite link", "招待リンク"),
          addressOf("table", { matchId: match.matchId, inviteCode }),
        ),
      ),
    site &&
      leaving &&
      html("button", { key: "leave", class: "quiet leave", onclick: leave }, leaving),
  ];
}

/**
 * @param {Sitting} sitting
 * @param {Site} [site]
 * @param {number} [at]
 */
function sit(sitting, site, at) {
  return acting(async () => {
    await site?.signIn(entered("name"));
    await sitting.join(at);
  });
}

/**
 * @param {Sitting} sitting
 * @param {Site} [site]
 */
function canSit(sitting, site) {
  return sitting.seat === null && hasFreeSeat(sitting) && Boolean(site || sitting.reader.playerId);
}

/** @param {Sitting} sitting */
function hasFreeSeat({ match }) {
  return match.seats.some((one) => !one.playerId && !one.reservedFor);
}

/** @param {Sitting} sitting */
function isCreator({ match, reader }) {
  return Boolean(reader.playerId) && match.creatorId === reader.playerId;
}

/** @param {"name" | "level"} control */
function entered(control) {
  return /** @type {HTMLInputElement | null} */ (document.getElementById(`waiting-${control}`))
    ?.value;
}

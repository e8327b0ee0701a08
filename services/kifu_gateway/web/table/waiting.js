// The waiting room: who has sat down, and the ways to fill the other seats.

import { html } from "../kit.js";
import { linkToCopy } from "../shell/copying.js";
import { field } from "../shell/dialog.js";
import { cover, LEVELS, rulesButton, usualLevel } from "../shell/games.js";
import { read, say } from "../shell/language.js";
import { addressOf, termsOf } from "../shell/matches.js";
import { acting, stones } from "../shell/notices.js";
import { avatar } from "./panels.js";

/** @import { Game } from "../messages.js" */
/** @import { Sitting } from "./sitting.js" */
/** @import { Site } from "./view.js" */

/**
 * @param {Sitting} sitting
 * @param {Game} game
 * @param {import("./wording.js").Wording} wording
 * @param {Site} [site]
 */
export function waitingRoom(sitting, game, wording, site) {
  const { match, seat, reader, inviteCode } = sitting;
  const free = match.seats.filter((one) => !one.playerId).length;
  const unclaimed = match.seats.some((one) => !one.playerId && !one.reservedFor);
  const canSit = seat === null && unclaimed && Boolean(site || reader.playerId);
  const creator = Boolean(reader.playerId) && match.creatorId === reader.playerId;
  const names = sitting.names.of(match.seats);

  /** @param {number} [at] */
  const sit = (at) =>
    acting(async () => {
      await site?.signIn(entered("name"));
      await sitting.join(at);
    });
  /** @param {number} at */
  const addBot = (at) =>
    acting(() => sitting.command("bots", { seat: at, level: entered("level") }));
  const leave = acting(() => sitting.command("leave").then(() => location.assign("/")));

  const rows = match.seats.map(({ playerId, reservedFor }, at) => {
    const awaited = sitting.names.ofPlayer(reservedFor) || say("a player", "参加者");
    const vacancy = reservedFor
      ? say(`Kept for ${awaited}`, `${awaited}の予約席`)
      : say("Free seat", "空席");
    const open = !playerId && !reservedFor;
    return html(
      "li",
      {},
      avatar(names[at]),
      html("bdi", { class: playerId ? "" : "soft" }, names[at] || vacancy),
      wording.role(at),
      at === seat && html("small", {}, say("you", "あなた")),
      html(
        "span",
        { class: "note row" },
        open &&
          canSit &&
          free > 1 &&
          html("button", { onclick: sit(at) }, say("Sit here", "ここに座る")),
        open &&
          creator &&
          html("button", { key: "bot", onclick: addBot(at) }, say("Add a bot", "ボットを入れる")),
      ),
    );
  });
  const levels = game.levels.map((level) =>
    html("option", { value: level, selected: level === usualLevel(game) }, LEVELS[level]),
  );
  const terms = termsOf(match).map((term) => html("span", { class: "kifu-tag" }, term));
  const invite = say("Invite link", "招待リンク");
  const waiting = say(`Waiting for ${free} more`, `あと${free}人を待っています`);
  return html(
    "section",
    { key: "waiting", class: "kifu-waiting card" },
    cover(game),
    html("header", {}, html("h1", {}, read(game.titles)), rulesButton(game)),
    html("p", { class: "soft" }, read(game.summary)),
    terms.length > 0 && html("p", { class: "row" }, terms),
    wording.unusualOptions(),
    html("h2", { role: "status" }, waiting, stones()),
    html("ol", { "aria-label": say("Players", "プレイヤー") }, rows),
    creator &&
      unclaimed &&
      html(
        "label",
        { class: "row level", hidden: levels.length < 2 },
        say("Bots' level", "ボットの強さ"),
        html("select", { id: "waiting-level" }, levels),
      ),
    canSit &&
      html(
        "form",
        { onsubmit: sit() },
        !reader.playerId &&
          field(
            say("Your name, if you like", "名前（省略できます）"),
            html("input", { id: "waiting-name", autocomplete: "nickname" }),
          ),
        html("button", { key: "sit", class: "primary" }, say("Take a seat", "席に着く")),
      ),
    site &&
      unclaimed &&
      !canSit &&
      html(
        "div",
        { key: "invite", class: "field" },
        say("Send this link to whoever should join", "このリンクを対戦相手に送ってください"),
        linkToCopy(invite, addressOf("table", { matchId: match.matchId, inviteCode })),
      ),
    site &&
      seat !== null &&
      html("button", { class: "quiet leave", onclick: leave }, say("Leave the table", "席を立つ")),
  );
}

/** @param {"name" | "level"} control */
function entered(control) {
  return /** @type {HTMLInputElement | null} */ (document.getElementById(`waiting-${control}`))
    ?.value;
}

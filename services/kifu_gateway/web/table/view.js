// A live table, for the web app and for embedding.

import { html, redraw } from "../kit.js";
import { openForm } from "../shell/dialog.js";
import { boardScript } from "../shell/games.js";
import { read, say } from "../shell/language.js";
import { failure, notify } from "../shell/notices.js";
import { explain } from "../shell/refusals.js";
import { clock, tick } from "./clock.js";
import { banner, headline, players, receiptsButton } from "./panels.js";
import { lookUp, Sitting } from "./sitting.js";
import { Stage } from "./stage.js";
import { Story } from "./story.js";
import { waitingRoom } from "./waiting.js";
import { Wording } from "./wording.js";

/** @import { Child } from "../kit.js" */

/**
 * What the web app adds, and an embedded table leaves to its host.
 * @typedef {object} Site
 * @property {(name?: string) => Promise<void>} signIn
 * @property {(sitting: Sitting) => Child} afterwards What can be done once the match has ended.
 */

const TICK_MS = 250;

/**
 * @param {HTMLElement} root
 * @param {object} table
 * @param {import("../client.js").Kifu} table.client
 * @param {{playerId: string}} table.reader
 * @param {{matchId: string, inviteCode: string}} table.address
 * @param {Site} [table.site]
 */
export async function openTable(root, { client, reader, address, site }) {
  const { match, game } = await lookUp(client, address);
  const sitting = new Sitting(client, reader, match);
  const [script] = await Promise.all([boardScript(game), sitting.names.learn(match.seats)]);
  const element = html("div", { key: "table", class: "table" });
  const stage = new Stage(game, script, (move) => sitting.play(move));
  const wording = new Wording(script, match);
  const story = new Story(wording, (entry) => stage.point(entry));
  stage.onSending = draw;

  function draw() {
    const { match, scene } = sitting;
    if (sitting.failure) {
      const reload = html(
        "button",
        { onclick: () => location.reload() },
        say("Reload", "再読み込み"),
      );
      return redraw(root, failure(sitting.failure, reload, receiptsButton(client, match.matchId)));
    }
    if (sitting.entries.length < match.version) return;
    const open = match.status === "STATUS_OPEN";
    const ending = match.outcome && element.dataset.status === "STATUS_PLAYING";
    Object.assign(element.dataset, { version: match.version, status: match.status });
    redraw(element, open ? waitingRoom(sitting, game, wording, site) : inPlay());
    redraw(root, element);
    if (match.view) stage.show(scene);
    story.show(scene.entries, scene.names);
    tick(root, client.now());
    // On a phone the result would be out of sight. A host's page is not ours to scroll.
    if (ending && site) element.firstElementChild?.scrollIntoView({ block: "nearest" });
    document.title = `${headline(match, scene.names, scene.seat)} · ${read(game.titles)} · Kifu`;
  }

  function inPlay() {
    const { match } = sitting;
    const { seat, playing, entries, names } = sitting.scene;
    const last = entries.findLast((entry) => entry.sentences.length > 0);
    const table = { game, match, names, seat, last, wording, sending: stage.sending !== null };
    const waited = seat !== null && match.toAct.includes(seat) ? seat : match.toAct[0];
    const watching =
      seat === null && html("span", { class: "kifu-tag" }, say("Watching", "観戦中"));
    const resign = { key: "resign", class: "quiet", onclick: () => confirmResigning(sitting) };
    return [
      banner(
        table,
        match.outcome
          ? site?.afterwards(sitting)
          : [watching, clock(match.seats[waited]?.deadline)],
      ),
      stage.element,
      players(
        table,
        match.seats.map((one) => clock(one.deadline)),
      ),
      story.element,
      html(
        "footer",
        { class: "row" },
        playing && html("button", resign, say("Resign", "投了する")),
        seat !== null && receiptsButton(client, match.matchId),
      ),
    ];
  }

  sitting.onChange(draw);
  const kept = match.seats.some((one) => !one.playerId && one.reservedFor === reader.playerId);
  if (kept && reader.playerId && !match.outcome) {
    await sitting.join().catch((error) => notify(explain(error).text));
  } else sitting.follow();
  document.addEventListener("visibilitychange", () => document.hidden || sitting.refreshNames());
  setInterval(() => tick(root, client.now()), TICK_MS);
  return { sitting, draw };
}

/** @param {Sitting} sitting */
function confirmResigning(sitting) {
  openForm(
    {
      title: say("Resign this match?", "投了しますか？"),
      action: say("Resign", "投了する"),
      submit: () => sitting.command("resign"),
    },
    html("p", {}, say("You can't come back into it.", "この対局には戻れなくなります。")),
  );
}

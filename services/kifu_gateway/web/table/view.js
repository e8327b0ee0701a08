// A live table, for the web app and for embedding.

import { html, redraw } from "../kit.js";
import { ask, keepFresh } from "../shell/fresh.js";
import { boardScript } from "../shell/games.js";
import { read, say } from "../shell/language.js";
import { changeWords, isAwaited, isTurnOf, RATING_SCALE, ratingWords } from "../shell/matches.js";
import { failure, notify } from "../shell/notices.js";
import { alarm, receiptsButton } from "../shell/receipts.js";
import { explain, isAlarm } from "../shell/refusals.js";
import { call, openSettings } from "./calling.js";
import { bank, countdown, tick } from "./clock.js";
import { NAMES_REFRESH_MS } from "./names.js";
import { Offers } from "./offers.js";
import { banner, headline, players } from "./panels.js";
import { lookUp, Sitting } from "./sitting.js";
import { Stage } from "./stage.js";
import { Story } from "./story.js";
import { waitingRoom } from "./waiting.js";
import { Wording } from "./wording.js";

/** @import { Child } from "../kit.js" */
/** @import { Shown } from "./panels.js" */

/**
 * What the web app adds, and an embedded table leaves to its host.
 * @typedef {object} Site
 * @property {(name?: string) => Promise<void>} signIn
 * @property {(sitting: Sitting) => {buttons: Child, prompt?: Child, asked?: boolean}} afterwards
 *   What can be done once the match has ended, and whether someone waits for the reader's answer.
 */

const TICK_MS = 250;
const RATING_REFRESH_MS = 1500;

/**
 * @param {HTMLElement} root
 * @param {object} table
 * @param {import("../client.js").Kifu} table.client
 * @param {import("./sitting.js").Reader} table.reader
 * @param {{matchId: string, inviteCode: string}} table.address
 * @param {Site} [table.site]
 */
export async function openTable(root, { client, reader, address, site }) {
  const { match, game } = await lookUp(client, address);
  const sitting = new Sitting(client, reader, match);
  // A host has told its user the terms. On the site, nobody is seated without a press.
  if (!site && isAwaited(match, reader.playerId)) {
    sitting.join().catch((error) => notify(explain(error).text));
  }
  sitting.follow();
  const [script] = await Promise.all([boardScript(game), sitting.names.learn(match.seats)]);
  const element = html("div", { key: "table", class: "table" });
  const wording = new Wording(script, match);
  const stage = new Stage(game, script, (move) => sitting.play(move));
  const story = new Story(wording, (entry) => stage.point(entry));
  const offers = new Offers(sitting, game, drawAround);
  /** @type {import("../client.js").RatingChange | undefined} */
  let rating;
  let absentShown = "";

  function draw() {
    if (!drawAround()) return;
    const { match, scene } = sitting;
    if (match.view) stage.show(scene);
    story.show(scene.entries, scene.names);
  }

  /** All but the board and the history. Gives whether there is a table to show. */
  function drawAround() {
    const { match, scene, seat } = sitting;
    if (sitting.failure) redraw(root, stopped(sitting));
    if (sitting.failure || sitting.entries.length < match.version) return false;
    const shown = { game, match, wording, names: scene.names, seat };
    const ending = match.outcome && element.dataset.status === "STATUS_PLAYING";
    const next = match.outcome && site?.afterwards(sitting);
    Object.assign(element.dataset, { version: match.version, status: match.status });
    absentShown = offers.absent.join();
    redraw(element, match.view ? inPlay(shown, next) : waitingRoom(sitting, shown, site, next));
    redraw(root, element);
    tick(root, sitting.time.now());
    // On a phone the result would be out of sight. A host's page is not ours to scroll.
    if (ending && site) element.firstElementChild?.scrollIntoView({ block: "nearest" });
    const called = isTurnOf(match, seat) || offers.asked || Boolean(next?.asked);
    call({ title: read(game.titles), headline: headline(shown), called });
    return true;
  }

  /**
   * @param {Shown} shown
   * @param {ReturnType<Site["afterwards"]>} [next]
   */
  function inPlay(shown, next) {
    const { match, seat, names } = shown;
    const { entries } = sitting.scene;
    const watching =
      seat === null && html("span", { class: "kifu-tag" }, say("Watching", "観戦中"));
    const settings = { key: "settings", class: "quiet", onclick: () => openSettings(draw) };
    return [
      banner(shown, {
        last: entries.findLast((entry) => entry.sentences.length > 0),
        sending: stage.sending !== null,
        result: rating && ratingLine(rating),
        aside: match.outcome ? next?.buttons : [watching, bannerClocks(shown, entries)],
        prompts: [offers.prompts(names), next?.prompt],
      }),
      stage.element,
      players(
        shown,
        match.seats.map((one, at) => bank(match, at, entries) ?? countdown(one.deadline)),
      ),
      html(
        "footer",
        { class: "row" },
        offers.buttons(),
        seat !== null && receiptsButton(client, match.matchId),
        html("button", settings, say("Settings", "設定")),
      ),
      story.element,
    ];
  }

  /** Ratings follow an ending by a moment. */
  const ratingRefresh = keepFresh(async () => {
    const { matchId, outcome, ladder } = sitting.match;
    if (!outcome?.rated || sitting.seat === null) return;
    [rating] = (
      await ask(client, `/v1/players/me/ratings/${game.id}`, { matchId, ladder })
    ).changes;
    if (rating) ratingRefresh.stop();
    drawAround();
  }, RATING_REFRESH_MS);

  stage.onSending = drawAround;
  sitting.onChange(draw);
  draw();
  setTimeout(() => keepFresh(() => sitting.refreshNames(), NAMES_REFRESH_MS), 0);
  setInterval(() => {
    if (offers.absent.join() !== absentShown) drawAround();
    tick(root, sitting.time.now());
  }, TICK_MS);
  return { sitting, draw: drawAround };
}

/**
 * The banks of two players, or else the time of the seat that the reader cares about.
 * @param {Shown} shown
 * @param {import("../contract.js").Entry[]} entries
 */
function bannerClocks({ match, names, seat }, entries) {
  const { seats, toAct, clock } = match;
  const waited = seat !== null && toAct.includes(seat) ? seat : toAct[0];
  if (!clock?.bankSeconds || seats.length !== 2) return countdown(seats[waited]?.deadline);
  const near = seat ?? 0;
  const lines = [1 - near, near].map((at) =>
    html(
      "span",
      { class: toAct.includes(at) ? "acting" : "" },
      html("bdi", {}, at === seat ? say("You", "あなた") : names[at]),
      // A limit on each move may come before the bank's end.
      countdown(seats[at].deadline) ?? bank(match, at, entries),
    ),
  );
  return html("span", { key: "banks", class: "kifu-banks" }, lines);
}

/** @param {import("../client.js").RatingChange} change */
function ratingLine(change) {
  if (change.voided)
    return say("The host has voided this result.", "この結果は運営により無効になりました。");
  const figures = `${ratingWords(change.ratingAfter)} (${changeWords(change)})`;
  return html(
    "span",
    { class: "rating" },
    say("Your rating: ", "レート："),
    html("b", {}, figures),
    Math.min(change.ratingBefore, change.ratingAfter) <= 0 && html("small", {}, RATING_SCALE),
  );
}

/**
 * In place of a table that can no longer be followed.
 * @param {Sitting} sitting
 */
function stopped({ failure: error, client, match }) {
  if (isAlarm(error)) return alarm(error, client, match.matchId);
  const reload = html("button", { onclick: () => location.reload() }, say("Reload", "再読み込み"));
  return failure(error, reload, receiptsButton(client, match.matchId));
}

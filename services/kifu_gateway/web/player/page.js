// The page at /player?id=ID: a player's results, ratings and matches. Without `id`, the visitor's.

import { html, redraw } from "../kit.js";
import { Listing } from "../lobby/listing.js";
import { fetchRows, matchList } from "../lobby/match-rows.js";
import { asked } from "../shell/addresses.js";
import { lobbyLink, openPage } from "../shell/frame.js";
import { ask, keepFresh } from "../shell/fresh.js";
import { language, read, say } from "../shell/language.js";
import { changeWords, placeWords, RATING_SCALE, ratingWords, seatOf } from "../shell/matches.js";
import { failure, nothing } from "../shell/notices.js";
import { isRefusal } from "../shell/refusals.js";
import { client, visitor } from "../shell/visitor.js";
import { avatar } from "../table/panels.js";
import { ratingChart } from "./chart.js";

/** @import { Game, MatchSummary, RatingChange } from "../client.js" */

/**
 * A player's results in one game.
 * @typedef {object} Results
 * @property {Game} game
 * @property {number} won
 * @property {number} drawn
 * @property {number} lost
 * @property {{rating: number}} [standing]
 * @property {RatingChange[]} changes Oldest first.
 */

const REFRESH_MS = 15_000;
const CHARTED_MATCHES = 200;

openPage(async (main) => {
  const playerId = asked("id") || visitor.playerId;
  const none = say("No matches yet.", "まだ対局がありません。");
  if (!playerId) return redraw(main, nothing(none, html("br"), lobbyLink()));
  const path = `/v1/players/${encodeURIComponent(playerId)}`;
  let [player, { games }] = await Promise.all([
    client.request("GET", path),
    client.request("GET", "/v1/games"),
  ]);
  /** @type {Results[]} */
  let results = [];
  /** @type {unknown} */
  let erased;
  const matches = new Listing(10, (size) => fetchRows(games, [{ player: playerId }], size), draw);

  function draw() {
    if (erased) {
      document.title = "Kifu";
      return redraw(main, failure(erased, lobbyLink()));
    }
    const name = player.name || say("No name", "名前なし");
    const since =
      player.createdAt &&
      new Date(player.createdAt).toLocaleDateString(language, { dateStyle: "long" });
    const changes = results.flatMap((one) => one.changes);
    document.title = `${name} · Kifu`;
    redraw(
      main,
      html(
        "header",
        { class: "profile" },
        avatar(null, name),
        html("h1", {}, html("bdi", {}, name)),
        since && html("p", { class: "soft" }, say(`Playing since ${since}`, `${since}から参加`)),
      ),
      html("div", { class: "games" }, results.map(resultsCard)),
      html(
        "section",
        { class: "played" },
        html("h2", {}, say("Matches", "対局")),
        html(
          "div",
          { class: "card" },
          matches.shown(none, (rows) =>
            matchList(rows, (match) => resultOf(match, player.playerId, changes)),
          ),
        ),
      ),
    );
  }

  main.className = "kifu-lobby kifu-player";
  draw();
  keepFresh(async () => {
    try {
      [player, results] = await Promise.all([ask(client, path), fetchResults(path, games)]);
    } catch (error) {
      if (isRefusal(error, "no_such_player")) erased = error;
    }
    draw();
  }, REFRESH_MS);
});

/**
 * @param {string} path The player's.
 * @param {Game[]} games
 * @returns {Promise<Results[]>}
 */
async function fetchResults(path, games) {
  /** @type {{games: (Omit<Results, "game"> & {game: string})[]}} */
  const statistics = await ask(client, `${path}/statistics`);
  const played = games.flatMap((game) => {
    const counts = statistics.games.find((one) => one.game === game.id);
    return counts ? { ...counts, game } : [];
  });
  return Promise.all(
    played.map(async (results) => {
      const query = { pageSize: CHARTED_MATCHES };
      const page =
        results.standing && (await ask(client, `${path}/ratings/${results.game.id}`, query));
      return { ...results, changes: page?.changes.reverse() ?? [] };
    }),
  );
}

/** @param {Results} results */
function resultsCard({ game, won, drawn, lost, standing, changes }) {
  const figures = [
    [say("Rating", "レート"), standing ? ratingWords(standing.rating) : "–"],
    [say("Won", "勝ち"), won],
    [say("Drawn", "引き分け"), drawn],
    [say("Lost", "負け"), lost],
  ];
  const unrated = say(
    "A rating comes with the first rated match against people.",
    "人とのレート戦を終えると、レートがつきます。",
  );
  return html(
    "article",
    { key: game.id, class: "results card", "aria-label": read(game.titles) },
    html("h2", {}, read(game.titles)),
    html(
      "dl",
      {},
      figures.map(([name, figure]) =>
        html("div", {}, html("dt", {}, name), html("dd", {}, figure)),
      ),
    ),
    changes.length > 0 && ratingChart(changes),
    html("p", { class: "soft" }, changes.length > 0 ? RATING_SCALE : unrated),
  );
}

/**
 * How an ended match went for this player.
 * @param {MatchSummary} match
 * @param {string} playerId
 * @param {RatingChange[]} changes
 */
function resultOf(match, playerId, changes) {
  const { outcome, seats, matchId, voided } = match;
  const seat = seatOf(match, playerId);
  if (!outcome || outcome.kind === "KIND_NO_RESULT") return undefined;
  const won = seat !== null && outcome.winners.includes(seat);
  const place =
    seat !== null && seats.length > 2 && outcome.kind === "KIND_WIN" && outcome.places?.[seat];
  const word =
    (voided && say("Voided", "無効")) ||
    (won && say("Won", "勝ち")) ||
    (outcome.kind === "KIND_DRAW" && say("Drawn", "引き分け")) ||
    (place ? placeWords(place) : say("Lost", "負け"));
  const change = !voided && changes.find((one) => one.matchId === matchId);
  const props = { key: "result", class: won && !voided ? "result won" : "result" };
  return html("span", props, word, change && html("small", {}, changeWords(change)));
}

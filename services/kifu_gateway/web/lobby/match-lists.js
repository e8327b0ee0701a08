// The lobby's lists of matches.

import { html, redraw } from "../kit.js";
import { cover } from "../shell/games.js";
import { ago, read, say } from "../shell/language.js";
import { addressOf, namesOf, seatOf, termsOf, verdictOf } from "../shell/matches.js";
import { client, visitor } from "../shell/visitor.js";
import { ask, Listing } from "./listing.js";

/** @import { Game, MatchSummary } from "../messages.js" */
/** @typedef {{match: MatchSummary, game: Game, names: string[]}} Row */

const TABS = [
  {
    title: say("Open and live", "募集中・対局中"),
    queries: [{ status: "STATUS_OPEN" }, { status: "STATUS_PLAYING" }],
    empty: say(
      "The tables are quiet. Start a match above.",
      "いまは静かです。上から対局を始めましょう。",
    ),
  },
  {
    title: say("Finished", "終局"),
    queries: [{ status: "STATUS_ENDED" }],
    empty: say("No match has ended yet.", "終わった対局はまだありません。"),
  },
  {
    title: say("My matches", "自分の対局"),
    queries: [{ player: "me" }],
    empty: say("Your matches will be kept here.", "あなたの対局がここに並びます。"),
  },
];

/** @param {Game[]} games */
export function matchLists(games) {
  const element = html("section", { key: "matches", class: "matches" });
  let tab = TABS[0];
  const listing = new Listing(8, (size) => fetchRows(games, tab.queries, size), draw);
  function draw() {
    const tabs = TABS.map((one) => {
      const onclick = () => {
        tab = one;
        listing.restart();
      };
      return html("button", { "aria-pressed": one === tab, onclick }, one.title);
    });
    redraw(
      element,
      html(
        "header",
        {},
        html("h2", {}, say("Tables", "対局")),
        html("div", { class: "tabs" }, tabs),
      ),
      html("div", { class: "card" }, listing.shown(tab.empty, list)),
    );
  }
  listing.restart();
  return element;
}

/**
 * The visitor's matches in play, above all else. Nothing, if there are none.
 * @param {Game[]} games
 */
export function unfinished(games) {
  const title = say("Carry on", "対局の続き");
  const element = html("section", {
    key: "unfinished",
    class: "unfinished card",
    "aria-label": title,
  });
  const queries = [{ player: "me", status: "STATUS_PLAYING" }];
  const listing = new Listing(3, (size) => fetchRows(games, queries, size), draw);
  function draw() {
    element.hidden = typeof listing.state === "string" || listing.state.rows.length === 0;
    redraw(element, listing.shown("", list));
  }
  listing.restart();
  return element;
}

/**
 * @param {Game[]} games
 * @param {{status?: string, player?: string}[]} queries
 * @param {number} pageSize
 * @returns {Promise<{rows: Row[], more: boolean}>}
 */
async function fetchRows(games, queries, pageSize) {
  const possible = queries.filter(({ player }) => !player || visitor.playerId);
  /** @type {{matches: MatchSummary[], names: Record<string, string>, nextPageToken: string}[]} */
  const pages = await Promise.all(
    possible.map((query) => ask("/v1/matches", { ...query, pageSize })),
  );
  const rows = pages.flatMap(({ matches, names }) =>
    matches.flatMap((match) => {
      const game = games.find(({ id }) => id === match.game);
      const seated = match.seats.some((seat) => seat.playerId || seat.reservedFor);
      const known = new Map(Object.entries(names));
      return game && seated ? { match, game, names: namesOf(match.seats, known) } : [];
    }),
  );
  return { rows, more: pages.some((page) => page.nextPageToken) };
}

/** @param {Row[]} rows */
function list(rows) {
  return html("ul", { class: "match-list" }, rows.map(item));
}

/** @param {Row} row */
function item({ match, game, names }) {
  const seat = seatOf(match, visitor.playerId);
  const { state, action, urgent } = standing(match, names, seat);
  const when = ago(client.now() - Date.parse(match.endedAt ?? match.createdAt));
  const who = names.filter(Boolean).map((name) => html("bdi", {}, name));
  return html(
    "li",
    { key: match.matchId },
    html(
      "a",
      { href: addressOf(match.outcome ? "replay" : "table", match) },
      cover(game),
      html(
        "span",
        { class: "about" },
        html("span", { class: "names" }, html("strong", {}, read(game.titles)), who),
        html("span", { class: "soft" }, [state, ...termsOf(match), when].join(" · ")),
      ),
      html("span", { class: urgent ? "button primary" : "button" }, action),
    ),
  );
}

/**
 * @param {MatchSummary} match
 * @param {string[]} names
 * @param {number | null} seat
 */
function standing({ status, outcome, seats, toAct }, names, seat) {
  if (outcome) return { state: verdictOf(outcome, names, seat), action: say("Replay", "再生") };
  const back = seat !== null && say("Return", "戻る");
  if (status === "STATUS_OPEN") {
    const free = seats.filter((one) => !one.playerId);
    const mine = !back && free.some((one) => ["", visitor.playerId].includes(one.reservedFor));
    return {
      state: say(`Waiting for ${free.length} more`, `あと${free.length}人`),
      action: back || (mine ? say("Join", "参加") : say("Watch", "観戦")),
      urgent: mine,
    };
  }
  const urgent = seat !== null && toAct.includes(seat);
  const action = urgent ? say("Your turn", "あなたの番") : back || say("Watch", "観戦");
  return { state: say("In play", "対局中"), action, urgent };
}

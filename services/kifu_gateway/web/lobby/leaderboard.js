// Each game's best rated players.

import { html, redraw } from "../kit.js";
import { playerAddress } from "../shell/addresses.js";
import { ask } from "../shell/fresh.js";
import { read, say } from "../shell/language.js";
import { ratingWords } from "../shell/matches.js";
import { client, visitor } from "../shell/visitor.js";
import { Listing } from "./listing.js";

/** @typedef {{playerId: string, name: string, rating: number, played: number, won: number}} Standing */

/** @param {import("../client.js").Game[]} games */
export function leaderboard(games) {
  const element = html("section", { key: "leaders", class: "leaders" });
  const choice = html(
    "select",
    {
      key: "game",
      "aria-label": say("The leaderboard's game", "ランキングのゲーム"),
      onchange: () => listing.restart(),
    },
    games.map(({ id, titles }) => html("option", { value: id }, read(titles))),
  );
  const body = html("div", { class: "card" });
  const empty = say(
    "Nobody has a rating yet. Finish a rated match against a person to be the first.",
    "まだレートのある人はいません。人とのレート戦を終えると載ります。",
  );
  /** @type {Listing<Standing>} */
  const listing = new Listing(
    10,
    async (pageSize) => {
      const page = await ask(client, `/v1/leaderboards/${choice.value}`, { pageSize });
      return { rows: page.standings, more: Boolean(page.nextPageToken) };
    },
    () => redraw(body, listing.shown(empty, table)),
  );
  element.append(
    html("header", {}, html("h2", {}, say("Leaderboard", "ランキング")), choice),
    body,
  );
  redraw(body, listing.shown(empty, table));
  return element;
}

/** @param {Standing[]} standings */
function table(standings) {
  const heads = say(["#", "Player", "Won", "Rating"], ["#", "プレイヤー", "勝ち", "レート"]);
  const rows = standings.map(({ playerId, name, rating, played, won }, place) =>
    html(
      "tr",
      { "aria-current": playerId === visitor.playerId },
      html("td", {}, place + 1),
      html(
        "th",
        { scope: "row" },
        html(
          "a",
          { href: playerAddress(playerId) },
          html("bdi", {}, name || say("No name", "名前なし")),
        ),
      ),
      html("td", {}, `${won} / ${played}`),
      html("td", {}, ratingWords(rating)),
    ),
  );
  const head = html(
    "tr",
    {},
    heads.map((text) => html("th", { scope: "col" }, text)),
  );
  return html("table", {}, html("thead", {}, head), html("tbody", {}, rows));
}

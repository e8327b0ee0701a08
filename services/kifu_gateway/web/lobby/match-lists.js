// The lobby's lists of matches.

import { html, redraw } from "../kit.js";
import { say } from "../shell/language.js";
import { Listing } from "./listing.js";
import { fetchRows, matchList } from "./match-rows.js";

/** @import { Game } from "../client.js" */

/** All of them, since the one in which it is the visitor's turn may be the oldest. */
const UNFINISHED = ["STATUS_PLAYING", "STATUS_OPEN"].map((status) => ({
  player: "me",
  status,
  pageSize: 100,
}));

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
    queries: [...UNFINISHED, { player: "me", status: "STATUS_ENDED" }],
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
      html("div", { class: "card" }, listing.shown(tab.empty, matchList)),
    );
  }
  draw();
  return element;
}

/**
 * The visitor's unfinished matches, above all else. Nothing, if there are none.
 * @param {Game[]} games
 */
export function unfinished(games) {
  const title = say("Carry on", "対局の続き");
  const element = html("section", {
    key: "unfinished",
    class: "unfinished card",
    "aria-label": title,
  });
  const listing = new Listing(
    3,
    async (size) => {
      const { rows } = await fetchRows(games, UNFINISHED, size);
      return { rows: rows.slice(0, size), more: rows.length > size };
    },
    draw,
  );
  function draw() {
    element.hidden = !listing.page?.rows.length;
    redraw(element, listing.shown("", matchList));
  }
  draw();
  return element;
}

// The page at /. With `find=GAME`, it goes on with a search whose partner didn't come.

import { html, redraw } from "../kit.js";
import { address, asked, forget } from "../shell/addresses.js";
import { openPage } from "../shell/frame.js";
import { say } from "../shell/language.js";
import { nothing } from "../shell/notices.js";
import { client, visitor } from "../shell/visitor.js";
import { openFinder } from "./finding.js";
import { gameCard } from "./game-card.js";
import { leaderboard } from "./leaderboard.js";
import { matchLists, unfinished } from "./match-lists.js";

openPage(async (main) => {
  /** @type {{games: import("../client.js").Game[]}} */
  const { games } = await client.request("GET", "/v1/games");
  document.title = say("Kifu: tabletop games", "Kifu：テーブルゲーム");
  main.className = "kifu-lobby";
  redraw(
    main,
    html(
      "header",
      { class: "welcome" },
      html("h1", {}, say("Pull up a chair.", "一局、いかがですか。")),
      html(
        "p",
        {},
        say(
          "Play a bot, a friend or a stranger, with no sign-up. Every match leaves a kifu: a record to replay and to verify.",
          "登録は不要。ボットとも、友だちとも、初めての相手とも。どの対局も棋譜に残り、あとから再生・検証できます。",
        ),
      ),
    ),
    games.length === 0
      ? nothing(say("No game is installed here yet.", "まだゲームがありません。"))
      : [
          unfinished(games),
          html(
            "section",
            { class: "games", "aria-label": say("Games", "ゲーム") },
            games.map(gameCard),
          ),
          html("div", { class: "club" }, matchLists(games), leaderboard(games)),
        ],
    html(
      "footer",
      { class: "soft" },
      say("Each game stays its makers' own. ", "各ゲームの権利は、それぞれの作者にあります。"),
      html("a", { href: address("/api") }, say("The API, for programmers", "開発者向け API")),
    ),
  );
  const sought = games.find(({ id }) => id === asked("find"));
  forget("find");
  if (sought && visitor.playerId) openFinder(sought, true);
  // The next page is a table, whose scripts are then in the browser's cache.
  import("../table/view.js").catch(() => {});
});

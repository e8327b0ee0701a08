// A game in the lobby, with every way to start a match of it.

import { html } from "../kit.js";
import { acting } from "../shell/acting.js";
import { cover, LEVELS, prefetchTable, rulesButton, usualLevel } from "../shell/games.js";
import { read, say } from "../shell/language.js";
import { openFinder } from "./finding.js";
import { inviteFriend, openNewMatch, playBots } from "./starting.js";

/** @param {import("../client.js").Game} game */
export function gameCard(game) {
  const { minSeats, maxSeats, titles } = game;
  const seats = minSeats === maxSeats ? minSeats : `${minSeats}${say("–", "〜")}${maxSeats}`;
  const other = say(titles?.ja, titles?.en);
  const level = html(
    "select",
    { "aria-label": say("The bot's level", "ボットの強さ"), value: usualLevel(game) },
    game.levels.map((value) => html("option", { value }, LEVELS[value])),
  );
  const bots = {
    class: "primary",
    onclick: acting(() => playBots(game, level.value), { leaves: true }),
  };
  const company = maxSeats > 1;
  const card = html(
    "article",
    { class: "game", "aria-label": read(titles) },
    cover(game),
    html(
      "header",
      {},
      html("h2", {}, read(titles)),
      other !== read(titles) && html("span", { class: "other", lang: say("ja", "en") }, other),
      html(
        "span",
        { class: "kifu-tag" },
        say(`${seats} player${company ? "s" : ""}`, `${seats}人`),
      ),
    ),
    html("p", {}, read(game.summary)),
    html(
      "div",
      { class: "ways" },
      html("button", bots, company ? say("Play a bot", "ボットと遊ぶ") : say("Play", "遊ぶ")),
      company && game.levels.length > 1 && level,
    ),
    company &&
      html(
        "div",
        { class: "ways" },
        html(
          "button",
          { onclick: acting(() => inviteFriend(game), { leaves: true }) },
          say("Invite a friend", "友だちを招待"),
        ),
        html("button", { onclick: () => openFinder(game) }, say("Find me a game", "相手を探す")),
      ),
    html(
      "footer",
      {},
      rulesButton(game),
      html(
        "button",
        { class: "quiet", onclick: acting(() => openNewMatch(game)) },
        say("New match…", "対局を作る…"),
      ),
    ),
  );
  // On a slow link, the board comes while the reader makes up their mind.
  card.addEventListener("pointerenter", () => prefetchTable(game), { once: true });
  return card;
}

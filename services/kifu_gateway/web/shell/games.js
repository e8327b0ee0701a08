// A game as the server describes it: its files, its rules, and its bots.

import { html } from "../kit.js";
import { openDialog } from "./dialog.js";
import { read, say } from "./language.js";
import { notify } from "./notices.js";

/** @import { Game } from "../client.js" */

/** @type {Record<string, string>} */
export const LEVELS = {
  LEVEL_RANDOM: say("Random", "ランダム"),
  LEVEL_CASUAL: say("Casual", "ふつう"),
  LEVEL_STRONG: say("Strong", "つよい"),
};

/** @type {Map<string, Promise<import("../contract.js").BoardScript | null>>} */
const scripts = new Map();

/** @param {Game} game */
export function usualLevel(game) {
  return game.levels.includes("LEVEL_CASUAL")
    ? "LEVEL_CASUAL"
    : (game.levels.at(-1) ?? "LEVEL_RANDOM");
}

/** @param {Game} game */
export function usualSeatCount(game) {
  return Math.min(Math.max(2, game.minSeats), game.maxSeats);
}

/**
 * The game's board script, once its style sheet has loaded too. Null if it has none that loads.
 * @param {Game} game
 */
export function boardScript(game) {
  const script = scripts.get(game.id) ?? load(game);
  scripts.set(game.id, script);
  return script;
}

/**
 * Puts the board and the table's page in the browser's cache.
 * An import would do, but one that fails can't be tried again.
 * @param {Game} game
 */
export function prefetchTable({ id, assets }) {
  const board = assets.filter((name) => /\.(js|css)$/.test(name));
  const paths = board.map((name) => `/games/${id}/${name}`);
  for (const path of [...paths, "/static/table/page.js", "/static/table/rematch.js"]) {
    fetch(import.meta.resolve(path), { priority: "low" })
      .then((answer) => answer.blob())
      .catch(() => {});
  }
}

/** @param {Game} game */
async function load({ id, assets }) {
  if (!assets.includes("board.js")) return null;
  const styled = new Promise((done) => {
    const link = {
      rel: "stylesheet",
      href: import.meta.resolve(`/games/${id}/board.css`),
      onload: done,
      onerror: done,
    };
    if (assets.includes("board.css")) document.head.append(html("link", link));
    else done(null);
  });
  try {
    return (await Promise.all([import(`/games/${id}/board.js`), styled]))[0];
  } catch (error) {
    reportError(error);
    notify(
      say(
        "This game's board didn't load, so a plain one is used. Reload the page to try again.",
        "このゲームの盤面を読み込めなかったため、簡易表示にします。再読み込みすると、もう一度試します。",
      ),
    );
    return null;
  }
}

/** @param {Game} game */
export function cover({ id, assets }) {
  const path = assets.includes("cover.svg") ? `/games/${id}/cover.svg` : "/static/art/cover.svg";
  return html("img", {
    class: "kifu-cover",
    src: import.meta.resolve(path),
    alt: "",
    width: 640,
    height: 400,
  });
}

/** @param {Game} game */
export function rulesButton(game) {
  const label = say("How to play", "遊び方");
  const paragraphs = (read(game.howToPlay) || read(game.summary)).split("\n\n");
  const open = () =>
    openDialog(
      `${read(game.titles)}${say(": how to play", "の遊び方")}`,
      html(
        "div",
        { class: "kifu-prose", tabindex: -1, autofocus: true },
        paragraphs.map((text) => html("p", {}, text)),
        html("p", { class: "soft" }, read(game.credit)),
      ),
    );
  return paragraphs[0] && html("button", { key: "rules", class: "quiet", onclick: open }, label);
}

// The ways to open a match.

import { matchPath } from "../client.js";
import { html } from "../kit.js";
import { field, openForm } from "../shell/dialog.js";
import { boardScript, usualSeatCount } from "../shell/games.js";
import { duration, language, read, say } from "../shell/language.js";
import { addressOf } from "../shell/matches.js";
import { client, signIn } from "../shell/visitor.js";

/** @import { Setup, Terms } from "../contract.js" */
/** @import { Game } from "../messages.js" */

const CLOCK_SECONDS = [15, 30, 60, 180, 600, 3600, 86_400, 259_200];

/**
 * @param {Game} game
 * @param {string} level
 */
export async function playBots(game, level) {
  const terms = (await boardScript(game))?.againstBots;
  const match = await open(game, { seatCount: usualSeatCount(game), ...terms });
  for (const [seat, { playerId }] of match.seats.entries()) {
    if (!playerId) await client.command(matchPath(match.matchId, "bots"), { seat, level });
  }
  location.assign(addressOf("table", match));
}

/** @param {Game} game */
export async function inviteFriend(game) {
  const match = await open(game, { seatCount: usualSeatCount(game), private: true });
  location.assign(addressOf("table", match));
}

/** @param {Game} game */
export async function openNewMatch(game) {
  const fields = html("div", { class: "setup" });
  const setup =
    (await boardScript(game))?.setup?.(fields, { language }) ?? plainSetup(fields, game);
  const clock = html(
    "select",
    {},
    html("option", { value: "0" }, say("No clock", "なし")),
    CLOCK_SECONDS.map((seconds) => html("option", { value: `${seconds}` }, duration(seconds))),
  );
  const [rated, hidden] = [
    html("input", { type: "checkbox" }),
    html("input", { type: "checkbox" }),
  ];
  async function submit() {
    const { options, seatCount, seat } = await setup.read();
    const chosen = {
      clock: { moveSeconds: Number(clock.value) },
      rated: rated.checked,
      private: hidden.checked,
    };
    location.assign(addressOf("table", await open(game, { options, seatCount, seat, ...chosen })));
  }
  openForm(
    {
      title: say(`A new match of ${read(game.titles)}`, `${read(game.titles)}の対局を作る`),
      action: say("Open the table", "卓を開く"),
      submit,
    },
    fields,
    field(say("Time for each move", "1手の持ち時間"), clock),
    tickBox(
      rated,
      say("Rated", "レート戦"),
      say(
        "Counts for the leaderboard, if no bot plays",
        "ボットがいなければランキングに反映されます",
      ),
    ),
    tickBox(
      hidden,
      say("Private", "非公開"),
      say("Only those with the link can see or join it", "リンクを知る人だけが観戦・参加できます"),
    ),
  );
}

/**
 * Creates a match and sits down at it.
 * @param {Game} game
 * @param {Terms & Record<string, unknown>} terms
 */
async function open(game, { seat, ...terms }) {
  await signIn();
  const { matchId, inviteCode } = await client.create(game.id, terms);
  return client.join(matchId, { seat, inviteCode });
}

/**
 * For a game that has no form of its own.
 * @param {HTMLElement} root
 * @param {Game} game
 * @returns {Setup}
 */
function plainSetup(root, game) {
  const { minSeats: min, maxSeats: max } = game;
  const seats = html("input", {
    type: "number",
    min,
    max,
    required: true,
    value: usualSeatCount(game),
  });
  const options = html("textarea", { rows: 3, spellcheck: "false", placeholder: "{}" });
  if (min < max) root.append(field(say("Seats", "人数"), seats));
  root.append(
    html(
      "details",
      {},
      html("summary", {}, say("The game's options", "ゲームの設定")),
      field(say("Options in JSON", "設定（JSON）"), options),
    ),
  );
  return {
    read() {
      try {
        return {
          seatCount: seats.valueAsNumber,
          options: JSON.parse(options.value.trim() || "{}"),
        };
      } catch (error) {
        throw new Error(
          `${say("The options are not JSON.", "設定が JSON になっていません。")} ${error}`,
        );
      }
    },
  };
}

/**
 * @param {HTMLInputElement} box
 * @param {string} label
 * @param {string} meaning
 */
function tickBox(box, label, meaning) {
  const words = html("span", {}, label, " ", html("span", { class: "soft" }, meaning));
  return html("label", { class: "kifu-tick" }, box, words);
}

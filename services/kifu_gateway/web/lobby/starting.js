// The ways to open a match.

import { matchPath } from "../client.js";
import { html } from "../kit.js";
import { go } from "../shell/acting.js";
import { addressOf } from "../shell/addresses.js";
import { field, openForm, tickBox } from "../shell/dialog.js";
import { boardScript, usualSeatCount } from "../shell/games.js";
import { language, read, say } from "../shell/language.js";
import { takeSeat } from "../shell/receipts.js";
import { isRefusal } from "../shell/refusals.js";
import { client, signIn } from "../shell/visitor.js";
import { clockMenu } from "./time-controls.js";

/** @import { Setup, Terms } from "../contract.js" */
/** @import { Game } from "../client.js" */

/**
 * @param {Game} game
 * @param {string} level
 */
export async function playBots(game, level) {
  const [script] = await Promise.all([boardScript(game), signIn()]);
  const terms = { seatCount: usualSeatCount(game), ...script?.againstBots };
  const match = await open(game, terms);
  const path = matchPath(match.matchId, "bots");
  await Promise.all(match.seats.slice(1).map(() => client.command(path, { level })));
  await go(addressOf("table", match));
}

/** @param {Game} game */
export async function inviteFriend(game) {
  const match = await open(game, { seatCount: usualSeatCount(game), private: true });
  await go(addressOf("table", match));
}

/** @param {Game} game */
export async function openNewMatch(game) {
  const fields = html("div", { class: "setup" });
  const setup =
    (await boardScript(game))?.setup?.(fields, { language }) ?? plainSetup(fields, game);
  const clock = clockMenu();
  const [rated, hidden] = [
    html("input", { type: "checkbox" }),
    html("input", { type: "checkbox" }),
  ];
  async function submit() {
    const { options, seatCount, seat } = await setup.read();
    const chosen = {
      clock: JSON.parse(clock.value),
      rated: rated.checked,
      private: hidden.checked,
    };
    const match = await open(game, { options, seatCount, seat, ...chosen }).catch((error) => {
      const worded = isRefusal(error, "bad_options") && setup.explain?.(error.message);
      throw worded ? new Error(worded) : error;
    });
    await go(addressOf("table", match));
  }
  openForm(
    {
      title: say(`A new match of ${read(game.titles)}`, `${read(game.titles)}の対局を作る`),
      action: say("Open the table", "卓を開く"),
      submit,
      leaves: true,
    },
    fields,
    field(say("Clock", "持ち時間"), clock),
    tickBox(
      rated,
      say("Rated", "レート戦"),
      say(
        "Counts for the leaderboard, if no bot plays and the game is the usual one",
        "ボットがおらず、通常の設定ならランキングに反映されます",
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
 * Creates a match and sits down at it. Gives the match as it was created.
 * @param {Game} game
 * @param {Terms & Record<string, unknown>} terms
 */
async function open(game, { seat, ...terms }) {
  await signIn();
  const match = await client.create(game.id, terms);
  await takeSeat(client, match.matchId, { seat, inviteCode: match.inviteCode });
  return match;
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
      } catch {
        throw new Error(
          say(
            'The options are not JSON, which looks like {"name": 1}.',
            '設定が JSON になっていません。{"name": 1} の形で書いてください。',
          ),
        );
      }
    },
  };
}

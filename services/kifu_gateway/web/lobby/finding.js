// "Find me a game": waits to be paired, for as long as its dialog is open.

import { html, redraw } from "../kit.js";
import { openDialog } from "../shell/dialog.js";
import { read, say } from "../shell/language.js";
import { addressOf } from "../shell/matches.js";
import { loading, nothing } from "../shell/notices.js";
import { explain } from "../shell/refusals.js";
import { client, signIn } from "../shell/visitor.js";

const WAIT_SECONDS = 25;
// Whoever is paired is at the screen now, and must not be kept by one who has walked away.
const MOVE_SECONDS = 180;

/** @param {import("../messages.js").Game} game */
export async function openFinder(game) {
  const terms = say("A rated match, with 3 minutes for each move.", "レート戦、1手3分です。");
  const status = html(
    "div",
    {},
    loading(say("Looking for a player near your rating…", "実力の近い相手を探しています…")),
  );
  const stop = html(
    "button",
    { onclick: () => dialog.close() },
    say("Stop looking", "探すのをやめる"),
  );
  const dialog = openDialog(
    read(game.titles),
    html("p", { class: "soft" }, terms),
    status,
    html("div", { class: "row actions" }, stop),
  );
  const closed = new AbortController();
  dialog.addEventListener("close", () => closed.abort());
  try {
    const matchId = await pair(game.id, closed.signal);
    if (matchId) {
      dialog.close();
      return location.assign(addressOf("table", { matchId }));
    }
    redraw(
      status,
      nothing(
        say(
          "Nobody came this time. A bot is always free.",
          "相手が見つかりませんでした。ボットならいつでも遊べます。",
        ),
      ),
    );
  } catch (error) {
    redraw(status, html("p", { class: "kifu-problem", role: "alert" }, explain(error).text));
  }
  redraw(stop, say("Back to the lobby", "ロビーに戻る"));
}

/**
 * @param {string} game
 * @param {AbortSignal} signal
 * @returns {Promise<string>} The match, or nothing.
 */
async function pair(game, signal) {
  await signIn();
  let request = await client.command("/v1/match-requests", {
    game,
    clock: { moveSeconds: MOVE_SECONDS },
  });
  const path = `/v1/match-requests/${encodeURIComponent(request.requestId)}`;
  const headers = { Authorization: `Bearer ${client.token}` };
  const withdraw = () => fetch(path, { method: "DELETE", headers, keepalive: true });
  addEventListener("pagehide", withdraw);
  try {
    while (request.state === "STATE_WAITING") {
      request = await client.request("GET", path, { wait: WAIT_SECONDS }, { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    // It may have been paired just now, and then somebody is waiting.
    request = await client.request("DELETE", path);
  } finally {
    removeEventListener("pagehide", withdraw);
  }
  return request.matchId;
}

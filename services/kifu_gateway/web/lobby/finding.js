// "Find me a game": looks for a partner for as long as its dialog is open.

import { matchPath } from "../client.js";
import { html, redraw } from "../kit.js";
import { go } from "../shell/acting.js";
import { address } from "../shell/addresses.js";
import { field, openDialog } from "../shell/dialog.js";
import { refreshAll } from "../shell/fresh.js";
import { read, say } from "../shell/language.js";
import { clockWords } from "../shell/matches.js";
import { loading, nothing } from "../shell/notices.js";
import { takeSeat } from "../shell/receipts.js";
import { explain, isRefusal } from "../shell/refusals.js";
import { prefer, preference } from "../shell/storage.js";
import { client, signIn } from "../shell/visitor.js";
import { SEARCH_CLOCKS } from "./time-controls.js";

const WAIT_SECONDS = 25;
/** A search begins when the one before it is withdrawn, so that nobody is paired twice. */
let searches = Promise.resolve();

/**
 * @param {import("../client.js").Game} game
 * @param {boolean} [deserted] Whether the last partner didn't come.
 */
export function openFinder(game, deserted = false) {
  const clock = html(
    "select",
    { onchange: start },
    SEARCH_CLOCKS.map((one, at) =>
      html("option", { value: at, selected: `${at}` === preference("search") }, clockWords(one)),
    ),
  );
  const status = html("div");
  const stop = html("button", { onclick: () => dialog.close() });
  const dialog = openDialog(
    read(game.titles),
    field(say("A rated match, with this clock", "レート戦の持ち時間"), clock),
    status,
    html("div", { class: "row actions" }, stop),
  );
  let search = new AbortController();
  dialog.addEventListener("close", () => search.abort());
  start();

  function start() {
    search.abort();
    search = new AbortController();
    const [{ signal }, terms] = [
      search,
      { game: game.id, clock: SEARCH_CLOCKS[clock.selectedIndex] },
    ];
    prefer("search", clock.value);
    showLooking();
    redraw(stop, say("Stop looking", "探すのをやめる"));
    searches = searches.then(() =>
      look(terms, signal).catch((error) => {
        if (signal.aborted) return;
        end(html("p", { class: "kifu-problem", role: "alert" }, explain(error).text));
      }),
    );
  }

  /**
   * @param {Record<string, unknown>} terms
   * @param {AbortSignal} signal
   */
  async function look(terms, signal) {
    while (!signal.aborted) {
      const matchId = await pair(terms, signal);
      if (!matchId) {
        const words = say(
          "Nobody came this time. A bot is always free.",
          "相手が見つかりませんでした。ボットならいつでも遊べます。",
        );
        if (!signal.aborted) end(nothing(words));
        return;
      }
      if (signal.aborted) return decline(matchId);
      // From here on the seat is being taken, and it is too late to stop.
      stop.disabled = clock.disabled = true;
      redraw(
        status,
        loading(say("Found a partner. Taking your seat…", "相手が見つかりました。着席しています…")),
      );
      try {
        await takeSeat(client, matchId);
        go(address("/table", { match: matchId, found: "1" })).then(() => dialog.close());
        return;
      } catch (error) {
        stop.disabled = clock.disabled = false;
        if (!isRefusal(error, "match_over")) throw error;
        deserted = true;
        showLooking();
      }
    }
  }

  function showLooking() {
    const words = deserted
      ? say(
          "Your partner didn't come. Looking for another…",
          "相手が来なかったため、別の相手を探しています…",
        )
      : say("Looking for a player near your rating…", "実力の近い相手を探しています…");
    redraw(status, loading(words));
  }

  /** @param {import("../kit.js").Child} why */
  function end(why) {
    redraw(status, why);
    redraw(stop, say("Back to the lobby", "ロビーに戻る"));
  }
}

/**
 * Waits to be paired. A request that is stopped is withdrawn as soon as the server can be reached.
 * @param {Record<string, unknown>} terms
 * @param {AbortSignal} signal
 * @returns {Promise<string>} The match, or nothing. A withdrawal may come too late to prevent one.
 */
async function pair(terms, signal) {
  await signIn();
  if (signal.aborted) return "";
  let request = await client.command("/v1/match-requests", terms);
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
    request = await client.request("DELETE", path);
  } finally {
    removeEventListener("pagehide", withdraw);
  }
  return request.matchId;
}

/**
 * Frees the partner at once, whose own search then goes on.
 * @param {string} matchId
 */
async function decline(matchId) {
  await client.command(matchPath(matchId, "leave"));
  refreshAll();
}

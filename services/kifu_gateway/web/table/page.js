// The page at /table?match=ID. With `found`, the reader was paired into it by a search.

import { html } from "../kit.js";
import { address, addressed, addressOf, asked, forget } from "../shell/addresses.js";
import { lobbyLink, openPage } from "../shell/frame.js";
import { keepFresh } from "../shell/fresh.js";
import { say } from "../shell/language.js";
import { client, signIn, visitor } from "../shell/visitor.js";
import { Rematch } from "./rematch.js";
import { openTable } from "./view.js";

/** @import { Sitting } from "./sitting.js" */

const OFFER_REFRESH_MS = 2500;
const LATE_OFFER_REFRESH_MS = 10_000;
const JUST_NOW_MS = 60_000;

openPage(async (main) => {
  const rematch = new Rematch();
  /** @param {Sitting} sitting */
  const afterwards = (sitting) => {
    const { button, ...offer } = rematch.offer(sitting, () => draw());
    return { buttons: [button, onwards(sitting), lobbyLink()], ...offer };
  };
  const site = { signIn, afterwards };
  const table = { client, reader: visitor, address: addressed(), site };
  const { sitting, draw } = await openTable(main, table);
  sitting.onChange(() => searchAgainIfDeserted(sitting));
  searchAgainIfDeserted(sitting);
  // A page that Back brings out of the cache has lost its socket.
  addEventListener("pagehide", () => sitting.close());
  addEventListener("pageshow", ({ persisted }) => persisted && sitting.follow());
  keepFresh(
    async () => {
      if (!sitting.match.outcome) return;
      await rematch.refresh(sitting);
      draw();
    },
    () => (endedLongAgo(sitting) ? LATE_OFFER_REFRESH_MS : OFFER_REFRESH_MS),
  );
});

/** @param {Sitting} sitting */
function endedLongAgo({ match, time }) {
  return time.now() - Date.parse(match.endedAt ?? "") > JUST_NOW_MS;
}

/** @param {Sitting} sitting */
function onwards({ match: { matchId, view, rematchOf }, inviteCode }) {
  if (view) {
    const href = addressOf("replay", { matchId, inviteCode });
    return html("a", { class: "button", href }, say("Replay", "棋譜を再生"));
  }
  const href = rematchOf && addressOf("table", { matchId: rematchOf });
  return href && html("a", { class: "button", href }, say("The last match", "前の対局へ"));
}

/** @param {Sitting} sitting */
function searchAgainIfDeserted(sitting) {
  const { match, entries, seat, declinedBy } = sitting;
  if (!asked("found") || match.status === "STATUS_OPEN" || entries.length < match.version) return;
  forget("found");
  if (!match.view && !endedLongAgo(sitting) && seat !== null && declinedBy !== seat) {
    location.replace(address("/", { find: match.game }));
  }
}

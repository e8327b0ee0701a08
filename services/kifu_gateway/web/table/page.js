// The page at /table?match=ID.

import { html } from "../kit.js";
import { lobbyLink, openPage } from "../shell/frame.js";
import { say } from "../shell/language.js";
import { addressed, addressOf } from "../shell/matches.js";
import { acting } from "../shell/notices.js";
import { client, signIn, visitor } from "../shell/visitor.js";
import { openTable } from "./view.js";

/** @import { Match, MatchSummary } from "../messages.js" */

const OFFER_POLL_MS = 3000;
const OFFER_LASTS_MS = 5 * 60_000;
let offered = false;

openPage(async (main) => {
  const site = { signIn, afterwards };
  const { sitting, draw } = await openTable(main, {
    client,
    reader: visitor,
    address: addressed(),
    site,
  });
  addEventListener("kifu:renamed", () => {
    sitting.follow();
    sitting.refreshNames();
  });
  // A page that Back brings out of the cache has lost its socket.
  addEventListener("pagehide", () => sitting.close());
  addEventListener("pageshow", ({ persisted }) => persisted && sitting.follow());
  setInterval(async () => {
    if (offered || document.hidden || sitting.seat === null) return;
    offered = await isRematchOffered(sitting.match).catch(() => false);
    if (offered) draw();
  }, OFFER_POLL_MS);
});

/** @param {import("./sitting.js").Sitting} sitting */
function afterwards({ match: { matchId, view }, seat, inviteCode }) {
  const again = acting(async () =>
    location.assign(addressOf("table", await client.rematch(matchId))),
  );
  const label = offered ? say("Accept the rematch", "再戦を受ける") : say("Rematch", "もう一局");
  const href = addressOf("replay", { matchId, inviteCode });
  return [
    view && seat !== null && html("button", { class: "primary", onclick: again }, label),
    view && html("a", { class: "button", href }, say("Replay", "棋譜を再生")),
    lobbyLink(),
  ];
}

/**
 * A rematch is a newer open match that keeps the same seats for the same people.
 * @param {Match} ended
 */
async function isRematchOffered({ game, seats, endedAt }) {
  const people = seats.map((seat) => (seat.bot === "LEVEL_UNSPECIFIED" ? seat.playerId : ""));
  const recent = endedAt && client.now() - Date.parse(endedAt) < OFFER_LASTS_MS;
  if (!recent || people.filter(Boolean).length < 2) return false;
  const query = { game, player: "me", status: "STATUS_OPEN" };
  /** @type {{matches: MatchSummary[]}} */
  const { matches } = await client.request("GET", "/v1/matches", query, { patience: 0 });
  return matches.some(
    (match) =>
      Date.parse(match.createdAt) >= Date.parse(endedAt) &&
      match.seats.map((seat) => seat.reservedFor).join() === people.join(),
  );
}

// Asking for a rematch, and answering another's offer of one.

import { matchPath } from "../client.js";
import { html } from "../kit.js";
import { acting, go } from "../shell/acting.js";
import { addressOf } from "../shell/addresses.js";
import { ask } from "../shell/fresh.js";
import { listed, say } from "../shell/language.js";
import { isAwaited, isBot } from "../shell/matches.js";
import { takeSeat } from "../shell/receipts.js";
import { client, visitor } from "../shell/visitor.js";
import { countdown } from "./clock.js";
import { prompt } from "./offers.js";

/** @import { Match, MatchSummary } from "../client.js" */
/** @import { Sitting } from "./sitting.js" */

export class Rematch {
  /** @type {MatchSummary | undefined} The rematch that is open or in play. */
  #current;
  /** A list trails the truth, and may still show an offer that the reader has just declined. */
  #declined = "";

  /** @param {Sitting} sitting */
  async refresh(sitting) {
    const [of, { game, seats }] = [origin(sitting), sitting.match];
    if (!of || seats.filter((seat) => !isBot(seat)).length < 2) return;
    /** @type {{matches: MatchSummary[]}} */
    const { matches } = await ask(client, "/v1/matches", { game, player: "me", pageSize: 10 });
    this.#current = matches.find(
      ({ rematchOf, outcome, matchId }) =>
        rematchOf === of && !outcome && matchId !== this.#declined,
    );
  }

  /**
   * @param {Sitting} sitting
   * @param {() => void} draw
   */
  offer(sitting, draw) {
    const [of, current] = [origin(sitting), this.#current];
    if (!of) return {};
    /** @type {(label: string, work: () => Promise<unknown>) => HTMLElement} */
    const button = (label, work) =>
      html(
        "button",
        { key: "rematch", class: "primary", onclick: acting(work, { leaves: true }) },
        label,
      );
    const askers = current?.seats.filter((seat) => seat.playerId && !isBot(seat)) ?? [];
    if (!current || askers.length === 0) {
      const label = sitting.match.view
        ? say("Rematch", "もう一局")
        : say("Ask again", "もう一度申し込む");
      return { button: button(label, () => askForRematch(of)) };
    }
    const visit = () => go(addressOf("table", current));
    if (!isAwaited(current, visitor.playerId)) {
      return { button: button(say("Go to the rematch", "再戦の卓へ"), visit) };
    }
    const decline = acting(async () => {
      await client.command(matchPath(current.matchId, "leave"));
      [this.#current, this.#declined] = [undefined, current.matchId];
      draw();
    });
    const who = listed(
      askers.map(({ playerId }) => sitting.names.ofPlayer(playerId) || say("A player", "相手")),
    );
    const line = prompt(
      "rematch",
      say(`${who} would like a rematch.`, `${who}が再戦を申し込んでいます。`),
      countdown(current.joinBy),
      html("button", { class: "quiet", onclick: decline }, say("Decline", "辞退する")),
      button(say("Accept the rematch", "再戦を受ける"), () =>
        takeSeat(client, current.matchId).then(visit),
      ),
    );
    return { prompt: line, asked: true };
  }
}

/**
 * The match of which the reader could ask for a rematch here: this one, or the one whose rematch
 * this was to be.
 * @param {Sitting} sitting
 */
function origin({ match, seat }) {
  if (!match.outcome || match.noRematch || !visitor.playerId) return "";
  if (match.view) return seat === null ? "" : match.matchId;
  return match.seats.some((one) => one.reservedFor === visitor.playerId) ? match.rematchOf : "";
}

/**
 * A rematch that has been played has a rematch in turn, so an old table leads to the newest.
 * @param {string} matchId
 */
async function askForRematch(matchId) {
  /** @type {Match} */
  const next = await client.command(matchPath(matchId, "rematch"), { openOnly: true });
  if (next.outcome) return askForRematch(next.matchId);
  if (isAwaited(next, visitor.playerId)) await takeSeat(client, next.matchId);
  return go(addressOf("table", next));
}

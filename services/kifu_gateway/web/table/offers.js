// What a player can do besides moving: draws, pauses, stand-ins and resigning.

import { html } from "../kit.js";
import { acting } from "../shell/acting.js";
import { openForm } from "../shell/dialog.js";
import { listed, say } from "../shell/language.js";
import { isBot, peopleOf } from "../shell/matches.js";

/** @import { Child, Children } from "../kit.js" */
/** @import { Game } from "../client.js" */
/** @import { Sitting } from "./sitting.js" */

export class Offers {
  /** The versions of the entries whose offers the reader has waved away. */
  #ignored = new Set();
  #sitting;
  #game;
  #draw;

  /**
   * @param {Sitting} sitting
   * @param {Game} game
   * @param {() => void} draw
   */
  constructor(sitting, game, draw) {
    this.#sitting = sitting;
    this.#game = game;
    this.#draw = draw;
  }

  /** The seats for which the reader may call a stand-in by now. */
  get absent() {
    const { match, seat, playing, time } = this.#sitting;
    if (!playing || !this.#game.standIns || match.paused) return [];
    return peopleOf(match).filter((at) => {
      const { waitingSince, deadline } = match.seats[at];
      if (at === seat || !waitingSince) return false;
      const waited = Date.parse(waitingSince) + match.absentSeconds * 1000;
      return time.now() >= Math.max(waited, deadline ? Date.parse(deadline) : 0);
    });
  }

  /** Whether somebody is waiting for the reader's answer. */
  get asked() {
    const { match, playing } = this.#sitting;
    return (
      playing && (this.#open("draw", match.drawOffers) || this.#open("pause", match.pauseRequests))
    );
  }

  /**
   * What is on offer or in force, each with its answers.
   * @param {string[]} names
   * @returns {Children}
   */
  prompts(names) {
    const { match, seat, playing } = this.#sitting;
    if (seat === null || match.outcome) return [];
    if (match.seats[seat].standIn && !match.seats[seat].resigned) {
      const back = { class: "primary", onclick: acting(() => this.#sitting.join()) };
      return [
        prompt(
          "stand-in",
          say("A bot is playing for you.", "ボットがあなたの代わりに打っています。"),
          html("button", back, say("Take my seat back", "席に戻る")),
        ),
      ];
    }
    if (!playing) return [];
    const absences = this.absent.map((at) =>
      prompt(
        `absent ${at}`,
        say(`${names[at]} seems to be away.`, `${names[at]}は席を外しているようです。`),
        this.#button("stand-in", say("Call a stand-in", "代打ちを呼ぶ"), "", { seat: at }),
      ),
    );
    return [this.#drawPrompt(names, seat), this.#pausePrompt(names, seat), absences];
  }

  /** What the reader can start. */
  buttons() {
    const { match, seat, playing } = this.#sitting;
    if (!playing || seat === null) return [];
    const { agreedDraws, standIns } = this.#game;
    const company = peopleOf(match).length > 1;
    const timed = match.clock?.moveSeconds || match.clock?.bankSeconds || (standIns && company);
    const resign = { key: "resign", class: "quiet", onclick: () => this.#confirmResigning() };
    const offers = [
      agreedDraws &&
        company &&
        !match.seats.some(isBot) &&
        !match.drawOffers.includes(seat) &&
        this.#button("draw", say("Offer a draw", "引き分けを提案"), "quiet"),
      Boolean(timed) &&
        !match.paused &&
        !match.pauseRequests.includes(seat) &&
        this.#button(
          "pause",
          company ? say("Ask for a pause", "中断を申し出る") : say("Pause", "中断"),
          "quiet",
        ),
    ];
    return [
      match.lifecycleVersion > 1 && offers,
      html("button", resign, say("Resign", "投了する")),
    ];
  }

  /**
   * @param {string[]} names
   * @param {number} seat
   */
  #drawPrompt(names, seat) {
    const { drawOffers } = this.#sitting.match;
    if (drawOffers.includes(seat)) {
      return prompt(
        "drawing",
        say(
          "You have offered a draw. The offer stands until the next move.",
          "引き分けを提案しました。次の一手まで有効です。",
        ),
      );
    }
    const who = listed(drawOffers.map((at) => names[at]));
    return (
      this.#open("draw", drawOffers) &&
      prompt(
        "draw",
        say(`A draw is offered by ${who}.`, `${who}が引き分けを提案しています。`),
        this.#playOn("draw"),
        this.#button("draw", say("Agree to a draw", "引き分けにする"), "primary"),
      )
    );
  }

  /**
   * @param {string[]} names
   * @param {number} seat
   */
  #pausePrompt(names, seat) {
    const { paused, pausedByHost, pauseRequests } = this.#sitting.match;
    if (pausedByHost) {
      return prompt(
        "held",
        say("Only the host can resume the match.", "再開できるのは運営だけです。"),
      );
    }
    if (paused) {
      return prompt(
        "paused",
        say("Any player can resume.", "どのプレイヤーでも再開できます。"),
        this.#button("resume", say("Resume", "再開する"), "primary"),
      );
    }
    if (pauseRequests.includes(seat)) {
      return prompt(
        "pausing",
        say(
          "You have asked for a pause. It begins when all agree.",
          "中断を申し出ました。全員が同意すると止まります。",
        ),
        this.#button("resume", say("Withdraw", "取り下げる"), "quiet"),
      );
    }
    const who = listed(pauseRequests.map((at) => names[at]));
    return (
      this.#open("pause", pauseRequests) &&
      prompt(
        "pause",
        say(`${who} would like a pause.`, `${who}が中断を求めています。`),
        this.#playOn("pause"),
        this.#button("pause", say("Agree to pause", "中断する"), "primary"),
      )
    );
  }

  /**
   * Whether others have asked for something that the reader has neither agreed to nor waved away.
   * @param {"draw" | "pause"} command
   * @param {number[]} askers
   */
  #open(command, askers) {
    const others = askers.length > 0 && askers.every((at) => at !== this.#sitting.seat);
    return others && !this.#ignored.has(this.#latest(command));
  }

  /** @param {"draw" | "pause"} command */
  #latest(command) {
    return this.#sitting.entries.findLast((entry) => entry.command === command)?.version;
  }

  /** @param {"draw" | "pause"} command */
  #playOn(command) {
    const onclick = () => {
      this.#ignored.add(this.#latest(command));
      this.#draw();
    };
    return html("button", { class: "quiet", onclick }, say("Play on", "続ける"));
  }

  /**
   * @param {Parameters<Sitting["command"]>[0]} verb
   * @param {string} label
   * @param {string} look
   * @param {Record<string, unknown>} [fields]
   */
  #button(verb, label, look, fields) {
    const onclick = acting(() => this.#sitting.command(verb, fields));
    return html("button", { key: verb, class: look, onclick }, label);
  }

  #confirmResigning() {
    const company = this.#game.standIns && peopleOf(this.#sitting.match).length > 1;
    openForm(
      {
        title: say("Resign this match?", "投了しますか？"),
        action: say("Resign", "投了する"),
        submit: () => this.#sitting.command("resign"),
      },
      html(
        "p",
        {},
        say("You can't come back into it.", "この対局には戻れなくなります。"),
        company && say(" A bot plays on in your place.", "あなたの席はボットが引き継ぎます。"),
      ),
    );
  }
}

/**
 * A line beneath the banner's headline.
 * @param {string} key
 * @param {Child} words
 * @param {Children} answers
 */
export function prompt(key, words, ...answers) {
  return html(
    "div",
    { key, class: "kifu-prompt" },
    html("span", { role: "status" }, words),
    html("span", { class: "row" }, answers),
  );
}

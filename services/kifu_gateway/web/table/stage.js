// Holds a game's board, and gives it all that contract.js promises.
// If its script fails, the plain table takes over, so that play can go on.

import { html } from "../kit.js";
import { language, say } from "../shell/language.js";
import { notify } from "../shell/notices.js";
import { explain, refusal } from "../shell/refusals.js";
import { Notes } from "./notes.js";
import * as plain from "./plain.js";

/** @import { Board, BoardScript, Entry, Scene, Table } from "../contract.js" */
/** @import { Game } from "../client.js" */

/** @typedef {Omit<Scene, "sending" | "room">} Position */

export class Stage {
  element = html("div", { key: "stage", class: "kifu-stage" });
  /** @type {unknown} The move that is on its way, or null. */
  sending = null;
  /** Called when `sending` has changed. */
  onSending = () => {};
  /** As large as the board's room. */
  #ruler = html("div", { class: "kifu-ruler" });
  #notes;
  /** @type {Board | undefined} */
  #board;
  /** @type {Position | undefined} */
  #position;
  /** @type {BoardScript} */
  #script;
  /** @type {Table} */
  #table;
  #game;
  #send;

  /**
   * @param {Game} game
   * @param {BoardScript | null} script
   * @param {(move: unknown) => Promise<unknown>} send Ends once the move is stored and shown.
   */
  constructor(game, script, send) {
    const notes = new Notes(game.id);
    this.#game = game;
    this.#script = script ?? plain;
    this.#send = send;
    this.#notes = notes;
    this.#table = {
      language,
      play: (move) => this.#play(move),
      teach: (tips) => notes.teach(this.#position?.playing ? tips : []),
      tell: (text) => notes.tell(text),
      notes: notes.element,
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.#ruler);
  }

  /** @param {Position} position */
  show(position) {
    const before = this.#position;
    this.#position = position;
    if (position.toAct.join() !== before?.toAct.join()) this.#notes.tell();
    if (!position.playing) this.#notes.teach([]);
    this.#draw();
  }

  /** @param {Entry | null} entry The line of history that the reader is pointing at. */
  point(entry) {
    try {
      this.#board?.point?.(entry);
    } catch (error) {
      reportError(error);
    }
  }

  /** @param {unknown} move */
  async #play(move) {
    const notes = this.#notes;
    if (this.sending !== null) {
      const busy = refusal("busy");
      // A double click needs no telling off.
      if (JSON.stringify(move) !== JSON.stringify(this.sending)) notes.tell(busy.text);
      return busy;
    }
    const { tip } = notes;
    notes.tell();
    this.sending = move;
    // The board's own handler finishes before the board is drawn again.
    queueMicrotask(() => this.#showSending());
    try {
      await this.#send(move);
      notes.tell();
      notes.markRead(tip);
      return null;
    } catch (error) {
      const refused = explain(error, this.#game);
      notes.tell(refused.text);
      return refused;
    } finally {
      this.sending = null;
      this.#showSending();
    }
  }

  #showSending() {
    this.element.toggleAttribute("data-sending", this.sending !== null);
    this.#draw();
    this.onSending();
  }

  #draw() {
    if (!this.#position) return;
    try {
      if (!this.#board) {
        const root = html("div", { class: "board" });
        this.element.replaceChildren(this.#ruler, this.#notes.overlay, root);
        this.#board = this.#script.mount(root, this.#table);
      }
      const room = { width: this.#ruler.offsetWidth, height: this.#ruler.offsetHeight };
      this.#board.update({ ...this.#position, sending: this.sending, room });
    } catch (error) {
      if (this.#script === plain) throw error;
      reportError(error);
      notify(
        say(
          "This game's board failed, so here is a plain one.",
          "このゲームの盤面を表示できないため、簡易表示に切り替えました。",
        ),
      );
      this.#destroy();
      this.#script = plain;
      this.#draw();
    }
  }

  #destroy() {
    try {
      this.#board?.destroy?.();
    } catch (error) {
      reportError(error);
    }
    this.#board = undefined;
    this.#notes.teach([]);
  }
}

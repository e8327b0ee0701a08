// Holds a game's board. If its script fails, the plain table takes over, so that play can go on.

import { html } from "../kit.js";
import { language, say } from "../shell/language.js";
import { notify } from "../shell/notices.js";
import * as plain from "./plain.js";

/** @import { Board, BoardScript, Scene, Table } from "../contract.js" */

export class Stage {
  element = html("div", { key: "stage", class: "kifu-stage" });
  /** @type {Board | undefined} */
  #board;
  /** @type {BoardScript} */
  #script;
  #table;

  /**
   * @param {BoardScript | null} script
   * @param {Table["play"]} play
   */
  constructor(script, play) {
    this.#script = script ?? plain;
    this.#table = { language, play };
  }

  /** @param {Scene} scene */
  show(scene) {
    try {
      if (!this.#board) {
        const root = html("div", { class: "board" });
        this.element.replaceChildren(root);
        this.#board = this.#script.mount(root, this.#table);
      }
      this.#board.update(scene);
    } catch (error) {
      if (this.#script === plain) throw error;
      reportError(error);
      notify(
        say(
          "This game's board failed, so here is a plain one.",
          "このゲームの盤面を表示できないため、簡易表示に切り替えました。",
        ),
      );
      this.close();
      this.#script = plain;
      this.show(scene);
    }
  }

  close() {
    try {
      this.#board?.destroy?.();
    } catch (error) {
      reportError(error);
    }
    this.#board = undefined;
  }
}

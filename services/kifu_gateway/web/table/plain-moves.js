// Legal moves as controls. A few of a kind are buttons; many become a form, in which the move is
// picked field by field.

import { html, redraw } from "../kit.js";
import { field } from "../shell/dialog.js";
import { say } from "../shell/language.js";
import { ListPick } from "./plain-list.js";
import { isRecord, titled, worded } from "./plain-words.js";

/** @typedef {{move: any, fields: Map<string, unknown>}} Choice Its fields by dotted path. */

const MOST_BUTTONS = 8;
// A button that shows one value is small, so a whole hand of them fits.
const MOST_SMALL_BUTTONS = 20;

export class MoveChooser {
  element = html("section", { key: "moves", class: "kifu-plain-moves", tabindex: -1 });
  #table;
  /** @type {Map<string, string>} What was picked from a menu or typed, by path. */
  #entered = new Map();
  /** @type {Map<string, ListPick>} By path. */
  #lists = new Map();
  /** @type {Map<string, Choice[]>} */
  #kinds = new Map();
  /** @type {string[]} */
  #names = [];

  /** @param {import("../contract.js").Table} table */
  constructor(table) {
    this.#table = table;
  }

  /** @param {import("../contract.js").Scene} scene */
  update({ legalMoves, names, sending }) {
    [this.#kinds, this.#names] = [new Map(), names];
    for (const move of legalMoves) {
      const [kind] = Object.keys(move);
      if (!this.#kinds.has(kind)) this.#kinds.set(kind, []);
      this.#kinds.get(kind)?.push({ move, fields: new Map(leaves(move[kind], kind)) });
    }
    this.element.setAttribute("aria-busy", String(Boolean(sending)));
    this.#draw();
  }

  #draw() {
    const groups = [...this.#kinds].map(([kind, choices]) => this.#controls(kind, choices));
    const heading = groups.length > 0 && html("h2", {}, say("Your move", "あなたの手"));
    redraw(this.element, heading, groups, this.#table.notes);
  }

  /** @param {unknown} move */
  async #send(move) {
    if (await this.#table.play(move)) return;
    this.#entered.clear();
    this.#lists.clear();
    this.#draw();
    if (document.activeElement === document.body) this.element.focus({ preventScroll: true });
  }

  /**
   * @param {string} kind
   * @param {Choice[]} choices
   */
  #controls(kind, choices) {
    const paths = [...new Set(choices.flatMap(({ fields }) => [...fields.keys()]))];
    // The list gives free text, and an amount, with its default.
    const typed = paths.filter((path) =>
      choices.every(({ fields }) => {
        const value = fields.get(path);
        const isAmount = typeof value === "number" && !/(card|tile|seat)$/i.test(path);
        return value === "" || (choices.length === 1 && isAmount);
      }),
    );
    const small = paths.length === 1 && !isList(choices, paths[0]);
    if (typed.length > 0 || choices.length > (small ? MOST_SMALL_BUTTONS : MOST_BUTTONS)) {
      return this.#form(kind, choices, paths, typed);
    }
    const buttons = choices.map(({ move, fields }) => {
      const details = [...fields].map(([path, one]) => `${label(path)} ${this.#word(path, one)}`);
      const text = [titled(kind), details.join(", ")].filter(Boolean).join(": ");
      const props = {
        key: text,
        onclick: () => this.#send(move),
        "aria-label": small ? text : null,
      };
      return html("button", props, small ? this.#word(paths[0], fields.get(paths[0])) : text);
    });
    if (small) return group(kind, `${titled(kind)}: ${label(paths[0]).toLowerCase()}`, buttons);
    return html("div", { key: kind, class: "row" }, buttons);
  }

  /**
   * Each field offers only what goes with the picks before it.
   * @param {string} kind
   * @param {Choice[]} choices
   * @param {string[]} paths
   * @param {string[]} typed
   */
  #form(kind, choices, paths, typed) {
    let left = choices;
    /** @type {string[]} */
    const unfinished = [];
    const inputs = paths.map((path) => {
      if (typed.includes(path)) return this.#input(path, left[0].fields.get(path));
      const picked = isList(left, path) ? this.#list(path, left) : this.#menu(path, left);
      left = picked.left;
      if (!picked.finished) unfinished.push(label(path));
      return picked.control;
    });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const [lacking] = unfinished;
      if (lacking) {
        this.#table.tell(say(`Pick more under “${lacking}”.`, `「${lacking}」を選んでください。`));
        return;
      }
      const move = structuredClone(left[0].move);
      for (const path of typed) fillIn(move, path, this.#entered.get(path));
      this.#send(move);
    };
    const ready = unfinished.length === 0;
    return html(
      "form",
      { key: kind, class: "row", "aria-label": titled(kind), onsubmit },
      inputs,
      html("button", { key: "send", class: "primary", "aria-disabled": !ready }, titled(kind)),
    );
  }

  /**
   * @param {string} path
   * @param {unknown} usual
   */
  #input(path, usual) {
    const type = usual === "" ? "text" : "number";
    const value = this.#entered.get(path) ?? String(usual);
    const oninput = this.#keeper(path);
    return field(label(path), html("input", { type, step: "any", value, oninput }));
  }

  /**
   * @param {string} path
   * @param {Choice[]} choices
   */
  #menu(path, choices) {
    /** @param {Choice} choice */
    const code = ({ fields }) => JSON.stringify(fields.get(path) ?? null);
    const codes = [...new Set(choices.map(code))];
    const value = codes.find((one) => one === this.#entered.get(path)) ?? codes[0];
    const menu = html(
      "select",
      { value, oninput: this.#keeper(path), onchange: () => this.#draw() },
      codes.map((one) => html("option", { value: one }, this.#word(path, JSON.parse(one)))),
    );
    const left = choices.filter((choice) => code(choice) === value);
    return { control: field(label(path), menu), left, finished: true };
  }

  /**
   * @param {string} path
   * @param {Choice[]} choices
   */
  #list(path, choices) {
    const pick = this.#lists.get(path) ?? new ListPick();
    this.#lists.set(path, pick);
    pick.offer(choices.map(({ fields }) => fields.get(path)));
    const misfit = say(
      "That doesn't go with what you have picked. Put one back first.",
      "選んだものとは組み合わせられません。先にどれかを戻してください。",
    );
    const buttons = pick.buttons(
      (value) => this.#word(path, value),
      (fitted) => {
        this.#table.tell(fitted ? undefined : misfit);
        this.#draw();
      },
    );
    const whole = choices.filter(({ fields }) => pick.is(fields.get(path)));
    const finished = whole.length > 0;
    const left = finished ? whole : choices.filter(({ fields }) => pick.allows(fields.get(path)));
    const control = buttons.length > 0 && group(path, `${label(path)} ${pick.progress}`, buttons);
    return { control, left, finished };
  }

  /** @param {string} path */
  #keeper(path) {
    /** @param {{currentTarget: HTMLInputElement}} event */
    return ({ currentTarget }) => this.#entered.set(path, currentTarget.value);
  }

  /**
   * @param {string} path
   * @param {unknown} value
   */
  #word(path, value) {
    return worded(path.split(".").at(-1) ?? "", value, this.#names);
  }
}

/**
 * @param {string} key
 * @param {string} legend
 * @param {HTMLElement[]} buttons
 */
function group(key, legend, buttons) {
  return html(
    "fieldset",
    { key },
    html("legend", {}, legend),
    html("div", { class: "row" }, buttons),
  );
}

/**
 * @param {Choice[]} choices
 * @param {string} path
 */
function isList(choices, path) {
  return choices.some(({ fields }) => Array.isArray(fields.get(path)));
}

/** @param {string} path */
function label(path) {
  return titled(path.split(".").slice(1).join(" "));
}

/**
 * @param {unknown} value
 * @param {string} path
 * @returns {[string, unknown][]}
 */
function leaves(value, path) {
  if (!isRecord(value)) return [[path, value]];
  return Object.entries(value).flatMap(([name, inner]) => leaves(inner, `${path}.${name}`));
}

/**
 * @param {any} move
 * @param {string} path
 * @param {string | undefined} text
 */
function fillIn(move, path, text) {
  const steps = path.split(".");
  const last = steps.pop() ?? "";
  const holder = steps.reduce((inner, step) => inner[step], move);
  if (text !== undefined) holder[last] = typeof holder[last] === "number" ? Number(text) : text;
}

// Legal moves as controls. A few of a kind are buttons; many become a form with a menu for each
// field in which they differ.

import { html, redraw } from "../kit.js";
import { field } from "../shell/dialog.js";
import { say } from "../shell/language.js";
import { isRecord, titled, worded } from "./plain-words.js";

/** @typedef {{move: any, fields: Map<string, unknown>}} Choice Its fields by dotted path. */

const MOST_BUTTONS = 8;

/**
 * @param {HTMLElement} root
 * @param {import("../contract.js").Table["play"]} play
 * @returns {(legalMoves: any[], names: string[]) => void}
 */
export function moveChooser(root, play) {
  /** @type {Map<string, string>} What was picked or typed, by path. */
  const entered = new Map();
  /** @type {Map<string, Choice[]>} */
  let kinds = new Map();
  /** @type {string[]} */
  let names = [];

  /** @param {unknown} move */
  async function send(move) {
    if (await play(move)) return;
    entered.clear();
    draw();
    if (document.activeElement === document.body) root.focus({ preventScroll: true });
  }

  /**
   * @param {string} kind
   * @param {Choice[]} choices
   */
  function controls(kind, choices) {
    const paths = [...new Set(choices.flatMap(({ fields }) => [...fields.keys()]))];
    // The list gives free text, and an amount, with its default.
    const typed = paths.filter((path) =>
      choices.every(({ fields }) => {
        const value = fields.get(path);
        return value === "" || (choices.length === 1 && typeof value === "number");
      }),
    );
    if (typed.length > 0 || choices.length > MOST_BUTTONS) return form(kind, choices, paths, typed);
    const buttons = choices.map(({ move, fields }) => {
      const details = [...fields].map(([path, value]) => `${label(path)} ${word(path, value)}`);
      const text = [titled(kind), details.join(", ")].filter(Boolean).join(": ");
      return html("button", { onclick: () => send(move) }, text);
    });
    return html("div", { key: kind, class: "row" }, buttons);
  }

  /**
   * Each menu offers only what goes with the picks before it.
   * @param {string} kind
   * @param {Choice[]} choices
   * @param {string[]} paths
   * @param {string[]} typed
   */
  function form(kind, choices, paths, typed) {
    let left = choices;
    const inputs = paths.map((path) => {
      /** @param {{currentTarget: HTMLInputElement}} event */
      const oninput = ({ currentTarget }) => entered.set(path, currentTarget.value);
      if (typed.includes(path)) {
        const usual = left[0].fields.get(path);
        const type = usual === "" ? "text" : "number";
        const value = entered.get(path) ?? String(usual);
        return field(label(path), html("input", { type, step: "any", value, oninput }));
      }
      /** @param {Choice} choice */
      const code = ({ fields }) => JSON.stringify(fields.get(path) ?? null);
      const codes = [...new Set(left.map(code))];
      const value = codes.find((one) => one === entered.get(path)) ?? codes[0];
      left = left.filter((choice) => code(choice) === value);
      const options = codes.map((one) =>
        html("option", { value: one }, word(path, JSON.parse(one))),
      );
      return field(label(path), html("select", { value, oninput, onchange: draw }, options));
    });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const move = structuredClone(left[0].move);
      for (const path of typed) fillIn(move, path, entered.get(path));
      send(move);
    };
    const submit = html("button", { class: "primary" }, titled(kind));
    return html(
      "form",
      { key: kind, class: "row", "aria-label": titled(kind), onsubmit },
      inputs,
      submit,
    );
  }

  /**
   * @param {string} path
   * @param {unknown} value
   */
  function word(path, value) {
    return worded(path.split(".").at(-1) ?? "", value, names);
  }

  function draw() {
    const groups = [...kinds].map(([kind, choices]) => controls(kind, choices));
    redraw(root, groups.length > 0 && html("h2", {}, say("Your move", "あなたの手")), groups);
  }

  return (legalMoves, seated) => {
    [kinds, names] = [new Map(), seated];
    for (const move of legalMoves) {
      const [kind] = Object.keys(move);
      if (!kinds.has(kind)) kinds.set(kind, []);
      kinds.get(kind)?.push({ move, fields: new Map(leaves(move[kind], kind)) });
    }
    draw();
  };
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

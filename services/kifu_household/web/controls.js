// Labelled controls. All have keys, so that an update never swaps one for its neighbour.

import { html } from "/static/kit.js";
import { say } from "./words.js";

/** @import { Child, Children, Props } from "/static/kit.js" */
/** @import { Drafts } from "./drafts.js" */

export const MOST_NAME = 64;
export const MOST_REMARK = 500;
export const MOST_STORY = 2000;

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} [more]
 */
export function button(label, onclick, more) {
  return html("button", { key: label, type: "button", onclick, ...more }, label);
}

/** @param {string} label */
export function submit(label) {
  return html("button", { key: "submit", type: "submit", class: "primary" }, label);
}

/**
 * @param {string} key
 * @param {() => unknown} send
 * @param {Children} fields
 */
export function form(key, send, ...fields) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    send();
  };
  return html("form", { key, class: "hh-stack", onsubmit }, fields);
}

/** @param {Children} buttons */
export function buttonRow(...buttons) {
  return html("div", { key: "buttons", class: "row hh-buttons" }, buttons);
}

/** @param {string} text */
export function hint(text) {
  return html("p", { key: text, class: "soft" }, text);
}

/** @param {string} text */
export function warning(text) {
  return html("p", { key: text, class: "hh-warning" }, text);
}

/**
 * @param {string} summary
 * @param {Children} content
 */
export function fold(summary, ...content) {
  const inside = html("div", { class: "hh-stack" }, content);
  return html("details", { key: summary, class: "hh-fold" }, html("summary", {}, summary), inside);
}

/**
 * It has no `maxlength`, which would cut a pasted text short without a word.
 * @param {Drafts} drafts
 * @param {string} key
 * @param {string} label
 * @param {{most: number} & Props} props With `rows`, it takes several lines.
 */
export function textField(drafts, key, label, { most, ...props }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const oninput = ({ currentTarget: field }) => {
    const over = [...field.value].length - most;
    const tooLong = say(`Shorten this by ${over} characters.`, `あと${over}文字短くしてください。`);
    field.setCustomValidity(over > 0 ? tooLong : "");
    drafts.note(key, field.value);
  };
  const all = { value: drafts.get(key, ""), autocomplete: "off", dir: "auto", oninput, ...props };
  return labelled(key, label, html(props.rows ? "textarea" : "input", all));
}

/**
 * @template {string | number} Value
 * @param {string} label
 * @param {[Value, string][]} options
 * @param {Value} chosen
 * @param {(value: Value) => unknown} choose
 */
export function menu(label, options, chosen, choose) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onchange = ({ currentTarget }) => choose(options[currentTarget.selectedIndex][0]);
  const items = options.map(([value, text]) => html("option", { value: `${value}` }, text));
  return labelled(label, label, html("select", { value: `${chosen}`, onchange }, items));
}

/**
 * @param {string} key
 * @param {string} label
 * @param {Child} control
 */
export function labelled(key, label, control) {
  return html("label", { key, class: "field" }, html("span", {}, label), control);
}

/**
 * @param {string} legend
 * @param {string} layout A class for the box around the choices.
 * @param {Children} choices
 */
export function group(legend, layout, ...choices) {
  const box = html("div", { class: layout }, choices);
  return html("fieldset", { key: legend, class: "hh-group" }, html("legend", {}, legend), box);
}

/**
 * A radio button, or a tick box, that looks like a tile.
 * @param {{name: string, checked: boolean, onchange: () => unknown, look?: string} & Props} props
 * @param {Children} face
 */
export function tile({ look = "", ...props }, ...face) {
  const input = html("input", { type: "radio", ...props, name: `hh-${props.name}` });
  return html("label", { class: `hh-tile ${look}` }, input, face);
}

/**
 * A number between a minus and a plus. A press past either end is answered with the reason.
 * @param {string} name
 * @param {Child} face
 * @param {number} value
 * @param {{set: (value: number) => void, tell: (text?: string) => void, whyNot: (value: number) => string | false}} ways
 */
export function stepper(name, face, value, { set, tell, whyNot }) {
  /** @type {(mark: string, label: string, to: number) => Node} */
  const step = (mark, label, to) => {
    const reason = whyNot(to) || undefined;
    const press = () => {
      tell(reason);
      if (!reason) set(to);
    };
    return button(mark, press, { "aria-label": label, "aria-disabled": Boolean(reason) });
  };
  return html(
    "div",
    { class: "hh-stepper" },
    face,
    step("−", say(`${name}: one less`, `${name}を1下げる`), value - 1),
    html("b", {}, value),
    step("+", say(`${name}: one more`, `${name}を1上げる`), value + 1),
  );
}

/**
 * @param {string} label
 * @param {(file: File) => unknown} take
 */
export function filePicker(label, take) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onchange = async ({ currentTarget: input }) => {
    const file = input.files?.[0];
    if (file) await take(file);
    // Or choosing the same file again, once it is mended, would do nothing.
    input.value = "";
  };
  const input = html("input", { type: "file", onchange });
  return html("label", { key: "file", class: "hh-tile hh-file" }, input, label);
}

/** @param {string[]} lines A heading, and then each mistake. */
export function mistakeList([heading, ...mistakes]) {
  const items = mistakes.map((mistake) => html("li", {}, mistake));
  const told = heading && [html("b", {}, heading), html("ul", {}, items)];
  return html("div", { key: "mistakes", class: "hh-mistakes", role: "alert" }, told);
}

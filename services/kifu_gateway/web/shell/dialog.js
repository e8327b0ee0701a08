// Modal sheets.

import { html, redraw } from "../kit.js";
import { say } from "./language.js";
import { acting } from "./notices.js";

/** @import { Child, Children } from "../kit.js" */

/**
 * @param {string} title
 * @param {Children} children
 */
export function openDialog(title, ...children) {
  const close = html(
    "button",
    { class: "quiet close", "aria-label": say("Close", "閉じる"), onclick: () => dialog.close() },
    "×",
  );
  /** @type {HTMLDialogElement} */
  const dialog = html(
    "dialog",
    { class: "kifu-dialog", "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    html("h2", {}, title),
    children,
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Closes once `submit` has succeeded. Until then it stays, with what was entered and the cause.
 * @param {{title: string, action: string, submit: () => Promise<unknown>, aside?: Child}} form
 * @param {Children} fields
 */
export function openForm({ title, action, submit, aside }, ...fields) {
  const problem = html("p", { class: "kifu-problem", role: "alert" });
  const send = async () => {
    redraw(problem);
    await submit();
    dialog.close();
  };
  const buttons = html(
    "div",
    { class: "row actions" },
    aside,
    html("button", { type: "button", onclick: () => dialog.close() }, say("Cancel", "やめる")),
    html("button", { type: "submit", class: "primary" }, action),
  );
  const onsubmit = acting(send, (text) => redraw(problem, text));
  const dialog = openDialog(title, html("form", { onsubmit }, fields, problem, buttons));
  return dialog;
}

/**
 * @param {string} label
 * @param {Children} control
 */
export function field(label, ...control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

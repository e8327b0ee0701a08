// Modal sheets.

import { html, redraw } from "../kit.js";
import { acting } from "./acting.js";
import { say } from "./language.js";
import { notify } from "./notices.js";

/** @import { Child, Children } from "../kit.js" */

const DOUBLE_CLICK_MS = 500;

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
    { class: "kifu-dialog", "aria-label": title, onclose: () => dialog.remove() },
    html("h2", {}, title),
    children,
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
  // The second half of a double click must neither dismiss it nor press anything in it.
  setTimeout(() => dialog.setAttribute("closedby", "any"), DOUBLE_CLICK_MS);
  /** @param {MouseEvent} event */
  const swallowSecond = (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  dialog.addEventListener("click", swallowSecond, { capture: true, once: true });
  return dialog;
}

/**
 * Closes once `submit` has succeeded. Until then it stays, with what was entered and the cause.
 * @param {{title: string, action: string, submit: () => Promise<unknown>, aside?: Child, leaves?: boolean}} form
 * @param {Children} fields
 */
export function openForm({ title, action, submit, aside, leaves }, ...fields) {
  const problem = html("div", { class: "kifu-problem", role: "alert" });
  const cancel = html(
    "button",
    { type: "button", onclick: () => dialog.close() },
    say("Cancel", "やめる"),
  );
  const send = async () => {
    redraw(problem);
    // What has been sent can't be called back.
    cancel.disabled = true;
    await submit().finally(() => {
      cancel.disabled = false;
    });
    dialog.close();
  };
  /** @param {import("../contract.js").Refusal} refusal */
  const show = ({ text, detail }) => {
    if (!dialog.open) return notify(text);
    const more = html("summary", {}, say("Details", "詳細（英語）"));
    redraw(problem, text, detail && html("details", {}, more, html("p", { lang: "en" }, detail)));
    problem.scrollIntoView({ block: "nearest" });
  };
  const buttons = html(
    "div",
    { class: "row actions" },
    aside,
    cancel,
    html("button", { type: "submit", class: "primary" }, action),
  );
  const onsubmit = acting(send, { show, leaves });
  const dialog = openDialog(title, html("form", { onsubmit }, fields, problem, buttons));
  dialog.addEventListener("close", () => {
    if (!cancel.disabled) return;
    notify(
      say("That has been sent, and can't be called back.", "送信済みのため、取り消せません。"),
    );
  });
  return dialog;
}

/**
 * @param {string} label
 * @param {Children} control
 */
export function field(label, ...control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {HTMLInputElement} box
 * @param {string} label
 * @param {string} [meaning]
 */
export function tickBox(box, label, meaning) {
  const more = meaning && [" ", html("span", { class: "soft" }, meaning)];
  return html("label", { class: "kifu-tick" }, box, html("span", {}, label, more));
}

// A link to pass on.

import { html } from "../kit.js";
import { say } from "./language.js";
import { notify } from "./notices.js";

/**
 * @param {string} label
 * @param {URL} url
 */
export function linkToCopy(label, url) {
  const shared = new URL(url);
  shared.searchParams.delete("lang");
  /** @param {{currentTarget: HTMLElement}} event */
  const copy = async ({ currentTarget }) => {
    currentTarget.parentElement?.querySelector("input")?.select();
    try {
      await navigator.clipboard.writeText(shared.href);
      notify(say("Link copied.", "リンクをコピーしました。"));
    } catch {
      // Only a secure origin has a clipboard.
      notify(say("The link is selected. Copy it.", "リンクを選択しました。コピーしてください。"));
    }
  };
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onfocus = ({ currentTarget }) => currentTarget.select();
  return html(
    "div",
    { class: "kifu-link-to-copy" },
    html("input", { readonly: true, value: shared.href, "aria-label": label, onfocus }),
    html("button", { onclick: copy }, say("Copy link", "リンクをコピー")),
  );
}

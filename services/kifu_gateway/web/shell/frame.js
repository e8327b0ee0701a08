// What surrounds every page but the embedded one: the masthead, and the visitor's own settings.

import { html, redraw, svg } from "../kit.js";
import { acting, go } from "./acting.js";
import { address, addressed, playerAddress } from "./addresses.js";
import { field, openForm } from "./dialog.js";
import { say } from "./language.js";
import { failure, loading } from "./notices.js";
import { alarm } from "./receipts.js";
import { isAlarm, isRefusal } from "./refusals.js";
import { prefer } from "./storage.js";
import { client, erase, recognise, rename, signIn, visitor } from "./visitor.js";

/**
 * Draws the frame, and has `fill` draw the page in it. A failure takes the page's place.
 * @param {(main: HTMLElement) => Promise<unknown>} fill
 */
export async function openPage(fill) {
  const header = html("header", { class: "kifu-masthead" });
  const main = html("main", {}, loading());
  visitor.changed = () => redraw(header, masthead());
  visitor.changed();
  document.body.prepend(header, main);
  const recognised = recognise();
  try {
    await fill(main).catch(async (error) => {
      if (!(await recognised)) return fill(main);
      throw error;
    });
  } catch (error) {
    if (isAlarm(error)) return main.replaceChildren(alarm(error, client, addressed().matchId));
    const again = html("button", { onclick: () => location.reload() }, say("Try again", "再試行"));
    const way = isRefusal(error, "no_token") ? signInButton(() => location.reload()) : again;
    main.replaceChildren(failure(error, way, lobbyLink()));
  }
}

export function lobbyLink() {
  return html("a", { key: "lobby", class: "button", href: address("/") }, say("Lobby", "ロビーへ"));
}

/**
 * For a site that shows nothing to strangers.
 * @param {() => void} [then]
 */
export function signInButton(then) {
  const onclick = acting(() => signIn().then(then));
  return html("button", { key: "guest", onclick }, say("Go on as a guest", "ゲストとして続ける"));
}

function masthead() {
  const half = svg(
    "svg",
    { viewBox: "0 0 20 20", width: 18, height: 18, "aria-hidden": true },
    svg("circle", {
      cx: 10,
      cy: 10,
      r: 8,
      fill: "none",
      stroke: "currentColor",
      "stroke-width": 1.6,
    }),
    svg("path", { d: "M10 2a8 8 0 0 1 0 16z", fill: "currentColor" }),
  );
  const theme = say("Switch between light and dark", "明るさを切り替える");
  return [
    html(
      "a",
      { class: "brand", href: address("/"), "aria-label": say("Kifu: the lobby", "Kifu ロビー") },
      html("img", { src: "/static/art/icon.svg", alt: "", width: 28, height: 28 }),
      "Kifu",
    ),
    html(
      "button",
      { class: "quiet", lang: say("ja", "en"), onclick: switchLanguage },
      say("日本語", "English"),
    ),
    html(
      "button",
      { class: "quiet", "aria-label": theme, title: theme, onclick: switchTheme },
      half,
    ),
    html(
      "button",
      { class: "who", onclick: openProfile, title: say("Your name", "あなたの名前") },
      html("bdi", {}, visitor.name || say("Choose a name", "名前を入力")),
    ),
  ];
}

function switchLanguage() {
  const [other, url] = [say("ja", "en"), new URL(location.href)];
  if (prefer("language", other)) url.searchParams.delete("lang");
  else url.searchParams.set("lang", other);
  history.replaceState(null, "", url);
  location.reload();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
  prefer("theme", dataset.theme === system ? "" : dataset.theme);
}

function openProfile() {
  const name = html("input", { value: visitor.name, required: true, autocomplete: "nickname" });
  const eraser = { type: "button", class: "quiet aside", onclick: openEraser };
  openForm(
    {
      title: say("Your name", "あなたの名前"),
      action: say("Save", "保存"),
      aside: visitor.playerId && html("button", eraser, say("Erase me…", "自分を消去…")),
      submit: () => rename(name.value.trim()),
    },
    field(say("Name", "名前"), name),
    html(
      "p",
      { class: "soft" },
      say(
        "Other players see it. There is no account: this browser remembers you.",
        "ほかのプレイヤーに表示されます。アカウントは不要で、このブラウザがあなたを覚えています。",
      ),
    ),
    visitor.playerId &&
      html(
        "a",
        { href: playerAddress(visitor.playerId) },
        say("Your results and ratings", "あなたの成績とレート"),
      ),
  );
}

function openEraser() {
  openForm(
    {
      title: say("Erase yourself?", "自分を消去しますか？"),
      action: say("Erase me for good", "完全に消去する"),
      submit: () => erase().then(() => go(address("/"))),
    },
    html(
      "p",
      {},
      say(
        "Your name goes from every match and leaderboard, and you forfeit the matches that you are playing. The moves stay, with no name on them. This can't be undone.",
        "すべての対局とランキングから名前が消え、進行中の対局は棄権になります。棋譜は名前なしで残ります。元には戻せません。",
      ),
    ),
  );
}

// Who is at this browser. A visitor becomes a guest only on first taking part in something.

import { Kifu, KifuError } from "../client.js";
import { refreshAll } from "./fresh.js";
import { say } from "./language.js";
import { showConnection } from "./notices.js";
import { isRefusal } from "./refusals.js";
import { recall, remember, storage } from "./storage.js";

const SESSION = "kifu.session";
const MOODS = say(
  ["Quiet", "Patient", "Bold", "Merry", "Drowsy", "Nimble", "Lucky", "Gentle", "Wily", "Early"],
  [
    "静かな",
    "気長な",
    "大胆な",
    "陽気な",
    "眠たい",
    "身軽な",
    "幸運な",
    "優しい",
    "賢い",
    "早起きの",
  ],
);
const CREATURES = say(
  ["Heron", "Fox", "Otter", "Crane", "Badger", "Carp", "Owl", "Hare", "Wren", "Turtle", "Deer"],
  [
    "サギ",
    "キツネ",
    "カワウソ",
    "ツル",
    "タヌキ",
    "コイ",
    "フクロウ",
    "ウサギ",
    "スズメ",
    "カメ",
    "シカ",
  ],
);

const stored = recall(SESSION);

export const visitor = {
  playerId: String(stored.playerId ?? ""),
  name: String(stored.name ?? ""),
  /** Called when any of this changes. */
  changed: () => {},
};

export const client = new Kifu({
  token: stored.token,
  patience: Number.POSITIVE_INFINITY,
  storage,
  onConnection: showConnection,
});

/** @type {Promise<void> | undefined} */
let signingIn;

// Another tab has renamed, erased or made the guest.
addEventListener("storage", ({ key }) => {
  if (key !== SESSION && key !== null) return;
  const { token = "", name = "" } = recall(SESSION);
  if (client.token && token !== client.token) return location.reload();
  if (token !== client.token || name !== visitor.name) become(recall(SESSION));
});

/** Learns the name. Gives false if it had to drop a token that this server no longer takes. */
export async function recognise() {
  if (!client.token) return true;
  try {
    const { playerId, name } = await client.request("GET", "/v1/players/me", {}, { patience: 0 });
    become({ playerId, name, token: client.token });
  } catch (error) {
    if (error instanceof KifuError && error.code === "UNAUTHENTICATED") become({});
  }
  return Boolean(client.token);
}

/** @param {string} [name] For a new guest. One is made up if it is empty. */
export async function signIn(name) {
  // Another tab may have made the guest since this one was opened.
  if (!client.token) become(recall(SESSION));
  if (client.token) return;
  signingIn ??= client.signInAsGuest(name?.trim() || madeUpName()).then(become, refuseName);
  await signingIn.finally(() => {
    signingIn = undefined;
  });
}

/** @param {string} name */
export async function rename(name) {
  await signIn(name);
  if (visitor.name === name) return;
  const player = await client.request("POST", "/v1/players/me/name", { name }).catch(refuseName);
  become({ ...player, token: client.token });
}

export async function erase() {
  await client.deletePlayer("me", { forfeit: true });
  become({});
}

/** @param {{playerId?: string, name?: string, token?: string}} session */
function become({ playerId = "", name = "", token = "" }) {
  Object.assign(visitor, { playerId, name });
  if (token !== client.token) client.signIn(token);
  // If only a new name finds no room, the token that is stored must stay.
  const isKept = recall(SESSION).token === token;
  if (!remember(SESSION, token ? { playerId, name, token } : {}) && token && !isKept) {
    become({});
    throw new Error(
      say(
        "Your browser won't let this site store anything, so it can't keep your seat. Allow it, and try again.",
        "ブラウザがこのサイトのデータ保存を許可していないため、席を保てません。許可してからやり直してください。",
      ),
    );
  }
  visitor.changed();
  refreshAll();
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function refuseName(error) {
  if (isRefusal(error, "too_large")) {
    throw new Error(say("That name is too long.", "名前が長すぎます。"));
  }
  if (isRefusal(error, "malformed")) {
    throw new Error(
      say("A name is one line of visible characters.", "名前は、見える文字で1行にしてください。"),
    );
  }
  throw error;
}

function madeUpName() {
  const words = [MOODS, CREATURES].map((some) => some[Math.floor(Math.random() * some.length)]);
  return words.join(say(" ", ""));
}

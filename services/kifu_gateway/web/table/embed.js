// The page at /embed?match=ID, for a host's iframe. It stores nothing. See docs/play/web.md.
// The content security policy decides who may be the parent, and only the parent is heard.

import { Kifu, KifuError } from "../client.js";
import { html } from "../kit.js";
import { say } from "../shell/language.js";
import { addressed } from "../shell/matches.js";
import { failure, loading, showConnection } from "../shell/notices.js";
import { openTable } from "./view.js";

/** @import { Sitting } from "./sitting.js" */

const address = addressed();
const theme = new URLSearchParams(location.search).get("theme");
const main = html("main", {}, loading());
const client = new Kifu({ patience: Number.POSITIVE_INFINITY, onConnection: showConnection });
const reader = { playerId: "" };
let hostOrigin = "";
let endTold = false;
let entering = Promise.resolve();
/** @type {Sitting | undefined} */
let sitting;

if (theme) document.documentElement.dataset.theme = theme;
document.body.prepend(main);

if (parent === window) {
  const words = say(
    "This table belongs inside another page.",
    "この卓は、ほかのページに埋め込んで使います。",
  );
  main.replaceChildren(failure(new Error(words)));
} else {
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || data?.type !== "kifu:token" || typeof data.token !== "string") return;
    hostOrigin = origin;
    entering = entering.then(() => enter(data.token)).catch(fail);
  });
  new ResizeObserver(tellHeight).observe(main);
  askForToken();
}

/** The parent's origin is not known yet, and this holds nothing that it doesn't know. */
function askForToken() {
  parent.postMessage({ type: "kifu:ready", matchId: address.matchId }, "*");
}

/** @param {string} token */
async function enter(token) {
  client.token = token;
  const playerId = token && (await client.request("GET", "/v1/players/me")).playerId;
  if (sitting) {
    // What one player has seen must not stay on screen for another.
    if (playerId === reader.playerId) sitting.follow();
    else location.reload();
    return;
  }
  reader.playerId = playerId;
  const opened = (await openTable(main, { client, reader, address })).sitting;
  sitting = opened;
  opened.onChange(() => report(opened));
  tellHeight();
}

/** @param {Sitting} sitting */
function report({ match: { outcome, version, hash }, seat, failure }) {
  if (failure) tellError(failure);
  if (!outcome || endTold) return;
  endTold = true;
  tell("kifu:ended", { outcome, seat, version, hash });
}

/** @param {unknown} error */
function fail(error) {
  main.replaceChildren(failure(error));
  if (error instanceof KifuError) tellError(error);
  else reportError(error);
}

/** @param {KifuError} error */
function tellError({ code, reason, message }) {
  tell("kifu:error", { code, reason, message });
}

function tellHeight() {
  tell("kifu:resize", { height: Math.ceil(main.getBoundingClientRect().height) });
}

/**
 * @param {string} type
 * @param {object} fields
 */
function tell(type, fields) {
  if (hostOrigin) parent.postMessage({ type, matchId: address.matchId, ...fields }, hostOrigin);
}

// The page at /embed?match=ID, for a host's iframe. It stores nothing. See docs/play/web.md.
// The content security policy decides who may be the parent, and only the parent is heard.

import { Kifu, KifuError } from "../client.js";
import { html } from "../kit.js";
import { addressed, asked } from "../shell/addresses.js";
import { say } from "../shell/language.js";
import { failure, loading, notify, showConnection } from "../shell/notices.js";
import { isRefusal } from "../shell/refusals.js";
import { prefer } from "../shell/storage.js";
import { openTable } from "./view.js";

/** @import { Sitting } from "./sitting.js" */

const ASK_AGAIN_MS = 3000;
const QUIET_ASKS = 3;
// What a browser's own bars take of the screen.
const BARS_PX = 70;

const address = addressed();
const theme = asked("theme");
const main = html("main", {}, loading());
const client = new Kifu({ patience: Number.POSITIVE_INFINITY, onConnection: showConnection });
const reader = { playerId: "", renewToken };
let hostOrigin = "";
let endTold = false;
let entering = Promise.resolve();
/** @type {Sitting | undefined} */
let sitting;
/** @type {{promise: Promise<void>, resolve: () => void} | undefined} */
let renewal;

if (theme) document.documentElement.dataset.theme = theme;
for (const name of /** @type {const} */ (["sound", "tips"])) prefer(name, asked(name));
document.body.prepend(main);
measureScreen();
addEventListener("resize", measureScreen);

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
  const playerId = token && (await new Kifu({ token }).request("GET", "/v1/players/me")).playerId;
  // What one player has seen must not stay on screen for another.
  if (sitting && playerId !== reader.playerId) return location.reload();
  client.signIn(token);
  renewal?.resolve();
  if (sitting) return sitting.follow();
  reader.playerId = playerId;
  const opened = (await openTable(main, { client, reader, address })).sitting;
  sitting = opened;
  opened.onChange(() => report(opened));
  report(opened);
  tellHeight();
}

/** Asks the host until a token comes. Meanwhile the table stays as it is, and moves wait. */
function renewToken() {
  if (renewal) return renewal.promise;
  let asks = 0;
  const askHost = () => {
    tellError({
      code: "UNAUTHENTICATED",
      reason: "token_expired",
      message: "The token has expired.",
    });
    if (++asks > QUIET_ASKS) {
      notify(
        say(
          "Waiting for this site to sign you in again…",
          "サイトからの再サインインを待っています…",
        ),
      );
    }
  };
  const timer = setInterval(askHost, ASK_AGAIN_MS);
  let resolve = () => {};
  /** @type {Promise<void>} */
  const promise = new Promise((done) => {
    resolve = done;
  });
  renewal = { promise, resolve };
  askHost();
  renewal.promise.then(() => {
    clearInterval(timer);
    renewal = undefined;
    if (asks > QUIET_ASKS) notify();
  });
  return renewal.promise;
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
  if (isRefusal(error, "token_expired")) {
    renewToken();
    return;
  }
  // A table that is drawn stays.
  if (!sitting) main.replaceChildren(failure(error));
  if (error instanceof KifuError) tellError(error);
  else reportError(error);
}

/** @param {{code: string, reason: string, message: string}} error */
function tellError({ code, reason, message }) {
  tell("kifu:error", { code, reason, message });
}

/** The host may size the frame by its content, so the screen is what bounds the board's room. */
function measureScreen() {
  const sides = [screen.availWidth, screen.availHeight];
  // Safari on a phone gives the upright screen's size, however it is held.
  const height = screen.orientation.type.startsWith("landscape") ? Math.min(...sides) : sides[1];
  document.body.style.setProperty("--screen", `${height - BARS_PX}px`);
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

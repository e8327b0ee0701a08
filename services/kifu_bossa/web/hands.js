// Each player's tiles and actions, and the line that says what to do next.

import { html, svg } from "/static/kit.js";
import { nextStep } from "./advice.js";
import { COLOURS, codeOf, tilePicture } from "./pieces.js";
import { keysOf, lastMove, spotsOf, totalOf } from "./position.js";

/** @import { Context } from "./board.js" */
/** @import { Action } from "./position.js" */

/** @type {[Action, string][]} Each with its marker's picture. */
const ACTIONS = [
  ["ACTION_STACK", "m3 7 7-4 7 4-7 4zM3 11l7 4 7-4M3 14.5l7 4 7-4"],
  ["ACTION_REDRAW", "M16 7A6.7 6.7 0 1 0 16.5 12M16.5 2.5v5h-5"],
  ["ACTION_EXCHANGE", "M3 6.5h13L12.5 3M17 13.5H4L7.5 17"],
];

/**
 * @param {number} seat
 * @param {Context} context
 */
export function hand(seat, context) {
  const { scene, turn, words } = context;
  const side = seat === turn.seat ? "near" : "far";
  return html(
    "section",
    {
      key: seat,
      class: `hand ${side} ${scene.toAct.includes(seat) ? "acting" : ""}`,
      "aria-label": words.hand(scene.names[seat]),
    },
    html("h3", {}, html("i", { class: COLOURS[seat] }), html("bdi", {}, scene.names[seat])),
    html("div", { class: "tiles" }, tileButtons(seat, context)),
    html("div", { class: "markers" }, markers(seat, context)),
  );
}

/**
 * @param {number} seat
 * @param {Context} context
 */
function tileButtons(seat, { scene, view, sending, turn, pointed, words, press }) {
  const { tiles } = view.hands[seat];
  const [keys, codes] = [keysOf(tiles), tiles.map(codeOf)];
  const mine = scene.playing && seat === turn.seat;
  const live = mine || turn.action === "ACTION_EXCHANGE";
  const gained = scene.outcome || sending ? [] : lastMove(scene).gained[seat];
  return tiles.map((tile, at) => {
    const [key, code] = [keys[at], codes[at]];
    const fresh = gained.includes(code) && codes.lastIndexOf(code) === at;
    const picked = !sending && (mine ? turn.picked.has(key) : turn.wanted === key);
    const arriving = sending?.exchange && at === tiles.length - 1;
    return html(
      "button",
      {
        key,
        class: arriving ? "sending" : pointed.codes.includes(code) ? "pointed" : "",
        "aria-label": words.tile(tile),
        "aria-description": fresh ? words.fresh : null,
        "aria-pressed": live ? picked : null,
        "aria-keyshortcuts": mine && at < 9 ? at + 1 : null,
        "aria-disabled": !live,
        disabled: !scene.playing,
        tabindex: live ? 0 : -1,
        onclick: () => (mine ? press.pick(at) : press.want(at)),
      },
      tilePicture(tile),
    );
  });
}

/**
 * @param {number} seat
 * @param {Context} context
 */
function markers(seat, { scene, view, sending, turn, words, press }) {
  return ACTIONS.map(([action, d]) => {
    const [name, left] = [words.actions[action], view.hands[seat].actionsLeft.includes(action)];
    const picture = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d }));
    const face = [picture, html("span", {}, name)];
    const shown = {
      class: left ? "marker" : "marker used",
      title: name,
      "aria-label": left ? name : `${name} (${words.used})`,
    };
    if (!scene.playing || seat !== turn.seat) return html("span", { ...shown, role: "img" }, face);
    const pressable = {
      "aria-pressed": !sending && turn.action === action,
      "aria-disabled": sending !== null || !turn.canUse(action),
      onclick: () => press.action(action),
    };
    return html("button", { ...shown, ...pressable }, face);
  });
}

/** @param {Context} context */
export function prompt({ view, sending, turn, words, press }) {
  const { tiles, action, trade } = turn;
  const sums = COLOURS.map((colour) => {
    const total = turn.trading ? 0 : totalOf(tiles, colour);
    return total > 0 && html("span", { class: `sum ${colour}` }, words.sum(colour, total));
  });
  const confirm = { key: "confirm", class: "primary", onclick: press.confirm };
  const clear = { class: "quiet", onclick: press.clear };
  return html(
    "div",
    { class: "prompt" },
    html("p", { role: "status" }, !sending && [sums, nextStep(turn, spotsOf(view), words)]),
    !sending && [
      trade && html("button", confirm, trade.redraw ? words.discard : words.swap),
      (tiles.length > 0 || action) && html("button", clear, words.clear),
    ],
  );
}

// What surrounds the table: the seats with their cubes and hands, and the buttons.

import { html, svg } from "/static/kit.js";
import { cube, icon, looseTile } from "./art.js";
import { letterOf } from "./field.js";
import { CUBES } from "./layout.js";

/** @import { Actions } from "./board.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./layout.js" */
/** @import { Turn } from "./turn.js" */
/** @import { Words } from "./words.js" */
/** @typedef {{scene: Scene, turn: Turn | null, words: Words, act: Actions}} Context */

/**
 * @param {number} seat
 * @param {Context} context
 */
export function seatPanel(seat, context) {
  const { scene, words } = context;
  const sizes = scene.view.enclosures.flatMap((one) =>
    one.owner === seat ? one.cells.length : [],
  );
  const mine = scene.playing && scene.seat === seat;
  const name = scene.names[seat];
  const notes = [words.seats[seat]];
  if (sizes.length) notes.push(words.largest(Math.max(...sizes)));
  const slots = Array.from({ length: CUBES }, (_, n) =>
    n < sizes.length
      ? cube(seat, { key: n, transform: `translate(${n} 0)` })
      : svg("circle", { class: "kk-slot", cx: n + 0.5, cy: 0.5, r: 0.24 }),
  );
  const acting = scene.toAct.includes(seat);
  return html(
    "div",
    { class: `kk-seat kk-seat-${seat}`, "data-acting": acting, "data-mine": mine },
    html(
      "p",
      { class: "kk-who" },
      html(
        "b",
        {},
        html("bdi", {}, name),
        acting && html("span", { class: "unseen" }, words.toMove),
      ),
      html("small", {}, notes.join(" · ")),
    ),
    html(
      "div",
      { class: "kk-score", role: "img", "aria-label": words.score(sizes.length) },
      svg("svg", { viewBox: `0 0 ${CUBES} 1` }, slots),
      html("span", {}, html("b", {}, sizes.length), `/${CUBES}`),
    ),
    html(
      "div",
      { class: "kk-hand", role: "group", "aria-label": words.hand(name) },
      scene.view.hands[seat].tiles.map((tile, index) =>
        mine ? handButton(tile, index, context) : looseTile(tile, words.tile(tile)),
      ),
    ),
  );
}

/**
 * @param {string} tile
 * @param {number} index
 * @param {Context} context
 */
function handButton(tile, index, { turn, words, act }) {
  const useless = turn !== null && !turn.canLay(tile);
  const props = {
    "aria-label": useless ? `${words.tile(tile)} (${words.fitsNowhere})` : words.tile(tile),
    "aria-pressed": turn?.held === index,
    "aria-disabled": !turn || turn.choosing,
    "aria-keyshortcuts": index + 1,
    "data-useless": useless,
    onclick: () => act.hold(index),
  };
  return html("button", props, looseTile(tile));
}

/**
 * They are marked and not disabled, so that focus stays on them from turn to turn.
 * @param {Context} context
 */
export function moveButtons({ turn, words, act }) {
  // The second click of a double one must not settle a choice that the first has just opened.
  const onclick = (/** @type {MouseEvent} */ { detail }) => detail > 1 || act.lay();
  const main = { key: "lay", class: "primary", "aria-disabled": !turn?.move, onclick };
  const lay = html("button", main, words.lay);
  if (turn?.choosing) {
    const parts = turn.effect?.parts.map(({ cells }, n) => {
      const props = {
        key: `part ${n}`,
        "aria-pressed": turn.left === n,
        onclick: () => act.leave(n),
      };
      return html("button", props, words.part(letterOf(n), cells.length));
    });
    return [parts, html("button", { key: "back", onclick: act.back }, words.back), lay];
  }
  const idle = { "aria-disabled": !turn };
  return [
    iconButton("previous", words, { ...idle, onclick: () => act.skip(-1) }),
    iconButton("next", words, { ...idle, onclick: () => act.skip(1) }),
    html(
      "button",
      { key: "rotate", ...idle, onclick: () => act.rotate(1) },
      icon("rotate"),
      words.rotate,
    ),
    lay,
  ];
}

/**
 * The goal, the pile, the discards and the camera's buttons, which float over the table.
 * @param {Context} context
 * @param {Camera} camera
 */
export function corners({ scene, words, act }, camera) {
  const { placed, pileCount, discards } = scene.view;
  return [
    placed.length === 0 && html("p", { class: "kk-goal" }, words.goal),
    html(
      "div",
      { class: "kk-stock" },
      html("p", {}, icon("pile"), words.pile(pileCount)),
      discards.length > 0 &&
        html(
          "details",
          {},
          html("summary", {}, `${words.discards}: ${discards.length}`),
          html(
            "div",
            { class: "kk-set" },
            discards.map((tile) => looseTile(tile, words.tile(tile))),
          ),
        ),
    ),
    html(
      "div",
      { class: "kk-lens" },
      iconButton("further", words, { onclick: () => act.zoom(-1) }),
      iconButton("closer", words, { onclick: () => act.zoom(1) }),
      iconButton("fit", words, { "aria-pressed": camera.fitting, onclick: () => camera.fit() }),
    ),
  ];
}

/** @param {Words} words */
export function help(words) {
  const keys = words.keys.map(([keys, text]) => [
    html(
      "dt",
      {},
      keys.split(" ").map((key) => html("kbd", {}, key)),
    ),
    html("dd", {}, text),
  ]);
  const pointers = words.pointers.map(([name, text]) => [
    html("dt", {}, name),
    html("dd", {}, text),
  ]);
  return html(
    "details",
    { class: "kk-help soft" },
    html("summary", {}, words.help),
    html("dl", {}, pointers),
    html("dl", { id: "kk-keys" }, keys),
  );
}

/**
 * @param {"previous" | "next" | "closer" | "further" | "fit"} name
 * @param {Words} words
 * @param {import("/static/kit.js").Props} props
 */
function iconButton(name, words, props) {
  const named = { key: name, class: "kk-round", "aria-label": words[name], title: words[name] };
  return html("button", { ...named, ...props }, icon(name));
}

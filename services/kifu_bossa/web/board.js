// Bossa's board: pick tiles from your hand, and then a spot or an action.

import { html, redraw, svg } from "/static/kit.js";
import { codeOf, diePicture, tilePicture } from "./pieces.js";
import { groupsFor, keysOf, lastMove, spotsOf } from "./position.js";
import { WORDS } from "./words.js";

export { setup } from "./setup.js";

/** @import { Colour } from "./pieces.js" */
/** @import { Action, Move, Scene, Spot } from "./position.js" */

/** @type {[Action, keyof Move, string][]} Each with its move and its marker's picture. */
const ACTIONS = [
  ["ACTION_STACK", "stack", "m3 7 7-4 7 4-7 4zM3 11l7 4 7-4M3 14.5l7 4 7-4"],
  ["ACTION_REDRAW", "redraw", "M16 7A6.7 6.7 0 1 0 16.5 12M16.5 2.5v5h-5"],
  ["ACTION_EXCHANGE", "exchange", "M3 6.5h13L12.5 3M17 13.5H4L7.5 17"],
];
/** @type {Colour[]} By seat. */
const COLOURS = ["white", "black"];
const FEWEST_NUMBERS = 8;
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** @type {import("/static/contract.js").BoardScript["mount"]} */
export function mount(root, table) {
  const words = WORDS[table.language];
  /** @type {Scene} */
  let scene;
  /** @type {Set<string>} Keys of tiles in the reader's hand. */
  let picked = new Set();
  /** The key of the opponent's tile, in an Exchange. */
  let wanted = "";
  /** @type {Action | null} */
  let action = null;
  let remark = "";

  const myTurn = () => scene.legalMoves.length > 0;
  const near = () => scene.seat ?? 0;
  /** @type {(seat: number, keys: Set<string>) => import("./pieces.js").Tile[]} */
  const held = (seat, keys) => {
    const { tiles } = scene.view.hands[seat];
    return tiles.filter((_, at) => keys.has(keysOf(tiles)[at]));
  };
  const pickedTiles = () => held(near(), picked);
  const oneTileOnly = () => action === "ACTION_REDRAW" || action === "ACTION_EXCHANGE";

  /** @param {() => void} alter */
  const change = (alter) => () => {
    remark = "";
    alter();
    draw();
  };

  function clear() {
    [picked, wanted, action, remark] = [new Set(), "", null, ""];
  }

  /** @param {string} key */
  function toggle(key) {
    if (picked.delete(key)) return;
    if (oneTileOnly()) picked.clear();
    picked.add(key);
  }

  /** @param {Action} chosen */
  function toggleAction(chosen) {
    [action, wanted] = [action === chosen ? null : chosen, ""];
    if (oneTileOnly() && picked.size > 1) picked.clear();
  }

  /** @param {Move} move */
  async function play(move) {
    if (await table.play(move)) return;
    change(clear)();
    const focusLost =
      document.activeElement === document.body || root.contains(document.activeElement);
    const first = root.querySelector(".near .tiles button");
    if (focusLost && first instanceof HTMLElement) first.focus({ preventScroll: true });
  }

  /**
   * With no tiles picked, it picks those that fit. A misfit is sent, for the rules to say why.
   * @param {Spot} spot
   */
  function choose(spot) {
    const { line, number, kind } = spot;
    const tiles = pickedTiles();
    if (tiles.length > 0)
      return play({ [kind === "open" ? "place" : "stack"]: { line, number, tiles } });
    const [best = []] = groupsFor(scene.legalMoves, spot, []);
    picked = new Set(keysOf(best));
    remark = best.length === 0 && kind === "open" ? words.needs(spot) : "";
    draw();
  }

  /**
   * @param {Spot} spot
   * @returns {"fits" | "could" | ""}
   */
  function fit(spot) {
    const stacking = action === "ACTION_STACK";
    if (oneTileOnly() || (stacking && spot.kind !== "filled")) return "";
    const groups = groupsFor(scene.legalMoves, spot, pickedTiles());
    if (groups.some((tiles) => tiles.length === picked.size)) return "fits";
    return groups.length > 0 && (stacking || spot.kind === "open") ? "could" : "";
  }

  /** @param {Spot} spot */
  function spotButton(spot) {
    const { line, colour, number, kind, tiles, height, size } = spot;
    const { laid } = lastMove(scene);
    const last = laid?.line === line && laid.number === number;
    const fitting = fit(spot);
    const usual = kind === (action === "ACTION_STACK" ? "filled" : "open") && !oneTileOnly();
    const live = myTurn() && (usual || fitting === "fits");
    const label = [
      words.place(spot),
      kind === "open"
        ? words.size(size)
        : kind === "die"
          ? words.die
          : tiles.map(words.tile).join("; "),
      height > 1 && words.height(height),
      last && words.last,
      fitting === "fits" && words.fits,
      fitting === "fits" && kind === "filled" && words.actions.ACTION_STACK,
    ];
    return html(
      "button",
      {
        key: `${line} ${number}`,
        class: `spot ${colour} ${kind} ${fitting} ${last ? "last" : ""} ${height > 1 ? "stacked" : ""}`,
        style: { "--number": number },
        "aria-label": label.filter(Boolean).join(" · "),
        "aria-disabled": !live,
        tabindex: live ? 0 : -1,
        onclick: live && (() => choose(spot)),
      },
      kind === "die" && diePicture(number, colour),
      kind === "open" && html("span", { class: "want" }, html("b", {}, number), words.size(size)),
      kind === "filled" &&
        html(
          "span",
          { key: height, class: "group" },
          tiles.map((tile) => tilePicture(tile, colour)),
        ),
      kind === "filled" && fitting === "fits"
        ? html("span", { class: "badge" }, words.actions.ACTION_STACK)
        : height > 1 && html("span", { class: "badge" }, `×${height}`),
    );
  }

  /** @param {Spot[]} spots */
  function lines(spots) {
    const count = Math.max(FEWEST_NUMBERS, ...spots.map((spot) => spot.number));
    const numbers = Array.from({ length: count }, (_, at) =>
      html("span", { class: "number", style: { "--number": at + 1 }, "aria-hidden": true }, at + 1),
    );
    const { pileCount, discards } = scene.view;
    const discarded = discards.map((tile) =>
      html("span", { role: "img", "aria-label": words.tile(tile) }, tilePicture(tile)),
    );
    return html(
      "section",
      { class: "wood", "aria-label": words.lines },
      html(
        "div",
        { class: "lines", style: { "--count": count } },
        COLOURS.map((colour) => html("span", { class: `lane ${colour}` })),
        numbers,
        spots.map(spotButton),
      ),
      html(
        "footer",
        {},
        html(
          "span",
          { class: "pile" },
          tilePicture({ white: 0, black: 0 }),
          words.pile,
          html("b", {}, pileCount),
        ),
        discards.length > 0 && html("span", {}, words.discards, discarded),
      ),
    );
  }

  /** @param {number} seat */
  function hand(seat) {
    const { tiles, actionsLeft } = scene.view.hands[seat];
    const mine = scene.playing && seat === scene.seat;
    const live = mine || action === "ACTION_EXCHANGE";
    const keys = keysOf(tiles);
    const gained = scene.outcome ? [] : lastMove(scene).gained[seat];
    const buttons = tiles.map((tile, at) => {
      const key = keys[at];
      const fresh =
        gained.includes(codeOf(tile)) && tiles.map(codeOf).lastIndexOf(codeOf(tile)) === at;
      const take = () => {
        wanted = wanted === key ? "" : key;
      };
      return html(
        "button",
        {
          key,
          "aria-label": words.tile(tile),
          "aria-pressed": live ? (mine ? picked.has(key) : wanted === key) : null,
          "aria-keyshortcuts": mine && at < 9 ? at + 1 : null,
          disabled: !live,
          onclick: change(mine ? () => toggle(key) : take),
        },
        tilePicture(tile),
        fresh && html("span", { class: "badge" }, words.fresh),
      );
    });
    const markers = ACTIONS.map(([kind, move, d]) => {
      const left = actionsLeft.includes(kind);
      const props = {
        class: left ? "marker" : "marker used",
        title: words.actions[kind],
        "aria-label": left ? words.actions[kind] : `${words.actions[kind]} (${words.used})`,
        "aria-pressed": mine ? action === kind : null,
        disabled: !mine || !scene.legalMoves.some((legal) => legal[move]),
        onclick: change(() => toggleAction(kind)),
      };
      const picture = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d }));
      return html("button", props, picture, html("span", {}, words.actions[kind]));
    });
    return html(
      "section",
      {
        key: seat,
        class: `hand ${seat === near() ? "near" : "far"} ${scene.toAct.includes(seat) ? "acting" : ""}`,
        "aria-label": words.hand(scene.names[seat]),
      },
      html("h3", {}, html("i", { class: COLOURS[seat] }), html("bdi", {}, scene.names[seat])),
      html("div", { class: "tiles" }, buttons),
      html("div", { class: "markers" }, markers),
    );
  }

  /** @param {Spot[]} spots */
  function advice(spots) {
    const fits = spots.map(fit);
    if (!myTurn() || remark) return remark;
    if (fits.includes("fits")) return words.lay;
    if (action) return words.prompts[action];
    if (!scene.legalMoves.some((move) => move.place)) return words.mustAct;
    if (picked.size === 0) return words.pick;
    return fits.includes("could") ? words.more : words.misfit;
  }

  /** @param {Spot[]} spots */
  function prompt(spots) {
    const tiles = pickedTiles();
    const [[tile], [take]] = [tiles, held(1 - near(), new Set([wanted]))];
    const sums = COLOURS.filter(
      (colour) => tile && !oneTileOnly() && tiles.every((one) => one[colour]),
    );
    const total = (/** @type {Colour} */ colour) =>
      tiles.reduce((sum, one) => sum + one[colour], 0);
    /** @type {(label: string, move: Move) => HTMLElement} */
    const confirm = (label, move) =>
      html("button", { key: "confirm", class: "primary", onclick: () => play(move) }, label);
    return html(
      "div",
      { class: "prompt" },
      html(
        "p",
        { role: "status" },
        sums.map((colour) =>
          html("span", { class: `sum ${colour}` }, words.sum(colour, total(colour))),
        ),
        advice(spots),
      ),
      action === "ACTION_REDRAW" && tile && confirm(words.confirm[action], { redraw: { tile } }),
      action === "ACTION_EXCHANGE" &&
        tile &&
        take &&
        confirm(words.confirm[action], { exchange: { give: tile, take } }),
      (tile || action) && html("button", { class: "quiet", onclick: change(clear) }, words.clear),
    );
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!scene.playing || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = keysOf(scene.view.hands[near()].tiles)[Number(event.key) - 1];
    if (key) change(() => toggle(key))();
    else if (event.key === "Escape") change(clear)();
    else if (event.key in ARROWS) {
      const stops = [...root.querySelectorAll("button")].filter(
        (one) => !one.disabled && one.tabIndex >= 0,
      );
      const at = stops.findIndex((one) => one.matches(":focus"));
      stops.at((at + ARROWS[event.key]) % stops.length)?.focus();
    } else return;
    event.preventDefault();
  }

  function draw() {
    const spots = spotsOf(scene.view);
    const parts = [hand(1 - near()), lines(spots), hand(near()), scene.playing && prompt(spots)];
    redraw(root, html("div", { class: "bossa", onkeydown }, parts));
  }

  return {
    update(next) {
      scene = next;
      if (!scene.playing) clear();
      if (!myTurn()) [action, remark] = [null, ""];
      // Tiles may be picked ahead of one's turn, and an Exchange may take one away meanwhile.
      picked = new Set(keysOf(scene.view.hands[near()].tiles).filter((key) => picked.has(key)));
      draw();
    },
  };
}

// The wooden table: the two lines with their spots, the pile and the discards.

import { html } from "/static/kit.js";
import { COLOURS, codeOf, diePicture, labelledTile, tilePicture } from "./pieces.js";
import { lastMove, spotsOf } from "./position.js";

/** @import { Context } from "./board.js" */
/** @import { Group, Spot } from "./position.js" */

const FEWEST_NUMBERS = 8;

/** @param {Context} context */
export function lines(context) {
  const { view, words, pointed } = context;
  const spots = spotsOf(view);
  const count = Math.max(FEWEST_NUMBERS, ...spots.map((spot) => spot.number));
  const numbers = Array.from({ length: count }, (_, at) =>
    html("span", { class: "number", style: { "--number": at + 1 }, "aria-hidden": true }, at + 1),
  );
  const discards = view.discards.map((tile) =>
    labelledTile(tile, words.tile(tile), pointed.codes.includes(codeOf(tile)) ? "pointed" : ""),
  );
  const back = tilePicture({ white: 0, black: 0 });
  return html(
    "section",
    { key: "lines", class: "wood", "aria-label": words.lines },
    html(
      "div",
      { class: "lines", style: { "--count": count } },
      COLOURS.map((colour) => html("span", { class: `lane ${colour}` })),
      numbers,
      spots.map((spot) => spotButton(spot, context)),
    ),
    html(
      "footer",
      {},
      html("span", { class: "pile" }, back, words.pile, html("b", {}, view.pileCount)),
      discards.length > 0 && html("span", {}, words.discards, discards),
    ),
  );
}

/**
 * @param {Spot} spot
 * @param {Context} context
 */
function spotButton(spot, { scene, sending, turn, pointed, words, press }) {
  const { line, colour, number, kind, tiles, height, size } = spot;
  const isHere = (/** @type {Group | undefined} */ at) => at?.line === line && at.number === number;
  const fit = sending ? "" : turn.fit(spot);
  const stackable = fit === "fits" && kind === "filled";
  const usual = kind === (turn.action === "ACTION_STACK" ? "filled" : "open") && !turn.trading;
  const live = turn.due && !sending && (usual || fit === "fits");
  const marks = {
    last: !sending && isHere(lastMove(scene).laid),
    sending: isHere(sending?.place ?? sending?.stack),
    stacked: height > 1,
    pointed:
      isHere(pointed.laid) ||
      (kind === "die" && pointed.dice) ||
      tiles.some((tile) => pointed.codes.includes(codeOf(tile))),
  };
  const marked = Object.entries(marks).flatMap(([name, on]) => (on ? name : []));
  const contents = {
    open: words.size(size),
    die: words.die,
    filled: tiles.map(words.tile).join("; "),
  };
  const label = [
    words.place(spot),
    contents[kind],
    marks.stacked && words.height(height),
    marks.last && words.last,
    fit === "fits" && words.fits,
    stackable && words.actions.ACTION_STACK,
  ];
  const badge = stackable ? words.actions.ACTION_STACK : marks.stacked && `×${height}`;
  return html(
    "button",
    {
      key: `${line} ${number}`,
      class: ["spot", colour, kind, fit, ...marked].join(" "),
      style: { "--number": number },
      "aria-label": label.filter(Boolean).join(" · "),
      "aria-disabled": !live,
      tabindex: live ? 0 : -1,
      onclick: () => press.spot(spot),
    },
    kind === "die" && diePicture(number, colour),
    kind === "open" &&
      html("span", { class: "want" }, html("b", {}, number), " ", words.size(size)),
    kind === "filled" &&
      html(
        "span",
        { key: height, class: "group" },
        tiles.map((tile) => tilePicture(tile, colour)),
      ),
    badge && html("span", { class: "badge" }, badge),
  );
}

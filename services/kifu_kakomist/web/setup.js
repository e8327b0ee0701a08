// KAKOMIST's part of the "New match" form: a tile set of one's own.

import { html, redraw } from "/static/kit.js";
import { looseTile } from "./art.js";
import { WORDS } from "./words.js";

const TILE = /^[RBYGW]{2,6}$/;
const [FEWEST, MOST] = [8, 200];

/** @type {NonNullable<import("/static/contract.js").BoardScript["setup"]>} */
export function setup(root, { language }) {
  const words = WORDS[language];
  const shown = html("div", { class: "kk-set" });
  const props = { rows: 3, spellcheck: "false", autocapitalize: "characters", oninput: preview };
  const input = html("textarea", props);

  function preview() {
    const tiles = tilesIn(input.value).filter((tile) => TILE.test(tile));
    redraw(
      shown,
      tiles.slice(0, MOST).map((tile) => looseTile(tile, words.tile(tile))),
    );
  }

  root.append(
    html(
      "details",
      { class: "kk-setup" },
      html("summary", {}, words.ownSet),
      html("label", { class: "field" }, words.tiles, input),
      html("p", { class: "soft" }, words.setHint),
      shown,
    ),
  );
  return {
    read() {
      const tiles = tilesIn(input.value);
      if (!tiles.length) return { seatCount: 2 };
      for (const tile of tiles) {
        if (!TILE.test(tile)) throw new Error(words.badTile(tile.slice(0, 20)));
        if (tile.length !== tiles[0].length) throw new Error(words.badLength(tile, tiles[0]));
      }
      if (tiles.length < FEWEST || tiles.length > MOST)
        throw new Error(words.badCount(tiles.length));
      return { seatCount: 2, options: { tiles } };
    },
  };
}

/**
 * Takes a list as people type it, in either case or width, and the options' JSON too.
 * @param {string} text
 */
function tilesIn(text) {
  const plain = text
    .normalize("NFKC")
    .toUpperCase()
    .replace(/"TILES"\s*:/, "");
  return plain.split(/[\s,;、"'[\]{}]+/).filter(Boolean);
}

// A tile set of one's own: its field in the "New match" form, and what others are told of it.

import { html, redraw } from "/static/kit.js";
import { looseTile } from "./art.js";
import { reversed } from "./layout.js";
import { WORDS } from "./words.js";

const TILE = /^[RBYGW]{2,6}$/;
const [FEWEST, MOST] = [8, 200];
/** The standard set has every bar of four different colours once. */
const STANDARD_COUNT = 60;
/** Of the kinds in an unusual set, the commonest are shown. */
const MOST_SHOWN = 30;

/** @type {NonNullable<import("/static/contract.js").BoardScript["describe"]>} */
export function describe({ options, language }) {
  /** @type {string[]} */
  const tiles = options.tiles;
  /** @type {Map<string, number>} */
  const copies = new Map();
  for (const tile of tiles) {
    const kind = copies.has(reversed(tile)) ? reversed(tile) : tile;
    copies.set(kind, (copies.get(kind) ?? 0) + 1);
  }
  const ordinary = tiles.every((tile) => tile.length === 4 && new Set(tile).size === 4);
  if (ordinary && tiles.length === STANDARD_COUNT && copies.size === STANDARD_COUNT) {
    return { unusual: [] };
  }
  const kinds = [...copies].sort(([, a], [, b]) => b - a);
  const listed = kinds.slice(0, MOST_SHOWN).map(([tile, n]) => (n > 1 ? `${tile}×${n}` : tile));
  const rest = kinds.length - listed.length;
  return { unusual: [WORDS[language].ownTiles(tiles.length, listed.join(" "), rest)] };
}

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

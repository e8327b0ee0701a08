// Another set of tiles: its field in the "New match" form, and what others are told of it.

import { html } from "/static/kit.js";
import { codeOf } from "./pieces.js";
import { WORDS } from "./words.js";

/** The standard set has one tile for each pair of counts that add up to this, or less. */
const MOST_DOTS = 6;
const STANDARD_COUNT = 27;

/** @type {NonNullable<import("/static/contract.js").BoardScript["describe"]>} */
export function describe({ options, language }) {
  /** @type {import("./pieces.js").Tile[]} */
  const tiles = options.tiles;
  const codes = tiles.map(codeOf).sort();
  const kinds = [...new Set(codes)];
  const ordinary = tiles.every(({ white, black }) => white + black <= MOST_DOTS);
  if (ordinary && tiles.length === STANDARD_COUNT && kinds.length === STANDARD_COUNT) {
    return { unusual: [] };
  }
  const listed = kinds.map((code) => {
    const copies = codes.filter((one) => one === code).length;
    return copies > 1 ? `[${code}]×${copies}` : `[${code}]`;
  });
  return { unusual: [WORDS[language].ownTiles(tiles.length, listed.join(" "))] };
}

/** @type {NonNullable<import("/static/contract.js").BoardScript["setup"]>} */
export function setup(root, { language }) {
  const words = WORDS[language];
  const text = html("textarea", { rows: 3, spellcheck: "false" });
  root.append(
    html(
      "details",
      {},
      html("summary", {}, words.tileSet),
      html("label", { class: "field soft" }, words.tileSetHelp, text),
    ),
  );
  /** @param {string} word */
  const tile = (word) => {
    const found = /^(?:w(\d))?(?:b(\d))?$/i.exec(word);
    if (!found) throw new Error(words.badTile(word));
    return { white: Number(found[1] ?? 0), black: Number(found[2] ?? 0) };
  };
  return {
    read() {
      const listed = text.value.normalize("NFKC").split(/[\s,、]+/);
      return { options: { tiles: listed.filter(Boolean).map(tile) } };
    },
  };
}

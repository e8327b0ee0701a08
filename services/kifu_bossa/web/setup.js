// The "New match" form's field for another set of tiles.

import { html } from "/static/kit.js";
import { WORDS } from "./words.js";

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

// Choosing a character: ready-made, from scratch, or from a saved sheet.

import { html } from "/static/kit.js";
import { pip, suitName, tint } from "./art.js";
import {
  button,
  buttonRow,
  fold,
  form,
  group,
  hint,
  MOST_NAME,
  textField,
  tile,
} from "./controls.js";
import { portrait } from "./portraits.js";
import { powerTile, sheetImport } from "./sheet-import.js";
import { powerList } from "./sheets.js";
import { fieldOf, inSuit, listed, nameOf, read, SUITS, say, sign } from "./words.js";

/** @import { ReadyMade, Suit } from "./messages.js" */
/** @import { Position } from "./position.js" */

const [BEST, USUAL, WORST] = [7, 6, 5];
const NEW_SYMBOLS = 2;

/**
 * @param {Position} at
 * @returns {import("./now.js").Prompt}
 */
export function characterPrompt(at) {
  const ways = [
    { label: say("Ready-made", "作成済み"), draw: picking },
    { label: say("Make your own", "自分で作る"), draw: making },
    { label: say("Bring a saved sheet", "持ち込む"), draw: sheetImport },
  ];
  const open = at.drafts.among("way", [...ways.keys()]);
  const tabs = ways.map(({ label }, way) =>
    button(label, () => at.drafts.set({ way }), { "aria-pressed": way === open }),
  );
  return {
    title: say("Who will you be?", "誰になりますか？"),
    lead: say(
      "Together you have five days to save the house, by housework alone. A higher ability makes a likelier roll.",
      "ひとつ屋根の下、5日間で家の一大事を家事だけで乗り切ります。能力値が高いほど判定に成功しやすくなります。",
    ),
    body: [html("div", { key: "ways", class: "hh-tabs" }, tabs), ways[open].draw(at)],
  };
}

/** @param {Position} at */
function picking(at) {
  const alias = say("Another name, for the one you pick", "選ぶキャラクターにつける名前");
  return [
    html(
      "div",
      { key: "cast", class: "hh-cast" },
      at.pack.characters.map((one) => candidate(at, one)),
    ),
    fold(
      say("Play under another name", "別の名前で遊ぶ"),
      textField(at.drafts, "alias", alias, { most: MOST_NAME }),
    ),
  ];
}

/**
 * @param {Position} at
 * @param {ReadyMade} readyMade
 */
function candidate(at, { id, title, text, abilities, symbols, talent }) {
  const takers = at.view.characters.filter(({ sheet }) => sheet?.readyMade === id);
  const taken = listed(takers.map(({ seat }) => at.player(seat)));
  const numbers = SUITS.map((suit) =>
    html(
      "span",
      { class: `${tint(suit)} ${inSuit(abilities, suit) === BEST ? "hh-best" : ""}` },
      html("b", {}, pip(suit), inSuit(abilities, suit)),
      html("small", {}, nameOf(suit)),
    ),
  );
  const pick = () =>
    at.play({ pickCharacter: { readyMade: id, name: at.drafts.get("alias", "").trim() } });
  return html(
    "article",
    { key: id, class: "hh-candidate" },
    html(
      "header",
      { class: "hh-person" },
      portrait(id, ""),
      html(
        "div",
        {},
        html("h4", {}, read(title)),
        taken && hint(say(`Chosen by ${taken}`, `${taken}が選択済み`)),
      ),
    ),
    html("p", { class: "hh-flavour" }, read(text)),
    html("p", { class: "hh-abilities" }, numbers),
    powerList(at, [...symbols, talent]),

    button(say(`Play ${read(title)}`, `${read(title)}で遊ぶ`), pick, {
      class: !taken && "primary",
    }),
  );
}

/** @param {Position} at */
function making(at) {
  const { drafts, pack } = at;
  const best = drafts.among("best", SUITS);
  const others = SUITS.filter((suit) => suit !== best);
  const worst = drafts.among("worst", others, others.at(-1));
  const symbols = drafts.get("symbols", /** @type {string[]} */ ([]));
  const talent = drafts.among(
    "talent",
    pack.talents.map(({ id }) => id),
  );
  /** @type {(name: string, chosen: Suit, barred?: Suit) => Node[]} */
  const suits = (name, chosen, barred) =>
    SUITS.map((suit) => {
      const onchange = () => drafts.set({ [name]: suit });
      const props = { name, checked: suit === chosen, disabled: suit === barred, onchange };
      return tile({ ...props, look: tint(suit) }, suitName(suit));
    });
  const symbolTiles = pack.symbols.map((item) => {
    const checked = symbols.includes(item.id);
    // A third choice takes the place of the oldest.
    const next = checked
      ? symbols.filter((id) => id !== item.id)
      : [...symbols, item.id].slice(-NEW_SYMBOLS);
    return powerTile(item, {
      type: "checkbox",
      name: "symbol",
      checked,
      onchange: () => drafts.set({ symbols: next }),
    });
  });
  const talentTiles = pack.talents.map((item) =>
    powerTile(item, {
      name: "talent",
      checked: item.id === talent,
      onchange: () => drafts.set({ talent: item.id }),
    }),
  );
  const family = SUITS.map((suit) =>
    textField(drafts, `family.${suit}`, `${sign(suit)} ${nameOf(suit)}`, {
      most: MOST_NAME,
      placeholder: read(pack.family[fieldOf(suit)]),
    }),
  );
  const send = () => {
    /** @param {(suit: Suit) => unknown} value */
    const bySuit = (value) => Object.fromEntries(SUITS.map((suit) => [fieldOf(suit), value(suit)]));
    const makeCharacter = {
      name: drafts.get("name", "").trim(),
      abilities: bySuit((suit) => (suit === best ? BEST : suit === worst ? WORST : USUAL)),
      family: bySuit((suit) => drafts.get(`family.${suit}`, "").trim()),
      symbols,
      talent,
    };
    at.play({ makeCharacter });
  };
  const missing = NEW_SYMBOLS - symbols.length;
  const picked = listed([...symbols, talent].map((id) => read(at.power(id).title)));
  return form(
    "making",
    send,
    textField(drafts, "name", say("Name", "名前"), {
      most: MOST_NAME,
      placeholder: at.player(at.scene.seat ?? 0),
    }),
    group(
      say(`Best at (ability ${BEST})`, `得意（能力値${BEST}）`),
      "hh-tiles",
      suits("best", best),
    ),
    group(
      say(
        `Worst at (ability ${WORST}; the other two are ${USUAL})`,
        `苦手（能力値${WORST}、残りは${USUAL}）`,
      ),
      "hh-tiles",
      suits("worst", worst, best),
    ),
    group(say("Two symbols", "シンボルを2つ"), "hh-picks", symbolTiles),
    group(
      say("One talent, which works once a day", "特技を1つ（1日1回）"),
      "hh-picks",
      talentTiles,
    ),
    group(
      say("Your family, one for each suit (optional)", "スートごとの家族（省略可）"),
      "hh-fields",
      family,
    ),
    buttonRow(
      html(
        "button",
        { type: "submit", class: "primary", disabled: missing > 0 },
        say("Move in", "入居する"),
      ),
      hint(
        missing
          ? say(`Symbols still to choose: ${missing}`, `シンボルをあと${missing}つ選んでください`)
          : picked,
      ),
    ),
  );
}

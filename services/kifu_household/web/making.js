// Choosing a character: ready-made, from scratch, or from a saved sheet.

import { html } from "/static/kit.js";
import { deal } from "./abilities.js";
import { pip, tint } from "./art.js";
import {
  button,
  buttonRow,
  fold,
  form,
  group,
  hint,
  MOST_NAME,
  submit,
  textField,
} from "./controls.js";
import { NEW } from "./experience.js";
import { portrait } from "./portraits.js";
import { powerTile, sheetImport } from "./sheet-import.js";
import { powerList } from "./sheets.js";
import { fieldOf, inSuit, listed, nameOf, read, SUITS, say, sign } from "./words.js";

/** @import { ReadyMade } from "./messages.js" */
/** @import { Position } from "./position.js" */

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
  const best = Math.max(...Object.values(abilities));
  const numbers = SUITS.map((suit) =>
    html(
      "span",
      { class: `${tint(suit)} ${inSuit(abilities, suit) === best ? "hh-best" : ""}` },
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
  const { abilities, controls, unfinished } = deal(at);
  const symbols = drafts.get("symbols", /** @type {string[]} */ ([]));
  const talent = drafts.among(
    "talent",
    pack.talents.map(({ id }) => id),
  );
  const symbolTiles = pack.symbols.map((item) => {
    const checked = symbols.includes(item.id);
    // A third choice takes the place of the oldest.
    const next = checked
      ? symbols.filter((id) => id !== item.id)
      : [...symbols, item.id].slice(-NEW.symbols);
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
  const missing = NEW.symbols - symbols.length;
  const toChoose = say(
    `Symbols still to choose: ${missing}`,
    `シンボルをあと${missing}つ選んでください`,
  );
  const whyNot = unfinished ?? (missing > 0 ? toChoose : undefined);
  const send = () => {
    if (whyNot) return at.tell(whyNot);
    const named = SUITS.map((suit) => [fieldOf(suit), drafts.get(`family.${suit}`, "").trim()]);
    const name = drafts.get("name", "").trim();
    at.play({
      makeCharacter: { name, abilities, family: Object.fromEntries(named), symbols, talent },
    });
  };
  const picked = listed([...symbols, talent].map((id) => read(at.power(id).title)));
  return form(
    "making",
    send,
    textField(drafts, "name", say("Name", "名前"), {
      most: MOST_NAME,
      placeholder: at.player(at.scene.seat ?? 0),
    }),
    controls,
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
    buttonRow(submit(say("Move in", "入居する")), hint(whyNot ?? picked)),
  );
}

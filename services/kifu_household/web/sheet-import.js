// A saved sheet: loading it, and spending its experience.

import { html } from "/static/kit.js";
import { suitName } from "./art.js";
import {
  buttonRow,
  filePicker,
  fold,
  form,
  group,
  hint,
  mistakeList,
  stepper,
  submit,
  tile,
} from "./controls.js";
import { MOST_ABILITY, spent } from "./experience.js";
import { Mistakes, mistakesIn } from "./mistakes.js";
import { portrait } from "./portraits.js";
import { byId } from "./position.js";
import { readSheet } from "./shapes.js";
import { powerList } from "./sheets.js";
import { fieldOf, inSuit, listed, nameOf, quote, read, SUITS, say, useOf } from "./words.js";

/** @import { Mark, Pack, Sheet, Talent } from "./messages.js" */
/** @import { Position } from "./position.js" */

const MOST = { fuel: 20, symbols: 6, talents: 3 };

/** @param {Position} at */
export function sheetImport(at) {
  const { drafts } = at;
  /** @type {Sheet | null} */
  const loaded = drafts.get("loaded", null);
  /** @param {File} file */
  async function load(file) {
    try {
      const sheet = await readSheet(file);
      requirePlayable(at.pack, sheet);
      drafts.set({ loaded: sheet, grown: sheet, mistakes: [] });
    } catch (error) {
      drafts.set({ loaded: undefined, mistakes: mistakesIn(file, error) });
    }
  }
  return [
    hint(
      say(
        "At the end of a game you can save your sheet, with its tasks and experience.",
        "ゲームの終わりに、課題と経験点の入ったシートを保存できます。",
      ),
    ),
    filePicker(say("Choose a sheet's file", "シートのファイルを選ぶ"), load),
    mistakeList(drafts.get("mistakes", [])),
    loaded && growing(at, loaded, drafts.get("grown", loaded)),
  ];
}

/**
 * @param {Mark | Talent} item
 * @param {Parameters<typeof tile>[0]} props
 */
export function powerTile(item, props) {
  const flavour = html("small", { class: "hh-flavour" }, read(item.text));
  return tile(props, html("b", {}, read(item.title)), html("small", {}, useOf(item)), flavour);
}

/**
 * The rules judge the sheet again, and judge the rest. These causes are worth telling exactly.
 * @param {Pack} pack
 * @param {Sheet} sheet
 */
function requirePlayable(pack, sheet) {
  /** @type {[string, string[], {id: string}[]][]} */
  const named = [
    ["symbols", sheet.symbols, pack.symbols],
    ["talents", sheet.talents, pack.talents],
    ["tasks", sheet.tasks.map(({ task }) => task), pack.tasks],
    ["readyMade", sheet.readyMade ? [sheet.readyMade] : [], pack.characters],
  ];
  const found = named.flatMap(([place, ids, known]) =>
    ids
      .filter((id) => !known.some((item) => item.id === id))
      .map((id) =>
        say(
          `${place}: this table's pack has no ${quote(id)}`,
          `${place}: この卓のパックに${quote(id)}はありません`,
        ),
      ),
  );
  const cost = spent(pack, sheet);
  if (cost > sheet.experience) {
    found.push(
      say(
        `it takes ${cost} experience, and has ${sheet.experience}`,
        `経験点が${cost}必要ですが、${sheet.experience}しかありません`,
      ),
    );
  }
  if (sheet.lost)
    found.push(
      say("this character was lost to a task", "このキャラクターは課題でロストしています"),
    );
  if (found.length > 0) throw new Mistakes(found);
}

/**
 * @param {Position} at
 * @param {Sheet} loaded
 * @param {Sheet} sheet With what has been bought since.
 */
function growing(at, loaded, sheet) {
  const { prices } = at.pack;
  const left = sheet.experience - spent(at.pack, sheet);
  const change = (/** @type {Partial<Sheet>} */ part) =>
    at.drafts.set({ grown: { ...sheet, ...part } });
  /** @type {(least: number, most: number, price: number, value: number) => (to: number) => string | false} */
  const limits = (least, most, price, value) => (to) => {
    if (to < least)
      return say("A sheet can't give back what it has.", "シートの値より下げられません。");
    if (to > most) return say(`It goes no higher than ${most}.`, `上限は${most}です。`);
    const short = to > value && left < price;
    return (
      short &&
      say(
        `That takes ${price} experience, and you have ${left}.`,
        `経験点が${price}必要です（残り${left}）。`,
      )
    );
  };
  const abilities = SUITS.map((suit) => {
    const value = inSuit(sheet.abilities, suit);
    return stepper(nameOf(suit), suitName(suit), value, {
      set: (to) => change({ abilities: { ...sheet.abilities, [fieldOf(suit)]: to } }),
      tell: at.tell,
      whyNot: limits(inSuit(loaded.abilities, suit), MOST_ABILITY, prices.ability, value),
    });
  });
  const fuels = /** @type {const} */ (["stamina", "secret"]).map((field) => {
    const name = nameOf(`QUANTITY_${field.toUpperCase()}`);
    return stepper(name, name, sheet[field], {
      set: (to) => change({ [field]: to }),
      tell: at.tell,
      whyNot: limits(loaded[field], MOST.fuel, prices.fuel, sheet[field]),
    });
  });
  /** @type {(field: "symbols" | "talents", price: number) => Node} */
  const shop = (field, price) => {
    const unowned = at.pack[field].filter(({ id }) => !loaded[field].includes(id));
    const tiles = unowned.map((item) => {
      const checked = sheet[field].includes(item.id);
      const disabled = !checked && (left < price || sheet[field].length >= MOST[field]);
      const next = checked
        ? sheet[field].filter((id) => id !== item.id)
        : [...sheet[field], item.id];
      const onchange = () => change({ [field]: next });
      return powerTile(item, { type: "checkbox", name: field, checked, disabled, onchange });
    });
    return html("div", { class: "hh-picks" }, tiles);
  };
  const name = at.sheetName(sheet) || at.player(at.scene.seat ?? 0);
  const tasks = listed(sheet.tasks.map(({ task }) => quote(read(byId(at.pack.tasks, task).title))));
  return form(
    "sheet-import",
    () => at.play({ bringCharacter: { sheet } }),
    html(
      "header",
      { class: "hh-person" },
      portrait(sheet.readyMade, name),
      html(
        "div",
        {},
        html("h4", {}, name),
        html("p", { role: "status" }, say(`Experience to spend: ${left}`, `使える経験点：${left}`)),
        tasks && hint(say(`Tasks: ${tasks}`, `課題：${tasks}`)),
      ),
    ),
    powerList(at, [...sheet.symbols, ...sheet.talents]),
    group(
      say(`Abilities, at ${prices.ability} each`, `能力値（1につき${prices.ability}点）`),
      "hh-tiles",
      abilities,
    ),
    group(
      say(`Stamina and secret, at ${prices.fuel} each`, `体力と秘密（1につき${prices.fuel}点）`),
      "hh-tiles",
      fuels,
    ),
    fold(
      say(`More symbols, at ${prices.symbol} each`, `シンボルを増やす（${prices.symbol}点）`),
      shop("symbols", prices.symbol),
    ),
    fold(
      say(`More talents, at ${prices.talent} each`, `特技を増やす（${prices.talent}点）`),
      shop("talents", prices.talent),
    ),
    buttonRow(submit(say("Move in", "入居する"))),
  );
}

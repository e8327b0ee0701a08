// Each character's sheet, with their row of cards.

import { html, saveFile } from "/static/kit.js";
import { marks, pip, playingCard, tint } from "./art.js";
import { button, fold, hint } from "./controls.js";
import { resultOf, thrown } from "./dice.js";
import { spent } from "./experience.js";
import { portrait } from "./portraits.js";
import { byId } from "./position.js";
import { inSuit, nameOf, percent, read, SUITS, say, sign, signed, useOf } from "./words.js";

/** @import { Character, Sheet, Suit } from "./messages.js" */
/** @import { Position } from "./position.js" */

export const LOW_FUEL = 3;
export const FULL_BOND = 4;
export const MOST_STOCK = 99;

/** @param {Position} at */
export function sheets(at) {
  const { characters } = at.view;
  const mineFirst = characters.toSorted((a, b) => Number(b === at.me) - Number(a === at.me));
  return html(
    "section",
    { key: "sheets", class: "hh-sheets", "aria-label": say("Characters", "キャラクター") },
    mineFirst.map((character) => character.sheet && sheetOf(at, character, character.sheet)),
  );
}

/**
 * @param {Position} at
 * @param {Character} character
 */
export function faceOf(at, { seat, sheet, stamina, secret, out, resigned, lost }) {
  const weary = Math.min(stamina, secret) <= LOW_FUEL;
  const mood = out || resigned || lost ? "out" : weary ? "weary" : "well";
  return portrait(sheet?.readyMade ?? "", at.sheetName(sheet) || at.player(seat), mood);
}

/**
 * @param {Position} at
 * @param {string[]} ids Symbols and talents.
 * @param {string[]} [used]
 */
export function powerList(at, ids, used = []) {
  const items = ids.map((id) => {
    const item = at.power(id);
    return html(
      "span",
      { title: read(item.text) },
      html("b", {}, read(item.title)),
      " ",
      used.includes(id) && tag(say("Used", "使用済み")),
      html("small", {}, useOf(item)),
    );
  });
  return html("span", { key: "powers", class: "hh-powers" }, items);
}

/**
 * @param {Position} at
 * @param {Character} character
 */
export function saveSheet(at, { seat, sheet, sheetToSave }) {
  const name = at.sheetName(sheet) || at.player(seat);
  saveFile(`${name}.json`, `${JSON.stringify(sheetToSave ?? sheet, null, 2)}\n`);
}

/**
 * @param {Position} at
 * @param {Character} character
 * @param {Sheet} sheet
 */
function sheetOf(at, character, sheet) {
  const { seat, out, resigned } = character;
  const acting = at.scene.toAct.includes(seat) || (at.view.order[0] === seat && !at.closed);
  const look = out || resigned ? "hh-out" : acting ? "hh-acting" : "";
  const player = character === at.me && at.playing ? say("You", "あなた") : at.player(seat);
  const earned = (character.sheetToSave ?? sheet).experience;
  const left = earned - spent(at.pack, sheet);
  return html(
    "article",
    { key: seat, class: `card hh-sheet hh-stack ${look} ${at.pointer("seat", seat)}` },
    html(
      "header",
      { class: "hh-person" },
      faceOf(at, character),
      html("div", {}, html("h3", {}, at.sheetName(sheet) || at.player(seat)), hint(player)),
      character.lastRoll && lastRoll(character.lastRoll),
    ),
    html(
      "div",
      { key: "fuel", class: "hh-fuel" },
      fuel("QUANTITY_STAMINA", SUITS.slice(0, 2), character.stamina, sheet.stamina),
      fuel("QUANTITY_SECRET", SUITS.slice(2), character.secret, sheet.secret),
    ),
    numbers(at, character),
    cardRow(character),
    html(
      "p",
      { key: "tags", class: "hh-tags" },
      at.standIns.has(seat) && tag(say("A bot is standing in", "ボットが代行中")),
      tags(at, character),
    ),
    fold(
      say("Symbols and talents", "シンボルと特技"),
      powerList(at, [...sheet.symbols, ...sheet.talents], character.usedPowers),
      hint(
        say(
          `Experience to spend: ${left}, of ${earned} earned`,
          `使える経験点：${left}（累計${earned}）`,
        ),
      ),
      button(say("Save this sheet", "このシートを保存"), () => saveSheet(at, character)),
    ),
  );
}

/** @param {import("./messages.js").Roll} roll */
function lastRoll(roll) {
  const title = `${resultOf(roll)} · ${say("target", "目標値")} ${roll.target}`;
  const against = html("small", {}, `${roll.success ? "✓" : "✕"} ${sign(roll.suit)}${roll.target}`);
  return html("span", { class: "hh-last", title }, thrown(roll), against);
}

/**
 * @param {string} quantity
 * @param {Suit[]} suits
 * @param {number} has
 * @param {number} full
 */
function fuel(quantity, suits, has, full) {
  return html(
    "p",
    { class: has <= LOW_FUEL && "hh-low" },
    html("span", {}, nameOf(quantity), " ", suits.map(pip)),
    html("b", {}, has),
    marks(has, Math.max(has, full), "hh-gauge"),
  );
}

/**
 * @param {Position} at
 * @param {Character} character
 */
function numbers(at, { seat, abilities, bonds, stock }) {
  const titles = ["QUANTITY_ABILITY", "QUANTITY_BOND", "QUANTITY_STOCK"].map(nameOf);
  const rows = SUITS.map((suit) =>
    html(
      "tr",
      { class: tint(suit) },
      html("th", { scope: "row" }, pip(suit), html("span", { class: "unseen" }, nameOf(suit))),
      html("td", {}, html("b", {}, inSuit(abilities, suit))),
      html(
        "td",
        {},
        marks(inSuit(bonds, suit), FULL_BOND, "hh-bond"),
        html("span", { class: "unseen" }, inSuit(bonds, suit)),
        ` ${at.relative(seat, suit)}`,
      ),
      html("td", {}, inSuit(stock, suit) ? html("b", {}, inSuit(stock, suit)) : "0"),
    ),
  );
  const head = titles.map((title, n) => html("th", { scope: "col", colspan: n ? 1 : 2 }, title));
  return html(
    "table",
    { class: "hh-numbers" },
    html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, rows),
  );
}

/** @param {Character} character */
function cardRow({ cards, card, faceDown, tapped }) {
  const ruling = `hh-ruling ${tapped ? "hh-tapped" : ""}`;
  const label = say(`Cards: ${faceDown} face down`, `カード：残り${faceDown}枚`);
  return (
    cards.length + faceDown > 0 &&
    html(
      "div",
      { key: "cards", class: "hh-cards", role: "group", "aria-label": label },
      cards.map((one, n) => playingCard(one, card && n === cards.length - 1 ? ruling : "")),
      Array.from({ length: faceDown }, () => html("span", { class: "hh-card hh-back" })),
    )
  );
}

/**
 * @param {Position} at
 * @param {Character} character
 */
function tags(at, character) {
  const { seat, check, cardBonus, accident, extraActions, choreModifier } = character;
  if (character.lost) return tag(say("Lost", "ロスト"), "hh-bad");
  if (character.resigned) return tag(say("Left the story", "退場"));
  if (character.out) return tag(say("Out", "脱落"), "hh-bad");
  if (at.closed) return null;
  const place = at.view.order.indexOf(seat);
  return [
    place === 0 && tag(say("Acting now", "行動中"), "hh-loud"),
    place > 0 &&
      tag(place > 1 ? say(`In ${place} turns`, `あと${place}人`) : say("Next", "次の番")),
    check && tag(`${sign(check.suit)} ${percent(check.tenths)}`),
    character.hectic && tag(say("Hectic", "多忙"), "hh-bad"),
    accident && tag(`★ ${read(byId(at.pack.accidents, accident).title)}`, "hh-bad"),
    sign(cardBonus) && tag(`${sign(cardBonus)} +1`, "hh-good"),
    choreModifier !== 0 && tag(say("Chores ", "家事 ") + signed(choreModifier)),
    character.passed && tag(say("Passed −1", "パス −1")),
    extraActions > 0 && tag(say(`Extra actions: ${extraActions}`, `追加の行動${extraActions}`)),
    character.tapped && tag(at.withCards ? say("Tapped", "タップ") : say("Has acted", "行動済み")),
  ];
}

/** @param {string} text */
function tag(text, look = "") {
  return html("span", { class: `hh-tag ${look}` }, text);
}

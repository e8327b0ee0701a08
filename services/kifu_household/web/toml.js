// A reader for TOML 1.0, but for dates and times, which no pack or sheet has.

import { say } from "./words.js";

/** @typedef {Record<string, any>} Table */

const MOST_DEPTH = 32;
const SPACE = /[ \t]*/y;
const GAP = /(?:[ \t\n]+|#[^\n]*)/y;
const DIGITS = "\\d+(?:_\\d+)*";
const NUMBER = new RegExp(
  "0x[\\da-fA-F][\\da-fA-F_]*|0o[0-7][0-7_]*|0b[01][01_]*|" +
    `[+-]?(?:0|(?=[1-9])${DIGITS})(?:\\.${DIGITS})?(?:[eE][+-]?${DIGITS})?`,
  "y",
);
/** @type {Record<string, string>} */
const ESCAPES = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", '"': '"', "\\": "\\" };

export class TomlError extends Error {
  /**
   * @param {string} cause
   * @param {number} offset
   */
  constructor(cause, offset) {
    super(cause);
    this.offset = offset;
  }
}

/** @param {string} text With lines that end in LF. */
export function parseToml(text) {
  return new Reader(text).document();
}

class Reader {
  #text;
  #at = 0;
  /** Tables that have had their header. */
  #headed = new Set();
  /** Tables and lists that were written as values, and take nothing more. */
  #sealed = new Set();

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  document() {
    const root = Object.create(null);
    let table = root;
    for (this.#skipGaps(); this.#at < this.#text.length; this.#skipGaps()) {
      const bracket = this.#take(/\[\[?/y);
      if (bracket) table = this.#header(root, bracket === "[[");
      else this.#pair(table, 0);
      this.#expect(/[ \t]*(?:#[^\n]*)?(?:\n|$)/y, say("the end of the line", "行の終わり"));
    }
    return /** @type {Table} */ (root);
  }

  /**
   * @param {Table} root
   * @param {boolean} ofList
   */
  #header(root, ofList) {
    const [parent, key] = this.#path(root);
    this.#expect(ofList ? /]]/y : /]/y, ofList ? "]]" : "]");
    parent[key] ??= ofList ? [] : Object.create(null);
    const found = parent[key];
    if (!this.#isOpen(found) || Array.isArray(found) !== ofList || this.#headed.has(found)) {
      throw this.#twice(key);
    }
    if (ofList) found.push(Object.create(null));
    const table = ofList ? found.at(-1) : found;
    this.#headed.add(table);
    return table;
  }

  /**
   * @param {Table} table
   * @param {number} depth
   */
  #pair(table, depth) {
    const [parent, key] = this.#path(table);
    if (key in parent) throw this.#twice(key);
    this.#expect(/=[ \t]*/y, "=");
    parent[key] = this.#value(depth);
    this.#sealed.add(parent[key]);
  }

  /**
   * Follows a dotted key, and gives its last part with the table that is to hold it.
   * @param {Table} table
   * @returns {[Table, string]}
   */
  #path(table) {
    for (let parent = table; ; ) {
      this.#take(SPACE);
      const key = this.#string() ?? this.#expect(/[\w-]+/y, say("a key", "キー"));
      this.#take(SPACE);
      if (!this.#take(/\./y)) return [parent, key];
      parent[key] ??= Object.create(null);
      if (!this.#isOpen(parent[key])) throw this.#twice(key);
      parent = Array.isArray(parent[key]) ? parent[key].at(-1) : parent[key];
    }
  }

  /**
   * @param {number} depth
   * @returns {unknown}
   */
  #value(depth) {
    if (depth > MOST_DEPTH) throw this.#error(say("it nests too deeply", "入れ子が深すぎます"));
    if (this.#take(/\[/y)) {
      /** @type {unknown[]} */
      const list = [];
      this.#items(/]/y, "]", () => list.push(this.#value(depth + 1)));
      return list;
    }
    if (this.#take(/{/y)) {
      const table = Object.create(null);
      this.#items(/}/y, "}", () => this.#pair(table, depth + 1));
      return table;
    }
    const flag = this.#take(/true|false/y);
    if (flag) return flag === "true";
    const wanted = say(
      "a value, such as a number or text in quotes",
      "値（数値や引用符で囲んだ文字列）",
    );
    return this.#string() ?? Number(this.#expect(NUMBER, wanted).replaceAll("_", ""));
  }

  /**
   * @param {RegExp} end
   * @param {string} mark
   * @param {() => void} readOne
   */
  #items(end, mark, readOne) {
    for (this.#skipGaps(); !this.#take(end); this.#skipGaps()) {
      readOne();
      this.#skipGaps();
      if (this.#take(end)) return;
      this.#expect(/,/y, say(`a comma or ${mark}`, `カンマか${mark}`));
    }
  }

  #string() {
    const opening = this.#take(/"""\n?|'''\n?|"|'/y);
    if (!opening) return undefined;
    const [mark, long] = [opening[0], opening.length > 1];
    const end = new RegExp(long ? `${mark}{3,5}` : mark, "y");
    let text = "";
    for (;;) {
      text += this.#take(/[^"'\\\n]*/y);
      const closing = this.#take(end);
      if (closing) return text + closing.slice(3);
      if (mark === '"' && this.#take(/\\/y)) text += this.#escape(long);
      else
        text += this.#expect(long ? /[\s\S]/y : /[^\n]/y, say("a closing quote", "閉じる引用符"));
    }
  }

  /** @param {boolean} long In a string of many lines, a backslash may join two. */
  #escape(long) {
    if (long && this.#take(/[ \t]*\n[ \t\n]*/y)) return "";
    const wanted = say("an escape such as \\n or \\\\", "\\nや\\\\などのエスケープ");
    const code = this.#expect(
      /[btnfr"\\]|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y,
      wanted,
    );
    return ESCAPES[code] ?? String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  }

  /** @param {unknown} value */
  #isOpen(value) {
    return typeof value === "object" && !this.#sealed.has(value);
  }

  #skipGaps() {
    while (this.#take(GAP));
  }

  /** @param {RegExp} pattern A sticky one. */
  #take(pattern) {
    pattern.lastIndex = this.#at;
    const taken = pattern.exec(this.#text)?.[0];
    this.#at += taken?.length ?? 0;
    return taken;
  }

  /**
   * @param {RegExp} pattern
   * @param {string} what
   */
  #expect(pattern, what) {
    const taken = this.#take(pattern);
    if (taken === undefined)
      throw this.#error(say(`expected ${what}`, `ここには${what}が必要です`));
    return taken;
  }

  /** @param {string} key */
  #twice(key) {
    return this.#error(say(`${key} is given twice`, `${key}が重複しています`));
  }

  /** @param {string} cause */
  #error(cause) {
    return new TomlError(cause, this.#at);
  }
}

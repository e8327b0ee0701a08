// Reads a file as people save it: TOML or JSON, in any usual encoding.

import { parseToml, TomlError } from "./toml.js";
import { say } from "./words.js";

const MOST_MIB = 2;
const MOST_TOLD = 8;

export class Mistakes extends Error {
  /** @param {string[]} found Each with its place, if it has one. */
  constructor(found) {
    super(found.join("; "));
    this.found = found;
  }
}

/**
 * A heading, and then what is wrong with the file.
 * @param {File} file
 * @param {unknown} error
 */
export function mistakesIn(file, error) {
  const found = error instanceof Mistakes ? error.found : [String(error)];
  const more = found.length - MOST_TOLD;
  return [
    say(`${file.name} can't be used:`, `${file.name}は使えません：`),
    ...found.slice(0, MOST_TOLD),
    ...(more > 0 ? [say(`and ${more} more`, `ほか${more}件`)] : []),
  ];
}

/**
 * No TOML begins with a brace, so the content decides the format, whatever the file's name.
 * @param {Blob} file
 * @returns {Promise<Record<string, unknown>>}
 */
export async function readTree(file) {
  if (file.size > MOST_MIB * 2 ** 20) {
    throw new Mistakes([say(`it is larger than ${MOST_MIB} MiB`, `${MOST_MIB} MiBを超えています`)]);
  }
  const text = decode(new Uint8Array(await file.arrayBuffer()))
    .replace(/^\ufeff+/, "")
    .replace(/\r\n?/g, "\n");
  if (!text.trim()) throw new Mistakes([say("it is empty", "中身が空です")]);
  if (text.trimStart().startsWith("{")) return parseJson(text);
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw mistakeAt(text, error.offset, say("not TOML: ", "TOMLの誤り：") + error.message);
  }
}

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const [a, b, c, d] = bytes;
  const little = a === 0xff && b === 0xfe;
  const big = a === 0xfe && b === 0xff;
  if ((little && c === 0 && d === 0) || (a === 0 && b === 0 && c === 0xfe && d === 0xff)) {
    return decodeUtf32(bytes, little);
  }
  let encodings = ["utf-8", "shift_jis"];
  // Both formats begin with an ASCII character, whose zero byte gives unmarked UTF-16 away.
  if (little || b === 0) encodings = ["utf-16le"];
  else if (big || a === 0) encodings = ["utf-16be"];
  for (const encoding of encodings) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      // The next may fit.
    }
  }
  throw notText();
}

/**
 * @param {Uint8Array} bytes
 * @param {boolean} little
 */
function decodeUtf32(bytes, little) {
  const view = new DataView(bytes.buffer);
  const length = Math.ceil(bytes.length / 4);
  try {
    return Array.from({ length }, (_, n) =>
      String.fromCodePoint(view.getUint32(n * 4, little)),
    ).join("");
  } catch {
    throw notText();
  }
}

function notText() {
  return new Mistakes([
    say(
      "it is not text in a known encoding; save it as UTF-8",
      "文字コードを判別できません。UTF-8で保存してください",
    ),
  ]);
}

/** @param {string} text */
function parseJson(text) {
  let tree;
  try {
    tree = JSON.parse(text);
  } catch (error) {
    const { message } = /** @type {SyntaxError} */ (error);
    const lead = say("not JSON: ", "JSONの誤り：");
    // Only some browsers give the place.
    const [, cause, offset] = /^(.*?)(?: in JSON)? at position (\d+)/s.exec(message) ?? [];
    throw offset ? mistakeAt(text, Number(offset), lead + cause) : new Mistakes([lead + message]);
  }
  // JSON.parse keeps the last of two like keys, and says nothing.
  /** @type {Set<string>[]} */
  const open = [];
  for (const { 0: token, 1: key, 2: colon, index } of text.matchAll(
    /[{}]|("(?:[^"\\]|\\.)*")(\s*:)?/g,
  )) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon && open.at(-1)?.has(key)) {
      throw mistakeAt(
        text,
        index,
        say(`the key ${key} stands twice`, `キー${key}が重複しています`),
      );
    } else if (colon) open.at(-1)?.add(key);
  }
  return tree;
}

/**
 * @param {string} text
 * @param {number} offset
 * @param {string} cause
 */
function mistakeAt(text, offset, cause) {
  const before = text.slice(0, offset).split("\n");
  const [line, column] = [before.length, (before.at(-1)?.length ?? 0) + 1];
  const place = say(`line ${line}, column ${column}`, `${line}行${column}文字目`);
  return new Mistakes([`${place}: ${cause}${advice(text.split("\n")[line - 1])}`]);
}

/** @param {string} line What word processors, Japanese input methods and pasting slip in. */
function advice(line) {
  if (/^\s*```/.test(line))
    return say(" (remove the ``` lines around the text)", "（前後の```の行を消してください）");
  if (/^\s*\/[/*]/.test(line)) {
    return say(
      " (JSON has no comments, and those of TOML begin with #)",
      "（JSONにコメントは書けません。TOMLでは#で始めます）",
    );
  }
  if (!/[\u3000\u00a0“”＝０-９]/.test(line)) return "";
  return say(
    " (the line has a curly quote, or a wide or unbreakable space, sign or digit)",
    "（この行に全角の空白・記号・数字があります）",
  );
}

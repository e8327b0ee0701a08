// The board's words.

/** @import { Colour, Tile } from "./pieces.js" */
/** @import { Spot } from "./position.js" */

const en = {
  colours: { white: "White", black: "Black" },
  actions: { ACTION_REDRAW: "Redraw", ACTION_EXCHANGE: "Exchange", ACTION_STACK: "Stack" },
  prompts: {
    ACTION_REDRAW: "Pick the tile to discard. You draw another, and your turn ends.",
    ACTION_EXCHANGE: "Pick one of your tiles, and one of your opponent's.",
    ACTION_STACK: "Pick as many tiles as a filled spot has, of the same value. Then choose it.",
  },
  confirm: { ACTION_REDRAW: "Discard and draw", ACTION_EXCHANGE: "Swap them" },
  pick: "Pick tiles whose dots add up to an open spot's number.",
  lay: "Choose a lit spot.",
  more: "Add a tile to fit a marked spot.",
  misfit: "These tiles fit nowhere.",
  mustAct: "Nothing fits an open spot. Use an action.",
  clear: "Clear",
  lines: "The two lines",
  pile: "Pile",
  discards: "Discards",
  used: "used",
  fresh: "new",
  fits: "the picked tiles fit",
  last: "the last move",
  hand: (/** @type {string} */ name) => `${name}'s hand`,
  tile: (/** @type {Tile} */ { white, black }) => `${white} white, ${black} black`,
  place: (/** @type {Spot} */ { colour, number }) => `${colour} ${number}`,
  die: "the die",
  size: (/** @type {number} */ size) => `${size} or ${size + 1} tiles`,
  height: (/** @type {number} */ height) => `${height} high`,
  needs: (/** @type {Spot} */ { colour, number, size }) =>
    `That spot takes ${size} or ${size + 1} tiles with ${number} ${colour} dot${number > 1 ? "s" : ""} in all.`,
  sum: (/** @type {Colour} */ colour, /** @type {number} */ total) => `${total} ${colour}`,
  tileSet: "Another set of tiles",
  tileSetHelp: "10 to 60 tiles, such as w2b3 w1 b4. Leave it empty for the standard 27.",
  badTile: (/** @type {string} */ word) => `"${word}" is not a tile. Write one as w2b3, w1 or b4.`,
};

const COLOURS = { white: "白", black: "黒" };

/** @type {typeof en} */
const ja = {
  colours: COLOURS,
  actions: { ACTION_REDRAW: "引き直し", ACTION_EXCHANGE: "交換", ACTION_STACK: "重ね置き" },
  prompts: {
    ACTION_REDRAW: "捨てるタイルを選びます。1枚引いて手番は終わりです。",
    ACTION_EXCHANGE: "自分のタイルと相手のタイルを1枚ずつ選びます。",
    ACTION_STACK: "埋まったマスと同じ枚数・同じ合計のタイルを選び、そのマスを押します。",
  },
  confirm: { ACTION_REDRAW: "捨てて引く", ACTION_EXCHANGE: "取り替える" },
  pick: "点の合計が空きマスの数字になるよう、タイルを選びましょう。",
  lay: "光っているマスを選びましょう。",
  more: "タイルを足すと、印のマスに置けます。",
  misfit: "この組み合わせは置けません。",
  mustAct: "置けるマスがありません。アクションを使いましょう。",
  clear: "選び直す",
  lines: "2本の列",
  pile: "山",
  discards: "捨て札",
  used: "使用済み",
  fresh: "新",
  fits: "選んだタイルを置けます",
  last: "直前の手",
  hand: (name) => `${name}の手札`,
  tile: ({ white, black }) => `白${white}、黒${black}`,
  place: ({ colour, number }) => `${COLOURS[colour]}の${number}`,
  die: "サイコロ",
  size: (size) => `${size}〜${size + 1}枚`,
  height: (height) => `${height}段`,
  needs: ({ colour, number, size }) =>
    `そのマスには、${COLOURS[colour]}の合計が${number}になる${size}〜${size + 1}枚が必要です。`,
  sum: (colour, total) => `${COLOURS[colour]} ${total}`,
  tileSet: "別のタイル構成",
  tileSetHelp: "w2b3 w1 b4 のように10〜60枚（w は白、b は黒）。空欄なら標準の27枚です。",
  badTile: (word) => `「${word}」はタイルとして読めません。w2b3、w1、b4 のように書いてください。`,
};

export const WORDS = { en, ja };

// The board's words.

/** @import { Colour, Tile } from "./pieces.js" */
/** @import { Action, Spot } from "./position.js" */

/** @type {(count: number, thing: string) => string} */
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

const ACTIONS = { ACTION_REDRAW: "Redraw", ACTION_EXCHANGE: "Exchange", ACTION_STACK: "Stack" };

const en = {
  actions: ACTIONS,
  prompts: {
    ACTION_REDRAW: "Pick the tile to discard.",
    ACTION_EXCHANGE: "Pick one of your tiles, and one of your opponent's.",
    ACTION_STACK: "Pick tiles to match a marked spot, in number and in dots.",
  },
  discard: "Discard and draw",
  swap: "Swap them",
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
  height: (/** @type {number} */ height) => `stacked ×${height}`,
  count: (/** @type {number} */ count) => counted(count, "tile"),
  sum: (/** @type {Colour} */ colour, /** @type {number} */ total) => `${total} ${colour}`,

  notYourTurn: "It isn't your turn yet. You can pick tiles meanwhile.",
  stillSending: "Your move is still on its way.",
  theirs: "That tile is your opponent's. Only an Exchange takes one.",
  onDie: "Nothing goes on a die. Choose a spot at the end of a line.",
  nothingToStack: "None of your tiles match a filled spot, in number and in dots.",
  pileEmpty: "The pile is empty, so there is nothing to draw.",
  /** @type {(action: Action) => string} */
  spent: (action) => `You have used your ${ACTIONS[action]}. Each action works once a game.`,
  /** @type {(action: Action) => string} */
  chosen: (action) => `You have chosen ${ACTIONS[action]}. To place tiles, press it again first.`,
  /** @type {(spot: Spot, size: string) => string} */
  needs: ({ colour, number }, size) =>
    `That spot takes ${size} with ${counted(number, `${colour} dot`)} in all. Yours don't make that.`,
  colourMissing: (/** @type {Spot} */ { colour }) =>
    `Every tile on the ${colour} line must have ${colour} dots.`,
  /** @type {(spot: Spot, total: number) => string} */
  wrongValue: ({ colour, number }, total) =>
    `You have picked ${counted(total, `${colour} dot`)}, and that spot takes ${number}.`,
  /** @type {(size: string, picked: number) => string} */
  wrongSize: (size, picked) => `The dots are right, but that spot takes ${size}, not ${picked}.`,

  tips: {
    place:
      "Empty your hand to win. Pick tiles whose white dots add up to an open spot on the white line, or black on the black. Then press the spot.",
    group:
      "You can lay several tiles at once: as many as lie on the spot before, or one more. Each needs dots of the line's colour.",
    stack:
      "Stack, once a game: cover a filled spot with as many tiles as lie there, adding up to the same number.",
    redraw: "Redraw, once a game: in place of laying tiles, discard one and draw another.",
    exchange:
      "Exchange, once a game: in place of laying tiles, swap one of yours for any of your opponent's.",
    stuck:
      "When nothing fits, you must use an action. If nothing fits and you can use none, you lose, so spend them with care.",
    pile: "The pile is nearly gone. When it runs out, the player with fewer tiles wins.",
  },

  /** @type {(count: number, tiles: string) => string} */
  ownTiles: (count, tiles) => `${count} tiles of its own, not the standard 27: ${tiles}`,
  tileSet: "Another set of tiles",
  tileSetHelp: "10 to 60 tiles, such as w2b3 w1 b4. Leave it empty for the standard 27.",
  badTile: (/** @type {string} */ word) => `"${word}" is not a tile. Write one as w2b3, w1 or b4.`,
};

/** @typedef {typeof en} Words */

const COLOURS = { white: "白", black: "黒" };

/** @type {Words} */
const ja = {
  actions: { ACTION_REDRAW: "引き直し", ACTION_EXCHANGE: "交換", ACTION_STACK: "重ね置き" },
  prompts: {
    ACTION_REDRAW: "捨てるタイルを選びます。",
    ACTION_EXCHANGE: "自分のタイルと相手のタイルを1枚ずつ選びます。",
    ACTION_STACK: "印のマスと同じ枚数・同じ合計のタイルを選びます。",
  },
  discard: "捨てて引く",
  swap: "取り替える",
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
  height: (height) => `×${height}段`,
  count: (count) => `${count}枚`,
  sum: (colour, total) => `${COLOURS[colour]} ${total}`,

  notYourTurn: "まだあなたの番ではありません。タイルは先に選んでおけます。",
  stillSending: "いまの手を送信しています。",
  theirs: "それは相手のタイルです。もらえるのは「交換」のときだけです。",
  onDie: "サイコロの上には置けません。列の端のマスを選んでください。",
  nothingToStack: "埋まったマスと同じ枚数・同じ合計になるタイルがありません。",
  pileEmpty: "山が空なので、引き直しはできません。",
  spent: (action) => `「${ja.actions[action]}」は使用済みです。各アクションは1回だけ使えます。`,
  chosen: (action) => `「${ja.actions[action]}」を選択中です。もう一度押すと取り消せます。`,
  needs: ({ colour, number }, size) =>
    `そのマスには${COLOURS[colour]}の合計が${number}になる${size}が必要で、手札では作れません。`,
  colourMissing: ({ colour }) =>
    `${COLOURS[colour]}の列に置くタイルには、どれも${COLOURS[colour]}の点が必要です。`,
  wrongValue: ({ colour, number }, total) =>
    `選んだタイルは${COLOURS[colour]}の合計が${total}です。そのマスには${number}が必要です。`,
  wrongSize: (size, picked) => `合計は合っていますが、そのマスは${picked}枚ではなく${size}です。`,

  tips: {
    place:
      "手札をなくせば勝ちです。白の列なら白、黒の列なら黒の点の合計が空きマスの数字になるようタイルを選び、マスを押します。",
    group:
      "まとめて置くこともできます。枚数は内側の隣と同じか1枚多く、どのタイルにも列の色の点が必要です。",
    stack: "重ね置き（1回だけ）：埋まったマスの上に、同じ枚数・同じ合計のタイルを重ねます。",
    redraw: "引き直し（1回だけ）：タイルを置く代わりに、1枚捨てて山から1枚引きます。",
    exchange: "交換（1回だけ）：タイルを置く代わりに、自分の1枚を相手の好きな1枚と取り替えます。",
    stuck:
      "置けないときはアクションを使います。置けず、使えるアクションもなければ負けなので、大切に使いましょう。",
    pile: "山が残りわずかです。山が尽きると、手札の少ないほうが勝ちます。",
  },

  ownTiles: (count, tiles) => `標準の27枚ではなく独自の${count}枚 ${tiles}`,
  tileSet: "別のタイル構成",
  tileSetHelp: "w2b3 w1 b4 のように10〜60枚（w は白、b は黒）。空欄なら標準の27枚です。",
  badTile: (word) => `「${word}」はタイルとして読めません。w2b3、w1、b4 のように書いてください。`,
};

export const WORDS = { en, ja };

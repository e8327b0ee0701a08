// All that the board says, in English and Japanese.

/** @import { Placement } from "./layout.js" */

/** @type {Record<string, string>} */
const COLOURS = { R: "red", B: "blue", Y: "yellow", G: "green", W: "white" };
/** @type {Record<string, string>} */
const IRO = { R: "赤", B: "青", Y: "黄", G: "緑", W: "白" };

/** @param {number} count */
const squares = (count) => (count === 1 ? "1 square" : `${count} squares`);

/** @param {string} tile */
const colours = (tile) => [...tile].map((letter) => COLOURS[letter]).join(", ");

const en = {
  table: "The table",
  seats: ["Purple", "Orange"],
  toMove: ", to move",
  tile: colours,
  /** @type {(laid: Placement) => string} */
  laid: ({ tile, x, y, direction }) =>
    `${colours(tile)}: ${direction === "DIRECTION_EAST" ? "east" : "south"} from (${x}, ${y})`,
  hand: (/** @type {string} */ name) => `${name}'s hand`,
  fitsNowhere: "fits nowhere",
  score: (/** @type {number} */ count) => `${count} of 7 enclosures`,
  largest: (/** @type {number} */ size) => `largest ${size}`,
  /** @type {(name: string, size: number) => string} */
  enclosure: (name, size) => `${name}'s enclosure, ${squares(size)}`,
  pile: (/** @type {number} */ count) => `${count} to draw`,
  discards: "Out of the game",
  closer: "Zoom in",
  further: "Zoom out",
  fit: "Fit the table",
  rotate: "Rotate",
  previous: "Previous place that fits",
  next: "Next place that fits",
  lay: "Lay tile",
  back: "Back",

  goal: "Fence in patches of empty table. The first to hold seven wins.",
  waiting: (/** @type {string} */ name) => `${name} is choosing a tile.`,
  paused: "The match is paused.",
  first: "The first tile is free. Pick one and lay it.",
  point: "Pick a tile and click a dot, where it fits. Right-click or R rotates it.",
  touch: "Pick a tile, then tap a dot, where it fits.",
  turnIt: "Turned this way, it fits nowhere. Rotate it.",
  another: "This tile fits nowhere. Pick another.",
  overlap: "Tiles can't overlap.",
  flush: "It can't lie exactly side by side with a tile. Shift it or rotate it.",
  adrift: "It must touch a tile, colour to colour. Try a dot.",
  only_white: "White doesn't count. Match another colour.",
  no_colour_match: "No colour meets its own here.",
  fits: (/** @type {string} */ colour) => `It fits: ${colour} meets ${colour}.`,
  made: (/** @type {number[]} */ sizes) =>
    sizes.length > 1
      ? `It closes off ${sizes.length} enclosures for you!`
      : `It encloses ${squares(sizes[0])} for you!`,
  splitOwn: (/** @type {number} */ parts) => `It cuts your enclosure into ${parts}, all yours!`,
  splitTheirs: (/** @type {number} */ parts) =>
    `It cuts their enclosure into ${parts}. They keep one part, and you choose which.`,
  shrunk: (/** @type {boolean} */ own) => `It only shrinks ${own ? "your" : "their"} enclosure.`,
  filledOwn: "It fills your own enclosure: you would lose it.",
  filledTheirs: "It fills their enclosure: they lose it!",
  wins: "That makes seven!",
  choose: (/** @type {string} */ name) => `Which part does ${name} keep? You take the rest.`,
  /** @type {(letter: string, size: number) => string} */
  part: (letter, size) => `${letter}: ${squares(size)}`,

  notYourTurn: "It isn't your turn yet.",
  stillSending: "Your tile is still on its way.",
  sent: "Laying your tile…",
  nowhereYet: "Choose a place first: each dot is one where the tile fits.",
  chooseFirst: "Choose the part to leave, or go back.",

  tips: {
    first:
      "You take turns to lay one tile. Both hands are open, and you draw a new tile each turn.",
    match:
      "Fence in seven patches to win. Lay tiles colour to colour, but not exactly side by side. White doesn't count.",
    made: "You can close off a patch of empty table, and it becomes your enclosure. Tiles that meet at a corner seal it too.",
    splitTheirs:
      "You can cut your opponent's enclosure apart. They keep one part, which you choose, and you take the rest.",
    splitOwn: "You can cut your own enclosure apart. Each part then counts as one.",
    filled: "You can fill an enclosure completely. Its owner then loses it.",
    shrunk:
      "You can lay a tile inside an enclosure. If that only makes it smaller, it stays its owner's.",
  },

  help: "Controls",
  pointers: [
    [
      "Mouse",
      "Click to lay, or rest on a dot and press Lay tile. Right-click to rotate, drag to pan, and scroll to zoom.",
    ],
    ["Touch", "Tap a dot or drag the tile, then press Lay tile. Drag to pan, and pinch to zoom."],
  ],
  keys: [
    ["1 2 3 4", "Pick a tile, or the part to leave"],
    ["← ↑ → ↓", "Move the tile. With Shift, or out of turn, pan"],
    ["R", "Rotate. With Shift, the other way"],
    ["N P", "Next and previous place that fits"],
    ["Enter", "Lay the tile"],
    ["Esc", "Go back from choosing a part"],
    ["+ − 0", "Zoom in, zoom out, and fit the table"],
  ],

  /** @type {(count: number, tiles: string, rest: number) => string} */
  ownTiles: (count, tiles, rest) =>
    `${count} tiles of its own, not the standard 60: ${tiles}${rest ? ` and ${rest} more` : ""}`,
  ownSet: "Use your own tile set",
  tiles: "Tiles",
  setHint:
    "8 to 200 tiles of one length from 2 to 6, spelled with R, B, Y, G and W, such as RBYW GRWB. Leave it empty for the standard 60.",
  badTile: (/** @type {string} */ tile) =>
    `“${tile}” is not 2 to 6 of the letters R, B, Y, G and W.`,
  /** @type {(tile: string, first: string) => string} */
  badLength: (tile, first) => `“${tile}” is not the same length as “${first}”.`,
  badCount: (/** @type {number} */ count) => `A set has 8 to 200 tiles, not ${count}.`,
};

/** @typedef {typeof en} Words */

/** @type {Words} */
const ja = {
  table: "場",
  seats: ["紫", "オレンジ"],
  toMove: "（手番）",
  tile: (tile) => [...tile].map((letter) => IRO[letter]).join("・"),
  laid: ({ tile, x, y, direction }) =>
    `${ja.tile(tile)}：(${x}, ${y})から${direction === "DIRECTION_EAST" ? "東" : "南"}向き`,
  hand: (name) => `${name}の手札`,
  fitsNowhere: "置ける場所なし",
  score: (count) => `囲み 7つ中${count}つ`,
  largest: (size) => `最大${size}マス`,
  enclosure: (name, size) => `${name}の囲み、${size}マス`,
  pile: (count) => `山札 ${count}枚`,
  discards: "除外されたタイル",
  closer: "拡大",
  further: "縮小",
  fit: "全体を表示",
  rotate: "回転",
  previous: "前の置ける場所",
  next: "次の置ける場所",
  lay: "ここに置く",
  back: "戻る",

  goal: "タイルですき間を囲みましょう。先に7つ囲めば勝ちです。",
  waiting: (name) => `${name}がタイルを選んでいます。`,
  paused: "対局は中断中です。",
  first: "最初のタイルは自由です。1枚選んで置きましょう。",
  point: "タイルを選び、置ける場所を示す点をクリックします。右クリックかRで回転します。",
  touch: "タイルを選び、点をタップします。点は置ける場所です。",
  turnIt: "この向きでは置けません。回転してください。",
  another: "このタイルは置けません。別のタイルを選んでください。",
  overlap: "タイルは重ねられません。",
  flush: "長い辺をぴったりそろえては置けません。ずらすか回転してください。",
  adrift: "同じ色どうしが接するように置きます。点に合わせてみましょう。",
  only_white: "白は数えません。ほかの色を合わせてください。",
  no_colour_match: "ここでは同じ色どうしが接しません。",
  fits: (colour) => `置けます。${colour}どうしが接します。`,
  made: (sizes) =>
    sizes.length > 1 ? `囲みが${sizes.length}つできます！` : `${sizes[0]}マスの囲みができます！`,
  splitOwn: (parts) => `自分の囲みが${parts}つに増えます！`,
  splitTheirs: (parts) => `相手の囲みを${parts}つに分割し、1つを選んで相手に残します。`,
  shrunk: (own) => `${own ? "自分" : "相手"}の囲みが狭くなるだけです。`,
  filledOwn: "自分の囲みが埋まり、1つ失います。",
  filledTheirs: "相手の囲みを埋めて、なくします！",
  wins: "これで7つです！",
  choose: (name) => `${name}にどの部分を残しますか？ ほかはあなたのものです。`,
  part: (letter, size) => `${letter}：${size}マス`,

  notYourTurn: "まだあなたの番ではありません。",
  stillSending: "いまのタイルを送信しています。",
  sent: "タイルを置いています…",
  nowhereYet: "先に場所を選んでください。点が置ける場所です。",
  chooseFirst: "相手に残す部分を選ぶか、「戻る」を押してください。",

  tips: {
    first: "交互に1枚ずつタイルを置きます。手札はおたがいに公開で、手番ごとに1枚引きます。",
    match:
      "すき間を7つ囲めば勝ちです。白以外の同じ色どうしが接するように置きます。長い辺をぴったりそろえては置けません。",
    made: "すき間を閉じられます。閉じた場所は自分の囲みになります。角だけで接していてもかまいません。",
    splitTheirs: "相手の囲みを分割できます。1つを選んで相手に残し、ほかは自分のものになります。",
    splitOwn: "自分の囲みを分割できます。分けた部分は、それぞれ1つと数えます。",
    filled: "囲みをすっかり埋められます。埋まった囲みは、誰のものでもなくなります。",
    shrunk: "囲みの中にも置けます。狭くなるだけなら、持ち主は変わりません。",
  },

  help: "操作方法",
  pointers: [
    [
      "マウス",
      "クリックするか、点の上で止めてから「ここに置く」を押します。右クリックで回転、ドラッグで移動、ホイールで拡大・縮小。",
    ],
    [
      "タッチ",
      "点をタップするかタイルをドラッグし、「ここに置く」を押します。ドラッグで移動、ピンチで拡大・縮小。",
    ],
  ],
  keys: [
    ["1 2 3 4", "タイル、または相手に残す部分を選ぶ"],
    ["← ↑ → ↓", "タイルを動かす。Shiftと一緒に、または手番以外では場を動かす"],
    ["R", "回転する。Shiftと一緒で逆回り"],
    ["N P", "次・前の置ける場所へ"],
    ["Enter", "タイルを置く"],
    ["Esc", "残す部分の選択をやめる"],
    ["+ − 0", "拡大、縮小、全体を表示"],
  ],

  ownTiles: (count, tiles, rest) =>
    `標準の60枚ではなく独自の${count}枚 ${tiles}${rest ? ` ほか${rest}種類` : ""}`,
  ownSet: "タイル構成を指定する",
  tiles: "タイル",
  setHint:
    "R（赤）B（青）Y（黄）G（緑）W（白）で、同じ長さ（2〜6マス）のタイルを8〜200枚書きます。例: RBYW GRWB。空欄なら標準の60枚です。",
  badTile: (tile) => `「${tile}」は R・B・Y・G・W の2〜6文字ではありません。`,
  badLength: (tile, first) => `「${tile}」の長さが「${first}」と違います。`,
  badCount: (count) => `タイルは8〜200枚にしてください（現在${count}枚）。`,
};

export const WORDS = { en, ja };

// The rules' refusal of a pack, in the reader's language. The causes are those of pack_mistakes.py.

import { say } from "./words.js";

/** @type {[RegExp, string][]} */
const JAPANESE = [
  [/^the pack takes (.+) bytes, and may take (.+)/, "パックが$1バイトあります。上限は$2バイトです"],
  [/^every card needs one, and none has (.+)/, "$1のカードにアクシデントがありません"],
  [/^there must be (\d+) to (\d+), not (\d+)/, "$3個ではなく$1〜$2個にしてください"],
  [/^there must be two, and different/, "異なるものを2つ選んでください"],
  [
    /^(.+) is not an id: .+/,
    "$1はIDに使えません。英小文字で始め、英小文字・数字・_で32文字までです",
  ],
  [/^(.+) has the same id/, "$1とIDが重複しています"],
  [/^upkeep counts towards solving.+/, "維持は解決の一部なので、needsより多くはできません"],
  [/^(.+) is not a card: .+/, "$1はカードではありません。AC、10H、QS、7Dのように書きます"],
  [/^(\w+) already belongs to (.+)/, "$1はすでに$2で使われています"],
  [/^only housework and traits have.+/, "suitとbonusを持てるのはhouseworkとtraitだけです"],
  [/^among symbols, only a gift.+/, "effectsを持てるシンボルはgiftだけです"],
  [/^the pack has no symbol (.+)/, "パックにシンボル$1がありません"],
  [/^the pack has no talent (.+)/, "パックに特技$1がありません"],
  [/^only one may be a bonus.+/, "bonus、reroll、extra_actionは合わせて1つまでです"],
  [/^an accident can't give.+/, "アクシデントにrerollとextra_actionは使えません"],
  [/^a reroll or an extra action has no amount/, "rerollとextra_actionにamountは不要です"],
  [/^is missing, or 0/, "0以外の数が必要です"],
  [/^is missing/, "ありません"],
  [/^this effect has no suit/, "この効果にスートは指定できません"],
  [/^can't be negative/, "負の数にはできません"],
  [/^must add up to (\d+) to (\d+), not (\d+)/, "合計を$3ではなく$1〜$2にしてください"],
  [/^must add up to (\d+), not (\d+)/, "合計を$2ではなく$1にしてください"],
  [/^must be from (\S+) to (\d+), not (\S+)/, "$3ではなく$1〜$2にしてください"],
  [/^must be (\d+) to (\d+) each, and (\d+) in all/, "それぞれ$1〜$2、合計$3にしてください"],
  [/^must be (.+) or (\w+)$/, "$1, $2のどれかにしてください"],
  [/^has (.+) characters, and may have (.+)/, "$1文字あります。上限は$2文字です"],
];

/** @param {string} message A refusal of options. Gives each mistake, with its place in the pack. */
export function unsound(message) {
  return message.split(/; (?=pack\.)/).map((mistake) => {
    const [, place = "", cause] = mistake.match(/^(?:pack\.(\S+: ))?(.*)/s) ?? [];
    const [pattern, japanese] = JAPANESE.find(([known]) => known.test(cause)) ?? [];
    return place + say(cause, pattern && japanese ? cause.replace(pattern, japanese) : cause);
  });
}

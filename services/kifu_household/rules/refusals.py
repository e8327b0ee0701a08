"""Every rule by which a move can be refused, and every way that a game can end."""

from typing import Final

from kifu.rules import IllegalMove, Text
from kifu_household.rules.suits import SUITS, Suit

MOST_NAME: Final = 64
MOST_REMARK: Final = 500
MOST_STORY: Final = 2000

REASONS: Final = {
    "scenario_complete": Text("The scenario was completed.", "シナリオを達成しました。"),
    "scenario_failed": Text(
        "The scenario was not completed in five days.", "5日間でシナリオを達成できませんでした。"
    ),
    "resigned": Text("Every player resigned.", "全員が途中で退席しました。"),
    "wrong_step": Text(
        "The table is at another step now, and that can't be done in it.",
        "今は別の手順なので、それはできません。",
    ),
    "not_the_master": Text("Only the master may do that.", "それができるのはマスターだけです。"),
    "text_too_long": Text("That text is too long.", "文章が長すぎます。"),
    "text_needed": Text("That needs some words.", "文章を入力してください。"),
    "no_such_suit": Text(
        "Choose clubs, spades, hearts or diamonds.",
        "クラブ、スペード、ハート、ダイヤから選んでください。",
    ),
    "not_in_pack": Text("This match's pack has no such thing.", "この対局のパックにはありません。"),
    "bad_abilities": Text(
        "A new character deals 24 points among the suits, with none too low or too high. Experience"
        " raises each up to 8.",
        "能力値は合計24点を、上限と下限の範囲で割り振ります。経験点で8まで伸ばせます。",
    ),
    "bad_picks": Text(
        "A new character has two different symbols and one talent. Experience buys others.",
        "新しいキャラクターは異なるシンボル2つと特技1つを持ちます。経験点で増やせます。",
    ),
    "bad_sheet": Text(
        "That sheet has a number that no game could give.",
        "そのシートには、ありえない数値があります。",
    ),
    "beyond_experience": Text(
        "That sheet has more than its experience could buy.", "そのシートには経験点が足りません。"
    ),
    "character_lost": Text(
        "That character was lost to a task, and can't be played again.",
        "そのキャラクターは課題でロストしたため、もう使えません。",
    ),
    "no_such_goal": Text("There is no goal with that number.", "その番号の目標はありません。"),
    "goal_not_open": Text(
        "Until super mode, a mission or task is open only to its owner.",
        "スーパーモードになるまで、ミッションと課題には本人しか取り組めません。",
    ),
    "hectic_day": Text(
        "On a hectic day only your own missions and upkeep are open, and after them the scenario"
        " and your stock.",
        "多忙な日は自分のミッションと課題の維持が先です。済めばシナリオとストックに取り組めます。",
    ),
    "suit_not_needed": Text(
        "That goal does not need so many successes in that suit.",
        "その目標は、そのスートの成功をそれほど必要としていません。",
    ),
    "bad_amount": Text("That number is out of range.", "その数値は範囲外です。"),
    "not_enough_fuel": Text(
        "You can spend only the stamina or secret that you hold.",
        "持っている以上の体力や秘密は使えません。",
    ),
    "not_enough_stock": Text(
        "You can deposit only the stock that you hold.", "持っている以上のストックは使えません。"
    ),
    "not_enough_bond": Text(
        "That family member's bond can't pay for the talent.",
        "その家族との絆では、特技の代償を払えません。",
    ),
    "too_tired": Text("A late-night action costs 2 stamina.", "深夜の行動には体力が2必要です。"),
    "cannot_pass": Text(
        "You may pass once a round, with a card, before you act, if someone comes after you.",
        "パスは各ラウンドに1回、カードがあり、行動の前で、後ろに誰かがいるときだけできます。",
    ),
    "no_such_power": Text(
        "Your character has no such talent or gift.", "その特技やギフトは持っていません。"
    ),
    "power_used": Text(
        "A talent works once a day, and a gift once a game.",
        "特技は1日に1回、ギフトは1ゲームに1回だけ使えます。",
    ),
    "power_not_now": Text(
        "That talent or gift does not work at this moment, or in this suit.",
        "その特技やギフトは、今のタイミングやスートでは使えません。",
    ),
    "power_wasted": Text(
        "That talent or gift would gain you nothing: what it gives is already full.",
        "回復する数値がすでに上限なので、その特技やギフトは使っても効果がありません。",
    ),
    "no_chore_modifiers": Text(
        "This match began under older rules, in which chores take no modifier.",
        "この対局は以前のルールで始まったため、家事に修正はつけられません。",
    ),
    "bad_modifier": Text("A modifier is from -2 to +2.", "修正は-2から+2までです。"),
    "no_such_fix": Text(
        "No fix with that number has a bonus.", "ボーナスのあるその番号のフィックスはありません。"
    ),
    "no_such_character": Text(
        "No character plays in that seat.", "その席にキャラクターはいません。"
    ),
    "no_such_quantity": Text(
        "Say which number to correct.", "訂正する数値の種類を選んでください。"
    ),
    "master_said_enough": Text(
        "The master has used all the narration and corrections that one match can hold.",
        "1回の対局に記録できる語りと訂正を使い切りました。",
    ),
}


def refusal(rule: str, detail: str = "") -> IllegalMove:
    return IllegalMove(rule, f"{REASONS[rule].en} {detail}".rstrip())


def require_suit(suit: Suit) -> None:
    if suit not in SUITS:
        raise refusal("no_such_suit")


def require_short(text: str, most: int, what: str) -> None:
    if len(text) > most:
        raise refusal("text_too_long", f"Keep {what} to {most:,} characters.")


def quoted(text: str) -> str:
    """A stranger's word, made safe and short enough for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")

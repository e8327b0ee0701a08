"""Household's words for a lobby."""

from kifu.rules import Text

TITLE = Text("Household", "ハウスホールド")

SUMMARY = Text(
    "A co-operative role-playing game in which housework stands for everything. One to ten"
    " characters, with or without a master.",
    "どんな難題も家事で乗り切る協力型TRPG。1〜10人用、マスターはいてもいなくても遊べます。",
)

HOW_TO_PLAY = Text(
    "You have five days to complete the scenario together, by collecting successes in four suits:"
    " clubs for clothing, spades for cooking, hearts for housing and diamonds for money. Each of"
    " you also has a mission of your own.\n\n"
    "A check succeeds if a ten-sided die shows at most your ability plus bonuses. Spend stamina"
    " (clubs, spades) or secret (hearts, diamonds) before the roll to add to it, but at 0 in either"
    " you are out. A 10 always fails, and a 1 collects extra.\n\n"
    "Each day and each night a card turns up and sets you a chore. Fail it, and your bond with"
    " one of the family drops. Then take an action: choose a goal and a suit, say what you do, and"
    " roll. Late at night you may act again for 2 stamina.\n\n"
    "A jack, queen or king makes your day hectic: your own missions come first. Spare successes"
    " wait in your stock. An unmet goal leaves you a task, which follows your character into the"
    " next game.",
    "5日間で成功を集め、全員でシナリオを達成しましょう。スートはクラブが衣、スペードが食、"
    "ハートが住、ダイヤがお金です。各自に自分だけのミッションもあります。\n\n"
    "判定は10面ダイスで、能力値とボーナスの合計以下が出れば成功です。振る前に体力（クラブ・"
    "スペード）か秘密（ハート・ダイヤ）を使えば目標値が上がりますが、どちらかが0になると脱落します。"
    "10は必ず失敗、1は成功が追加されます。\n\n"
    "昼と夜にカードがめくられ、家事が決まります。失敗すると家族との絆が減ります。続く行動では、"
    "目標とスートを選び、何をするかを宣言して振ります。深夜は体力を2払えばもう一度行動できます。\n\n"
    "J・Q・Kは多忙な日で、自分のミッションが先になります。余った成功はストックに残ります。"
    "達成できなかった目標は課題を残し、次のゲームに持ち越されます。",
)

CREDIT = Text(
    "An unofficial version of 『ファミリーズ!』 (Families!), made from a player's summary with"
    ' extra rules by nayuta77. The name "Household", the starter pack and the art are our own.',
    "『ファミリーズ!』の非公式な実装で、プレイヤーによるルール要約とnayuta77さんの追加ルールに"
    "基づきます。「ハウスホールド」という名前、スターターパック、絵は独自のものです。",
)

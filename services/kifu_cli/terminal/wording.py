"""The terminal's own sentences. A game's come from its presenter, and from the server."""

from enum import StrEnum

from kifu.rules import Text


class Language(StrEnum):
    EN = "en"
    JA = "ja"


NAMELESS = Text("Seat {}", "席{}")
BOTS = {
    "bot-random": Text("Random bot", "ランダムボット"),
    "bot-casual": Text("Casual bot", "ふつうのボット"),
    "bot-strong": Text("Strong bot", "強いボット"),
}
WELCOME = Text(
    "You are {}. Type /rules for the rules, or /help.",
    "あなたは{}です。ルールは /rules、操作は /help で表示します。",
)
HELP = Text(
    "Answer with a number from the list. At any time you can also type:\n"
    "  /board      show the board again\n"
    "  /back       start this move again\n"
    "  /rules      read the rules\n"
    "  /move       act out of turn, where the game allows it\n"
    "  /json {…}   send a move in the API's JSON\n"
    "  /draw       offer a draw, or agree to one\n"
    "  /pause      ask for a pause; /resume ends it\n"
    "  /standin    call a bot for a player who is away\n"
    "  /return     take your seat back from a bot\n"
    "  /resign     give up the match\n"
    "  /quit       leave, and keep your seat",
    "一覧の番号で答えます。次のコマンドはいつでも使えます。\n"
    "  /board      盤面をもう一度表示する\n"
    "  /back       この手を最初から選び直す\n"
    "  /rules      ルールを読む\n"
    "  /move       手番外で行動する（できるゲームのみ）\n"
    "  /json {…}   APIのJSONで手を送る\n"
    "  /draw       引き分けを申し出る、または同意する\n"
    "  /pause      中断を求める（再開は /resume）\n"
    "  /standin    離席中の人の代役にボットを呼ぶ\n"
    "  /return     ボットから席を取り戻す\n"
    "  /resign     投了する\n"
    "  /quit       席を残したまま終了する",
)
NO_RULES = Text("This game gives no rules to read.", "このゲームにはルールの説明がありません。")
NOT_INSTALLED = Text(
    "{} is not installed here, so it is shown plainly.",
    "{}はインストールされていないため、簡易表示になります。",
)
NUMBER_WANTED = Text(
    "Type a number from {} to {}, or /help.", "{}から{}までの数を入力してください（操作は /help）。"
)
YOUR_TURN = Text("Your turn.", "あなたの番です。")
YOUR_TURN_TIMED = Text("Your turn: {} left.", "あなたの番です。残り{}。")
NOT_YOUR_TURN = Text(
    "It is not your turn. Type /help for what you can do.",
    "あなたの番ではありません。操作は /help で表示します。",
)
NOTHING_TO_DO = Text("There is nothing that you can do now.", "いまできることはありません。")
WAITING_FOR = Text("Waiting for {}…", "{}を待っています…")
TO_ACT = Text("To act: {}", "手番: {}")
FREE_SEATS = Text("Waiting for players. Free seats: {}.", "参加者を待っています。空席: {}")
INVITE = Text("A friend joins with:", "友だちは次のコマンドで参加できます。")
SAME_COMPUTER = Text(
    "On this computer, they add --name and a name of their own.",
    "このコンピューターから参加するときは、--name で別の名前を付けます。",
)
SEARCHING = Text("Looking for players…", "対戦相手を探しています…")
REFUSED = Text("That move is refused. {}", "その手は指せません。{}")
OVERTAKEN = Text("The match has moved on.", "対局が先に進みました。")
REALLY_RESIGN = Text("Give up this match? (y/N)", "投了しますか？ (y/N)")
LEFT = Text("You have left the table.", "席を立ちました。")
RESIGNED = Text("The others play on. To watch them:", "対局は続きます。観戦するには:")
RESUME = Text("Your seat is kept. To come back:", "席は残っています。再開するには:")
AGAIN = Text("To play again:", "もう一度遊ぶには:")
JSON_WANTED = Text(
    "After /json, type the move as a JSON object on one line.",
    "/json に続けて、手をJSONオブジェクトで1行に入力してください。",
)
BANKS = Text("Time left: {}", "持ち時間: {}")
STARTS_AT = Text("The match starts at {}.", "対局は{}に始まります。")
JOIN_BY = Text("Everyone must have joined by {}.", "着席の期限は{}です。")
UNUSUAL = Text("This match has unusual options: {}.", "この対局は通常と設定が異なります: {}")
PAUSED = Text(
    "The match is paused. Type /resume to go on.", "中断しています。再開は /resume です。"
)
PAUSED_BY_HOST = Text("The host has paused the match.", "運営が対局を中断しています。")
STOOD_IN = Text(
    "A bot is playing for you. Type /return to take your seat back.",
    "ボットが代役を務めています。/return で席に戻れます。",
)
DRAW_OFFERED = Text(
    "Type /draw to agree to the draw.", "引き分けに同意するには /draw と入力します。"
)
PAUSE_ASKED = Text("Type /pause to agree to the pause.", "中断に同意するには /pause と入力します。")
NOBODY_AWAY = Text("The match is waiting for no other person.", "ほかに待っている人はいません。")
DECLINED = Text("You have declined the match.", "対局を辞退しました。")
REFUSALS_IN_JAPANESE = {
    "already_asked": "中断はすでに求めています。ほかの人の同意を待っています。",
    "already_offered": "引き分けはすでに申し出ています。ほかの人の同意を待っています。",
    "already_paused": "すでに中断しています。",
    "too_many_pauses": "中断を求められる回数の上限に達しました。",
    "already_seated": "すでに自分の席に着いています。",
    "bot_seated": "その席はすでにボットが指しています。",
    "lifecycle_too_old": "以前の版で作られた対局のため、この操作はできません。",
    "match_over": "対局は終了しています。",
    "no_draws": "このゲームは合意による引き分けができません。",
    "no_stand_ins": "このゲームで代役を呼べるのは運営だけです。",
    "nobody_to_agree": "ボットは引き分けに同意しません。",
    "not_absent": "その人にはまだ時間があります。",
    "not_paused": "中断していません。",
    "not_started": "対局はまだ始まっていません。",
    "paused": "中断しています。先に再開してください。",
    "paused_by_host": "運営による中断は、運営だけが再開できます。",
    "resigned": "すでに投了しています。",
    "seat_resigned": "その席はすでに投了しています。",
    "stand_in_seated": "ボットが代役を務めています。/return で席に戻れます。",
}

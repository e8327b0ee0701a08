"""Each event as a sentence. The view may be from any later time, so it gives only names."""

from functools import singledispatch

from google.protobuf.message import Message

from kifu_household._presenter.wording import SIGNS, Wording, plain, signed
from kifu_household.rules.suits import JACK
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1.view_pb2 import GoalView


@singledispatch
def sentence(event: Message, w: Wording) -> str:
    """The events with no sentence here only mark where one step gives way to the next."""
    return ""


# Set-up


@sentence.register
def _entered(event: events.CharacterEntered, w: Wording) -> str:
    player, name = w.player(event.seat), w.sheet_name(event.sheet)
    abilities = w.by_suit(event.sheet.abilities)
    if not name:
        return w.say(
            f"{player} moves in ({abilities}).", f"{player}が入居しました（{abilities}）。"
        )
    return w.say(f"{player} plays {name} ({abilities}).", f"{player}は{name}です（{abilities}）。")


@sentence.register
def _announced(event: events.ScenarioAnnounced, w: Wording) -> str:
    title, needs = w.title("scenarios", event.scenario), w.by_suit(event.needs)
    return w.run_on(
        w.say(f"The scenario is {title}, and needs {needs}.", f"シナリオは{title}（{needs}）。"),
        w.words(w.item("scenarios", event.scenario).text),
    )


@sentence.register
def _mission(event: events.MissionDrawn, w: Wording) -> str:
    mission, who = w.item("missions", event.mission), w.who(event.seat)
    title, needs = w.title("missions", event.mission), w.by_suit(mission.needs)
    member = w.relative(event.seat, event.bond) if event.bond else ""
    return w.run_on(
        member and w.say(f"{member} has had enough.", f"{member}の堪忍袋の緒が切れました。"),
        w.say(
            f"{who} draws the mission {title} ({needs}).",
            f"{who}のミッションは{title}（{needs}）。",
        ),
        w.words(mission.text),
    )


@sentence.register
def _task(event: events.TaskBrought, w: Wording) -> str:
    who, title, lapses = w.who(event.seat), w.title("tasks", event.task), event.lapses
    return w.run_on(
        w.say(f"{who} still has the task {title}.", f"{who}には課題{title}が残っています。"),
        w.say(f"Lapses so far: {lapses}.", f"悪化は{lapses}回。") if lapses else "",
        w.words(w.item("tasks", event.task).text),
    )


@sentence.register
def _dealt(event: events.CardsDealt, w: Wording) -> str:
    decks = "one deck" if event.decks == 1 else "two decks"
    return w.say(
        f"Ten cards each are dealt from {decks}.",
        f"{event.decks}組のトランプから10枚ずつ配ります。",
    )


# Cards and chores


@sentence.register
def _period(event: events.PeriodBegan, w: Wording) -> str:
    return w.time(event.day, event.period) + w.say(".", "。")


@sentence.register
def _turned(event: events.CardTurned, w: Wording) -> str:
    who, card = w.who(event.seat), w.card(event.card)
    if event.card.jokers:
        card = w.say("a joker, then ", "ジョーカー、続いて") * event.card.jokers + card
    if event.card.rank >= JACK:
        return w.say(f"{who} turns up {card}: a hectic day.", f"{who}のカードは{card}。多忙です。")
    return w.say(f"{who} turns up {card}.", f"{who}のカードは{card}。")


@sentence.register
def _accident(event: events.AccidentHappened, w: Wording) -> str:
    accident, who = w.item("accidents", event.accident), w.who(event.seat)
    title = w.with_effects(accident)
    told = w.say(f"An accident befalls {who}: {title}.", f"{who}にアクシデント、{title}。")
    return w.run_on(told, w.words(accident.text))


@sentence.register
def _chore_set(event: events.ChoreSet, w: Wording) -> str:
    who, suit, member = w.who(event.seat), w.suit(event.suit), w.relative(event.seat, event.suit)
    return w.say(
        f"{member} has a {suit} chore for {who}.", f"{member}が{who}に{suit}の家事を頼みます。"
    )


@sentence.register
def _chore_done(event: events.ChoreDone, w: Wording) -> str:
    who, sign = w.who(event.seat), SIGNS[event.suit]
    if w.scene.options.without_cards:
        return w.say(f"{who} gets the chore done.", f"{who}は家事を済ませました。")
    en, ja = (" with no roll", "振らずに") if event.by_ace else ("", "")
    return w.say(
        f"{who} gets the chore done{en}, and has +1 on {sign} actions.",
        f"{who}は{ja}家事を済ませました。{sign}の行動に+1。",
    )


@sentence.register
def _chore_failed(event: events.ChoreFailed, w: Wording) -> str:
    who, member = w.who(event.seat), w.relative(event.seat, event.suit)
    return w.say(
        f"{who} botches the chore, and {member} sighs.",
        f"{who}は家事に失敗。{member}がため息をつきます。",
    )


# Checks, and what they cost


@sentence.register
def _rolled(event: events.CheckRolled, w: Wording) -> str:
    who, die, sum_ = w.who(event.seat), event.dice[0], w.sum(event.terms)
    result = w.say("success", "成功") if event.success else w.say("failure", "失敗")
    if die == 1:
        rush, count = w.listed(map(str, event.dice[1:])), event.collected
        result = w.say(
            f"success! The rush rolls {rush}, for {count} collected in all",
            f"成功！ ラッシュの出目は{rush}で、合計{count}獲得",
        )
    elif not event.success and die <= event.target:
        result = w.say("a 10 always fails", "10は必ず失敗")
    en, ja = ("rerolls", "振り直し") if event.reroll else ("rolls", "判定")
    sign, target = SIGNS[event.suit], event.target
    return w.say(
        f"{who} {en} {die} against {sign} {target} ({sum_}): {result}.",
        f"{who}の{ja}は{sign}目標値{target}（{sum_}）に出目{die}で、{result}。",
    )


@sentence.register
def _changed(event: events.NumberChanged, w: Wording) -> str:
    who, what = w.who(event.seat), w.number(event.seat, event.quantity, event.suit)
    by, now = abs(event.change), event.value
    if event.cause == event.CAUSE_LATE_NIGHT:
        en, ja = "stays up, for", f"夜更かしで{what}を{by}使い"
    elif event.cause in (event.CAUSE_SPENT, event.CAUSE_PRICE):
        en, ja = "spends", f"{what}を{by}使い"
    elif event.change > 0:
        en, ja = "gains", f"{what}を{by}得"
    else:
        en, ja = "loses", f"{what}を{by}失い"
    return w.say(f"{who} {en} {by} {what} (now {now}).", f"{who}は{ja}ました（現在{now}）。")


@sentence.register
def _power(event: events.PowerUsed, w: Wording) -> str:
    who, power = w.who(event.seat), w.power(event.power)
    title = w.with_effects(power)
    told = w.say(f"{who} uses {title}.", f"{who}は{title}を使います。")
    return w.run_on(told, w.words(power.text))


@sentence.register
def _super_mode(event: events.SuperModeBegan, w: Wording) -> str:
    cause = w.say("The scenario is complete.", "シナリオを達成しました。")
    if event.HasField("seat"):
        who = w.who(event.seat)
        cause = w.say(f"{who} is running low.", f"{who}が限界に近づいています。")
    return w.run_on(
        cause,
        w.say(
            "Super mode begins: missions and tasks are open to all.",
            "スーパーモード開始。誰のミッションや課題にも取り組めます。",
        ),
    )


@sentence.register
def _dropped_out(event: events.DroppedOut, w: Wording) -> str:
    who = w.who(event.seat)
    return w.say(f"{who} has nothing left, and is out.", f"{who}は力尽きて脱落しました。")


@sentence.register
def _came_back(event: events.CameBack, w: Wording) -> str:
    return w.say("{} is back in play.", "{}が復帰しました。").format(w.who(event.seat))


# The order, and actions


@sentence.register
def _place(event: events.PlaceChosen, w: Wording) -> str:
    en, ja = ("last", "最後") if event.last else ("first", "最初")
    who = w.who(event.seat)
    return w.say(f"{who} has an ace, and goes {en}.", f"{who}はエースで{ja}を選びました。")


@sentence.register
def _order(event: events.OrderSet, w: Wording) -> str:
    names = w.listed(map(w.who, event.seats))
    return w.say(f"The order is {names}.", f"行動順は{names}。") if len(event.seats) > 1 else ""


@sentence.register
def _rested(event: events.Rested, w: Wording) -> str:
    return w.say("{} rests.", "{}は休みます。").format(w.who(event.seat))


@sentence.register
def _passed(event: events.Passed, w: Wording) -> str:
    told = w.say("{} passes to the end of the order, at -1.", "{}はパスして最後に回ります（-1）。")
    return told.format(w.who(event.seat))


@sentence.register
def _declared(event: events.ActionDeclared, w: Wording) -> str:
    who, suit, goal = w.who(event.seat), w.suit(event.suit), w.goal(event.goal, event.seat)
    fix = event.fix
    return w.run_on(
        w.say(f"{who} works on {goal} with {suit}.", f"{who}は{suit}で{goal}に取り組みます。"),
        w.quote(event.deed),
        w.say(f"(Asks for fix {fix}.)", f"（フィックス{fix}を申請）") if fix else "",
    )


@sentence.register
def _put(event: events.SuccessesPut, w: Wording) -> str:
    who, goal = w.who(event.seat), w.goal(event.goal, event.seat)
    count = f"{SIGNS[event.suit]}{event.count}"
    if event.from_stock:
        return w.say(
            f"{who} deposits {count} into {goal}.", f"{who}はストックの{count}を{goal}に入れます。"
        )
    return w.say(f"{who} collects {count} for {goal}.", f"{who}は{goal}に{count}を集めました。")


@sentence.register
def _met(event: events.GoalMet, w: Wording) -> str:
    return w.say("{} is done!", "{}を達成！").format(w.goal(event.goal))


@sentence.register
def _ended(event: events.ActionEnded, w: Wording) -> str:
    told = w.say("{} has another action.", "{}はもう一度行動できます。")
    return told.format(w.who(event.seat)) if event.again else ""


# The master


def _because(reason: str, w: Wording) -> str:
    return w.quote(reason) and w.say("Reason: ", "理由：") + w.quote(reason)


@sentence.register
def _judged(event: events.ActionJudged, w: Wording) -> str:
    if event.by_default:
        return w.say("With no ruling, the modifier is 0.", "裁定がないため、修正は0です。")
    modifier = signed(event.modifier)
    en, ja = (
        (f", and allows fix {event.fix}", f"、フィックス{event.fix}を適用")
        if event.fix
        else ("", "")
    )
    told = w.say(f"The master's modifier is {modifier}{en}.", f"マスターの修正は{modifier}{ja}。")
    return w.run_on(told, _because(event.reason, w))


@sentence.register
def _chore_modifier(event: events.ChoreModifierSet, w: Wording) -> str:
    whose = w.who(event.seat) if event.HasField("seat") else w.say("everyone", "全員")
    modifier = signed(event.modifier)
    told = w.say(
        f"From now on the master's modifier on {whose}'s chores is {modifier}.",
        f"これから{whose}の家事の修正は{modifier}です。",
    )
    return w.run_on(told, _because(event.reason, w))


@sentence.register
def _fixed(event: events.FixNoted, w: Wording) -> str:
    number, fix = event.fix.number, w.fix(event.fix)
    told = w.say(f"Fix {number} is true from now on: {fix}", f"フィックス{number}が確定：{fix}")
    return " ".join(filter(None, (told, _because(event.reason, w))))


@sentence.register
def _narrated(event: events.Narrated, w: Wording) -> str:
    return w.say("The master: ", "マスター：") + plain(event.text)


@sentence.register
def _corrected(event: events.NumberCorrected, w: Wording) -> str:
    what = w.number(event.seat, event.quantity, event.suit)
    if event.quantity == table.QUANTITY_COLLECTED:
        what = w.say(f"the {what} of {w.goal(event.goal)}", f"{w.goal(event.goal)}の{what}")
    else:
        what = w.say(f"{w.who(event.seat)}'s {what}", f"{w.who(event.seat)}の{what}")
    told = w.say(
        f"The master corrects {what} from {event.was} to {event.value}.",
        f"マスターが{what}を{event.was}から{event.value}に訂正しました。",
    )
    return w.run_on(told, _because(event.reason, w))


@sentence.register
def _left(event: events.PlayerResigned, w: Wording) -> str:
    return w.say("{} leaves the story.", "{}は物語から退場します。").format(w.who(event.seat))


@sentence.register
def _master_left(event: events.MasterResigned, w: Wording) -> str:
    return w.say("The automatic master takes over.", "ここからは自動マスターが進行します。")


# The closing


@sentence.register
def _last_deposits(event: events.LastDepositsBegan, w: Wording) -> str:
    return w.say(
        "The five days are over. It is time for the last deposits.",
        "5日間が終わりました。最後のストック投入です。",
    )


@sentence.register
def _verdict(event: events.GoalJudged, w: Wording) -> str:
    goal, name = w.view.goals[event.goal - 1], w.goal(event.goal)
    met, ending = event.verdict == table.VERDICT_MET, ""
    if goal.kind != GoalView.KIND_TASK:
        en, ja = ("is complete", "達成") if met else ("is left undone", "未達成")
    elif event.verdict == table.VERDICT_KEPT_UP:
        en, ja = "is kept up", "現状維持"
    else:
        en, ja = ("is solved", "解決") if met else ("lapses, and worsens", "悪化")
    if goal.kind == GoalView.KIND_SCENARIO:
        scenario = w.goal_item(goal)
        ending = w.words(scenario.good_end if met else scenario.bad_end)
    return w.run_on(w.say(f"{name} {en}.", f"{name}は{ja}。"), ending)


@sentence.register
def _task_gained(event: events.TaskGained, w: Wording) -> str:
    who, title = w.who(event.seat), w.title("tasks", event.task)
    told = w.say(f"{who} gains the task {title}.", f"{who}は課題{title}を抱えました。")
    return w.run_on(told, w.words(w.item("tasks", event.task).text))


@sentence.register
def _lost(event: events.CharacterLost, w: Wording) -> str:
    who, task = w.who(event.seat), w.goal(event.goal, event.seat)
    return w.say(
        f"{task} has lapsed three times, and {who} is lost.",
        f"{task}が三度悪化し、{who}はロストしました。",
    )


@sentence.register
def _episodes(event: events.EpisodesBegan, w: Wording) -> str:
    return w.say("Each player tells their episode.", "それぞれの後日談を語りましょう。")


@sentence.register
def _episode(event: events.EpisodeTold, w: Wording) -> str:
    if not (text := w.quote(event.text)):
        return ""
    who = w.who(event.seat)
    return w.say(f"{who}'s episode: {text}", f"{who}の後日談：{text}")


@sentence.register
def _experience(event: events.ExperienceGained, w: Wording) -> str:
    who, amount = w.who(event.seat), event.amount
    return w.say(f"{who} earns {amount} experience.", f"{who}は経験点を{amount}得ました。")

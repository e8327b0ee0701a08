"""What is asked of one position, besides the move that the game went on with."""

from google.protobuf import json_format
from google.protobuf.message import Message

from kifu.rules import IllegalMove, Level, Turn
from kifu.testing._conformance.draws import some
from kifu.testing._conformance.odd_moves import odd_moves
from kifu.testing._conformance.play import by_kind, departures, play_listed
from kifu.testing._conformance.steps import Command, Fault, Step, accepted, blame, run, who
from kifu.testing._wording import spelled


def check_views(step: Step) -> None:
    views = {onlooker: step.view(onlooker) for onlooker in step.setup.onlookers}
    onlooker = step.luck("views").pick(step.setup.onlookers)
    _check_json(step, "views", views[onlooker])
    if step.view(onlooker) != views[onlooker]:
        message = f"Asked twice, `view` gave {who(onlooker)} two different views."
        raise Fault("determinism", message, step)
    for seat, view in views.items():
        with blame(step, "views", f"`encoded_view` for {who(seat)}"):
            encoded = step.setup.rules.encoded_view(step.state, seat)
            agree = encoded is None or view.FromString(encoded) == view
        if not agree:
            raise Fault("views", f"For {who(seat)}, `encoded_view` differs from `view`.", step)
        if step.setup.rules.one_view_for_all and view != views[None]:
            message = f"`one_view_for_all` is true, but {who(seat)} and a spectator differ."
            raise Fault("one_view_for_all", message, step)


def check_events(step: Step) -> None:
    for fact in {type(fact.event): fact for fact in step.facts}.values():
        _check_json(step, "encoding", fact.event)


def check_moves(step: Step) -> set[str]:
    """Tries listed moves and odd ones, and gives the rules that refused any."""
    luck = step.luck("moves")
    lists = {seat: step.legal_moves(seat) for seat in step.to_act}
    for seat, moves in lists.items():
        _check_each_is_listed_once(step, seat, moves)
    seat = luck.pick(step.to_act)
    tried = [move for kind in by_kind(lists[seat]) for move in some(luck, kind, 2)]
    for move in tried:
        play_listed(step, Command("decide", step.command.key + b" next", seat, move))
    for seat, listed in lists.items():
        _check_encoded(step, seat, listed)
    _check_json(step, "legal_moves", luck.pick(tried))

    rules = set()
    for move in odd_moves(step, tried, luck):
        for mover in {seat, luck.below(step.setup.seats)} - step.resigned:
            if refusal := refusal_of(step, mover, move):
                rules.add(refusal.rule)
    return rules


def _check_encoded(step: Step, seat: int, listed: list[Message]) -> None:
    with blame(step, "legal_moves", f"`encoded_legal_moves` for seat {seat}"):
        encoded = step.setup.rules.encoded_legal_moves(step.state, seat)
        agree = encoded is None or list(encoded) == list(map(step.setup.game.moves.encode, listed))
    if not agree:
        message = f"For seat {seat}, `encoded_legal_moves` differs from `legal_moves`."
        raise Fault("legal_moves", message, step)


def refusal_of(step: Step, seat: int, move: Message) -> IllegalMove | None:
    """None if the rules accept the move, or if it would never reach them."""
    if seat not in step.to_act:
        with blame(step, "raises", f"`may_interject` for {spelled(move)}"):
            if not step.setup.rules.may_interject(step.state, seat, move):
                return None
    try:
        result = run(step.setup, step, Command("decide", step.command.key + b" odd", seat, move))
    except Fault as fault:
        if fault.check == "raises" and (
            seat not in step.to_act or move not in step.legal_moves(seat)
        ):
            fault.check = "refusals"
            fault.message += " Any move can be sent, so refuse a bad one with `IllegalMove`."
        raise
    return result if isinstance(result, IllegalMove) else None


def check_departures(step: Step) -> None:
    for command in departures(step, step.command.key + b" leave", step.luck("departures")):
        run(step.setup, step, command)


def check_bot(step: Step, level: Level) -> None:
    luck = step.luck("bot")
    seat = luck.pick(step.to_act)
    turn = Turn(seat, step.setup.options, step.view(seat), step.legal_moves(seat), luck)
    name = f"The {level.name.lower()} bot"
    with blame(step, "bots", name):
        move = step.setup.game.bots[level](turn)
        step.setup.game.moves.name(move)
    accepted(step, Command("decide", step.command.key + b" bot", seat, move), "bots", name)


def _check_each_is_listed_once(step: Step, seat: int, moves: list[Message]) -> None:
    listed = set()
    for move in moves:
        content = type(move), move.SerializeToString(deterministic=True)
        if content in listed:
            raise Fault("legal_moves", f"Seat {seat} has {spelled(move)} listed twice.", step)
        listed.add(content)


def _check_json(step: Step, check: str, message: Message) -> None:
    with blame(step, check, f"Encoding a {message.DESCRIPTOR.name} as JSON"):
        json_format.MessageToDict(message.FromString(message.SerializeToString()))

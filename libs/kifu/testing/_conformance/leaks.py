"""Whoever was shown the same moves and events in a game and its twin can't tell them apart.

So they must get the same view, legal moves, refusals and sentences in both.
"""

from collections.abc import Sequence

from google.protobuf.message import Message

from kifu._domain.redaction import sees
from kifu.rules import Chance
from kifu.testing._conformance.draws import some
from kifu.testing._conformance.odd_moves import odd_moves
from kifu.testing._conformance.presenting import scenes
from kifu.testing._conformance.probes import refusal_of
from kifu.testing._conformance.steps import Fault, Step, blame, who
from kifu.testing._conformance.twins import Pair
from kifu.testing._wording import field_values, spelled

_ONLOOKERS_AT_ONCE = 3


def check_for_leaks(line: Sequence[Step], pairs: Sequence[Pair]) -> None:
    luck = pairs[0].twin.luck("leaks")
    # A twin mostly ends at a move that it refuses, which is then one about the secret.
    next_moves = [step.command.move for step in line[pairs[-1].step.depth + 1 :][:1]]
    unaware = [pair for pair in pairs if pair.blind]
    for pair in unaware:
        _compare_views(pair, luck)
        for seat in some(luck, [seat for seat in pair.step.to_act if seat in pair.blind], 1):
            _compare_moves(pair, seat, [move for move in next_moves if move is not None], luck)
    if unaware:
        _compare_sentences(unaware, luck.pick(unaware[-1].blind))


def _leak(pair: Pair, onlooker: int | None, what: str) -> Fault:
    message = f"In these two games {who(onlooker)} is shown the same moves and events, but {what}."
    return Fault("leak", message, pair.step, pair.twin)


def _compare_views(pair: Pair, luck: Chance) -> None:
    step, twin = pair.step, pair.twin
    if not pair.same_turns:
        turns = f"{step.to_act} or {twin.to_act}"
        raise _leak(pair, pair.blind[0], f"`to_act`, which is public, is {turns}")
    for onlooker in some(luck, pair.blind, _ONLOOKERS_AT_ONCE):
        if (view := step.view(onlooker)) != (other := twin.view(onlooker)):
            raise _leak(pair, onlooker, f"its view differs: {_contrast(view, other)}{_kept(pair)}")


def _compare_moves(pair: Pair, seat: int, suspects: list[Message], luck: Chance) -> None:
    games = pair.step, pair.twin
    moves, others = (game.legal_moves(seat) for game in games)
    if moves != others:
        odd = next((m for m in (*moves, *others) if m not in moves or m not in others), None)
        how = "their order" if odd is None else spelled(odd)
        raise _leak(pair, seat, f"its legal moves differ in {how}")
    for move in (luck.pick(odd_moves(pair.step, moves, luck)), *suspects):
        first, second = (str(refusal_of(game, seat, move) or "accepted") for game in games)
        if first != second:
            raise _leak(pair, seat, f"its {spelled(move)} is answered {first!r} or {second!r}")


def _compare_sentences(pairs: Sequence[Pair], onlooker: int | None) -> None:
    ours = _sentences([pair.step for pair in pairs], onlooker)
    theirs = _sentences([pair.twin for pair in pairs], onlooker)
    for (name, first), (_, second) in zip(ours, theirs, strict=True):
        if first != second:
            what = f"the sentence of a {name} is {first!r} or {second!r}"
            raise _leak(pairs[-1], onlooker, f"{what}. A presenter must remember nothing")


def _sentences(steps: Sequence[Step], onlooker: int | None) -> list[tuple[str, str]]:
    """As a server does, it also words each secret event for a seat that may see it."""
    last = steps[-1]
    scene_of, told = {}, []
    for fact in (fact for step in steps for fact in step.facts):
        for reader in [onlooker] if sees(onlooker, fact.audience) else [*(fact.audience or ())][:1]:
            if reader not in scene_of:
                scene_of[reader] = scenes(last, reader)[0]
            name = fact.event.DESCRIPTOR.name
            with blame(last, "presenter", f"The presenter's `sentence` of a {name}"):
                sentence = last.setup.game.presenter.sentence(fact.event, scene_of[reader])
            if reader == onlooker:
                told.append((name, sentence))
    return told


def _contrast(view: Message, other: Message) -> str:
    ours, theirs = field_values(view), field_values(other)
    paths = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
    return "; ".join(
        f"{path} is {ours.get(path, 'unset')} or {theirs.get(path, 'unset')}" for path in paths[:3]
    )


def _kept(pair: Pair) -> str:
    """Names the events that the games differ in, since one may have gone to the wrong seat."""
    facts = zip(pair.step.facts, pair.twin.facts, strict=False)
    return "".join(
        f". {spelled(ours.event)} is shown only to seats {list(ours.audience or ())}"
        for ours in [ours for ours, theirs in facts if ours.data != theirs.data][:2]
    )

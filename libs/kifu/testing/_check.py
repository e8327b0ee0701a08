"""Plays random games, and holds a game to everything that the platform relies on."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count
from typing import Any

from google.protobuf.message import Message

from kifu.rules import BadOptions, Game, Rules
from kifu.testing._conformance.examiner import Examiner
from kifu.testing._conformance.play import play_randomly
from kifu.testing._conformance.report import CheckFailed, Report, failure
from kifu.testing._conformance.shorten import shorten
from kifu.testing._conformance.steps import Fault, Setup, Step

_USUAL_GAMES = 50
_USUAL_MOVES = 4_000
_MOVES_ELSEWHERE = 3_000
_HOSTED_ENTRIES = 5_000


def check(
    game: Game,
    games: int | None = None,
    *,
    options: Message | None = None,
    seats: int | None = None,
    seed: int = 0,
    most_moves: int = 20_000,
    open_secrets: Collection[str] = (),
    across_processes: bool = False,
) -> Report:
    """Raises `CheckFailed` at the first fault, and `BadOptions` if the arguments don't fit.

    Every version of the rules plays at least once at each size of table that the options allow,
    or only at `seats`. Without `games`, it stops after 50 games or 4,000 moves. A game that goes
    past `most_moves` is taken never to end. `open_secrets` adds to the game's own.
    `across_processes` also plays under other hash seeds, for which the game must be installed.
    """
    __tracebackhide__ = True
    setups = _setups(game, game.options() if options is None else options, seats)
    open_secrets = {*game.open_secrets, *open_secrets}
    if unknown := open_secrets - _kinds(game):
        raise BadOptions(f"The open secret {min(unknown)!r} is not one of its moves or events.")
    examiner = Examiner(open_secrets)
    lengths: list[int] = []
    kept: list[Step] = []
    found: Fault | None
    try:
        for last in _random_games(setups, games, seed, most_moves):
            examiner.examine(last)
            if across_processes and sum(lengths) < _MOVES_ELSEWHERE:
                kept.append(last)
            lengths.append(last.depth)
        _settle_suspicions(examiner, setups, seed)
    except Fault as fault:
        found = fault if fault.check == "ends" else shorten(fault, setups)
    else:
        found = examiner.open_secrets.verdict() or _fault_elsewhere(kept)
    if found:
        raise failure(found)
    return Report(
        games=len(lengths),
        moves=sum(lengths),
        seats=tuple(sorted({setup.seats for setup in setups})),
        versions=tuple(sorted({setup.rules.version for setup in setups})),
        notes=tuple(_notes(game, examiner, max(lengths))),
        revealed=tuple(sorted(examiner.open_secrets.revealed)),
    )


def _setups(game: Game, options: Message, seats: int | None) -> list[Setup]:
    if not isinstance(options, game.options):
        raise TypeError(f"options must be a {game.options.DESCRIPTOR.full_name}")
    sizes = range(game.min_seats, game.max_seats + 1)
    if seats is not None and seats not in sizes:
        raise BadOptions(f"It takes {game.min_seats} to {game.max_seats} seats, not {seats}.")
    setups: list[Setup] = []
    refusals = []
    for rules in sorted(game.rules, key=lambda rules: -rules.version):
        for size in sizes if seats is None else [seats]:
            try:
                setups.append(Setup(game, rules, _completed(rules, options, size), size))
            except BadOptions as refusal:
                refusals.append(refusal)
        # An older version may not know these options, but new matches must be able to begin.
        if not setups:
            raise refusals[0]
    if seats is None:
        _check_default_seats(game, options, setups)
    return setups


def _completed(rules: Rules[Any, Any, Any], options: Message, seats: int) -> Message:
    given = deepcopy(options)
    try:
        complete: Message = rules.complete_options(given, seats)
        again = rules.complete_options(deepcopy(complete), seats)
    except BadOptions:
        raise
    except Exception as error:
        raise CheckFailed("options", f"`complete_options` failed with {error!r}.") from error
    if given != options:
        raise CheckFailed("input_changed", "`complete_options` changed the options in place.")
    if type(complete) is not type(options) or again != complete:
        problem = "`complete_options` must give options that it would then leave as they are."
        raise CheckFailed("options", problem)
    return complete


def _check_default_seats(game: Game, options: Message, setups: Sequence[Setup]) -> None:
    try:
        usual = game.latest_rules.default_seats(deepcopy(options))
    except Exception as error:
        raise CheckFailed("options", f"`default_seats` failed with {error!r}.") from error
    allowed = [setup.seats for setup in setups if setup.rules is game.latest_rules]
    if usual is not None and usual not in allowed:
        raise CheckFailed("options", f"`default_seats` is {usual}, but only {allowed} can play.")


def _random_games(
    setups: Sequence[Setup], games: int | None, seed: int, most_moves: int
) -> Iterator[Step]:
    moves = 0
    for number in count():
        lap, place = divmod(number, len(setups))
        if games is None:
            enough = number >= _USUAL_GAMES or moves >= _USUAL_MOVES
        else:
            enough = number >= games
        if lap and enough:
            return
        shared = setups[place]
        setup = replace(shared, options=deepcopy(shared.options))
        key = b"check %d %d" % (seed, number)
        last = play_randomly(setup, key, most_moves, unruly=(lap + place) % 2 == 1)
        if setup.options != shared.options:
            raise Fault("input_changed", "The options were changed in place.", last)
        if last.outcome is None:
            raise Fault("ends", f"Random play has not ended after {most_moves:,} moves.", last)
        moves += last.depth
        yield last


def _settle_suspicions(examiner: Examiner, setups: Sequence[Setup], seed: int) -> None:
    """A leak that was seen too seldom to be proved gets further games."""
    moves = 0
    for number in range(_USUAL_GAMES):
        if moves >= _USUAL_MOVES or not examiner.open_secrets.undecided:
            return
        setup, key = setups[number % len(setups)], b"suspicion %d %d" % (seed, number)
        last = play_randomly(setup, key, _USUAL_MOVES, unruly=False)
        examiner.examine_secrets(last)
        moves += last.depth


def _fault_elsewhere(games: Sequence[Step]) -> Fault | None:
    if not games:
        return None
    # Imported late, so that running that module as a program doesn't load it twice.
    from kifu.testing._conformance.elsewhere import check_elsewhere

    try:
        check_elsewhere(games)
    except Fault as fault:
        return fault
    return None


def _kinds(game: Game) -> set[str]:
    fields = (*game.move.DESCRIPTOR.fields, *game.event.DESCRIPTOR.fields)
    return {field.message_type.name for field in fields if field.message_type}


def _notes(game: Game, examiner: Examiner, longest: int) -> Iterator[str]:
    if unseen := _kinds(game) - examiner.kinds:
        yield f"These never came up, so were not checked: {', '.join(sorted(unseen))}."
    if unexplained := examiner.reasons - set(game.reasons):
        yield f"The game's `reasons` don't explain: {', '.join(sorted(unexplained))}."
    if longest >= _HOSTED_ENTRIES:
        yield (
            f"A game took {longest:,} moves. By default a hosted match ends as `too_long` at"
            f" {_HOSTED_ENTRIES:,} entries."
        )

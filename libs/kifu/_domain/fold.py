"""Rebuilds a match from its entries. Nothing here judges a command or draws on chance."""

from collections.abc import Iterable
from typing import TypeVar

from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, check_link
from kifu._domain.lifecycle import LIFECYCLES, lifecycle_of
from kifu._domain.state import MatchState
from kifu._domain.summary import Summary, Terms
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody

S = TypeVar("S", bound=Summary)


def fold_summary(before: Summary | None, entry: DecodedEntry) -> Summary:
    """The summary after an entry, with no rules. `before` is None for a match's first entry.

    Raises `BrokenHistory` or `UnknownVersion`.
    """
    return _fold(before or Summary(Terms.of(_checked_first(entry.body))), entry)


def fold_match(game: Game, before: MatchState | None, entry: DecodedEntry) -> MatchState:
    """As `fold_summary`, with the game's own events too."""
    try:
        before = before or MatchState.before(game, _checked_first(entry.body))
        after = _fold(before, entry)
        if after.started and not before.started:
            after.set_initial_state()
        for event in entry.body.events[:]:
            if not event.HasField("lifecycle"):
                after.state = after.rules.evolve(after.state, game.events.decode(event.game))
    except (BrokenHistory, UnknownVersion):
        raise
    except Exception as error:
        version = before.version + 1 if before else 1
        raise BrokenHistory(version, f"its events can't be folded ({error!r})") from error
    return after


def fold_history(game: Game, entries: Iterable[DecodedEntry]) -> MatchState:
    """The match after some of its entries, from the first on."""
    match = None
    for entry in entries:
        match = fold_match(game, match, entry)
    if match is None:
        raise BrokenHistory(1, "it is missing: there are no entries")
    return match


def _checked_first(body: EntryBody) -> EntryBody:
    check_link(body, body.match_id, 1, b"")
    if not body.HasField("header"):
        raise BrokenHistory(1, "it does not create a match")
    lifecycle_of(body.header)
    return body


def _fold(before: S, entry: DecodedEntry) -> S:
    body, version = entry.body, before.version + 1
    check_link(body, before.terms.match_id, version, before.hash)
    if before.ended:
        raise BrokenHistory(version, "it comes after the match's end")
    after, evolve = before.copy(), LIFECYCLES[before.terms.lifecycle].evolve
    try:
        for event in body.events[:]:
            if event.HasField("lifecycle"):
                evolve(after, event.lifecycle, body)
        for turn in entry.turns:
            after.seat(turn.seat)
    except ValueError as error:
        raise BrokenHistory(version, str(error)) from None
    if not after.seats:
        raise BrokenHistory(version, "it does not create a match")
    after.advance(entry)
    return after

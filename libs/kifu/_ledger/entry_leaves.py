"""The leaves that a match's first and last entries make."""

from kifu._domain.entry import BrokenHistory, DecodedEntry, ending_of
from kifu._domain.lifecycle import v1, v2
from kifu._domain.summary import Seat, Summary, Terms
from kifu.rules import Outcome, OutcomeKind
from kifu.v1.entry_pb2 import EntryBody, MatchEnded
from kifu.v1.ledger_pb2 import LedgerLeaf

_Placing = LedgerLeaf.Placing
_WON, _DRAWN, _LOST = _Placing.RESULT_WON, _Placing.RESULT_DRAWN, _Placing.RESULT_LOST


class FirstEntryNeeded(Exception):
    """An ending of lifecycle 1, which does not itself say whether the match is rated."""


def creation_leaf(first: DecodedEntry) -> LedgerLeaf:
    header = first.body.header
    leaf = _leaf_of(first)
    leaf.created.rated, leaf.created.private = header.rated, header.private
    return leaf


def ending_leaf(last: DecodedEntry, first: EntryBody | None = None) -> LedgerLeaf:
    """Raises `BrokenHistory` unless the entry ends a match, and may raise `FirstEntryNeeded`."""
    if (ending := ending_of(last.body)) is None:
        raise BrokenHistory(last.body.version, "it does not end the match")
    leaf = _leaf_of(last)
    ended = leaf.ended
    try:
        ended.lifecycle_version, outcome, ended.counts = _read(ending, first)
    except ValueError as error:
        raise BrokenHistory(last.body.version, str(error)) from None
    ended.ladder = ending.ladder
    if outcome is None or outcome.kind is OutcomeKind.NO_RESULT:
        return leaf
    for number, (seat, place) in enumerate(zip(ending.seats[:], outcome.places, strict=True)):
        result = _WON if number in outcome.winners else _LOST
        if outcome.kind is OutcomeKind.DRAW and place == 1 and not seat.resigned:
            result = _DRAWN
        team = outcome.teams[number] if outcome.teams else None
        ended.placings.add(player_id=seat.player_id, result=result, place=place, team=team)
    return leaf


def _read(ending: MatchEnded, first: EntryBody | None) -> tuple[int, Outcome | None, bool]:
    """The lifecycle's version, the outcome with its places, and whether it counts."""
    if ending.outcome.HasField("rated"):
        outcome = v2.Decider.outcome_of(ending, len(ending.seats))
        return v2.Decider.version, outcome, ending.outcome.rated
    if first is None:
        raise FirstEntryNeeded
    seats = tuple(Seat(seat.player_id, seat.bot, resigned=seat.resigned) for seat in ending.seats)
    match = Summary(Terms.of(first), seats=seats)
    v1.Decider.read_ending(match, ending)
    return v1.Decider.version, match.outcome, match.counts


def _leaf_of(entry: DecodedEntry) -> LedgerLeaf:
    body = entry.body
    return LedgerLeaf(
        match_id=body.match_id, version=body.version, hash=entry.hash, time_ms=body.time_ms
    )

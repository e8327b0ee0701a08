"""The kernel's plain values as the messages that entries and answers share."""

from kifu._domain.summary import Summary, Turn
from kifu._time import timestamp
from kifu.rules import Outcome, OutcomeKind
from kifu.v1 import entry_pb2
from kifu.v1 import table_pb2 as pb
from kifu.v1.match_pb2 import Match, MatchSummary


def outcome_message(outcome: Outcome) -> pb.Outcome:
    kind = pb.Outcome.Kind.ValueType(outcome.kind.value)
    return pb.Outcome(kind=kind, winners=outcome.winners, reason=outcome.reason)


def outcome_from(message: pb.Outcome) -> Outcome:
    if not pb.Outcome.KIND_WIN <= message.kind <= pb.Outcome.KIND_NO_RESULT:
        raise ValueError("its outcome is of no known kind")
    return Outcome(OutcomeKind(message.kind), tuple(message.winners), message.reason)


def seat_messages(match: Summary) -> list[pb.Seat]:
    """Who has each seat, as an entry records it."""
    return [
        pb.Seat(
            player_id=seat.player_id,
            bot=seat.bot,
            reserved_for=seat.reserved_for,
            resigned=seat.resigned,
            added_entropy=bool(seat.entropy),
        )
        for seat in match.seats
    ]


def turn_message(match: Summary, turn: Turn) -> entry_pb2.Turn:
    seat = match.seats[turn.seat]
    return entry_pb2.Turn(
        seat=turn.seat,
        player_id=seat.player_id,
        bot=seat.bot,
        since=turn.since,
        deadline_ms=turn.deadline_ms,
        running_since_ms=turn.running_since_ms,
    )


def fill_common(shown: Match | MatchSummary, match: Summary) -> None:
    """Set what a Match and a MatchSummary both have, but for the version and who is to act."""
    terms = match.terms
    shown.match_id, shown.game, shown.rules_version = (
        terms.match_id,
        terms.game,
        terms.rules_version,
    )
    shown.status, shown.rated, shown.private = match.status, terms.rated, terms.private
    shown.creator_id = terms.creator_id
    shown.created_at.CopyFrom(timestamp(terms.created_ms))
    shown.clock.move_seconds = terms.move_seconds
    shown.seats.extend(seat_messages(match))
    for turn in match.turns:
        if turn.deadline_ms:
            shown.seats[turn.seat].deadline.CopyFrom(timestamp(turn.deadline_ms))
    if match.outcome:
        shown.outcome.CopyFrom(outcome_message(match.outcome))
        shown.ended_at.CopyFrom(timestamp(match.time_ms))


def listed_match(match: Summary) -> MatchSummary:
    to_act = [turn.seat for turn in match.turns]
    shown = MatchSummary(version=match.version, updated_at=timestamp(match.time_ms), to_act=to_act)
    fill_common(shown, match)
    return shown

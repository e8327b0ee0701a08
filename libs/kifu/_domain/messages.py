"""The kernel's plain values as the messages that entries and answers share."""

from kifu._domain.summary import Summary, Turn
from kifu._time import timestamp
from kifu.rules import Outcome, OutcomeKind
from kifu.v1 import entry_pb2
from kifu.v1 import table_pb2 as pb
from kifu.v1.match_pb2 import Match, MatchSummary


def outcome_message(outcome: Outcome, counts: bool) -> pb.Outcome:
    return pb.Outcome(
        kind=pb.Outcome.Kind.ValueType(outcome.kind.value),
        winners=outcome.winners,
        reason=outcome.reason,
        places=outcome.places,
        scores=outcome.scores,
        teams=outcome.teams,
        rated=counts,
    )


def outcome_from(message: pb.Outcome) -> Outcome:
    if not pb.Outcome.KIND_WIN <= message.kind <= pb.Outcome.KIND_NO_RESULT:
        raise ValueError("its outcome is of no known kind")
    detail = tuple(message.places[:]), tuple(message.scores[:]), tuple(message.teams[:])
    return Outcome(OutcomeKind(message.kind), tuple(message.winners[:]), message.reason, *detail)


def seat_messages(match: Summary) -> list[pb.Seat]:
    """Who has each seat, as an entry records it."""
    return [
        pb.Seat(
            player_id=seat.player_id,
            bot=seat.bot,
            reserved_for=seat.reserved_for,
            resigned=seat.resigned,
            added_entropy=bool(seat.entropy),
            bank_ms=seat.bank_ms if match.terms.bank_seconds else None,
            stand_in=bool(seat.stand_in),
            forfeited=seat.forfeited,
            named_commitment=seat.named_commitment,
        )
        for seat in match.seats
    ]


def turn_message(match: Summary, turn: Turn) -> entry_pb2.Turn:
    seat = match.seats[turn.seat]
    return entry_pb2.Turn(
        seat=turn.seat,
        player_id=seat.player_id,
        bot=seat.bot_level,
        since=turn.since,
        deadline_ms=turn.deadline_ms,
        running_since_ms=turn.running_since_ms,
        began_ms=turn.began_ms,
    )


def _fill_common(shown: Match | MatchSummary, match: Summary) -> None:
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
    clock = shown.clock
    clock.move_seconds, clock.bank_seconds = terms.move_seconds, terms.bank_seconds
    clock.increment_seconds = terms.increment_seconds
    shown.ladder, shown.rematch_of = terms.ladder, terms.rematch_of
    shown.paused = bool(match.paused_ms)
    shown.unusual_options.extend(terms.unusual_options)
    if terms.starts_at_ms:
        shown.starts_at.CopyFrom(timestamp(terms.starts_at_ms))
    if match.join_by_ms:
        shown.join_by.CopyFrom(timestamp(match.join_by_ms))
    shown.seats.extend(seat_messages(match))
    for turn in match.turns:
        seat = shown.seats[turn.seat]
        if turn.deadline_ms:
            seat.deadline.CopyFrom(timestamp(turn.deadline_ms))
        if turn.began_ms and not match.paused_ms:
            seat.waiting_since.CopyFrom(timestamp(turn.began_ms))
        elif terms.bank_seconds and not seat.stand_in:
            seat.bank_ms = max(0, seat.bank_ms - (match.paused_ms - turn.began_ms))
    if match.outcome:
        shown.outcome.CopyFrom(outcome_message(match.outcome, match.counts))
        shown.ended_at.CopyFrom(timestamp(match.time_ms))


def shown_match(match: Summary) -> Match:
    """A Match without its version, its hash, who is to act, and all that needs the game."""
    terms = match.terms
    shown = Match(
        commitment=terms.commitment.hex(),
        lifecycle_version=terms.lifecycle,
        no_rematch=terms.no_rematch,
        draw_offers=match.draw_offers,
        pause_requests=match.pause_requests,
        paused_by_host=match.paused_by_host,
        absent_seconds=terms.limits.absent_seconds,
        hosted=terms.creator.role == pb.ROLE_HOST,
    )
    _fill_common(shown, match)
    return shown


def listed_match(match: Summary) -> MatchSummary:
    to_act = [turn.seat for turn in match.turns]
    shown = MatchSummary(version=match.version, updated_at=timestamp(match.time_ms), to_act=to_act)
    _fill_common(shown, match)
    return shown

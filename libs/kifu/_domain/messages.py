"""The kernel's plain values as the messages that entries and answers share."""

from google.protobuf.internal.containers import RepeatedCompositeFieldContainer

from kifu._domain.entry import Turn
from kifu._domain.summary import Summary, Terms
from kifu._time import set_time, timestamp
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


def add_seats(seats: RepeatedCompositeFieldContainer[pb.Seat], match: Summary) -> None:
    """Who has each seat, as an entry records it."""
    for seat in match.seats:
        added = seats.add()
        added.player_id, added.bot, added.reserved_for = seat.player_id, seat.bot, seat.reserved_for
        added.added_entropy, added.named_commitment = bool(seat.entropy), seat.named_commitment
        added.resigned, added.forfeited = seat.resigned, seat.forfeited
        added.stand_in = bool(seat.stand_in)
        if match.terms.bank_seconds:
            added.bank_ms = seat.bank_ms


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


def _fill_terms(shown: Match | MatchSummary, terms: Terms) -> None:
    shown.match_id, shown.game = terms.match_id, terms.game
    shown.rules_version, shown.creator_id = terms.rules_version, terms.creator_id
    shown.rated, shown.private = terms.rated, terms.private
    shown.ladder, shown.rematch_of = terms.ladder, terms.rematch_of
    clock = shown.clock
    clock.move_seconds, clock.bank_seconds = terms.move_seconds, terms.bank_seconds
    clock.increment_seconds = terms.increment_seconds
    shown.unusual_options.extend(terms.unusual_options)
    set_time(shown.created_at, terms.created_ms)
    if terms.starts_at_ms:
        set_time(shown.starts_at, terms.starts_at_ms)


def _fill_state(shown: Match | MatchSummary, match: Summary) -> None:
    shown.status, shown.paused = match.status, bool(match.paused_ms)
    if match.join_by_ms:
        set_time(shown.join_by, match.join_by_ms)
    add_seats(shown.seats, match)
    for turn in match.turns:
        if turn.deadline_ms:
            set_time(shown.seats[turn.seat].deadline, turn.deadline_ms)
        if turn.began_ms and not match.paused_ms:
            set_time(shown.seats[turn.seat].waiting_since, turn.began_ms)
        elif match.terms.bank_seconds and not (seat := shown.seats[turn.seat]).stand_in:
            seat.bank_ms = max(0, seat.bank_ms - (match.paused_ms - turn.began_ms))
    if match.outcome:
        shown.outcome.CopyFrom(outcome_message(match.outcome, match.counts))
        set_time(shown.ended_at, match.time_ms)


def shown_terms(terms: Terms) -> Match:
    """The fields of a Match that never change, but for its options."""
    shown = Match(
        commitment=terms.commitment.hex(),
        lifecycle_version=terms.lifecycle,
        no_rematch=terms.no_rematch,
        absent_seconds=terms.limits.absent_seconds,
        hosted=terms.creator.role == pb.ROLE_HOST,
    )
    _fill_terms(shown, terms)
    return shown


def shown_state(match: Summary) -> Match:
    """Those that change, less its version, its hash, who is to act, and all that needs the game."""
    shown = Match(
        draw_offers=match.draw_offers,
        pause_requests=match.pause_requests,
        paused_by_host=match.paused_by_host,
    )
    _fill_state(shown, match)
    return shown


def listed_match(match: Summary) -> MatchSummary:
    to_act = [turn.seat for turn in match.turns]
    shown = MatchSummary(version=match.version, updated_at=timestamp(match.time_ms), to_act=to_act)
    _fill_terms(shown, match.terms)
    _fill_state(shown, match)
    return shown

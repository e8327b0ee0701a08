"""Version 1 of the lifecycle: what each command needs, and what it causes.

Verifying replays these, so a change to what an accepted command gives needs a new version.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import DecodeError, Message

from kifu._domain.clock import check_clock
from kifu._domain.draft import Decision, Draft, Proposal
from kifu._domain.payloads import parse_payload
from kifu._domain.proof import commitment
from kifu._domain.state import FORMAT_VERSION, LIFECYCLE_VERSION, MatchState, before_first
from kifu._errors import Code, Refusal, malformed, not_allowed
from kifu._ids import bot_player_id
from kifu.rules import BadOptions, Events, Game, IllegalMove, Outcome
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import (
    ROLE_HOST,
    ROLE_PLAYER,
    ROLE_SYSTEM,
    STATUS_ENDED,
    STATUS_OPEN,
    Level,
    Role,
    Seat,
)

_MOST_ENTROPY_BYTES = 1024


def create(game: Game, match_id: str, proposal: Proposal, house: pb.Header) -> Decision:
    """A match's first entry.

    `house` has what the operator chooses: `rules_version`, `limits`, `key_id` and `nonce`. A replay
    hands in the recorded header, whose options then stand in for the defaults of its day.
    """
    _need_role(proposal, "create a match", ROLE_PLAYER, ROLE_HOST, ROLE_SYSTEM)
    command = proposal.command.create
    check_clock(command.clock.move_seconds)
    options, seat_count = _table(game, command, house)
    header = pb.Header(
        format_version=FORMAT_VERSION,
        lifecycle_version=LIFECYCLE_VERSION,
        game=game.id,
        rules_version=house.rules_version,
        seat_count=seat_count,
        options=options.SerializeToString(deterministic=True),
        clock=command.clock,
        limits=house.limits,
        key_id=house.key_id,
        nonce=house.nonce,
        commitment=commitment(proposal.seed),
        rated=command.rated,
        private=command.private,
    )
    first = pb.EntryBody(match_id=match_id, time_ms=proposal.time_ms, header=header)
    first.actor.role, first.actor.id = proposal.actor
    draft = Draft(before_first(game, first), proposal)
    draft.body.header.CopyFrom(header)
    draft.record(pb.MatchCreated(seats=_reserved_seats(proposal, seat_count)))
    return draft.finish()


def _table(game: Game, command: pb.Command.Create, house: pb.Header) -> tuple[Message, int]:
    rules = game.rules_of(house.rules_version) or game.latest_rules
    given = parse_payload(game.options, command.options, "options", house.limits.text_characters)
    options = game.options.FromString(house.options)
    for field, _ in given.ListFields():
        options.ClearField(field.name)
    options.MergeFrom(given)
    seats = command.seat_count or rules.default_seats(given) or game.min_seats
    try:
        if not game.min_seats <= seats <= game.max_seats:
            span = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
            raise BadOptions(f"{game.title.en} is for {span} seats, not {seats}.")
        return rules.complete_options(options, seats), seats
    except BadOptions as error:
        raise Refusal(Code.INVALID_ARGUMENT, "bad_options", str(error)) from None


def _reserved_seats(proposal: Proposal, seat_count: int) -> list[Seat]:
    seats = [Seat() for _ in range(seat_count)]
    for wish in proposal.command.create.reserved:
        _need_role(proposal, "reserve seats", ROLE_HOST, ROLE_SYSTEM)
        if wish.seat >= seat_count:
            raise _no_such_seat(seat_count)
        if seats[wish.seat].reserved_for or any(s.reserved_for == wish.player_id for s in seats):
            raise malformed("Reserve each seat once at most, and each for another player.")
        seats[wish.seat].reserved_for = wish.player_id
    return seats


def decide(match: MatchState, proposal: Proposal) -> Decision:
    """The entry that a command makes in a match that exists. Raises `Refusal`."""
    command = _COMMANDS.get(proposal.command.WhichOneof("kind") or "")
    if command is None:
        raise malformed("A match that exists can't take this command.")
    draft = Draft(match, proposal)
    command(draft)
    return draft.finish()


def _join(draft: Draft) -> None:
    _need_role(draft.proposal, "take a seat", ROLE_PLAYER)
    command, actor = draft.proposal.command.join, draft.proposal.actor
    _need_unended(draft)
    if len(command.entropy) > _MOST_ENTROPY_BYTES:
        raise malformed(f"Entropy is at most {_MOST_ENTROPY_BYTES} bytes.")
    if draft.match.seat_of(actor) is not None:
        raise Refusal(Code.ALREADY_EXISTS, "already_seated", "You already have a seat here.")
    seat = _free_seat(draft, command.seat if command.HasField("seat") else None, actor.id)
    _sit(draft, pb.SeatTaken(seat=seat, player_id=actor.id, added_entropy=bool(command.entropy)))


def _seat_bot(draft: Draft) -> None:
    command = draft.proposal.command.seat_bot
    if draft.proposal.actor != draft.match.terms.creator:
        _need_role(draft.proposal, "seat a bot in another's match", ROLE_HOST, ROLE_SYSTEM)
    _need_unended(draft)
    if not command.level or command.level not in Level.values():
        raise malformed("A bot's level is LEVEL_RANDOM, LEVEL_CASUAL or LEVEL_STRONG.")
    seat = _free_seat(draft, command.seat if command.HasField("seat") else None, "")
    _sit(draft, pb.SeatTaken(seat=seat, player_id=bot_player_id(command.level), bot=command.level))


def _free_seat(draft: Draft, wanted: int | None, player_id: str) -> int:
    places = draft.match.places
    if wanted is not None and wanted >= len(places):
        raise _no_such_seat(len(places))
    free = [s for s, place in enumerate(places) if not place.player_id and wanted in (None, s)]
    if not free:
        message = "Every seat is taken." if wanted is None else "That seat is taken."
        raise Refusal(Code.ALREADY_EXISTS, "seat_taken", f"{message} You can still watch.")
    # A player for whom a seat is kept may take no other, or that one would stay empty for ever.
    kept = player_id if any(place.reserved_for == player_id for place in places) else ""
    for seat in free:
        if places[seat].reserved_for == kept:
            return seat
    message = "Take the seat that is kept for you." if kept else "That seat is kept for another."
    raise Refusal(Code.PERMISSION_DENIED, "seat_reserved", message)


def _sit(draft: Draft, taken: pb.SeatTaken) -> None:
    draft.body.seat = taken.seat
    draft.record(taken)
    match = draft.match
    if all(place.player_id for place in match.places):
        match.add_seats((started := pb.MatchStarted()).seats)
        draft.record(started)
        draft.play(draft.rules.start(match.terms.options, len(match.places), draft.chance))


def _leave(draft: Draft) -> None:
    seat = _own_seat(draft)
    _need_unended(draft)
    if draft.match.status != STATUS_OPEN:
        raise _not_now("already_started", "The match has started. Resign instead.")
    draft.record(pb.SeatVacated(seat=seat))


def _move(draft: Draft) -> None:
    seat = _playing_seat(draft)
    match, rules, proposal = draft.match, draft.rules, draft.proposal
    if proposal.expected_version not in (None, match.version):
        message = f"The match is at version {match.version}. Look at it again before you move."
        raise Refusal(Code.ABORTED, "stale_version", message)
    game, most_characters = match.terms.game, match.terms.limits.text_characters
    try:
        move = game.moves.unwrap(
            parse_payload(game.move, proposal.command.move, "move", most_characters)
        )
    except DecodeError as error:
        raise malformed(f"The move is empty: {error}.") from None
    if not match.turn_of(seat) and not rules.may_interject(match.table, seat, move):
        raise Refusal(Code.INVALID_ARGUMENT, "out_of_turn", "It is not your turn. Wait for it.")
    try:
        if (audience := rules.move_audience(match.table, seat, move)) is not None:
            draft.restrict(draft.body.move_audience, [*audience, seat])
        draft.end_turn(seat)
        draft.play(rules.decide(match.table, seat, move, draft.chance))
    except IllegalMove as error:
        raise Refusal(Code.INVALID_ARGUMENT, error.rule, error.message) from None


def _resign(draft: Draft) -> None:
    seat = _playing_seat(draft)
    draft.record(pb.SeatResigned(seat=seat))
    _forfeit(draft, seat, draft.rules.resign(draft.match.table, seat, draft.chance), "resigned")
    if draft.match.status != STATUS_ENDED and all(p.resigned for p in draft.match.places):
        draft.end(Outcome.no_result("resigned"))


def _time_out(draft: Draft) -> None:
    _need_role(draft.proposal, "call time", ROLE_SYSTEM)
    _need_unended(draft)
    seat = draft.body.seat = draft.proposal.command.time_out.seat
    turn = draft.match.turn_of(seat)
    if not turn or not 0 < turn.deadline_ms <= draft.time_ms:
        raise _not_now("not_due", "That seat's time has not run out.")
    # A proposal that was held up must not land on a later turn, which may be owed an extension.
    if turn.since > (draft.proposal.expected_version or turn.since):
        raise _not_now("not_due", "That seat has begun another turn since.")
    draft.record(pb.SeatTimedOut(seat=seat))
    _forfeit(draft, seat, draft.rules.time_out(draft.match.table, seat, draft.chance), "timed_out")


def _forfeit(draft: Draft, seat: int, instead: Events[Any] | None, reason: str) -> None:
    draft.end_turn(seat)
    if instead is not None:
        draft.play(instead)
        return
    others = [s for s, place in enumerate(draft.match.places) if s != seat and not place.resigned]
    draft.end(Outcome.win(reason, *others) if others else Outcome.all_lose(reason))


def _extend_clock(draft: Draft) -> None:
    _need_role(draft.proposal, "extend a clock", ROLE_SYSTEM)
    _need_unended(draft)
    outage = draft.proposal.command.extend_clock
    end = min(outage.outage_end_ms, draft.time_ms)
    turns = []
    for turn in draft.match.turns:
        start = max(outage.outage_start_ms, turn.running_since_ms)
        if start < end and start < turn.deadline_ms:
            draft.record(pb.ClockExtended(seat=turn.seat, milliseconds=min(end - start, 2**32 - 1)))
            turn = turn._replace(deadline_ms=turn.deadline_ms + end - start, running_since_ms=end)
        turns.append(turn)
    if not draft.body.events:
        raise _not_now("not_due", "That outage took no time from any seat.")
    draft.match.turns = tuple(turns)


def _abort(draft: Draft) -> None:
    _need_role(draft.proposal, "abort a match", ROLE_HOST, ROLE_SYSTEM)
    _need_unended(draft)
    draft.end(Outcome.no_result("aborted"))


def _expire(draft: Draft) -> None:
    _need_role(draft.proposal, "expire a match", ROLE_SYSTEM)
    _need_unended(draft)
    match, limits = draft.match, draft.match.terms.limits
    seconds = limits.open_seconds if match.status == STATUS_OPEN else limits.idle_seconds
    if draft.time_ms < match.time_ms + seconds * 1000:
        raise _not_now("not_due", "The match has not lain idle for long enough.")
    draft.end(Outcome.no_result("expired"))


_COMMANDS: dict[str, Callable[[Draft], None]] = {
    "join": _join,
    "leave": _leave,
    "seat_bot": _seat_bot,
    "move": _move,
    "resign": _resign,
    "time_out": _time_out,
    "extend_clock": _extend_clock,
    "abort": _abort,
    "expire": _expire,
}


def _own_seat(draft: Draft) -> int:
    seat = draft.match.seat_of(draft.proposal.actor)
    if seat is None:
        raise Refusal(Code.PERMISSION_DENIED, "not_seated", "You have no seat in this match.")
    draft.body.seat = seat
    return seat


def _playing_seat(draft: Draft) -> int:
    seat = _own_seat(draft)
    _need_unended(draft)
    if draft.match.status == STATUS_OPEN:
        raise _not_now("not_started", "The match starts when every seat is taken.")
    if draft.match.places[seat].resigned:
        raise Refusal(Code.PERMISSION_DENIED, "resigned", "You have resigned from this match.")
    return seat


def _need_role(proposal: Proposal, deed: str, *roles: Role.ValueType) -> None:
    if proposal.actor.role not in roles:
        raise not_allowed(f"You are not allowed to {deed}.")


def _need_unended(draft: Draft) -> None:
    if draft.match.status == STATUS_ENDED:
        raise _not_now("match_over", "The match is over. Start another.")


def _not_now(reason: str, message: str) -> Refusal:
    return Refusal(Code.FAILED_PRECONDITION, reason, message)


def _no_such_seat(seat_count: int) -> Refusal:
    message = f"The seats here are numbered from 0 to {seat_count - 1}."
    return Refusal(Code.INVALID_ARGUMENT, "no_such_seat", message)

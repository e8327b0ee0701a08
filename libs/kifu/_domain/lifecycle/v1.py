"""Version 1 of the lifecycle: what each command needs and causes, and what each event changes.

Verifying replays this code, so what an accepted command gives here must never change.
A later version is a subclass that overrides what differs.
"""

from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar

from google.protobuf.message import DecodeError, Message

from kifu._domain.clock import check_clock
from kifu._domain.draft import Decision, Draft, Proposal
from kifu._domain.entry import Turn
from kifu._domain.lifecycle.creation import options_and_seat_count, reserved_seats
from kifu._domain.lifecycle.refusals import illegal_move, no_such_seat, not_due, not_now
from kifu._domain.lifecycle.results import is_contest, plain_places
from kifu._domain.messages import add_seats, outcome_from
from kifu._domain.payloads import parse_payload
from kifu._domain.proof import commitment
from kifu._domain.state import GAME_CODE, MatchState, ResignedSeatToAct, RulesFailed
from kifu._domain.summary import Actor, Seat, Summary
from kifu._errors import Code, Refusal, malformed, not_allowed
from kifu._ids import bot_player_id
from kifu.rules import Events, Game, IllegalMove, Outcome, OutcomeKind
from kifu.rules._game import MOST_SEATS
from kifu.v1 import entry_pb2 as pb
from kifu.v1 import table_pb2
from kifu.v1.table_pb2 import (
    ROLE_HOST,
    ROLE_PLAYER,
    ROLE_SYSTEM,
    STATUS_ENDED,
    STATUS_PLAYING,
    Level,
    Role,
)

_MOST_ENTROPY_BYTES = 1024
_LATER_FIELDS = {
    "create": ("join_within_seconds", "rematch_of"),
    "join": ("commitment",),
    "time_out": ("as_of_ms",),
}


def need_role(actor: Actor, deed: str, *roles: Role.ValueType) -> None:
    if actor.role not in roles:
        raise not_allowed(f"You are not allowed to {deed}.")


class Decider:
    """Decides one command. Each kind of `kifu.v1.Command` is the method `on_` + its name."""

    version: ClassVar[int] = 1
    format_version: ClassVar[int] = 1

    def __init__(self, match: MatchState, proposal: Proposal) -> None:
        self.draft = draft = Draft(match, proposal, self.stored_form(proposal.command), self.evolve)
        self.match = draft.match
        self.rules = match.rules
        self.proposal = proposal
        self.command = proposal.command

    @classmethod
    def stored_form(cls, command: pb.Command) -> pb.Command:
        """A command as an entry keeps it: without the fields that later versions have added."""
        if (later := _LATER_FIELDS.get(kind := command.WhichOneof("kind") or "")) is None:
            return command
        stored = deepcopy(command)
        for name in later:
            getattr(stored, kind).ClearField(name)
        return stored

    # Folding. These raise `ValueError` for an entry that no command could have made.

    @classmethod
    def evolve(cls, match: Summary, event: pb.LifecycleEvent, body: pb.EntryBody) -> None:
        match event.WhichOneof("kind"):
            case "match_created":
                created = event.match_created.seats
                if match.seats or len(created) > MOST_SEATS:
                    raise ValueError("it sets out seats that the match can't have")
                match.seats = tuple(Seat(reserved_for=seat.reserved_for) for seat in created)
            case "seat_taken":
                taken = event.seat_taken
                player_id = bot_player_id(taken.bot) if taken.bot else taken.player_id
                entropy = body.command.join.entropy
                match.change_seat(taken.seat, player_id=player_id, bot=taken.bot, entropy=entropy)
            case "seat_vacated":
                match.change_seat(event.seat_vacated.seat, player_id="", entropy=b"")
            case "match_started":
                match.status, match.started = STATUS_PLAYING, True
            case "seat_resigned":
                match.change_seat(event.seat_resigned.seat, resigned=True)
            case "match_ended":
                for winner in event.match_ended.outcome.winners:
                    match.seat(winner)
                match.status, match.turns = STATUS_ENDED, ()
                cls.read_ending(match, event.match_ended)

    @classmethod
    def read_ending(cls, match: Summary, ending: pb.MatchEnded) -> None:
        """This version stores no places, nor whether the match counts: both are worked out."""
        outcome, seats = outcome_from(ending.outcome), match.seats
        places = plain_places(outcome, len(seats))
        if outcome.kind is OutcomeKind.DRAW and not all(seat.resigned for seat in seats):
            places = tuple(1 + seat.resigned for seat in seats)
        match.outcome = replace(outcome, places=places)
        match.counts = match.terms.rated and is_contest(match.outcome, seats)

    # Creating

    @classmethod
    def create(cls, game: Game, match_id: str, proposal: Proposal, preset: pb.Header) -> Decision:
        need_role(proposal.actor, "create a match", ROLE_PLAYER, ROLE_HOST, ROLE_SYSTEM)
        command, header = proposal.command.create, cls.header(game, proposal, preset)
        if command.reserved:
            need_role(proposal.actor, "reserve seats", ROLE_HOST, ROLE_SYSTEM)
        first = pb.EntryBody(match_id=match_id, time_ms=proposal.time_ms, header=header)
        first.actor.role, first.actor.id = proposal.actor
        decider = cls(MatchState.before(game, first), proposal)
        decider.draft.body.header.CopyFrom(header)
        decider.draft.record(pb.MatchCreated(seats=reserved_seats(command, header.seat_count)))
        return decider.finish()

    @classmethod
    def header(cls, game: Game, proposal: Proposal, preset: pb.Header) -> pb.Header:
        command = proposal.command.create
        check_clock(command.clock)
        options, seat_count = options_and_seat_count(game, command, preset)
        with GAME_CODE:
            encoded_options = options.SerializeToString(deterministic=True)
        header = pb.Header(
            format_version=cls.format_version,
            lifecycle_version=cls.version,
            game=game.id,
            rules_version=preset.rules_version,
            seat_count=seat_count,
            options=encoded_options,
            clock=command.clock,
            limits=preset.limits,
            key_id=preset.key_id,
            nonce=preset.nonce,
            commitment=commitment(proposal.seed),
            rated=command.rated,
            private=command.private,
        )
        header.limits.ClearField("absent_seconds")
        return header

    # Deciding

    def decide(self) -> Decision:
        kind = self.command.WhichOneof("kind")
        if (handle := getattr(self, f"on_{kind}", None)) is None:
            if kind in (None, "create"):
                raise malformed("A match that exists can't take this command.")
            message = "This match was created by an earlier Kifu, which lacks that command."
            raise not_now("lifecycle_too_old", message)
        handle()
        return self.finish()

    def on_join(self) -> None:
        command, actor = self.command.join, self.proposal.actor
        need_role(actor, "take a seat", ROLE_PLAYER)
        self.need_unended()
        self.check_commitment()
        if len(command.entropy) > _MOST_ENTROPY_BYTES:
            raise malformed(f"Entropy is at most {_MOST_ENTROPY_BYTES} bytes.")
        if self.match.seat_of(actor) is not None:
            raise Refusal(Code.ALREADY_EXISTS, "already_seated", "You already have a seat here.")
        seat = self.free_seat(command.seat if command.HasField("seat") else None, actor.id)
        self.sit(pb.SeatTaken(seat=seat, player_id=actor.id, added_entropy=bool(command.entropy)))

    def on_seat_bot(self) -> None:
        command, actor = self.command.seat_bot, self.proposal.actor
        if actor != self.match.terms.creator:
            need_role(actor, "seat a bot in another's match", ROLE_HOST, ROLE_SYSTEM)
        self.need_unended()
        level = self.checked_level(command.level)
        seat = self.free_seat(command.seat if command.HasField("seat") else None, "")
        self.sit(pb.SeatTaken(seat=seat, player_id=bot_player_id(level), bot=level))

    def on_leave(self) -> None:
        seat = self.own_seat()
        self.need_unended()
        if self.match.started:
            raise not_now("already_started", "The match has started. Resign instead.")
        self.draft.record(pb.SeatVacated(seat=seat))

    def on_move(self) -> None:
        seat = self.moving_seat()
        match, rules, draft = self.match, self.rules, self.draft
        if self.proposal.expected_version not in (None, match.version):
            message = f"The match is at version {match.version}. Look at it again before you move."
            raise Refusal(Code.ABORTED, "stale_version", message)
        move = self._parsed_move()
        try:
            with GAME_CODE:
                if not match.turn_of(seat) and not rules.may_interject(match.state, seat, move):
                    raise IllegalMove("out_of_turn", "It is not your turn. Wait for it.")
                if (audience := rules.move_audience(match.state, seat, move)) is not None:
                    draft.restrict(draft.body.move_audience, [*audience, seat])
                events = rules.decide(match.state, seat, move, draft.chance)
            self.moved(seat)
            self.play(events)
        except RulesFailed as failure:
            if isinstance(failure.__cause__, IllegalMove):
                raise illegal_move(failure.__cause__) from failure.__cause__
            raise

    def on_resign(self) -> None:
        seat = self.playing_seat()
        self.draft.record(pb.SeatResigned(seat=seat))
        self.withdraw(seat, "resigned")

    def on_time_out(self) -> None:
        seat = self.overdue_seat()
        self.draft.record(pb.SeatTimedOut(seat=seat))
        self.end_turn(seat)
        with GAME_CODE:
            instead = self.rules.time_out(self.match.state, seat, self.draft.chance)
        self.play_or_lose(instead, [seat], "timed_out")

    def on_extend_clock(self) -> None:
        need_role(self.proposal.actor, "extend a clock", ROLE_SYSTEM)
        self.need_unended()
        outage = self.command.extend_clock
        self.make_good(outage.outage_start_ms, min(outage.outage_end_ms, self.draft.time_ms))
        if not self.draft.body.events:
            raise not_due("That outage took no time from any seat.")

    def on_abort(self) -> None:
        need_role(self.proposal.actor, "abort a match", ROLE_HOST, ROLE_SYSTEM)
        self.need_unended()
        self.end(Outcome.no_result("aborted"))

    def on_expire(self) -> None:
        need_role(self.proposal.actor, "expire a match", ROLE_SYSTEM)
        self.need_unended()
        if self.draft.time_ms < self.match.expires_ms:
            raise not_due("The match has not lain idle for long enough.")
        self.end(Outcome.no_result("expired"))

    # What commands need

    def need_unended(self) -> None:
        if self.match.ended:
            raise not_now("match_over", "The match is over. Start another.")

    def check_commitment(self) -> None:
        if self.command.join.commitment not in (b"", self.match.terms.commitment):
            message = "The match has another commitment than you named. Keep your receipt of it."
            raise Refusal(Code.ABORTED, "commitment_differs", message)

    def need_playing(self) -> None:
        self.need_unended()
        if not self.match.started:
            raise not_now(
                "not_started", "The match has not started. It waits for its seats or its time."
            )

    def own_seat(self) -> int:
        seat = self.match.seat_of(self.proposal.actor)
        if seat is None:
            raise Refusal(Code.PERMISSION_DENIED, "not_seated", "You have no seat in this match.")
        self.draft.body.seat = seat
        return seat

    def playing_seat(self) -> int:
        seat = self.own_seat()
        self.need_playing()
        if self.match.seats[seat].resigned:
            raise Refusal(Code.PERMISSION_DENIED, "resigned", "You have resigned from this match.")
        return seat

    def moving_seat(self) -> int:
        return self.playing_seat()

    def overdue_seat(self) -> int:
        need_role(self.proposal.actor, "call time", ROLE_SYSTEM)
        self.need_unended()
        seat = self.draft.body.seat = self.command.time_out.seat
        turn = self.match.turn_of(seat)
        if not turn or not 0 < turn.deadline_ms <= self.draft.time_ms:
            raise not_due("That seat's time has not run out.")
        # A proposal that was held up must not land on a later turn, which may be owed an extension.
        if turn.since > (self.proposal.expected_version or turn.since):
            raise not_due("That seat has begun another turn since.")
        return seat

    def free_seat(self, wanted: int | None, player_id: str) -> int:
        seats = self.match.seats
        if wanted is not None and wanted >= len(seats):
            raise no_such_seat(len(seats))
        free = [n for n, seat in enumerate(seats) if not seat.player_id and wanted in (None, n)]
        if not free:
            message = "Every seat is taken." if wanted is None else "That seat is taken."
            raise Refusal(Code.ALREADY_EXISTS, "seat_taken", f"{message} You can still watch.")
        # A player for whom a seat is kept may take no other, or that one would stay empty for ever.
        kept = player_id if any(seat.reserved_for == player_id for seat in seats) else ""
        for number in free:
            if seats[number].reserved_for == kept:
                return number
        message = (
            "Take the seat that is kept for you." if kept else "That seat is kept for another."
        )
        raise Refusal(Code.PERMISSION_DENIED, "seat_reserved", message)

    @staticmethod
    def checked_level(level: Level.ValueType) -> Level.ValueType:
        if not level or level not in Level.values():
            raise malformed("A bot's level is LEVEL_RANDOM, LEVEL_CASUAL or LEVEL_STRONG.")
        return level

    def _parsed_move(self) -> Message:
        game, most_characters = self.match.game, self.match.terms.limits.text_characters
        wrapped = parse_payload(game.move, self.command.move, "move", most_characters)
        try:
            return game.moves.unwrap(wrapped)
        except DecodeError as error:
            raise malformed(f"The move is empty: {error}.") from None

    # What commands cause

    def sit(self, taken: pb.SeatTaken) -> None:
        self.draft.body.seat = taken.seat
        self.draft.record(taken)
        if self.match.full:
            self.start()

    def start(self) -> None:
        add_seats((started := pb.MatchStarted()).seats, self.match)
        self.draft.record(started)
        self.match.set_initial_state()
        self.set_up()

    def set_up(self) -> None:
        with GAME_CODE:
            events = self.rules.start(self.match.options, len(self.match.seats), self.draft.chance)
        self.play(events)

    def play(self, events: Events[Any]) -> None:
        if (outcome := self.draft.play(events)) is not None:
            self.end(outcome)

    def moved(self, seat: int) -> None:
        self.end_turn(seat)

    def end_turn(self, seat: int) -> None:
        self.match.turns = tuple([turn for turn in self.match.turns if turn.seat != seat])

    def withdraw(self, seat: int, reason: str) -> None:
        """Play on without a seat that has resigned, or end the match if the rules don't."""
        self.end_turn(seat)
        with GAME_CODE:
            instead = self.rules.resign(self.match.state, seat, self.draft.chance)
        self.play_or_lose(instead, [seat], reason)
        if not self.match.ended and all(each.resigned for each in self.match.seats):
            self.end(Outcome.no_result(reason))

    def play_or_lose(self, instead: Events[Any] | None, losers: list[int], reason: str) -> None:
        """`instead` is what the rules make of the losers' leaving, if they let play go on."""
        if instead is not None:
            self.play(instead)
            return
        seats = self.match.seats
        others = [n for n, seat in enumerate(seats) if n not in losers and not seat.resigned]
        self.end(Outcome.win(reason, *others) if others else Outcome.all_lose(reason))

    def make_good(self, outage_start_ms: int, end_ms: int) -> None:
        """Give each waiting seat the part of an outage that fell within its turn."""
        turns = []
        for turn in self.match.turns:
            start_ms = max(outage_start_ms, turn.running_since_ms)
            if start_ms < end_ms and start_ms < turn.deadline_ms:
                lost = end_ms - start_ms
                self.draft.record(
                    pb.ClockExtended(seat=turn.seat, milliseconds=min(lost, 2**32 - 1))
                )
                turn = Turn(turn.seat, turn.since, turn.deadline_ms + lost, end_ms)
            turns.append(turn)
        self.match.turns = tuple(turns)

    def end(self, outcome: Outcome) -> None:
        with GAME_CODE:
            kind = table_pb2.Outcome.Kind.ValueType(outcome.kind.value)
            message = table_pb2.Outcome(kind=kind, winners=outcome.winners, reason=outcome.reason)
        ending = pb.MatchEnded(outcome=message, seed=self.proposal.seed)
        add_seats(ending.seats, self.match)
        self.draft.record(ending)

    def finish(self) -> Decision:
        match, limits = self.match, self.match.terms.limits
        too_long = match.version + 1 >= limits.match_entries or match.size >= limits.match_bytes
        if too_long and not match.ended:
            self.end(Outcome.no_result("too_long"))
        if match.status == STATUS_PLAYING:
            self.set_turns(self._to_act())
        return self.draft.finish()

    def _to_act(self) -> list[int]:
        with GAME_CODE:
            seats = self.draft.seats_among(self.rules.to_act(self.match.state), "to_act")
            if not seats:
                raise ValueError("nobody is to act, and there is no outcome")
            for seat in seats:
                if not self.match.seats[seat].can_act:
                    raise ResignedSeatToAct(seat)
        return seats

    def set_turns(self, to_act: list[int]) -> None:
        """A seat that is still waited for keeps its turn and its deadline. Others get new ones."""
        match, time_ms, turns = self.match, self.draft.time_ms, []
        allowed_ms = match.terms.move_seconds * 1000
        clock = (time_ms + allowed_ms, time_ms) if allowed_ms else (0, 0)
        for number in to_act:
            turns.append(turn := match.turn_of(number) or Turn(number, match.version + 1, *clock))
            added, seat = self.draft.body.turns.add(), match.seats[number]
            added.seat, added.since = number, turn.since
            added.deadline_ms, added.running_since_ms = turn.deadline_ms, turn.running_since_ms
            added.player_id, added.bot = seat.player_id, seat.bot
        match.turns = tuple(turns)

"""The part of a match's first entry that follows from the command: options, seats and times."""

from contextlib import suppress
from typing import Any

from google.protobuf.message import Message

from kifu._domain.lifecycle.refusals import no_such_seat
from kifu._domain.payloads import parse_payload
from kifu._domain.state import GAME_CODE, RulesFailed
from kifu._errors import Code, Refusal, malformed
from kifu.rules import BadOptions, Game
from kifu.v1.entry_pb2 import Command, Header
from kifu.v1.table_pb2 import Seat


def options_and_seat_count(
    game: Game, command: Command.Create, preset: Header
) -> tuple[Message, int]:
    """With every default filled in."""
    rules = game.rules_of(preset.rules_version) or game.latest_rules
    given = parse_payload(game.options, command.options, "options", preset.limits.text_characters)
    options = game.options.FromString(preset.options)
    for field, _ in given.ListFields():
        options.ClearField(field.name)
    options.MergeFrom(given)
    try:
        with GAME_CODE:
            seats = command.seat_count or rules.default_seats(given) or game.min_seats
            if not game.min_seats <= seats <= game.max_seats:
                span = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
                raise BadOptions(f"{game.title.en} is for {span} seats, not {seats}.")
            return rules.complete_options(options, seats), seats
    except RulesFailed as failure:
        if isinstance(error := failure.__cause__, BadOptions):
            raise Refusal(Code.INVALID_ARGUMENT, "bad_options", str(error)) from None
        raise


def reserved_seats(command: Command.Create, seat_count: int) -> list[Seat]:
    seats = [Seat() for _ in range(seat_count)]
    for wish in command.reserved:
        if wish.seat >= seat_count:
            raise no_such_seat(seat_count)
        if seats[wish.seat].reserved_for or any(s.reserved_for == wish.player_id for s in seats):
            raise malformed("Reserve each seat once at most, and each for another player.")
        seats[wish.seat].reserved_for = wish.player_id
    return seats


def check_appointment(command: Command.Create, time_ms: int, idle_seconds: int) -> None:
    for name, due_ms in (("startsAt", command.starts_at_ms), ("joinBy", command.join_by_ms)):
        if not 0 <= due_ms <= time_ms + idle_seconds * 1000:
            raise malformed(f"{name} must lie within the next {idle_seconds} seconds.")
    if 0 < command.join_by_ms <= time_ms:
        raise malformed("joinBy has passed already.")


def unusual_options(game: Game, command: Command.Create, preset: Header) -> list[Any]:
    """The descriptors of the options in which a new match differs from the game's defaults."""
    if not command.options:
        return []
    options, seats = options_and_seat_count(game, command, preset)
    usual = game.options()
    # The defaults may not suit that many seats. A game may even have none.
    for seat_count in (seats, 0):
        with suppress(Refusal):
            usual, _ = options_and_seat_count(game, Command.Create(seat_count=seat_count), preset)
            break
    ours, theirs = ({one.name: value for one, value in m.ListFields()} for m in (options, usual))
    fields = game.options.DESCRIPTOR.fields
    return [one for one in fields if ours.get(one.name) != theirs.get(one.name)]

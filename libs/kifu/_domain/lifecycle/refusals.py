"""The refusals that several commands share."""

from kifu._errors import Code, Refusal
from kifu.rules import IllegalMove


def illegal_move(error: IllegalMove) -> Refusal:
    return Refusal(Code.INVALID_ARGUMENT, error.rule, error.message)


def not_now(reason: str, message: str) -> Refusal:
    return Refusal(Code.FAILED_PRECONDITION, reason, message)


def not_due(message: str) -> Refusal:
    return not_now("not_due", message)


def no_such_seat(seat_count: int) -> Refusal:
    message = f"The seats here are numbered from 0 to {seat_count - 1}."
    return Refusal(Code.INVALID_ARGUMENT, "no_such_seat", message)


def stand_in_seated() -> Refusal:
    return not_now("stand_in_seated", "A bot is playing for you. Join to take your seat back.")

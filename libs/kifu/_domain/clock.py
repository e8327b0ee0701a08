"""The limit on a match's clock, which the gateway also checks before there is a match."""

from kifu._errors import malformed

_LONGEST_SECONDS = 30 * 24 * 60 * 60


def check_clock(move_seconds: int) -> None:
    if move_seconds > _LONGEST_SECONDS:
        raise malformed(f"A clock allows at most {_LONGEST_SECONDS} seconds a move.")

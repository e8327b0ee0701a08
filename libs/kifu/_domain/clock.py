"""The limits on a match's clock, which the gateway also checks before there is a match."""

from kifu._errors import malformed
from kifu.v1.table_pb2 import Clock

LONGEST_SECONDS = 30 * 24 * 60 * 60

MOST_SKEW_MS = 5000
"""How far a server's clock may be behind a match's last entry before it counts as stepped back."""


def check_clock(clock: Clock) -> None:
    if clock.move_seconds > LONGEST_SECONDS:
        raise malformed(f"A clock allows at most {LONGEST_SECONDS} seconds a move.")
    if max(clock.bank_seconds, clock.increment_seconds) > LONGEST_SECONDS:
        raise malformed(f"A clock's bank and increment are at most {LONGEST_SECONDS} seconds.")
    if clock.increment_seconds and not clock.bank_seconds:
        raise malformed("A clock with incrementSeconds needs bankSeconds too.")

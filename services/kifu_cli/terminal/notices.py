"""What a player at a terminal needs to know besides the game: times, pauses and offers."""

import time
from collections.abc import Iterator
from datetime import UTC, timedelta

from google.protobuf.timestamp_pb2 import Timestamp

from kifu.rules import Text
from kifu.v1.table_pb2 import STATUS_OPEN, STATUS_PLAYING
from kifu_cli.terminal import wording
from kifu_cli.terminal.screen import Screen


def standing_notices(screen: Screen) -> Iterator[tuple[Text, str]]:
    """All that holds for this player now, each with its detail. Say each once while it holds."""
    match, seat = screen.match, screen.seat
    if match.unusual_options:
        yield wording.UNUSUAL, ", ".join(match.unusual_options)
    if match.status == STATUS_OPEN:
        if match.message.HasField("starts_at"):
            yield wording.STARTS_AT, _local(match.starts_at)
        if match.message.HasField("join_by") and not all(one.player_id for one in match.seats):
            yield wording.JOIN_BY, _local(match.join_by)
    if match.status != STATUS_PLAYING or seat is None:
        return
    if match.seats[seat].stand_in:
        yield wording.STOOD_IN, ""
    elif match.paused:
        yield wording.PAUSED_BY_HOST if match.paused_by_host else wording.PAUSED, ""
    else:
        if match.draw_offers and seat not in match.draw_offers:
            yield wording.DRAW_OFFERED, ""
        if match.pause_requests and seat not in match.pause_requests:
            yield wording.PAUSE_ASKED, ""


def say_turn(screen: Screen, seat: int) -> None:
    match, mine = screen.match, screen.match.seats[seat]
    if match.clock.bank_seconds:
        banks = (timedelta(seconds=one.bank_ms // 1000) for one in match.seats)
        named = (f"{name} {bank}" for name, bank in zip(screen.names(), banks, strict=True))
        screen.say(wording.BANKS, ", ".join(named))
    if not mine.HasField("deadline"):
        screen.say(wording.YOUR_TURN)
        return
    # This computer's clock may be behind the server's.
    most = min(filter(None, [match.clock.move_seconds, mine.bank_ms / 1000]), default=0)
    left = mine.deadline.ToMilliseconds() / 1000 - time.time()
    screen.say(wording.YOUR_TURN_TIMED, timedelta(seconds=round(max(0, min(left, most)))))


def _local(moment: Timestamp) -> str:
    return moment.ToDatetime(UTC).astimezone().strftime("%Y-%m-%d %H:%M:%S")

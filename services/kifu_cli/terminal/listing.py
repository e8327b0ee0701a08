"""A list of matches as a table."""

from collections.abc import Mapping, Sequence
from datetime import UTC

from rich.cells import cell_len

from kifu.v1.match_pb2 import MatchSummary
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_OPEN, Outcome
from kifu_cli.auditing.output import counted, printable, say
from kifu_cli.terminal import wording

_VERDICTS = {
    Outcome.KIND_WIN: "won by {}",
    Outcome.KIND_DRAW: "drawn",
    Outcome.KIND_ALL_LOSE: "lost by all",
    Outcome.KIND_NO_RESULT: "no result",
}
_WIDEST_PADDING = 40


def say_matches(matches: Sequence[MatchSummary], names: Mapping[str, str]) -> None:
    """Nothing is cut short, so that an id can be copied."""
    rows = [["MATCH", "CREATED", "PLAYERS", "STATE"], *(_row(match, names) for match in matches)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    widths[2] = min(widths[2], _WIDEST_PADDING)
    for row in rows:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        say("  ".join(cells).rstrip())


def _row(match: MatchSummary, known: Mapping[str, str]) -> list[str]:
    names = [_name(seat.player_id, known) for seat in match.seats]
    created = match.created_at.ToDatetime(UTC).astimezone().strftime("%Y-%m-%d %H:%M")
    rated = match.outcome.rated if match.status == STATUS_ENDED else match.rated
    flags = {"paused": match.paused, "rated": rated, "private": match.private}
    marks = [word for word, on in (flags | {"voided": match.voided}).items() if on]
    state = "; ".join([_state(match, names), *marks])
    return [printable(c) for c in (match.match_id, created, ", ".join(filter(None, names)), state)]


def _name(player_id: str, known: Mapping[str, str]) -> str:
    bot = wording.BOTS.get(player_id)
    return bot.en if bot else known.get(player_id) or player_id


def _state(match: MatchSummary, names: list[str]) -> str:
    if match.status == STATUS_OPEN:
        return f"open, {counted(names.count(''), 'seat')} free"
    if match.status != STATUS_ENDED:
        return f"playing, {', '.join(names[seat] for seat in match.to_act)} to act"
    winners = ", ".join(names[seat] for seat in match.outcome.winners)
    return f"{_VERDICTS.get(match.outcome.kind, 'ended').format(winners)} ({match.outcome.reason})"

"""The parts of a report that `kifu verify` and `kifu audit` share, in words and as JSON."""

from collections.abc import Sequence
from typing import Any

from kifu._audit.discrepancies import Discrepancies
from kifu._audit.luck import Luck
from kifu._audit.patterns import Patterns
from kifu_cli.auditing.output import counted, say

_MOST_SAID = 20
_MOST_MATCHES_SAID = 3


def say_some(lines: Sequence[str], count: int, indent: str = "  ") -> None:
    for line in (said := lines[:_MOST_SAID]):
        say(indent + line)
    if count > len(said):
        say(f"{indent}And {count - len(said):,} more.")


def say_discrepancies(found: Discrepancies, indent: str = "  ") -> None:
    lines = [f"{one.kind.replace('_', ' ').upper()}: {one.why}." for one in found.listed]
    say_some(lines, found.count, indent)


def discrepancies_json(found: Discrepancies) -> dict[str, Any]:
    listed = [{"kind": one.kind, "matchId": one.match_id, "why": one.why} for one in found.listed]
    return {"discrepancyCount": found.count, "discrepancies": listed}


def patterns_json(patterns: Patterns) -> dict[str, Any]:
    luck = patterns.luck
    rows = [
        {
            "playerId": row.player_id,
            "event": row.event,
            "matches": row.matches,
            "draws": row.draws,
            "z": row.z,
            "pValue": row.p_value,
            "standsOut": row.stands_out,
        }
        for row in luck.rows
    ]
    pairs = [
        {
            "winner": pair.winner,
            "loser": pair.loser,
            "wins": pair.wins,
            "losses": pair.losses,
            "givenUpEarly": pair.thrown,
            "why": pair.why,
            "matchIds": pair.match_ids,
        }
        for pair in patterns.pairs
    ]
    return {
        "luck": {"players": luck.players, "tests": luck.tests, "rows": rows},
        "arrangedPairs": pairs,
    }


def say_patterns(patterns: Patterns, player_ids: Sequence[str]) -> None:
    luck = patterns.luck
    asked = [row for row in luck.rows if row.player_id in player_ids]
    others = [row for row in luck.rows if row.stands_out and row.player_id not in player_ids]
    if luck.tests or asked:
        among = f"{counted(luck.tests, 'test')} of {counted(luck.players, 'player')}"
        if any(row.stands_out for row in luck.rows) or asked:
            say(f"  Luck. p is how often fair draws lean as far in any of {among}.")
        else:
            say(f"  Luck: nobody's draws stand out, in {among}.")
    for row in asked:
        say(f"    {_luck_line(row)}")
    say_some(list(map(_luck_line, others)), len(others), "    ")
    lines = [
        f"LOOKS ARRANGED: {pair.winner} beat {pair.loser} {counted(pair.wins, 'time')} and lost"
        f" {pair.losses:,}: {pair.why}. See {', '.join(pair.match_ids[:_MOST_MATCHES_SAID])}."
        for pair in patterns.pairs
    ]
    say_some(lines, len(lines))


def _luck_line(row: Luck) -> str:
    p = "too few to say" if row.p_value is None else f"p = {row.p_value:.2g}"
    return (
        f"{row.player_id}: {counted(row.draws, 'draw')} for {row.event} in"
        f" {counted(row.matches, 'match', 'matches')}, {abs(row.z):.1f} standard deviations"
        f" {'low' if row.z < 0 else 'high'}, {p}{'  STANDS OUT' * row.stands_out}"
    )

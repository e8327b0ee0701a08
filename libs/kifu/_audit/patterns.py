"""What shows only across many sound matches: a player's luck, and results that look arranged."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kifu._audit.luck import Lean, LuckReport, LuckTable, leans
from kifu._audit.pairs import Beaten, Pair, PairTable, results
from kifu._audit.replaying import Replayed
from kifu.v1.entry_pb2 import EntryBody


class Sample(NamedTuple):
    """What one sound, ended match adds."""

    leans: Sequence[Lean] = ()
    results: Sequence[Beaten] = ()

    @classmethod
    def of(cls, bodies: Sequence[EntryBody], replayed: Replayed) -> "Sample":
        if (match := replayed.match) is None:
            return cls()
        return cls(leans(match.game, bodies, match.seats, replayed.draws), results(match, bodies))


class Patterns(NamedTuple):
    luck: LuckReport = LuckReport()
    pairs: Sequence[Pair] = ()


class PatternFinder:
    """For one game."""

    def __init__(self) -> None:
        # SQLite keeps a database with no name in a temporary file, behind a small cache.
        self._scratch = sqlite3.connect("")
        self._luck, self._pairs = LuckTable(self._scratch), PairTable(self._scratch)

    def add(self, sample: Sample) -> None:
        self._luck.add(sample.leans)
        self._pairs.add(sample.results)

    def finish(self, player_ids: Sequence[str], voided: Collection[str]) -> Patterns:
        """`player_ids` are those whose luck is wanted, whatever it is."""
        return Patterns(self._luck.report(player_ids), self._pairs.report(voided))

    def close(self) -> None:
        self._scratch.close()

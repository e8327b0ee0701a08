"""Writes what endings and voidings do to players: results, standings and rating changes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from kifu.v1.ledger_pb2 import LedgerLeaf
from kifu_projection.ratings import Standing, after_ending, after_voiding
from kifu_projection.storage import select_among, write_rows
from kifu_projection.tables import rating_changes, results, standings, storable

_Placing = LedgerLeaf.Placing
_COLUMNS = {_Placing.RESULT_WON: 0, _Placing.RESULT_DRAWN: 1}
_LOST = 2

_STANDINGS = select(standings.c.player_id, *standings.c[*Standing._fields]).where(
    standings.c.generation == bindparam("generation"),
    standings.c.ladder == bindparam("ladder"),
    standings.c.player_id.in_(bindparam("among")),
)


class Counted(NamedTuple):
    """An ending or a voiding, with the earlier leaves of its match."""

    leaf_index: int
    leaf: LedgerLeaf
    created: LedgerLeaf.Created
    ending_index: int
    ending: LedgerLeaf

    @property
    def voids(self) -> bool:
        return self.leaf_index != self.ending_index

    @property
    def ended(self) -> LedgerLeaf.Ended:
        return self.ending.ended

    @property
    def players(self) -> list[str]:
        return [storable(placing.player_id) for placing in self.ended.placings]


def add_results(connection: Connection, generation: int, counted: Sequence[Counted]) -> None:
    """Anyone may read these, so a private match counts only if its players had it rated."""
    gains: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for one in counted:
        if one.created.rated or not one.created.private:
            for player_id, placing in zip(one.players, one.ended.placings, strict=True):
                gains[player_id][_COLUMNS.get(placing.result, _LOST)] += -1 if one.voids else 1
    rows = [(generation, player_id, *gain) for player_id, gain in gains.items()]
    write_rows(connection, results, rows, changing_from="won", add=True)


def rate(connection: Connection, generation: int, counted: Sequence[Counted]) -> None:
    """In order. A voiding's ending must have been rated by an earlier call."""
    by_ladder = defaultdict(list)
    for one in counted:
        if one.ended.placings:
            by_ladder[storable(one.ended.ladder)].append(one)
    for ladder, some in by_ladder.items():
        _rate_ladder(connection, generation, ladder, some)


def _rate_ladder(
    connection: Connection, generation: int, ladder: str, counted: Sequence[Counted]
) -> None:
    known = {player_id: Standing() for one in counted for player_id in one.players}
    found = select_among(connection, _STANDINGS, list(known), generation, ladder=ladder)
    known.update((row[0], Standing(*row[1:])) for row in found)
    changes: dict[tuple[str, int], tuple[Any, ...]] = {}
    for one in counted:
        players = one.players
        before = [known[player_id] for player_id in players]
        if one.voids:
            after = _taken_back(connection, generation, ladder, one, before)
        else:
            after = after_ending(one.ended, before)
        about = storable(one.leaf.match_id), one.created.private, one.voids, one.leaf.time_ms
        for player_id, old, new in zip(players, before, after, strict=True):
            known[player_id] = new
            key = generation, player_id, ladder, one.leaf_index
            changes[player_id, one.leaf_index] = (*key, *about, *old[:3], *new[:3])
    write_rows(connection, rating_changes, list(changes.values()), changing_from="match_id")
    rows = [(generation, player_id, ladder, *now) for player_id, now in known.items() if now.played]
    write_rows(connection, standings, rows, changing_from="rating")
    for player_id in [player_id for player_id, now in known.items() if not now.played]:
        key_of = {"generation": generation, "player_id": player_id, "ladder": ladder}
        connection.execute(delete(standings).filter_by(**key_of))


def _taken_back(
    connection: Connection, generation: int, ladder: str, voiding: Counted, now: list[Standing]
) -> list[Standing]:
    stored = (
        select(rating_changes)
        .filter_by(generation=generation, ladder=ladder, leaf=voiding.ending_index)
        .where(rating_changes.c.player_id.in_(voiding.players))
    )
    changes = {
        row.player_id: (
            Standing(row.rating_before, row.mu_before, row.sigma_before),
            Standing(row.rating_after, row.mu_after, row.sigma_after),
        )
        for row in connection.execute(stored)
    }
    seats = zip(voiding.players, voiding.ended.placings, now, strict=True)
    return [after_voiding(placing, one, *changes[player_id]) for player_id, placing, one in seats]

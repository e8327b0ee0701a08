"""Reads leaderboards, a player's statistics, and the history of a player's rating."""

from typing import Any

from sqlalchemy import Connection, Row, select, tuple_

from kifu._eventstore import Partition
from kifu._eventstore.contract import LEDGER
from kifu._ledger.leaves import ENDED
from kifu._paging import read_token, write_token
from kifu._time import timestamp
from kifu.v1 import standings_pb2 as pb
from kifu.v1.projection_service_pb2 import RatingChangesQuery
from kifu.v1.requests_pb2 import GetLeaderboardRequest
from kifu_projection import ledger_store
from kifu_projection.generations import live_checkpoints
from kifu_projection.tables import rating_changes, results, standings, storable


def leaderboard(
    connection: Connection, request: GetLeaderboardRequest, size: int
) -> pb.Leaderboard:
    rating, player_id = standings.c.rating, standings.c.player_id
    best = select(standings).order_by(rating.desc(), player_id.desc()).limit(size + 1)
    if request.page_token:
        top = read_token(request.page_token, "leaderboard", float, str)
        best = best.where(tuple_(rating, player_id) < tuple(top))
    if (live := live_checkpoints(connection, LEDGER).get(Partition(request.game))) is None:
        return pb.Leaderboard()
    best = best.filter_by(generation=live.generation, ladder=storable(request.ladder))
    rows = connection.execute(best).all()
    board = pb.Leaderboard(standings=map(_standing, rows[:size]))
    if rows[size:]:
        last = board.standings[-1]
        board.next_page_token = write_token("leaderboard", last.rating, last.player_id)
    return board


def player_statistics(connection: Connection, player_id: str) -> pb.PlayerStatistics:
    games = {at.generation: one.game for one, at in live_checkpoints(connection, LEDGER).items()}
    played, rated = (
        connection.execute(
            select(table)
            .where(table.c.generation.in_(games), table.c.player_id == storable(player_id))
            .order_by(*table.primary_key)
        ).all()
        for table in (results, standings)
    )
    statistics = pb.PlayerStatistics(player_id=player_id)
    for row in sorted(played, key=lambda row: games[row.generation]):
        if total := row.won + row.drawn + row.lost:
            ladders = {s.ladder: _standing(s) for s in rated if s.generation == row.generation}
            statistics.games.add(
                game=games[row.generation],
                played=total,
                won=row.won,
                drawn=row.drawn,
                lost=row.lost,
                standing=ladders.pop("", None),
                ladders=ladders.values(),
            )
    return statistics


def _standing(row: Row[Any]) -> pb.Standing:
    return pb.Standing(**{name: v for name, v in row._asdict().items() if name != "generation"})


def rating_history(
    connection: Connection, query: RatingChangesQuery, size: int
) -> pb.ListRatingChangesResponse:
    request, index = query.request, rating_changes.c.leaf
    newest = select(rating_changes).order_by(index.desc()).limit(size + 1)
    if request.page_token:
        newest = newest.where(index < read_token(request.page_token, "rating changes", int)[0])
    page = pb.ListRatingChangesResponse()
    if (live := live_checkpoints(connection, LEDGER).get(Partition(request.game))) is None:
        return page
    ladder = request.ladder
    if match_id := storable(request.match_id):
        own = ledger_store.leaves_of(connection, live.generation, [match_id])[match_id]
        if ENDED not in own:
            return page
        ladder = own[ENDED][1].ended.ladder
        newest = newest.where(index.in_([leaf_index for leaf_index, _ in own.values()]))
    whose = {"player_id": storable(request.player_id), "ladder": storable(ladder)}
    rows = connection.execute(newest.filter_by(generation=live.generation, **whose)).all()
    for row in rows[:size]:
        page.changes.add(
            match_id=row.match_id if match_id or query.name_private or not row.private else "",
            time=timestamp(row.time_ms),
            rating_before=row.rating_before,
            rating_after=row.rating_after,
            voided=row.voided,
            ladder=row.ladder,
        )
    if rows[size:]:
        page.next_page_token = write_token("rating changes", rows[size - 1].leaf)
    return page

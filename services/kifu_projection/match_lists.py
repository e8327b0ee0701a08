"""Pages of matches. A page is the head of a few index ranges, so it costs the same at any size."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import Connection, FromClause, Select, bindparam, select, tuple_, union_all

from kifu._domain.messages import listed_match, turn_message
from kifu._domain.summary import Summary, encode_summary
from kifu._errors import malformed, too_large
from kifu._eventstore import Partition
from kifu._eventstore.contract import LEDGER
from kifu._paging import read_token, write_token
from kifu._partitions import partition_of
from kifu.v1.match_pb2 import MatchSummary
from kifu.v1.projection_service_pb2 import ListUnfinishedResponse, MatchQuery, Unfinished
from kifu.v1.requests_pb2 import ListMatchesResponse
from kifu.v1.table_pb2 import (
    ROLE_AUDITOR,
    ROLE_HOST,
    ROLE_PLAYER,
    ROLE_SYSTEM,
    STATUS_ENDED,
    STATUS_OPEN,
    STATUS_PLAYING,
)
from kifu_projection import ledger_store, match_store
from kifu_projection.generations import live_checkpoints
from kifu_projection.match_store import ANYONE
from kifu_projection.tables import listings, storable

_STATUSES = (STATUS_OPEN, STATUS_PLAYING, STATUS_ENDED)
_LAST = 2**63 - 1
_UNFINISHED_PAGE = 500
_MOST_REFERENCED = 30_000


class _Shape(NamedTuple):
    """What decides a query's text. All else is a parameter."""

    statuses: tuple[int, ...]
    by_ending: bool = False
    all_private: bool = False
    own_private: bool = False
    referenced: bool = False


class _Key(NamedTuple):
    """A match's place in a list, highest first. A rebuild leaves it the same."""

    time_ms: int
    partition: str
    number: int


def list_matches(connection: Connection, query: MatchQuery, size: int) -> ListMatchesResponse:
    request, caller = query.request, query.caller
    if request.status and request.status not in _STATUSES:
        raise malformed("A status is STATUS_OPEN, STATUS_PLAYING or STATUS_ENDED.")
    if len(query.match_ids) > _MOST_REFERENCED:
        raise too_large(f"Over {_MOST_REFERENCED} matches carry that reference. List by time.")
    by_ending = request.HasField("ended_after") or request.HasField("ended_before")
    possible = (STATUS_ENDED,) if by_ending else _STATUSES
    shape = _Shape(
        statuses=tuple(status for status in possible if request.status in (0, status)),
        by_ending=by_ending,
        all_private=caller.role in (ROLE_HOST, ROLE_SYSTEM, ROLE_AUDITOR),
        own_private=caller.role == ROLE_PLAYER and caller.id != ANYONE,
        referenced=bool(request.reference or query.match_ids),
    )
    kind = "matches by ending" if by_ending else "matches"
    top = _Key(_LAST, "", 0)
    if request.page_token:
        top = _Key._make(read_token(request.page_token, kind, int, str, int))
    if request.HasField("ended_before"):
        top = min(top, _Key(_first_ms_from(request.ended_before), "", 0))
    values = {
        "player": storable(request.player),
        "viewer": storable(caller.id),
        "earliest": _first_ms_from(request.ended_after),
        "size": size + 1,
    }
    live = live_checkpoints(connection)
    generations = {
        str(partition): checkpoint.generation
        for partition, checkpoint in live.items()
        if shape.statuses and request.game in ("", partition.game)
    }
    ids_in = defaultdict(list)
    for count in {partition.of for partition in live}:
        for match_id in query.match_ids:
            ids_in[str(partition_of(match_id, count))].append(match_id)
    keys: list[_Key] = []
    for name, generation in generations.items():
        values["among"] = match_store.numbers_of(connection, generation, ids_in[name])
        keys += _keys_below(connection, top, name, shape, {**values, "generation": generation})
    keys.sort(reverse=True)
    page = keys[:size]
    found = _load(connection, generations, page)
    return ListMatchesResponse(
        matches=_with_voidings(
            connection, [listed_match(found[k.partition, k.number]) for k in page]
        ),
        next_page_token=write_token(kind, *page[-1]) if keys[size:] else "",
    )


def _with_voidings(connection: Connection, page: list[MatchSummary]) -> list[MatchSummary]:
    if ended := [match for match in page if match.status == STATUS_ENDED]:
        for ledger, live in live_checkpoints(connection, LEDGER).items():
            own = {match.match_id: match for match in ended if match.game == ledger.game}
            for match_id in ledger_store.voided_among(connection, live.generation, own):
                own[match_id].voided = True
    return page


def list_unfinished(
    connection: Connection, partition: Partition, token: str
) -> ListUnfinishedResponse:
    """A match keeps its place from open to playing, so paging can't step over one."""
    top = _Key._make(read_token(token, "unfinished", int, str, int) if token else (_LAST, "", 0))
    if (checkpoint := live_checkpoints(connection).get(partition)) is None:
        return ListUnfinishedResponse()
    generation = checkpoint.generation
    shape = _Shape((STATUS_OPEN, STATUS_PLAYING), all_private=True)
    values = {"generation": generation, "player": ANYONE, "size": _UNFINISHED_PAGE + 1}
    keys = _keys_below(connection, top, str(partition), shape, values)
    page = keys[:_UNFINISHED_PAGE]
    found = [
        row.match for row in match_store.load(connection, generation, [k.number for k in page])
    ]
    skipped = match_store.set_aside_among(connection, generation, [m.terms.match_id for m in found])
    return ListUnfinishedResponse(
        matches=[_unfinished(match) for match in found if match.terms.match_id not in skipped],
        next_page_token=write_token("unfinished", *page[-1]) if len(keys) > len(page) else "",
        position=checkpoint.position,
    )


def _unfinished(match: Summary) -> Unfinished:
    limits = match.terms.limits
    return Unfinished(
        match_id=match.terms.match_id,
        version=match.version,
        time_ms=match.time_ms,
        turns=[turn_message(match, turn) for turn in match.turns],
        open_seconds=limits.open_seconds,
        idle_seconds=limits.idle_seconds,
        summary=encode_summary(match),
    )


def _first_ms_from(time: Timestamp) -> int:
    return max(0, min(_LAST, time.seconds * 1000 - (-time.nanos // 1_000_000)))


def _keys_below(
    connection: Connection, top: _Key, partition: str, shape: _Shape, values: dict[str, Any]
) -> list[_Key]:
    number = top.number if partition == top.partition else _LAST if partition < top.partition else 0
    rows = connection.execute(_heads(shape), {**values, "time": top.time_ms, "number": number})
    return [_Key(time_ms, partition, number) for time_ms, number in rows.all()]


def _load(
    connection: Connection, generations: dict[str, int], keys: list[_Key]
) -> dict[tuple[str, int], Summary]:
    numbers = defaultdict(list)
    for key in keys:
        numbers[key.partition].append(key.number)
    return {
        (name, number): match
        for name in numbers
        for number, match in match_store.load(connection, generations[name], numbers[name])
    }


@cache
def _heads(shape: _Shape) -> Select[int, int]:
    """A generation's newest keys, over every range that a query of this shape may draw on."""
    source: FromClause = listings
    if shape.referenced:
        among = listings.c.number.in_(bindparam("among"))
        few = select(listings).where(listings.c.generation == bindparam("generation"), among)
        source = few.cte("referenced").prefix_with("MATERIALIZED")
    row = source.c
    wanted = (row.player_id == bindparam("player"), row.seated)
    ranges: list[tuple[Any, ...]] = [(~row.private, *wanted)]
    if shape.all_private:
        ranges.append((row.private, *wanted))
    elif shape.own_private:
        # The only range with a filter on top, and it holds no more than the caller's own matches.
        other = listings.alias()
        has_wanted = select(other.c.seated).where(
            other.c.generation == row.generation,
            other.c.number == row.number,
            other.c.player_id == bindparam("player"),
        )
        own = row.player_id == bindparam("viewer")
        ranges.append((row.private, own, has_wanted.scalar_subquery()))
    time = row.ended_ms if shape.by_ending else row.created_ms
    top = tuple_(bindparam("time", type_=time.type), bindparam("number", type_=row.number.type))
    spans = [row.status == status for status in shape.statuses]
    heads = [
        select(time.label("time_ms"), row.number)
        .where(
            row.generation == bindparam("generation"), *within, span, tuple_(time, row.number) < top
        )
        .order_by(time.desc(), row.number.desc())
        .limit(bindparam("size"))
        .subquery()
        .select()
        for within in ranges
        for span in ([time >= bindparam("earliest")] if shape.by_ending else spans)
    ]
    merged = union_all(*heads).subquery()
    return (
        select(merged.c.time_ms, merged.c.number)
        .order_by(merged.c.time_ms.desc(), merged.c.number.desc())
        .limit(bindparam("size"))
    )

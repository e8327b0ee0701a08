import itertools
import random
from contextlib import closing

import pytest
from sqlalchemy import text

from kifu._domain.entry import turns_of
from kifu._domain.redaction import may_know_of
from kifu._domain.summary import Actor
from kifu._errors import Refusal
from kifu._eventstore import Partition
from kifu._game_service.rendering import MatchRenderer
from kifu._paging import write_token
from kifu._time import timestamp
from kifu.v1.entry_pb2 import Command
from kifu.v1.match_pb2 import Match
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest, MatchQuery
from kifu.v1.table_pb2 import (
    LEVEL_CASUAL,
    ROLE_AUDITOR,
    ROLE_UNSPECIFIED,
    STATUS_ENDED,
    STATUS_OPEN,
    STATUS_PLAYING,
)
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection import match_lists
from kifu_projection.queries import Queries
from kifu_projection.storage import open_database
from tests.bench import lists
from tests.kifu_projection.scenes import decided, listed
from tests.support.histories import HOST, START_MS, History, player

SPECTATOR, AUDITOR = Actor(ROLE_UNSPECIFIED), Actor(ROLE_AUDITOR, "k-audit")


def assorted(number):
    """A match that stops anywhere in its life. Many share their times."""
    pick = random.Random(number)
    first, second, third = map(player, pick.sample(range(4), 3))
    kept = [{"seat": 1, "player_id": second.id}] if pick.random() < 0.3 else []
    history = History(
        pick.choice([BOSSA, KAKOMIST]),
        number,
        creator=HOST if kept else pick.choice([first, third]),
        seats=2,
        private=pick.random() < 0.5,
        rated=pick.random() < 0.5,
        move_seconds=pick.choice([0, 600]),
        reserved=kept,
        time_ms=START_MS + 1000 * pick.randrange(6),
    )
    steps = [
        lambda: history.fill(third),
        lambda: history.send(third, leave=Command.Leave()),
        lambda: history.fill(first),
        lambda: (
            history.fill(second)
            if kept or pick.random() < 0.8
            else history.send(HOST, seat_bot=Command.SeatBot(level=LEVEL_CASUAL))
        ),
        lambda: history.play(1),
        lambda: history.resign(0),
    ]
    for step in steps[: pick.randrange(9)]:
        step()
    if not history.ended and pick.random() < 0.15:
        history.send(HOST, abort=Command.Abort())
    return history


@pytest.fixture(scope="module")
def histories():
    return [assorted(number) for number in range(48)]


def ids(matches):
    return [match.match_id for match in matches]


def should_list(history, caller, game, status, who, span):
    match = history.match
    return (
        (caller == AUDITOR or may_know_of(match, caller, invited=False))
        and game in ("", history.game.id)
        and status in (0, match.status)
        and (not who or any(who in (p.player_id, p.reserved_for) for p in match.seats))
        and (not span or (history.ended and span[0] <= match.time_ms < span[1]))
    )


async def test_every_filter_lists_just_what_the_caller_may_know_of(
    database_url, project, queries, histories
):
    await project(*histories, batch=11)
    combinations = itertools.product(
        [SPECTATOR, player(0), player(1), HOST, AUDITOR],
        ["", "bossa"],
        [0, STATUS_OPEN, STATUS_PLAYING, STATUS_ENDED],
        ["", player(0).id, "bot-casual"],
        [None, (START_MS + 8000, START_MS + 11_000)],
    )
    filled = 0
    for caller, game, status, who, span in combinations:
        times = (
            {"ended_after": timestamp(span[0]), "ended_before": timestamp(span[1])} if span else {}
        )
        found = await listed(queries, caller, game=game, status=status, player=who, **times)
        wanted = [h for h in histories if should_list(h, caller, game, status, who, span)]
        assert sorted(ids(found)) == sorted(ids(wanted)), (caller, game, status, who, span)
        order = [(m.ended_at if span else m.created_at).ToMilliseconds() for m in found]
        assert order == sorted(order, reverse=True)
        filled += bool(found)
    assert filled > 100


@pytest.mark.parametrize("filters", [{}, {"ended_after": timestamp(0)}])
async def test_pages_of_any_size_join_up_though_times_tie(
    database_url, project, queries, histories, filters
):
    await project(*histories)
    for caller in (HOST, player(2)):
        whole = ids(await listed(queries, caller, **filters))
        assert len(whole) > 10
        for size in (1, 7, len(whole)):
            assert ids(await listed(queries, caller, page_size=size, **filters)) == whole


async def test_a_summary_agrees_with_the_match_itself(database_url, project, queries, histories):
    await project(*histories, batch=5)
    summaries = {summary.match_id: summary for summary in await listed(queries, HOST)}
    for history in histories:
        summary = summaries[history.match_id]
        match = MatchRenderer(history.match).fill(Match(), None, legal_moves=False)
        for name in set(summary.DESCRIPTOR.fields_by_name) - {"updated_at", "voided"}:
            assert getattr(summary, name) == getattr(match, name), name
        assert summary.updated_at == timestamp(history.match.time_ms)


async def test_a_player_who_leaves_a_private_match_no_longer_has_it_listed(project, queries):
    history = History(BOSSA, private=True).fill(player(5))
    await project(history)
    assert ids(await listed(queries, player(5))) == [history.match_id]
    await project(history.send(player(5), leave=Command.Leave()))
    assert await listed(queries, player(5)) == []
    assert ids(await listed(queries, player(0))) == [history.match_id]
    assert await listed(queries, player(0), player=player(0).id) == []


async def test_a_reference_narrows_the_list_to_its_matches(
    database_url, project, queries, histories
):
    await project(*histories)
    some = ids(histories[::3])
    for caller in (HOST, AUDITOR):
        wanted = [found for found in ids(await listed(queries, caller)) if found in some]
        assert ids(await listed(queries, caller, some, reference="cup", page_size=4)) == wanted
    assert await listed(queries, HOST, reference="unused") == []


async def test_ended_after_includes_its_moment_and_ended_before_does_not(project, queries):
    await project(history := decided(0, 1, 2))
    moment, just_past = timestamp(history.time_ms), timestamp(history.time_ms)
    just_past.nanos += 1
    assert await listed(queries, ended_after=moment)
    assert await listed(queries, ended_before=just_past)
    assert not await listed(queries, ended_before=moment)
    assert not await listed(queries, ended_after=just_past)


async def test_odd_filters_find_nothing_or_are_refused(database_url, project, queries):
    await project(decided(0, 1, 2))
    for odd in ("\0", "' OR 1=1 --", "%", "棋" * 5000):
        assert await listed(queries, player=odd) == await listed(queries, game=odd) == []
    assert await listed(queries, ended_after={"seconds": 2**62}) == []
    assert await listed(queries, ended_before={"seconds": -(2**62)}) == []
    for filters, reason in [
        ({"status": 9}, "malformed"),
        ({"page_token": "nonsense"}, "bad_page_token"),
        ({"page_token": write_token("matches by ending", 1, "bossa", 1)}, "bad_page_token"),
    ]:
        with pytest.raises(Refusal) as refused:
            await listed(queries, **filters)
        assert refused.value.reason == reason


async def test_a_page_is_never_longer_than_the_limit(project, database, file_log, histories):
    await project(*histories)
    query = MatchQuery(request={"page_size": 2**32 - 1})
    assert len((await Queries(database, file_log, 3).list_matches(query)).matches) == 3


async def test_workers_get_every_unfinished_match_with_its_turns(
    database_url, project, queries, file_log, histories, monkeypatch
):
    monkeypatch.setattr(match_lists, "_UNFINISHED_PAGE", 4)
    await project(*histories)
    request, found = ListUnfinishedRequest(game="bossa"), []
    while True:
        page = await queries.list_unfinished(request)
        assert page.position == await file_log.last_position(Partition("bossa"))
        found += page.matches
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token
    wanted = {h.match_id: h for h in histories if h.game is BOSSA and not h.ended}
    assert sorted(ids(found)) == sorted(wanted)
    assert len(found) > 8
    for match in found:
        history = wanted[match.match_id]
        last, limits = history.decisions[-1].entry.body, history.match.terms.limits
        assert (match.version, match.time_ms, match.turns) == (
            last.version,
            last.time_ms,
            turns_of(last),
        )
        assert (match.open_seconds, match.idle_seconds) == (
            limits.open_seconds,
            limits.idle_seconds,
        )
    assert (await queries.list_unfinished(ListUnfinishedRequest(game="unknown"))).position == 0


def work_of(connection, ask):
    """SQLite's steps, or the rows and index entries that PostgreSQL read."""
    if connection.dialect.name == "sqlite":
        steps = itertools.count()
        connection.connection.set_progress_handler(lambda: next(steps) < 0, 10)
        ask(connection)
        return next(steps)
    read = text(
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class"
        " WHERE relname LIKE 'projection%'"
    )
    before = connection.scalar(read)
    ask(connection)
    return int(connection.scalar(read) - before)


async def test_no_page_takes_more_work_in_a_larger_database(database_url, monkeypatch):
    # For 500 rows of tables this small, PostgreSQL rightly reads them whole.
    monkeypatch.setattr(match_lists, "_UNFINISHED_PAGE", 10)

    async def work_of_each_page(count):
        with closing(open_database(database_url)) as database:
            lists.fill(database, count)
            queries, work = Queries(database, None, 500), {}
            for name, (method, request) in lists.pages(count).items():

                async def counted(ask, name=name):
                    work[name] = await database.read(lambda connection: work_of(connection, ask))

                queries._read = counted
                await getattr(queries, method)(request)
            with database.transaction(writes=True) as connection:
                for table in lists.tables.READ_MODELS:
                    connection.execute(table.delete())
            return work

    few, many = await work_of_each_page(4000), await work_of_each_page(16_000)
    assert few["all matches"] > 20
    assert {name: (few[name], many[name]) for name in few if many[name] > 1.5 * few[name] + 5} == {}

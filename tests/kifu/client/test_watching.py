import pytest

from kifu.client import Client, HistoryDiverged, KifuError, Unavailable
from kifu.v1.live_pb2 import LiveResponse
from kifu.v1.table_pb2 import Error
from tests.support.api import eventually
from tests.support.club import Seated
from tests.support.proxy import Proxy


def versions(updates):
    return [update.version for update in updates]


def up_to(end, first=1):
    return list(range(first, end.version + 1))


def test_a_watch_starts_with_the_match_and_every_update_has_its_options(pair):
    table = Seated(pair)
    with pair[0].watch(table.id) as watch:
        table.play(2)
        end = table.end()
        updates = list(watch)
    assert versions(updates) == up_to(end, 3)
    assert [update.entry is None for update in updates] == [True, False, False, False]
    assert all(update.match.options == table.start.options for update in updates)
    assert (updates[-1].hash, updates[-1].match.ended) == (end.hash, True)


def test_many_matches_share_one_socket_and_one_that_fails_leaves_the_others(front, pair):
    tables, missing = [Seated(pair) for _ in range(4)], "kakomist-" + "0" * 32
    with Client(front.url) as client:
        one = client.watch(missing, tables[0].id, tables[1].id, after=0, view=False)
        with one, client.watch(tables[2].id, after=0) as other:
            one.add(tables[3].id, after=2)
            one.remove(tables[1].id)
            for table in tables:
                table.end()
            seen, failed = {}, []
            while True:
                try:
                    if (update := one.next()) is None:
                        break
                    seen.setdefault(update.match_id, []).append(update.version)
                except KifuError as error:
                    failed.append((error.match_id, error.reason))
            assert versions(other) == [1, 2, 3, 4]
    assert seen == {tables[0].id: [1, 2, 3, 4], tables[3].id: [3, 4]}
    assert (failed, front.sockets) == ([(missing, "no_such_match")], 1)


def test_one_match_can_be_watched_twice(pair):
    table = Seated(pair)
    with pair[0].watch(table.id, after=0) as one, pair[0].watch(table.id, after=2) as other:
        table.end()
        assert (versions(one), versions(other)) == ([1, 2, 3, 4], [3, 4])


def test_a_watch_resumes_with_no_gap_and_no_repeat(server, pair):
    table, seen = Seated(pair), []
    with Proxy.to_url(server.url) as (link, url), Client(url) as client:
        watch = client.watch(table.id)
        seen.append(next(watch))
        for moves in (2, 0, 1):
            link.cut()
            version = table.play(moves).version
            link.heal()
            while seen[-1].version < version:
                seen.append(next(watch))
        end = table.end()
        assert versions([*seen, *watch]) == up_to(end, 3)


def test_a_watch_moves_to_another_gateway(server, pair):
    table = Seated(pair)
    with Proxy.to_url(server.url) as (link, url), Client([url, server.url]) as client:
        watch = client.watch(table.id, after=0)
        first = next(watch)
        link.cut()
        end = table.end()
        assert versions([first, *watch]) == up_to(end)


def test_a_watch_leaves_a_gateway_that_cannot_reach_the_game(server, front, pair):
    table = Seated(pair)
    end, down = table.end(), Error(code="UNAVAILABLE", reason="unavailable")
    front.edit = lambda r: [LiveResponse(id=r.id, error=down) if r.HasField("done") else r]
    with Client([front.url, server.url]) as client:
        assert versions(client.watch(table.id, after=0)) == up_to(end)
    assert len(front.sent("watch")) == 2


def test_a_connection_that_falls_silent_is_noticed(front, pair):
    table = Seated(pair)
    with Client(front.url, timeout=0.6) as client, client.watch(table.id) as watch:
        front.deaf_sockets = front.sockets
        end = table.end()
        assert versions(watch) == up_to(end, 3)
    assert front.sent("watch")[-1].hash == table.start.hash


def test_a_dropped_or_doubled_frame_is_not_passed_on(front, pair):
    table, to_drop = Seated(pair), {4}

    def edit(response):
        if response.update.entry.version in to_drop:
            to_drop.clear()
            return []
        return [response, response]

    front.edit = edit
    with Client(front.url) as client, client.watch(table.id) as watch:
        table.play(2)
        end = table.end()
        assert versions(watch) == up_to(end, 3)
    assert not to_drop


def test_a_server_that_stays_away_ends_the_watch_with_an_error(server, pair):
    table = Seated(pair)
    with Proxy.to_url(server.url) as (link, url), Client(url, patience=0.2) as client:
        watch = client.watch(table.id)
        next(watch)
        link.cut()
        with pytest.raises(Unavailable):
            next(watch)


def test_another_history_is_an_error(pair):
    table = Seated(pair)
    with pytest.raises(HistoryDiverged) as raised:
        next(pair[0].watch(table.id, after=2, hash=table.start.hash))
    assert (raised.value.reason, raised.value.match_id) == ("history_diverged", table.id)


def test_a_slow_reader_holds_no_more_than_its_buffer_and_misses_nothing(front, pair):
    table, seen = Seated(pair), []
    with Client(front.url) as client, client.watch(table.id, after=0, buffer=4) as watch:
        table.play(8)
        end = table.end()
        eventually(lambda: front.sent("unwatch"))
        for update in watch:
            assert len(watch._inner._inbox.items) <= 4
            seen.append(update.version)
    assert seen == up_to(end)


@pytest.mark.parametrize("view", [True, False])
def test_a_watch_from_the_very_end_ends(pair, view):
    table = Seated(pair)
    with pair[0].watch(table.id, after=3, view=view) as running:
        end = table.end()
        assert [(u.version, bool(u.match)) for u in running][-1] == (4, view)
    updates = list(pair[0].watch(table.id, after=end.version, hash=end.hash, view=view))
    assert [update.entry for update in updates] == [None] * view


def test_a_timeout_loses_nothing_and_a_forgotten_watch_is_given_back(front, pair):
    kept, forgotten = Seated(pair), Seated(pair)
    with Client(front.url) as client, client.watch(kept.id, after=3, view=False) as watch:
        for _ in client.watch(forgotten.id):
            break
        eventually(lambda: [u for u in front.sent("unwatch") if u.match_id == forgotten.id])
        with pytest.raises(TimeoutError):
            watch.next(0.01)
        kept.end()
        assert versions(watch) == [4]


def test_a_watch_goes_on_under_a_new_token_and_a_bad_one_is_not_retried(server, pair):
    table = Seated(pair)
    waiting, moving = sorted(pair, key=lambda player: player is table.turn()[0])
    with Client(server.url) as client, client.watch(table.id, legal_moves=True) as watch:
        next(watch)
        client.sign_in(waiting.token)
        moving.make_move(table.id, moving.get_match(table.id).legal_moves[0])
        assert next(watch).match.legal_moves
        client.sign_in("forged")
        with pytest.raises(KifuError) as raised:
            next(watch)
    assert raised.value.code == "UNAUTHENTICATED"

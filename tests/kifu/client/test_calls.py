import inspect
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from kifu.client import AsyncClient, Client, KifuError
from kifu.v1.entry_pb2 import MatchEnded
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_PLAYING
from kifu_bossa.v1 import bossa_pb2 as bossa
from kifu_household.v1.options_pb2 import Options
from tests.support.api import Caller, eventually
from tests.support.club import REMOTE_GAME, Seated, guest
from tests.support.plugins import succeed
from tests.support.ports import free_port


def refused(call, *arguments, **more):
    with pytest.raises(KifuError) as raised:
        call(*arguments, **more)
    return raised.value


def test_the_two_clients_have_the_same_calls_and_arguments():
    def calls(kind):
        return {
            name: list(inspect.signature(member).parameters.values())
            for name, member in inspect.getmembers(kind, inspect.isfunction)
            if name == "__init__" or not name.startswith("_")
        }

    assert calls(Client) == calls(AsyncClient)


def test_importing_it_loads_no_server_library_and_a_forgotten_client_exits_quietly(server):
    script = (
        "import sys; sys.stderr = sys.stdout; import kifu.client\n"
        "print(*{'grpc', 'sqlalchemy', 'nats', 'pydantic', 'rich'} & set(sys.modules))\n"
        f"kifu.client.Client({server.url!r}).list_games()\n"
        f"kept = kifu.client.Client({server.url!r}); kept.list_games()"
    )
    assert succeed(sys.executable, "-W", "default", "-c", script) == "\n"


def test_an_installed_games_messages_are_its_own_classes(pair):
    table = Seated(pair, "bossa")
    _, match = table.turn()
    assert isinstance(match.view, bossa.View) and isinstance(match.options, bossa.Options)
    assert {type(m) for m in match.legal_moves} <= {bossa.Place, bossa.Redraw, bossa.Exchange}
    end = table.play(200)
    entries = list(pair[0].list_entries(table.id, page_size=3, language="en"))
    assert [entry.version for entry in entries] == list(range(1, end.version + 1))
    assert any(isinstance(event, bossa.DiceRolled) for event in entries[2].events)
    assert isinstance(entries[-1].events[-1], MatchEnded)
    assert (entries[0].seat, entries[0].move, entries[1].seat) == (None, None, 0)
    assert entries[1].lines(["Ann", "Bo"]) == ["Ann takes a seat."]


@pytest.mark.parametrize("form", ["bare", "wrapped", "dict", "packed"])
def test_a_move_may_be_given_in_any_form(pair, form):
    table = Seated(pair, "bossa")
    player, match = table.turn()
    move = {
        "bare": match.legal_moves[0],
        "wrapped": bossa.Move.FromString(match.message.legal_moves[0].value),
        "dict": match.to_dict()["legalMoves"][0],
        "packed": match.message.legal_moves[0],
    }[form]
    moved = player.make_move(table.id, move, expected_version=match.version)
    [entry] = player.list_entries(table.id, after=match.version, hash=match.hash)
    assert (entry.move, entry.hash, entry.events) == (
        match.legal_moves[0],
        moved.hash,
        moved.events,
    )


def test_a_game_that_is_not_installed_is_learnt_from_the_server(server, pair):
    table = Seated(pair, REMOTE_GAME)
    player, match = table.turn()
    assert match.view.DESCRIPTOR.name == "View"
    assert match.to_dict() == Caller(server.http, server.url, player.token).match(table.id)
    player.make_move(table.id, match.to_dict()["legalMoves"][0])
    assert table.play(1000).ended


def test_options_are_a_message_or_a_dict(pair):
    for options in (Options(without_cards=True), {"withoutCards": True}, {"without_cards": True}):
        assert pair[0].create_match("household", options=options).options.without_cards


def test_errors_carry_code_reason_and_message(pair):
    table = Seated(pair, "bossa")
    player, match = table.turn()
    error = refused(player.make_move, table.id, bossa.Place(), command_id="mine")
    assert error.code == "INVALID_ARGUMENT" and error.reason in player.get_game("bossa").reasons
    assert (str(error), error.match_id, error.command_id) == (error.message, table.id, "mine")
    stale = refused(player.make_move, table.id, match.legal_moves[0], expected_version=0)
    assert (stale.code, stale.reason) == ("ABORTED", "stale_version")
    assert "fly" in refused(player.make_move, table.id, {"fly": {}}).message
    assert refused(player.get_record_file, table.id).reason == "match_running"
    with pytest.raises(TypeError, match="View"):
        player.make_move(table.id, match.view)
    assert player.get_match(table.id) == match


@pytest.mark.parametrize("given", ["", "..", "a/b?c#d", "chess-" + "0" * 32, "bossa-" + "0" * 32])
def test_an_id_never_names_another_route(pair, given):
    assert refused(pair[0].get_match, given).reason == "no_such_match"
    assert refused(pair[0].get_record, given).reason == "no_such_match"
    assert refused(pair[0].get_player, given).reason == "no_such_player"


@pytest.mark.parametrize("address", ["", "ftp://x", "http://", "http://x:y", "http://u:p@x", []])
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(ValueError, match="address"):
        Client(address)


def test_a_token_that_would_break_a_header_is_refused_without_being_shown():
    with pytest.raises(ValueError) as raised:
        Client(token="secret\r\nX: y")
    assert "secret" not in str(raised.value)


def test_a_private_match_is_seen_with_its_code_and_a_seat_can_be_left(pair):
    ann, bo = pair
    match = ann.create_match("bossa", private=True, move_seconds=600)
    assert match.view is None and match.clock.move_seconds == 600
    assert refused(bo.get_match, match.match_id).code == "NOT_FOUND"
    joined = bo.join_match(match.match_id, seat=1, invite_code=match.invite_code)
    assert (joined.seat_of(bo.get_player().player_id), joined.seat_of("")) == (1, None)
    assert not bo.leave_match(match.match_id).seats[1].player_id


def test_lists_go_through_every_page_and_take_filters(pair):
    ann = pair[0]
    tables = [Seated(pair, "bossa", rated=True) for _ in range(3)]
    tables[0].play(2)
    tables[0].end()
    eventually(lambda: list(ann.list_matches(player="me", status=STATUS_ENDED)))
    eventually(lambda: ann.get_player_statistics().games)
    assert {m.match_id for m in ann.list_matches(player="me", page_size=1)} == {
        t.id for t in tables
    }
    listing = ann.list_matches(player="me", page_size=2)
    assert len(listing.page(listing.page().next_page_token).matches) == 1
    soon = datetime.now(UTC) + timedelta(hours=1)
    assert [m.match_id for m in ann.list_matches(player="me", ended_before=soon)] == [tables[0].id]
    assert list(ann.list_matches(player="me", ended_after=soon)) == []
    assert ann.get_player().player_id in [s.player_id for s in ann.get_leaderboard("bossa")]
    assert [(game.game, game.lost) for game in ann.get_player_statistics().games] == [("bossa", 1)]
    assert ann.get_game_statistics("bossa").ended >= 1


def test_entropy_is_added_on_reserved_and_rematch_seats(server, host):
    match = host.create_match("bossa", reserved={0: "u-1", 1: "u-2"}, reference="r")
    users = [Client(server.url, host.create_token(user).token) for user in ("u-1", "u-2")]
    for user in users:
        user.join_match(match.match_id)
    assert host.abort_match(match.match_id).reference == "r"
    entropies = [entry.entropy for entry in host.get_record(match.match_id).entries[1:3]]
    assert len(set(entropies)) == 2 and all(len(entropy) >= 64 for entropy in entropies)
    assert list(host.verify_match(match.match_id).entropy_seats) == [0, 1]
    *_, again = [user.rematch(match.match_id) for user in users]
    assert again.status == STATUS_PLAYING and all(seat.added_entropy for seat in again.seats)


def test_two_who_look_for_a_match_are_seated_with_entropy(pair):
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(lambda player: player.find_match("bossa", timeout=60), pair))
    assert found[0].match_id == found[1].match_id
    assert all(seat.added_entropy for seat in pair[0].get_match(found[0].match_id).seats)


def test_a_search_that_times_out_is_withdrawn(server, front):
    front.spoil("/match-requests/")
    with guest(front.url) as player, pytest.raises(TimeoutError):
        player.find_match("bossa", move_seconds=777, timeout=0)
    assert len(front.bodies) == 1


def test_a_host_looks_after_webhooks(host, pair):
    hook = host.create_webhook(f"http://127.0.0.1:{free_port()}/", types=["match.ended"])
    assert hook.secret and [w.webhook_id for w in host.list_webhooks()] == [hook.webhook_id]
    table = Seated(pair)
    table.end()
    [delivery] = eventually(
        lambda: [d for d in host.list_deliveries(hook.webhook_id) if d.match_id == table.id]
    )
    assert host.resend_delivery(hook.webhook_id, delivery.delivery_id).match_id == table.id
    host.delete_webhook(hook.webhook_id)
    assert host.list_webhooks() == []


def test_a_guest_is_renamed_and_erased(pair):
    ann, bo = pair
    player_id = ann.rename_player("杏").player_id
    assert bo.get_player(player_id).name == "杏"
    ann.delete_player("me")
    assert refused(ann.get_player).code == "UNAUTHENTICATED"


async def test_the_blocking_client_works_inside_a_running_loop(server):
    with Client(server.url) as blocking:
        async with AsyncClient(server.url) as awaited:
            assert blocking.list_keys() == await awaited.list_keys() != []
    assert refused(blocking.list_games).reason == "closed"

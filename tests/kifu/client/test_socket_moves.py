"""The JavaScript SDK moves on the socket that watches the match, and by HTTP if that fails."""

import pytest

from kifu.client import KifuError

pytestmark = pytest.mark.heavy


@pytest.fixture
def turn(javascript, server, front):
    """A client that watches its match, and the match as the watch shows it."""
    player, match = server.table("kakomist").turn()
    client = javascript.connect(front.url, player.token, receipts=True)
    shown = next(client.watch(match["matchId"], legalMoves=True))["match"]
    assert shown["legalMoves"] == match["legalMoves"]
    return client, shown


def test_a_move_and_its_receipt_take_no_request(turn, front):
    client, match = turn
    moved = client.makeMove(match["matchId"], match["legalMoves"][0])
    assert [one["hash"] for one in client.saved()] == [moved["hash"]]
    with pytest.raises(KifuError) as refused:
        client.makeMove(match["matchId"], match["legalMoves"][0])
    assert refused.value.reason == "out_of_turn"
    assert len(front.sent("move")) == 2
    assert not front.asked("MakeMove") and not front.asked("GetReceipt")


def test_a_move_that_the_socket_does_not_answer_acts_once(turn, front):
    client, match = turn
    front.edit = lambda response: [] if response.HasField("moved") else [response]
    moved = client.makeMove(match["matchId"], match["legalMoves"][0])
    assert moved["version"] == match["version"] + 1
    [sent], [asked] = front.sent("move"), front.asked("MakeMove")
    assert (sent.command_id, sent.move) == (asked.command_id, asked.move)


def test_legal_moves_that_come_without_their_type_are_the_same(javascript, server, front):
    table, urls = server.table("kakomist"), set()

    def note(response):
        urls.update(move.type_url for move in response.update.match.legal_moves)
        return [response]

    mover, _ = table.turn()
    other = next(player for player in table.players if player is not mover)
    watch = javascript.connect(front.url, other.token).watch(table.id, legalMoves=True)
    next(watch)
    front.edit = note
    table.play(1)
    assert next(watch)["match"]["legalMoves"] == other.match(table.id)["legalMoves"]
    assert urls == {""}

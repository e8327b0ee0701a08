"""A refused command writes nothing, and a fault is laid at the right door."""

import pytest

from kifu._eventstore import Partition
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._game_service import commands
from kifu._game_service.service import GameService
from kifu._keyring import KeyFile
from kifu._runtime.settings import Settings
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Call
from kifu.v1.live_pb2 import Watch
from tests.support.broken_games import LiarsDice, broken
from tests.support.histories import RING, History, player, store


def fails(*_):
    raise ZeroDivisionError


@pytest.fixture
async def last_join(tmp_path):
    """Takes a game's last seat, and gives the answer and how many entries it stored."""

    async def join(rules, watch=None):
        game = broken(rules)
        history = History(game).fill(player(1))
        RING.save(tmp_path / "keys.json")
        async with SqliteEventStore(tmp_path / "log.db") as events:
            await store(events, history)
            service = GameService(
                game, events, KeyFile(tmp_path / "keys.json", game.id), Settings()
            )
            await service.start()
            if watch:
                await service.answer(Call(match_id=history.match_id, follow=watch), lambda _: None)
            submit = {"command_id": "sit", "command": Command(join=Command.Join())}
            call = Call(match_id=history.match_id, caller=player(0)._asdict(), submit=submit)
            answer = await service.answer(call)
            await service.stop()
            return answer, await events.last_position(Partition(game.id)) - len(history.stored)

    return join


@pytest.mark.parametrize("hook", ["initial", "start", "view", "to_act", "outcome", "evolve"])
async def test_a_game_that_fails_at_the_start_is_blamed_and_nothing_is_stored(last_join, hook):
    answer, stored = await last_join(type("Failing", (LiarsDice,), {hook: fails}))
    assert (answer.error.reason, stored) == ("rules_failed", 0)


async def test_a_view_that_fails_for_another_seat_is_found_before_the_append(last_join):
    class Partial(LiarsDice):
        def view(self, state, seat):
            return None if seat == 0 else super().view(state, seat)

    answer, stored = await last_join(Partial)
    assert (answer.error.reason, stored) == ("rules_failed", 0)


async def test_a_stored_command_succeeds_though_a_watchers_push_fails(last_join):
    class NoMoves(LiarsDice):
        def legal_moves(self, state, seat):
            return fails() if seat == 0 else super().legal_moves(state, seat)

    answer, stored = await last_join(NoMoves, Watch(legal_moves=True))
    assert (answer.match.version, stored) == (3, 1)


async def test_a_fault_of_ours_is_not_blamed_on_the_rules(last_join, monkeypatch):
    monkeypatch.setattr(commands, "seal", fails)
    answer, stored = await last_join(LiarsDice)
    assert (answer.error.reason, stored) == ("internal", 0)

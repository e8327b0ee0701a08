import asyncio
import random

from kifu.client import AsyncClient
from tests.support.deployment import Deployment


async def test_players_and_watchers_outlast_a_server_that_is_killed_under_load(tmp_path):
    answered, busy = [], asyncio.Event()

    async def sit(client, match_id):
        await client.join_match(match_id)
        seen, chance = [], random.Random(0)
        async for update in client.watch(match_id, after=0, legal_moves=True):
            seen.append((update.version, update.hash))
            if update.match and update.match.legal_moves:
                move = chance.choice(update.match.legal_moves)
                answered.append(await client.make_move(match_id, move))
                if len(answered) == 10:
                    busy.set()
        return seen

    with Deployment(tmp_path) as server:
        async with (
            AsyncClient(server.url, patience=200) as ann,
            AsyncClient(server.url, patience=200) as bo,
        ):
            await asyncio.gather(ann.sign_in_as_guest("Ann"), bo.sign_in_as_guest("Bo"))
            ids = [(await ann.create_match("bossa")).match_id for _ in range(8)]
            playing = asyncio.gather(*(sit(c, match_id) for match_id in ids for c in (ann, bo)))
            await asyncio.wait_for(busy.wait(), 120)
            server.kill()
            before = len(answered)
            await asyncio.to_thread(server.start)
            seen = await playing
            histories = [[entry async for entry in ann.list_entries(id_)] for id_ in ids]
    assert len(answered) > before
    assert seen[::2] == seen[1::2] == [[(e.version, e.hash) for e in h] for h in histories]
    logged = [entry.hash for history in histories for entry in history if entry.command == "move"]
    assert sorted(logged) == sorted(moved.hash for moved in answered)

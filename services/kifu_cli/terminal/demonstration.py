"""Plays each installed game through a gateway of its own, and rebuilds each match from the log."""

import secrets
from contextlib import AsyncExitStack
from typing import NamedTuple

from kifu._audit.verifying import verify_stored
from kifu._domain.entry import decode
from kifu._domain.fold import fold_history
from kifu._domain.narration import Narrator
from kifu._errors import SetupError
from kifu._eventstore import EventStore
from kifu._eventstore.opening import open_event_store
from kifu._games import installed_games
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu.client import AsyncClient, KifuError, Match
from kifu.rules import Game, Level, Scene, SeededChance, Turn
from kifu_cli.auditing.narration import say_board, seat_names
from kifu_cli.auditing.output import counted, printable, say
from kifu_cli.data_folder import DataFolder
from kifu_cli.lifetime import Process
from kifu_cli.wiring import start_everything

_LAST_SENTENCES = 4


class _Played(NamedTuple):
    game: Game
    end: Match
    """As a spectator was shown it."""
    public_key: bytes


async def demonstrate(settings: Settings) -> None:
    """Raises `SetupError` if a game can't be played, or its log gives another match."""
    if not (games := installed_games()):
        raise SetupError("No game is installed.")
    ring = DataFolder(settings.data).ring(settings)
    process = Process(settings)
    async with process.stack:
        gateway = await start_everything(process)
        address = f"http://{settings.host}:{gateway.web.port}"
        say(f"A server is running at {address}, in a temporary folder.")
        played = [await _play(address, game) for game in games.values()]
    say("The server has stopped. What follows is rebuilt from its log alone.")
    await _show_all(settings, ring, played)


async def _play(address: str, game: Game) -> _Played:
    try:
        async with AsyncExitStack() as stack:
            onlooker = await stack.enter_async_context(AsyncClient(address))
            players = [await _guest(stack, address, 0)]
            match = await players[0].create_match(game.id)
            players += [await _guest(stack, address, n) for n in range(1, len(match.seats))]
            for player in players:
                match = await player.join_match(match.match_id)
            moves = await _play_out(game, match, players, onlooker)
            end = await onlooker.get_match(match.match_id)
            receipt = await onlooker.get_receipt(end.match_id, end.version, end.hash)
    except KifuError as error:
        raise SetupError(printable(f"{game.id} could not be played: {error}")) from None
    say(f"{game.title.en}: {counted(len(players), 'client')} made {counted(moves, 'move')}.")
    return _Played(game, end, bytes.fromhex(receipt.public_key))


async def _guest(stack: AsyncExitStack, address: str, seat: int) -> AsyncClient:
    client = await stack.enter_async_context(AsyncClient(address))
    await client.sign_in_as_guest(f"Seat {seat}")
    return client


async def _play_out(
    game: Game, match: Match, players: list[AsyncClient], onlooker: AsyncClient
) -> int:
    bot, chance, moves = game.bot(Level.CASUAL), SeededChance(secrets.token_bytes(32)), 0
    async with onlooker.watch(match.match_id) as watch:
        async for update in watch:
            if update.match and update.match.to_act:
                seat = update.match.to_act[0]
                seen = await players[seat].get_match(match.match_id, min_version=update.version)
                move = bot(Turn(seat, seen.options, seen.view, seen.legal_moves, chance))
                await players[seat].make_move(match.match_id, move, expected_version=seen.version)
                moves += 1
    return moves


async def _show_all(settings: Settings, ring: KeyRing, played: list[_Played]) -> None:
    async with await open_event_store(settings, ring) as log:
        for each in played:
            await _show(log, each)


async def _show(log: EventStore, played: _Played) -> None:
    game, end = played.game, played.end
    stored = [entry.data for entry in await log.load(end.match_id)]
    verification = verify_stored(game, stored, played.public_key)
    if not verification.sound:
        raise SetupError(printable(f"{game.id} does not verify: {verification.why}."))
    history = [decode(data) for data in stored]
    match = fold_history(game, history)
    view = match.view(None)
    if (match.hash.hex(), view) != (end.hash, end.view):
        raise SetupError(f"The log of {game.id} gives another end than its players were shown.")
    names = seat_names((), len(match.seats), "en")
    narrator = Narrator(match, None, "en", names)
    say()
    say(f"== {game.title.en}: {end.match_id}")
    say_board(game.presenter.board(Scene(match.options, view, None, "en", names)))
    for line in [line for each in history for line in narrator.lines(each.body)][-_LAST_SENTENCES:]:
        say(line)
    entries = counted(verification.entries, "entry", "entries")
    say(f"Rebuilt from {entries}: the same board, and chain, dice and signature are sound.")

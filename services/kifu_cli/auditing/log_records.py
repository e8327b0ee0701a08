"""Makes records straight from the log."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from functools import cache

from kifu._audit.record import build_record, schema_of
from kifu._audit.sweep import Sweep
from kifu._audit.tally import GameKeys
from kifu._audit.verifying import find_game
from kifu._domain.entry import BrokenHistory, decode, ending_of, open_envelope
from kifu._errors import Refusal, SetupError, no_such
from kifu._eventstore import EventStore, Partition
from kifu._ids import split_match_id
from kifu._json import to_json
from kifu._schema import LearntSchema
from kifu.rules import Game
from kifu_cli.auditing.exporting import Fetched, Selection

KeysOf = Callable[[str], GameKeys]


async def named(
    log: EventStore, keys_of: KeysOf, match_ids: Sequence[str]
) -> AsyncGenerator[Fetched, None]:
    for match_id in match_ids:
        try:
            game, _ = split_match_id(match_id)
            if not (stored := [entry.data for entry in await log.load(match_id)]):
                raise no_such("match")
        except Refusal as refusal:
            yield Fetched(match_id, why_not=refusal.message)
        else:
            yield _record(match_id, stored, keys_of(game))


async def selected(
    log: EventStore, keys_of: KeysOf, selection: Selection
) -> AsyncGenerator[Fetched, None]:
    games = await log.games()
    if selection.game and selection.game not in games:
        raise SetupError(f"The log has no game {selection.game!r}. It has: {', '.join(games)}.")
    for game in [selection.game] if selection.game else games:
        sweep, keys = Sweep(log, game, await log.last_position(Partition(game))), keys_of(game)
        async with aclosing(sweep.matches()) as matches:
            async for match_id, stored, again in matches:
                if stored and not again and _fits(stored[-1], selection):
                    yield _record(match_id, stored, keys)


def _fits(last: bytes, selection: Selection) -> bool:
    try:
        body = decode(last).body
    except BrokenHistory:
        # It may fit, so it is reported as damaged rather than passed over.
        return True
    if (ending := ending_of(body)) is None:
        return False
    players = {player for seat in ending.seats for player in (seat.player_id, seat.reserved_for)}
    seconds, after, before = body.time_ms / 1000, selection.ended_after, selection.ended_before
    return (
        (not selection.player or selection.player in players)
        and (after is None or after.timestamp() <= seconds)
        and (before is None or seconds < before.timestamp())
    )


def _record(match_id: str, stored: Sequence[bytes], keys: GameKeys) -> Fetched:
    try:
        split_match_id(match_id)
        last = open_envelope(stored[-1])
        if not last.signature:
            why = "The match has not ended, so it has no record yet."
        elif (game := find_game(keys.game)) is None:
            why = f"The game {keys.game} is not installed here. Export through the gateway."
        elif (public_key := keys.public.get(last.key_id)) is None:
            why = f"The key ring lacks the key {last.key_id[:64]!r}, which signed it."
        else:
            return Fetched(match_id, to_json(build_record(game, stored, public_key), _learnt(game)))
    except (BrokenHistory, ValueError, Refusal):
        why = "An entry is damaged. `kifu audit` names it."
    return Fetched(match_id, why_not=why)


@cache
def _learnt(game: Game) -> LearntSchema:
    return LearntSchema(schema_of(game))

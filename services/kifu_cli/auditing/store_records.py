"""Makes records, and copies of ledgers, straight from the event store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from kifu._audit.manifest import LedgerCopy
from kifu._audit.record import build_record, schema_of
from kifu._audit.sweep import Gathered, Sweep
from kifu._audit.tally import GameKeys
from kifu._audit.verifying import find_game
from kifu._domain.entry import BrokenHistory, decode, ending_of, open_envelope
from kifu._errors import Refusal, SetupError, no_such
from kifu._eventstore import EventStore
from kifu._eventstore.follow import HistoryLost
from kifu._ids import split_match_id
from kifu._json import to_json
from kifu._ledger.batches import Batch, latest_batch, read_batches
from kifu._schema import LearntSchema
from kifu.rules import Game
from kifu_cli.auditing.bulk import NoLedgers
from kifu_cli.auditing.exporting import Fetched, Selection

T = TypeVar("T")


class StoreSource:
    """`runner` has the loop on which `store` was opened."""

    def __init__(
        self, runner: asyncio.Runner, store: EventStore, keys_of: Callable[[str], GameKeys]
    ) -> None:
        self._run = runner.run
        self._store = store
        self._keys_of = keys_of

    def named(self, match_ids: Iterable[str]) -> Iterator[Fetched]:
        for match_id in match_ids:
            try:
                game, _ = split_match_id(match_id)
                if not (stored := [one.data for one in self._run(self._store.load(match_id))]):
                    raise no_such("match")
            except Refusal as refusal:
                yield Fetched(match_id, why_not=refusal.message)
            else:
                yield _record(match_id, stored, self._keys_of(game))

    def selected(self, selection: Selection) -> Iterator[Fetched]:
        store = self._store
        games = self._run(store.games())
        if selection.game and selection.game not in games:
            raise SetupError(f"The log has no game {selection.game!r}. It has: {', '.join(games)}.")
        for game in [selection.game] if selection.game else games:
            voided, keys = self._voided(game), self._keys_of(game)
            for match_id, stored, again in self._matches(game):
                if stored and not again and _fits(stored[-1], selection):
                    is_voided = None if voided is None else match_id in voided
                    yield _record(match_id, stored, keys)._replace(voided=is_voided)

    def _matches(self, game: str) -> Iterator[Gathered]:
        for partition in self._run(self._store.partitions(game)):
            end = self._run(self._store.last_position(partition))
            yield from self._each(Sweep(self._store, partition, end).matches())

    def _voided(self, game: str) -> set[str] | None:
        try:
            return {leaf.match_id for one in self._batches(game) if (leaf := one.voiding)}
        except HistoryLost:
            return None

    def ledgers(self) -> list[LedgerCopy]:
        copies = []
        for game in self._run(self._store.ledgers.games()):
            if head := self._run(latest_batch(self._store, game)):
                leaves = (d for one in self._batches(game, head.position) for d in one.body.leaves)
                copies.append(LedgerCopy(game, head.body.note, head.body.keys, leaves))
        if not copies:
            raise NoLedgers("This data has no ledgers yet. Kifu begins them when it is started.")
        return copies

    def limitation(self) -> str:
        return ""

    def _batches(self, game: str, until: int | None = None) -> Iterator[Batch]:
        return self._each(read_batches(self._store, game, 0, until))

    def _each(self, items: AsyncIterator[T]) -> Iterator[T]:
        """The runner closes an iterator that is left unfinished."""

        async def following() -> T | None:
            return await anext(items, None)

        while (item := self._run(following())) is not None:
            yield item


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

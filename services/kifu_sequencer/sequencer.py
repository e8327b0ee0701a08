"""The sequencer as a whole: a writer for each game in the log."""

from kifu._errors import SetupError, unavailable
from kifu._eventstore import EventStore, StoreUnavailable
from kifu._eventstore.new_games import pauses
from kifu._ids import split_match_id
from kifu._keyring import KeyFile
from kifu._runtime.retry import attempts
from kifu._runtime.tasks import Tasks
from kifu.v1.ledger_pb2 import Voiding
from kifu.v1.sequencer_service_pb2 import VoidOrder
from kifu_sequencer.writer import LedgerWriter

_SURVEY_SECONDS, _RETRY_SECONDS = 15, 0.5


class Sequencer:
    def __init__(self, store: EventStore, keys: KeyFile) -> None:
        self._store = store
        self._keys = keys
        self._writers: dict[str, LedgerWriter] = {}
        self._trouble = ""
        self._tasks = Tasks()

    async def start(self) -> None:
        await self._survey()
        self._tasks.spawn(self._watch())

    async def catch_up(self, seconds: float) -> None:
        """Wait for the leaves of all that the logs held at the start, but no longer than this."""
        async for _ in attempts(seconds, first=0.005, longest=0.05):
            if not any(writer.catching_up for writer in self._writers.values()):
                return

    async def stop(self) -> None:
        """The event store stays open: it is the caller's."""
        await self._tasks.stop()

    def unready(self) -> str:
        reasons = (writer.unready() for writer in self._writers.values())
        return self._trouble or next(filter(None, reasons), "")

    async def void_match(self, order: VoidOrder) -> Voiding:
        """The one method of SequencerService. Raises `Refusal`."""
        game, _ = split_match_id(order.request.match_id)
        if game not in self._writers:
            raise unavailable("The ledger can't take the voiding just now.")
        return await self._writers[game].void(order)

    async def _watch(self) -> None:
        async with pauses(self._store) as pause:
            while True:
                await self._survey()
                await pause(_RETRY_SECONDS if self._trouble else _SURVEY_SECONDS)

    async def _survey(self) -> None:
        """Find new games."""
        try:
            for game in await self._store.games():
                if game not in self._writers:
                    partitions = await self._store.partitions(game)
                    self._writers[game] = LedgerWriter(self._store, self._keys, partitions)
                    self._tasks.spawn(self._writers[game].run())
            self._trouble = ""
        except (StoreUnavailable, SetupError) as error:
            self._trouble = str(error)

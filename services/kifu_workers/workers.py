"""The workers' composition root: gives each part what it uses, starts them and stops them."""

import asyncio
import time
from collections.abc import Mapping

import structlog

from kifu._accounts import accounts_database
from kifu._accounts.heartbeats import Heartbeats
from kifu._accounts.opening import prepare_accounts
from kifu._errors import SetupError
from kifu._eventstore import EventStore
from kifu._games import installed_games
from kifu._keyring import KeyFile
from kifu._links.nudges import Nudges
from kifu._links.projection import Queries
from kifu._links.replicas import Replicas
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu._sql import DatabaseUnavailable
from kifu.v1.game_service_pb2 import Nudge
from kifu_workers import log_size, releasing
from kifu_workers.bots.playing import Bots
from kifu_workers.chores import repeat
from kifu_workers.clocks.heartbeat import Heartbeat
from kifu_workers.clocks.timekeeper import Timekeeper
from kifu_workers.matchmaking import matchmaker
from kifu_workers.roster import Roster
from kifu_workers.sharing import Sharing
from kifu_workers.webhooks.bodies import Bodies
from kifu_workers.webhooks.sending import RetryPolicy, Sender

_MEASURE_SECONDS = 15
_PRUNE_SECONDS = 600
_SILENCE_SECONDS = 5

log = structlog.get_logger()


class Workers:
    def __init__(
        self,
        settings: Settings,
        keys: KeyFile,
        event_store: EventStore,
        games: Mapping[str, Replicas],
        queries: Queries,
    ) -> None:
        self._ring = keys.ring
        self._games = games
        self._accounts = accounts = accounts_database(settings.accounts_url)
        self._tasks = Tasks()
        self._trouble = "The accounts have not been opened yet."
        self._beat_at = time.monotonic()
        installed = installed_games()
        self._rosters = rosters = [Roster(game) for game in games]
        self._bots = [
            Bots(
                r,
                games[r.game],
                installed.get(r.game),
                processes=settings.bot_processes,
                think_seconds=settings.bot_seconds,
            )
            for r in rosters
        ]
        self._keepers = [Timekeeper(roster, games[roster.game]) for roster in rosters]
        nudges, heartbeats = Nudges(games), Heartbeats(accounts, settings.outage_seconds)
        self._heartbeat = Heartbeat(self._keepers, heartbeats, nudges)
        self._matchmaker = matchmaker.Matchmaker(
            accounts,
            games,
            self._ring.id_key,
            request_seconds=settings.match_request_seconds,
            pairing_seconds=settings.pairing_seconds,
        )
        self._releaser = releasing.Releaser(rosters, games, accounts)
        retries = RetryPolicy(settings.webhook_attempts, settings.webhook_retry_seconds)
        self._sender = sender = Sender(
            accounts, Bodies(games), self._ring.id_key, settings.webhook_seconds, retries
        )
        nudges.listen(Nudge.TOPIC_RESENT, sender.wake)
        max_bytes = settings.nats_max_bytes if settings.nats_url else None
        self._log_size = log_size.LogSize(event_store, max_bytes, settings.log_folder)
        self._sharing = Sharing(
            settings.lease_holder, rosters, event_store, queries, accounts, sender.wake
        )

    async def start(self) -> None:
        """Bots need no accounts, so it starts even while those are down."""
        opened = await self._open_accounts()
        self._tasks.spawn(self._sharing.run())
        self._tasks.spawn(repeat(log_size.PAUSE_SECONDS, self._log_size.measure))
        if not opened:
            self._tasks.spawn(self._keep_opening_accounts())

    async def _open_accounts(self) -> bool:
        try:
            await asyncio.to_thread(prepare_accounts, self._accounts, self._ring)
        except DatabaseUnavailable as error:
            log.warning("database_unavailable", cause=str(error))
            return False
        self._sharing.accounts_opened.set()
        chores = [
            (0, self._beat),
            (0, self._releaser.release),
            (0, self._matchmaker.pair),
            (0, self._sender.dispatch),
            (_MEASURE_SECONDS, self._sender.measure),
            (_PRUNE_SECONDS, self._sender.prune),
            (_PRUNE_SECONDS, self._matchmaker.prune),
        ]
        for seconds, chore in chores:
            self._tasks.spawn(repeat(seconds, chore))
        return True

    async def _keep_opening_accounts(self) -> None:
        async for _ in attempts(first=0.2, longest=2):
            try:
                if await self._open_accounts():
                    return
            except SetupError as error:
                log.error("accounts_refused", cause=(trouble := str(error)))
                self._trouble = trouble
                return

    async def _beat(self) -> None:
        """Records a heartbeat, which is also the check that the accounts can be written."""
        try:
            await self._heartbeat.beat()
        except DatabaseUnavailable as error:
            if not self._trouble:
                log.warning("database_unavailable", cause=str(error))
            self._trouble = "The accounts can't be reached."
        else:
            self._trouble, self._beat_at = "", time.monotonic()
        await self._heartbeat.pause()

    def unready(self) -> str:
        """One game's service being down is that service's trouble, as long as another is up."""
        if not self._games:
            return "No game is set in KIFU_GAMES."
        unreached = [replicas.unready() for replicas in self._games.values()]
        silent = time.monotonic() - self._beat_at > _SILENCE_SECONDS
        trouble = self._trouble or ("The accounts do not answer." if silent else "")
        causes = [trouble, self._sharing.trouble, *(roster.unready() for roster in self._rosters)]
        return " ".join(filter(None, causes + (unreached if all(unreached) else [])))

    async def stop(self) -> None:
        await self._tasks.stop()
        await asyncio.gather(
            self._sharing.stop(),
            *(bots.stop() for bots in self._bots),
            *(keeper.stop() for keeper in self._keepers),
            self._heartbeat.stop(),
            self._matchmaker.stop(),
            self._sender.stop(),
        )
        self._accounts.close()

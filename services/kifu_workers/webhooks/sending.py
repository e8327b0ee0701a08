"""Sends the deliveries that are due. Each webhook has a courier, so none waits for another."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import aiohttp
import structlog
from prometheus_client import Counter, Gauge

from kifu._accounts import deliveries, webhooks
from kifu._accounts.deliveries import DELIVERED, FAILED, PENDING, Attempt, Claimed
from kifu._errors import Refusal
from kifu._runtime.retry import pause_before
from kifu._runtime.tasks import Tasks
from kifu._runtime.wakeup import Wakeup
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import now_ms
from kifu._units import DAY
from kifu_workers.webhooks.bodies import Bodies
from kifu_workers.webhooks.posting import Answer, open_session, post

# New deliveries wake it. These are for retries, and for what another copy has left.
_BUSY_POLL_SECONDS, _IDLE_POLL_SECONDS = 0.5, 10

_REQUESTS_AT_ONCE = 32
_LEASE_MS = 10_000
_LONGEST_PAUSE_SECONDS = 6 * 3600
_KEPT_SECONDS = {DELIVERED: 7 * DAY, FAILED: 30 * DAY}
_PRUNED_AT_ONCE = 1000
_RESULTS = {DELIVERED: "delivered", PENDING: "retry", FAILED: "failed"}

_ATTEMPTS = Counter("kifu_webhook_attempts", "Requests to webhooks' receivers.", ["result"])
_BACKLOG = Gauge("kifu_webhook_backlog", "Pending deliveries, of all copies of the workers.")

log = structlog.get_logger()


class RetryPolicy(NamedTuple):
    attempts: int
    first_pause_seconds: float

    def after(self, claimed: Claimed, answer: Answer) -> Attempt:
        """What becomes of a delivery that got this answer."""
        if not answer.error:
            return Attempt(claimed, DELIVERED)

        def after_pause(seconds: float) -> int:
            return now_ms() + int(max(seconds, answer.retry_after_seconds) * 1000)

        quiet_until_ms = after_pause(self.first_pause_seconds) if answer.overloaded else 0
        if answer.gone or (count := claimed.attempts + 1) >= self.attempts:
            return Attempt(claimed, FAILED, answer.error, None, answer.gone, quiet_until_ms)
        due_ms = after_pause(pause_before(count, self.first_pause_seconds, _LONGEST_PAUSE_SECONDS))
        return Attempt(claimed, PENDING, answer.error, due_ms, quiet_until_ms=quiet_until_ms)


class Sender:
    def __init__(
        self,
        accounts: Database,
        bodies: Bodies,
        id_key: bytes,
        request_seconds: float,
        retries: RetryPolicy,
    ) -> None:
        self._bodies = bodies
        self._retries = retries
        self._accounts = accounts
        self._id_key = id_key
        self._session = open_session(request_seconds)
        self._couriers: dict[str, _Courier] = {}
        self._news = Wakeup()
        self._tasks = Tasks()
        for result in _RESULTS.values():
            _ATTEMPTS.labels(result)

    def wake(self, *_: object) -> None:
        self._news.wake()

    async def dispatch(self) -> None:
        """One round, and then the wait for the next."""
        due, pending = await self._accounts.read(
            lambda db: (deliveries.webhooks_with_work(db), deliveries.any_pending(db))
        )
        for webhook_id in due:
            if courier := self._couriers.get(webhook_id):
                courier.news.wake()
                continue
            key = webhooks.signing_key(self._id_key, webhook_id)
            courier = _Courier(
                webhook_id, key, self._retries, self._accounts, self._session, self._bodies
            )
            self._couriers[webhook_id] = courier
            self._tasks.spawn(self._run(courier))
        await self._news.wait(_BUSY_POLL_SECONDS if pending else _IDLE_POLL_SECONDS)

    async def _run(self, courier: "_Courier") -> None:
        try:
            await courier.run()
        finally:
            del self._couriers[courier.webhook_id]

    async def measure(self) -> None:
        _BACKLOG.set(await self._accounts.read(deliveries.backlog))

    async def prune(self) -> None:
        for state, seconds in _KEPT_SECONDS.items():
            before_ms = now_ms() - seconds * 1000
            some = partial(deliveries.prune, state=state, before_ms=before_ms, most=_PRUNED_AT_ONCE)
            while True:
                if await self._accounts.write(some) < _PRUNED_AT_ONCE:
                    break
                await asyncio.sleep(0.05)

    async def stop(self) -> None:
        couriers = list(self._couriers.values())
        await self._tasks.stop()
        with suppress(DatabaseUnavailable, TimeoutError):
            async with asyncio.timeout(2):
                for courier in couriers:
                    await courier.hand_back()
        await self._session.close()


class _Courier:
    """Works for one webhook until nothing is due. Each of its rounds is one transaction."""

    def __init__(
        self,
        webhook_id: str,
        key: bytes,
        retries: RetryPolicy,
        accounts: Database,
        session: aiohttp.ClientSession,
        bodies: Bodies,
    ) -> None:
        self._bodies = bodies
        self.webhook_id = webhook_id
        self.news = Wakeup()
        self._key = key
        self._retries = retries
        self._accounts = accounts
        self._session = session
        self._holder = secrets.token_hex(8)
        self._held: set[int] = set()
        self._made: list[Attempt] = []
        self._requests = Tasks()

    async def run(self) -> None:
        try:
            while True:
                began = time.monotonic()
                # What was sent is remembered through an outage, so that it is not sent again.
                with suppress(DatabaseUnavailable):
                    if not await self._round():
                        return
                await self.news.wait(_LEASE_MS / 5000)
                # A short wait lets many answers share one transaction.
                await asyncio.sleep(began + 0.01 - time.monotonic())
        finally:
            await self._requests.stop()

    async def _round(self) -> bool:
        """Whether there is more to do."""
        made = list(self._made)
        held = self._held - {one.claimed.number for one in made}
        room = _REQUESTS_AT_ONCE - len(held)
        found = await self._exchange(made, held, _LEASE_MS, room)
        if found is None:
            return False
        url, claimed = found
        self._held, self._made = set(held), self._made[len(made) :]
        for one in claimed:
            if one.number not in held:
                self._held.add(one.number)
                self._requests.spawn(self._attempt(url, one))
        return bool(self._held)

    async def _exchange(
        self, made: Sequence[Attempt], held: set[int], lease_ms: int, room: int
    ) -> tuple[str, list[Claimed]] | None:
        return await self._accounts.write(
            lambda db: deliveries.exchange(
                db,
                self.webhook_id,
                self._holder,
                made=made,
                held=held,
                lease_ms=lease_ms,
                room=room,
            )
        )

    async def _attempt(self, url: str, claimed: Claimed) -> None:
        try:
            body = await self._bodies.of(claimed.notice)
            answer = await post(self._session, url, self._key, claimed.notice.id, body)
        except Refusal as refusal:
            answer = Answer(refusal.message)
        if (attempt := self._retries.after(claimed, answer)).state == FAILED:
            log.warning(
                "delivery_failed",
                webhook_id=self.webhook_id,
                notice_id=claimed.notice.id,
                cause=answer.error,
            )
        _ATTEMPTS.labels(_RESULTS[attempt.state]).inc()
        self._made.append(attempt)
        self.news.wake()

    async def hand_back(self) -> None:
        """Ends its leases, so that another copy need not wait for them."""
        await self._exchange(self._made, self._held, 0, 0)

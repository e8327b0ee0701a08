"""Each caller's share of CPU time. Every gateway counts for itself."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from kifu._errors import too_many
from kifu._runtime.effort import Bill, current_bill, metered
from kifu._runtime.fair_queue import FairQueue
from kifu._runtime.shielding import shielded
from kifu._runtime.tasks import Tasks
from kifu_gateway.identity import Identity
from kifu_gateway.limits import Rate

T = TypeVar("T")
Work = Coroutine[Any, Any, T]

# The rate of requests pays for this much of each.
_FREE_SECONDS = 0.002
_SAVED_SECONDS = 20
_KEY_FACTOR = 10
# A cost is known only afterwards, so these bound how far a burst can overdraw.
_READS_AT_ONCE = 4
_PATIENCE_SECONDS = 10
# A read's place stays empty for this many times its cost. So even a player's burst of small reads,
# which the rate allows, takes only a third of the loop.
_REST_FACTOR, _LONGEST_REST_SECONDS = 11, 0.25
_ANY_NUMBER = 2**32


class Account:
    """One caller's share, for reads or for commands."""

    __slots__ = ("_milliseconds", "_name", "payer")

    def __init__(self, milliseconds: Rate, caller: str, name: str) -> None:
        self._milliseconds = milliseconds
        self._name = name
        # Python keys its hash anew in each process, so a spectator's address stays here.
        self.payer = hash(caller) or 1

    @property
    def overdrawn_seconds(self) -> float:
        return self._milliseconds.seconds_early(self._name)

    def check(self) -> None:
        """Raises `Refusal` while it is overdrawn."""
        self._milliseconds.check(self._name)

    def charge(self, seconds: float) -> None:
        self._milliseconds.charge(self._name, 1000 * seconds)

    async def pay_for(self, work: Awaitable[T]) -> T:
        return await metered(_Bill(self), work)


class _Bill(Bill):
    """Charges as the costs come in, so that leaving early saves nothing."""

    __slots__ = ("_account",)

    def __init__(self, account: Account) -> None:
        super().__init__(account.payer)
        self._account = account

    def add(self, seconds: float) -> None:
        self.seconds += seconds
        if self.seconds > _FREE_SECONDS:
            self._account.charge(min(seconds, self.seconds - _FREE_SECONDS))


class Shares:
    """Reads and commands have a share each, so that no reading costs a player a move."""

    def __init__(self, cores: float, tasks: Tasks) -> None:
        """`cores` is a player's share. With 0, nothing is counted."""
        self._tasks = tasks
        self._counts = bool(cores)
        self._people, self._keys = _kind(cores, 1), _kind(cores, _KEY_FACTOR)

    def account(self, who: Identity, *, commands: bool = False) -> Account | None:
        if not self._counts:
            return None
        rate, _ = self._keys if who.scopes else self._people
        return Account(rate, who.id, f"{who.id} commands" if commands else who.id)

    def pay_for(self, who: Identity, work: Work[T], *, commands: bool = False) -> Work[T]:
        account = self.account(who, commands=commands)
        return account.pay_for(work) if account else work

    async def in_turn(
        self, who: Identity, read: Callable[[], Awaitable[T]], *, commands: bool = False
    ) -> T:
        """Reads once few of the caller's other reads are running, unless those used the share."""
        account = self.account(who, commands=commands)
        if account is None or (bill := current_bill()) is None:
            return await read()
        _, queue = self._keys if who.scopes else self._people

        async def take_turn() -> T:
            async with AsyncExitStack() as place:
                try:
                    turn = queue.turn((who.id, commands), patience=_PATIENCE_SECONDS)
                    await place.enter_async_context(turn)
                except TimeoutError:
                    message = "Your earlier requests are still running. Try again in 1 s."
                    raise too_many("rate_limited", message, 1) from None
                account.check()
                try:
                    return await metered(bill, read())
                finally:
                    self._tasks.spawn(_rest(place.pop_all(), bill))

        return await shielded(take_turn())

    def forget_idle(self) -> None:
        for rate, _ in (self._people, self._keys):
            rate.forget_idle()


async def _rest(place: AsyncExitStack, bill: Bill) -> None:
    async with place:
        await asyncio.sleep(_FREE_SECONDS)  # By then the answer's encoding is on the bill too.
        await asyncio.sleep(min(_REST_FACTOR * bill.seconds, _LONGEST_REST_SECONDS))


def _kind(cores: float, factor: int) -> tuple[Rate, FairQueue]:
    per_second = 1000 * cores * factor
    rate = Rate(per_second, int(per_second * _SAVED_SECONDS) + 1, "costly requests")
    return rate, FairQueue(_ANY_NUMBER, _READS_AT_ONCE * factor)

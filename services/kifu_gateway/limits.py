"""How often, and how much at once, each caller may ask. Every gateway counts for itself."""

import math
import time
from dataclasses import dataclass

from kifu._errors import too_many
from kifu_gateway.identity import Identity


class Rate:
    """A token bucket for each caller, kept as the time at which it will be full again."""

    def __init__(self, per_second: float, burst: int, what: str) -> None:
        self._interval = 1 / per_second if per_second else 0
        self._tolerance = self._interval * (burst - 1) + 1e-6
        self._what = what
        self._full_at: dict[str, float] = {}

    def seconds_early(self, caller: str) -> float:
        """How long the caller must wait for a token."""
        if (full_at := self._full_at.get(caller)) is None:
            return 0
        return max(0, full_at - time.monotonic() - self._tolerance)

    def check(self, caller: str) -> None:
        if seconds := math.ceil(self.seconds_early(caller)):
            message = f"Too many {self._what}. Try again in {seconds} s."
            raise too_many("rate_limited", message, seconds)

    def spend(self, caller: str) -> None:
        if self._interval:
            self.check(caller)
            self.charge(caller, 1)

    def charge(self, caller: str, tokens: float) -> None:
        """For work that was admitted. The bucket may go into debt."""
        if self._interval:
            now = time.monotonic()
            full_at = max(self._full_at.get(caller, now), now)
            self._full_at[caller] = full_at + tokens * self._interval

    def forget_idle(self) -> None:
        now = time.monotonic()
        self._full_at = {caller: at for caller, at in self._full_at.items() if at > now}


class Quota:
    """How many of a thing each caller holds. Server keys are not counted."""

    def __init__(self, most: float, things: str) -> None:
        self._most = most
        self._things = things
        self._held: dict[str, int] = {}

    def take(self, who: Identity) -> None:
        held = self._held.get(who.id, 0)
        if held >= self._most and not who.scopes:
            message = f"You have {held} {self._things}, which is the limit. End one first."
            raise too_many(f"too_many_{self._things}", message)
        self._held[who.id] = held + 1

    def give_back(self, who: Identity) -> None:
        if held := self._held.pop(who.id) - 1:
            self._held[who.id] = held


@dataclass(frozen=True, slots=True)
class Limits:
    people: Rate
    server_keys: Rate
    guests: Rate
    bytes_parsed: Rate
    sockets: Quota

    def spend(self, who: Identity) -> None:
        (self.server_keys if who.scopes else self.people).spend(who.id)

    def forget_idle(self) -> None:
        for rate in (self.people, self.server_keys, self.guests, self.bytes_parsed):
            rate.forget_idle()

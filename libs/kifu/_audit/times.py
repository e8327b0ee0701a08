"""Holds entries' times against their order in the log, and against recorded outages."""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from kifu._audit.discrepancies import Discrepancies
from kifu._domain.entry import BrokenHistory, turns_of
from kifu._time import timestamp
from kifu._units import DAY
from kifu.v1.entry_pb2 import EntryBody

TOLERANCE_MS = 60_000
"""Replicas' clocks differ a little, and an entry is dated before its append, which may be slow."""

_NEIGHBOURS = 4096
_LEAST_LOST_MS = 1000
# The first release forgot an outage this long after it, once there was another.
_FORGOTTEN_MS = 90 * DAY * 1000

Span = tuple[int, int]
"""The earlier and the later time."""


def moment(time_ms: int) -> str:
    return timestamp(time_ms).ToJsonString()


@dataclass(frozen=True)
class Downtime:
    """What the accounts have recorded of one game's outages, and of the clock being set back."""

    outages: Sequence[Span] = ()
    steps: Sequence[Span] = ()
    heartbeat_ms: int = 0

    @cached_property
    def _recorded(self) -> frozenset[Span]:
        return frozenset(self.outages)

    @cached_property
    def _owed(self) -> list[Span]:
        """In order. One whose times came round again after a step is owed to nobody."""
        return sorted(
            (start, end)
            for start, end in self.outages
            if not any(end > low and start < high for low, high in self.steps)
        )

    def explains(self, time_ms: int, behind_ms: int) -> bool:
        """Whether an entry with this time can lie that far behind one stored before it."""
        return any(
            low - TOLERANCE_MS <= time_ms <= high + TOLERANCE_MS
            and behind_ms <= high - low + TOLERANCE_MS
            for low, high in (*self.steps, *self.outages)
        )

    def check(self, bodies: Sequence[EntryBody]) -> None:
        """Raises `BrokenHistory` where a match was credited with other outages than there were."""
        for before, body in pairwise(bodies):
            command = body.command
            if command.HasField("extend_clock"):
                span = command.extend_clock.outage_start_ms, command.extend_clock.outage_end_ms
                if span not in self._recorded and not self._forgotten(span, bodies[0]):
                    why = "it gives back time for an outage that the deployment did not record"
                    raise BrokenHistory(body.version, why)
            elif command.HasField("time_out"):
                for turn in turns_of(before):
                    if turn.seat == command.time_out.seat:
                        self._check_turn(body, turn.running_since_ms, turn.deadline_ms)

    def _forgotten(self, span: Span, first: EntryBody) -> bool:
        last_ms = max((end for _, end in self.outages), default=0)
        return first.header.lifecycle_version == 1 and span[1] < last_ms - _FORGOTTEN_MS

    def _check_turn(self, body: EntryBody, since_ms: int, deadline_ms: int) -> None:
        first = bisect_right(self._owed, since_ms + _LEAST_LOST_MS, key=lambda span: span[1])
        for start, end in self._owed[first : first + 1]:
            if max(start, since_ms) + _LEAST_LOST_MS < deadline_ms and end <= body.time_ms:
                why = (
                    f"it times out seat {body.seat}, which was not given back the outage"
                    f" from {moment(start)} to {moment(end)}"
                )
                raise BrokenHistory(body.version, why)


class _Stamp(NamedTuple):
    time_ms: int
    match_id: str
    version: int


class Timeline:
    """Is given a log's entries in order, and names the matches whose times are out of place.

    Where time goes back, either the entries before are dated too late or those after too early.
    The side with fewer matches is named, with a neighbour from the other.
    """

    def __init__(self, downtime: Downtime, now_ms: int, found: Discrepancies) -> None:
        self._downtime = downtime
        self._now_ms = max(now_ms, downtime.heartbeat_ms, *(high for _, high in downtime.steps))
        self._found = found
        self._named: set[str] = set()
        self._recent: deque[_Stamp] = deque(maxlen=_NEIGHBOURS)
        self._latest_ms = 0
        # The two sides of a jump back that is not settled yet, with one entry for each match.
        self._ahead: dict[str, _Stamp] = {}
        self._behind: dict[str, _Stamp] = {}
        self._ahead_from_ms = 0
        self._has_earlier = False

    def add(self, match_id: str, version: int, time_ms: int) -> None:
        stamp = _Stamp(time_ms, match_id, version)
        if time_ms > self._now_ms + TOLERANCE_MS:
            self._name(stamp, "is in the future")
            return
        if self._behind and time_ms >= self._ahead_from_ms - TOLERANCE_MS:
            self.settle()
        if match_id in self._named:
            return
        if (behind_ms := self._latest_ms - time_ms) <= TOLERANCE_MS:
            self._accept(stamp)
        elif not self._behind and self._downtime.explains(time_ms, behind_ms):
            self._recent.clear()
            self._latest_ms = 0
            self._accept(stamp)
        else:
            self._doubt(stamp)

    def _accept(self, stamp: _Stamp) -> None:
        self._recent.append(stamp)
        self._latest_ms = max(self._latest_ms, stamp.time_ms)

    def _doubt(self, stamp: _Stamp) -> None:
        if not self._behind:
            ahead = [one for one in self._recent if one.time_ms > stamp.time_ms + TOLERANCE_MS]
            self._ahead = {one.match_id: one for one in reversed(ahead)}
            self._ahead_from_ms = min((one.time_ms for one in ahead), default=self._latest_ms)
            self._has_earlier = len(ahead) < len(self._recent)
        self._behind.setdefault(stamp.match_id, stamp)
        if len(self._behind) > len(self._ahead):
            self.settle()

    def settle(self) -> None:
        """Name one side of the last jump. Call it after the last entry."""
        ahead, behind = list(self._ahead.values()), list(self._behind.values())
        self._ahead, self._behind = {}, {}
        if not behind:
            return
        # With as many matches on each side, those that go on from earlier entries are believed.
        if ahead and len(behind) + self._has_earlier <= len(ahead):
            for stamp in behind:
                self._name(stamp, f"was stored after {_described(ahead[0])}")
            return
        for stamp in ahead:
            self._name(stamp, f"was stored before {_described(behind[0])}")
        believed = [one for one in self._recent if one.match_id not in self._named]
        self._recent.clear()
        self._latest_ms = 0
        for stamp in believed + behind:
            self._accept(stamp)

    def _name(self, stamp: _Stamp, why: str) -> None:
        if stamp.match_id not in self._named:
            self._named.add(stamp.match_id)
            self._found.add("time", f"{_described(stamp)}, {why}", stamp.match_id)


def _described(stamp: _Stamp) -> str:
    return f"version {stamp.version} of {stamp.match_id}, dated {moment(stamp.time_ms)}"

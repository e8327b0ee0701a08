"""When to look at each match next."""

import heapq
from collections.abc import Iterator


class Alarms:
    """An alarm is only ever moved earlier, so a move, which puts a deadline off, costs nothing."""

    def __init__(self) -> None:
        self._times: dict[str, int] = {}
        self._heap: list[tuple[int, str]] = []

    def set(self, match_id: str, time_ms: int) -> None:
        if time_ms < self._times.get(match_id, time_ms + 1):
            self._times[match_id] = time_ms
            heapq.heappush(self._heap, (time_ms, match_id))
            self._compact()

    def remove(self, match_id: str) -> None:
        self._times.pop(match_id, None)
        self._compact()

    def _compact(self) -> None:
        # An ended match would otherwise stay in the heap until the day that it might have expired.
        if len(self._heap) > 2 * len(self._times) + 64:
            self._heap = [(time_ms, match_id) for match_id, time_ms in self._times.items()]
            heapq.heapify(self._heap)

    def rings_by(self, time_ms: int) -> bool:
        """It may say so of an alarm that has been removed."""
        return bool(self._heap) and self._heap[0][0] <= time_ms

    def ringing(self, time_ms: int) -> Iterator[str]:
        """Each is removed as it is given."""
        while self._heap and self._heap[0][0] <= time_ms:
            rings_ms, match_id = heapq.heappop(self._heap)
            if self._times.get(match_id) == rings_ms:
                del self._times[match_id]
                yield match_id

"""Who plays whom."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kifu._accounts.match_requests import Request, Terms

# The gap in skill that a request accepts, in the ratings' mu. A newcomer's mu is 25.
_FIRST_REACH = 2.0
_REACH_A_SECOND = 0.5


def reach(waited_ms: int) -> float:
    return _FIRST_REACH + _REACH_A_SECOND * max(0, waited_ms) / 1000


def pairings(waiting: Iterable[Request], time_ms: int) -> Iterator[list[Request]]:
    """Whoever has waited longest chooses first, and takes the nearest who are within reach."""
    pools: defaultdict[Terms, list[Request]] = defaultdict(list)
    for request in waiting:
        pools[request.terms].append(request)
    for pool in pools.values():
        free = sorted(pool, key=_by_skill)
        for request in sorted(pool, key=lambda one: one.created_ms):
            place = bisect_left(free, _by_skill(request), key=_by_skill)
            if free[place : place + 1] != [request]:
                continue
            if places := _pairing_around(free, place, reach(time_ms - request.created_ms)):
                yield [free.pop(one) for one in sorted(places, reverse=True)]


def one_of_each_full_pool(waiting: Iterable[Request]) -> list[Request]:
    """From the pools that have players enough, and so will pair once their reach has widened."""
    pools: defaultdict[Terms, dict[str, Request]] = defaultdict(dict)
    for request in waiting:
        pools[request.terms][request.player_id] = request
    return [pool.popitem()[1] for terms, pool in pools.items() if len(pool) >= terms.seat_count]


def _by_skill(request: Request) -> tuple[float, int, str]:
    return request.skill, request.created_ms, request.request_id


def _pairing_around(free: list[Request], place: int, most: float) -> list[int]:
    """Places in `free`, each of another player; none if too few are within `most`."""
    first = free[place]
    seated, below, above = {first.player_id: place}, place - 1, place + 1
    while len(seated) < first.seat_count:
        sides = [one for one in (below, above) if 0 <= one < len(free)]
        near = [(abs(free[one].skill - first.skill), free[one].created_ms, one) for one in sides]
        if not near or min(near)[0] > most:
            return []
        nearest = min(near)[2]
        seated.setdefault(free[nearest].player_id, nearest)
        below, above = (below - 1, above) if nearest == below else (below, above + 1)
    return list(seated.values())

"""Which partition of its game's log a match is in, and which copy of a service serves it."""

import hashlib
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from kifu._ids import split_match_id

MOST_PARTITIONS = 32


class Partition(NamedTuple):
    """One of the sequences that make up a game's log. A ledger has one: `Partition(game)`."""

    game: str
    number: int = 0
    """From 0."""
    of: int = 1
    """How many the game has."""

    def __str__(self) -> str:
        return self.game if self.of == 1 else f"{self.game}/{self.number}"


def partitions_of(game: str, count: int) -> list[Partition]:
    return [Partition(game, number, count) for number in range(count)]


@lru_cache(maxsize=4096)
def partition_of(match_id: str, count: int) -> Partition:
    """An id's digits are a hash already. Stored data rests on this rule, so it never changes."""
    game, digits = split_match_id(match_id)
    return Partition(game, int(digits, 16) % count, count)


def weight(copy: str, key: str) -> bytes:
    """Rendezvous hashing: a key goes to the copy with the greatest weight for it."""
    return hashlib.blake2b(f"{copy} {key}".encode(), digest_size=8).digest()


def share_out(keys: Collection[str], copies: Collection[str]) -> dict[str, str]:
    """Each key's copy, by rendezvous hashing with even loads. All who ask get the same answer."""
    if not copies:
        return {}
    least, spare = divmod(len(keys), len(copies))
    loads = dict.fromkeys(copies, 0)
    shares: dict[str, str] = {}
    for _, key, copy in sorted(((weight(c, k), k, c) for k in keys for c in copies), reverse=True):
        if key not in shares and loads[copy] < least + bool(spare):
            shares[key] = copy
            loads[copy] += 1
            spare -= loads[copy] > least
    return shares

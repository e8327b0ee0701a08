"""Holds a ledger against checkpoints of it that were kept elsewhere."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from kifu._audit.discrepancies import Discrepancies
from kifu._ledger.checkpoints import Checkpoint


class Sighting(NamedTuple):
    """A checkpoint whose signature holds."""

    source: str
    """The file that has it."""
    checkpoint: Checkpoint


def sightings_of(game: str, sightings: Sequence[Sighting]) -> list[Sighting]:
    return [one for one in sightings if one.checkpoint.game == game]


def check_sightings(
    sightings: Sequence[Sighting],
    head: Checkpoint | None,
    roots: Mapping[int, bytes],
    found: Discrepancies,
) -> None:
    """All are of one game. `roots` has the ledger's root at each of their sizes that it reaches."""
    size = head.size if head else 0
    for source, (origin, seen, root) in sightings:
        if head and origin != head.origin:
            why = f"{source} has a checkpoint of {origin}, but this ledger is {head.origin}"
            found.add("fork", why)
        elif seen > size:
            why = f"{source} has a signed checkpoint of {origin} at {seen:,} leaves"
            found.add("rollback", f"{why}, but the ledger has {size:,}")
        elif seen and roots[seen] != root:
            found.add(
                "fork",
                f"{source} has a signed checkpoint of {origin} at {seen:,} leaves, with the root"
                f" {root.hex()}, but the ledger's first {seen:,} give {roots[seen].hex()}",
            )
    for one, other in combinations(sightings, 2):
        if one.checkpoint[:2] == other.checkpoint[:2] and one.checkpoint != other.checkpoint:
            origin, seen, _ = one.checkpoint
            found.add(
                "fork",
                f"{one.source} and {other.source} were shown two ledgers: each has a signed"
                f" checkpoint of {origin} at {seen:,} leaves, and the roots differ",
            )

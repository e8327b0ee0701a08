"""A folder's MANIFEST: each ledger's signed checkpoint and all its leaves, as JSON Lines.

docs/audit/format.md specifies it.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from kifu._audit.files import Unreadable, base64_member, member
from kifu._audit.receipts import time_member
from kifu._audit.times import moment
from kifu._audit.witnesses import Sighting, sightings_of
from kifu._ledger.checkpoints import BadCheckpoint, Checkpoint, verify
from kifu._ledger.leaves import CREATED, ENDED, BadLeaf, decode_leaf, kind_of
from kifu._ledger.tree import Frontier
from kifu.v1.ledger_pb2 import LedgerLeaf

MANIFEST = "MANIFEST"

_FORMAT = 1
_LONGEST_VALUE = 1024 * 1024
# Objects may also stand in a list, as `jq --slurp` leaves them. The checkpoints vouch for them.
_BETWEEN = re.compile(r"[\s\[\],]*")


class LedgerCopy(NamedTuple):
    """A ledger as a server or a store gives it. Nothing in it has been checked."""

    game: str
    note: str
    keys: Sequence[str]
    leaves: Iterable[bytes]
    """Up to the note's size."""


@dataclass
class ListedLedger:
    checkpoint: Checkpoint
    note: str
    roots: dict[int, bytes]
    """At the sizes of the sightings that were given."""


@dataclass
class Manifest:
    exported_ms: int
    """By the exporter's clock. It is not signed."""
    ledgers: dict[str, ListedLedger] = field(default_factory=dict)
    running: set[str] = field(default_factory=set)
    """Matches that have a creation and no ending."""
    endings: dict[str, bytes] = field(default_factory=dict)
    """Each ended match's leaf."""
    voidings: dict[str, LedgerLeaf] = field(default_factory=dict)
    latest_ms: dict[str, int] = field(default_factory=dict)
    """For each game, the time up to which its sequencer is seen to have read the log."""


def write_manifest(file: TextIO, ledgers: Sequence[LedgerCopy], time_ms: int) -> None:
    """Raises `BadLeaf`. Read it back to learn whether the leaves give their checkpoints."""

    def write(**fields: object) -> None:
        file.write(json.dumps(fields, separators=(",", ":")) + "\n")

    write(manifestFormat=_FORMAT, exportedAt=moment(time_ms), games=[one.game for one in ledgers])
    for game, note, keys, leaves in ledgers:
        write(game=game, note=note, keys=list(keys))
        for index, data in enumerate(leaves):
            leaf, encoded = decode_leaf(data), b64encode(data).decode()
            write(index=index, kind=kind_of(leaf), matchId=leaf.match_id, data=encoded)


def read_manifest(path: Path, sightings: Sequence[Sighting] = ()) -> Manifest:
    """Raises `Unreadable` unless each ledger's leaves give the checkpoint that its keys signed."""
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        with path.open(encoding=encoding) as file:
            return _read(_objects(file), sightings)
    except OSError as error:
        raise Unreadable(f"it can't be read: {error.strerror}") from None
    except UnicodeError:
        raise Unreadable("it is not text in UTF-8, or is cut short") from None


def _read(objects: Iterator[dict[str, Any]], sightings: Sequence[Sighting]) -> Manifest:
    if (heading := next(objects, None)) is None:
        raise Unreadable("it is empty")
    if (found := member(heading, "manifestFormat", int)) != _FORMAT:
        raise Unreadable(f"it has format {found}, and this Kifu reads format {_FORMAT}")
    manifest = Manifest(time_member(heading, "exportedAt"))
    for game in member(heading, "games", list):
        if (fields := next(objects, None)) is None:
            raise Unreadable(f"it is cut short before the ledger of {game}")
        checkpoint = _checkpoint(fields, game)
        roots = {one.checkpoint.size: b"" for one in sightings_of(game, sightings)}
        tree = Frontier()
        while tree.size < checkpoint.size:
            tree.append(_add_leaf(manifest, next(objects, None), tree.size, checkpoint))
            if tree.size in roots:
                roots[tree.size] = tree.root
        if tree.root != checkpoint.root:
            raise Unreadable(f"the leaves of {game} do not give its checkpoint: one was changed")
        manifest.ledgers[game] = ListedLedger(checkpoint, fields["note"], roots)
    if next(objects, None) is not None:
        raise Unreadable("it goes on after the last leaf that its checkpoints cover")
    return manifest


def _checkpoint(fields: dict[str, Any], game: object) -> Checkpoint:
    if fields.get("game") != game:
        raise Unreadable(f"the checkpoint of {game} is not where it should be")
    try:
        keys = [str(key) for key in member(fields, "keys", list)]
        checkpoint = verify(member(fields, "note", str), keys)
    except (BadCheckpoint, Unreadable) as error:
        raise Unreadable(f"the checkpoint of {game} is damaged, as {error}") from None
    if checkpoint.game != game:
        raise Unreadable(f"the checkpoint of {game} is that of {checkpoint.origin}")
    return checkpoint


def _add_leaf(
    manifest: Manifest, fields: dict[str, Any] | None, index: int, checkpoint: Checkpoint
) -> bytes:
    place = f"leaf {index} of {checkpoint.game}"
    if fields is None:
        raise Unreadable(f"it is cut short before {place}, of {checkpoint.size:,}")
    if fields.get("index") != index:
        raise Unreadable(f"{place} has been taken out or moved")
    try:
        leaf = decode_leaf(data := base64_member(fields, "data"))
    except (BadLeaf, Unreadable) as error:
        raise Unreadable(f"{place} is damaged, as {error}") from None
    kind, match_id = kind_of(leaf), leaf.match_id
    if (fields.get("kind"), fields.get("matchId")) != (kind, match_id):
        raise Unreadable(f"{place} has another kind or matchId than its data gives")
    if kind in (CREATED, ENDED):
        game = checkpoint.game
        manifest.latest_ms[game] = max(manifest.latest_ms.get(game, 0), leaf.time_ms)
    if kind == CREATED and match_id not in manifest.running and match_id not in manifest.endings:
        manifest.running.add(match_id)
    elif kind == ENDED and match_id not in manifest.endings:
        manifest.running.discard(match_id)  # A damaged first entry has no leaf.
        manifest.endings[match_id] = data
    elif kind not in (CREATED, ENDED) and match_id in manifest.endings:
        manifest.voidings[match_id] = leaf
    else:
        raise Unreadable(f"{place} says that {match_id} was {kind}, twice or out of turn")
    return data


def _objects(file: TextIO) -> Iterator[dict[str, Any]]:
    """JSON objects that follow one another, however they are indented, read a piece at a time."""
    decoder, text, place, lines = json.JSONDecoder(), "", 0, 0
    while True:
        if len(text) - place < _LONGEST_VALUE and (more := file.read(2 * _LONGEST_VALUE)):
            lines += text.count("\n", 0, place)
            text, place = text[place:] + more, 0
        if (place := _BETWEEN.match(text, place).end()) == len(text):  # type: ignore[union-attr]
            if not (more := file.read(_LONGEST_VALUE)):
                return
            text += more
            continue
        try:
            value, end = decoder.raw_decode(text, place)
        except (ValueError, RecursionError):
            value, end = None, place
        if not isinstance(value, dict):
            line = lines + text.count("\n", 0, place) + 1
            raise Unreadable(f"line {line:,} is not a JSON object, or is cut short")
        place = end
        yield value

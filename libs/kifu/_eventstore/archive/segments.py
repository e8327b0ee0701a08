"""The format of a segment: a run of one partition's positions, which never changes.

    "KIFUSEG1" | the size of the index's frame, in 4 bytes, big-endian | the index | the blocks

The index and each block are a frame: the SHA-256 of the segment's name and the payload, then the
payload, which is MessagePack, compressed by zlib. So any frame can be checked by itself, and one
that was copied from another segment fails. A block is a list of [match id, position, entry], sorted
by match. All that a segment has of a match is in one block.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

import msgspec

from kifu._domain.entry import is_signed
from kifu._eventstore.archive.errors import SegmentLost
from kifu._eventstore.contract import LogEntry
from kifu._units import KIB

T = TypeVar("T")

_MAGIC = b"KIFUSEG1"
HEAD_BYTES = len(_MAGIC) + 4
_DIGEST_BYTES = 32
_BLOCK_BYTES = 64 * KIB


class Indexed(NamedTuple):
    """What a segment has of one match."""

    match_id: str
    block: int
    entries: int
    last: int
    """The position of the last of them."""
    ended: bool


class Index(NamedTuple):
    first: int
    last: int
    block_sizes: list[int]
    matches: list[Indexed]


class Outline(NamedTuple):
    """All that the catalogue keeps of a segment."""

    contents: Index
    offsets: list[int]
    """Where each block begins, and last of all the segment's size."""
    digest: str
    """Of the index."""


_INDEX = msgspec.msgpack.Decoder(Index)
_BLOCK = msgspec.msgpack.Decoder(list[LogEntry])


def encode(name: str, entries: Sequence[LogEntry]) -> bytes:
    """`entries` are consecutive, and at least one."""
    blocks: list[bytes] = []
    matches = []
    for runs in _in_blocks(entries):
        for run in runs:
            match_id, position, data = run[-1]
            matches.append(Indexed(match_id, len(blocks), len(run), position, is_signed(data)))
        blocks.append(_frame(name, [entry for run in runs for entry in run]))
    sizes = [len(block) for block in blocks]
    index = _frame(name, Index(entries[0].position, entries[-1].position, sizes, matches))
    return b"".join([_MAGIC, len(index).to_bytes(4), index, *blocks])


def _in_blocks(entries: Sequence[LogEntry]) -> Iterator[list[list[LogEntry]]]:
    by_match = defaultdict(list)
    for entry in entries:
        by_match[entry.match_id].append(entry)
    runs, room = [], _BLOCK_BYTES
    for run in by_match.values():
        runs.append(run)
        if (room := room - sum(len(entry.data) for entry in run)) <= 0:
            yield runs
            runs, room = [], _BLOCK_BYTES
    if runs:
        yield runs


def outline_size(name: str, head: bytes) -> int:
    """How much of a segment's start `decode_outline` needs, told from its first `HEAD_BYTES`."""
    if not head.startswith(_MAGIC) or len(head) < HEAD_BYTES:
        raise SegmentLost(name, "is damaged, or was made by a later Kifu")
    return HEAD_BYTES + int.from_bytes(head[len(_MAGIC) : HEAD_BYTES])


def decode_outline(name: str, start: bytes) -> Outline:
    offsets = [outline_size(name, start)]
    frame = start[HEAD_BYTES : offsets[0]]
    index = _unframe(name, frame, _INDEX)
    for size in index.block_sizes:
        offsets.append(offsets[-1] + size)
    return Outline(index, offsets, frame[:_DIGEST_BYTES].hex())


def decode_block(name: str, frame: bytes) -> list[LogEntry]:
    return _unframe(name, frame, _BLOCK)


def decode(name: str, segment: bytes) -> list[LogEntry]:
    """Every entry, in order of position."""
    index, offsets, _ = decode_outline(name, segment)
    entries = []
    for start, end in pairwise(offsets):
        entries += decode_block(name, segment[start:end])
    if (len(segment), len(entries)) != (offsets[-1], index.last - index.first + 1):
        raise SegmentLost(name, "is damaged")
    entries.sort(key=itemgetter(1))
    return entries


def _frame(name: str, value: object) -> bytes:
    payload = zlib.compress(msgspec.msgpack.encode(value))
    return _digest(name, payload) + payload


def _unframe(name: str, frame: bytes, decoder: "msgspec.msgpack.Decoder[T]") -> T:
    payload = frame[_DIGEST_BYTES:]
    if _digest(name, payload) != frame[:_DIGEST_BYTES]:
        raise SegmentLost(name, "is damaged")
    try:
        return decoder.decode(zlib.decompress(payload))
    except (zlib.error, msgspec.DecodeError):
        raise SegmentLost(name, "is damaged") from None


def _digest(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()

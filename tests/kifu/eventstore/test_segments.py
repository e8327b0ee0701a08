"""The format of a segment, and the folder that holds such files."""

import asyncio
import hashlib
import random
import zlib
from itertools import pairwise

import msgspec
import pytest

from kifu._errors import SetupError
from kifu._eventstore import ArchiveUnavailable, LogEntry
from kifu._eventstore.archive import segments
from kifu._eventstore.archive.errors import SegmentLost
from kifu._eventstore.archive.urls import open_objects
from tests.support.log_entries import match

NAME = "epoch/sample/000000000101.segment"


def entries(count, size):
    chance = random.Random(1)
    return [
        LogEntry(match(chance.randrange(40)), position, chance.randbytes(chance.randrange(size)))
        for position in range(101, 101 + count)
    ]


def test_a_match_is_read_from_one_small_block():
    written = entries(4000, 500)
    segment = segments.encode(NAME, written)
    assert segments.decode(NAME, segment) == written
    start = segment[: segments.outline_size(NAME, segment[: segments.HEAD_BYTES])]
    index, offsets, _ = segments.decode_outline(NAME, start)
    assert (index.first, index.last, len(index.matches)) == (101, 4100, 40)
    for match_id, block, count, last, _ in index.matches:
        frame = segment[offsets[block] : offsets[block + 1]]
        run = [one for one in segments.decode_block(NAME, frame) if one.match_id == match_id]
        assert run == [one for one in written if one.match_id == match_id]
        assert (len(run), run[-1].position) == (count, last)
        assert len(frame) < len(segment) / 8


def test_any_changed_byte_a_cut_and_another_name_are_all_noticed():
    segment = segments.encode(NAME, entries(8, 20))
    changed = [
        segment[:n] + bytes([segment[n] ^ 1]) + segment[n + 1 :] for n in range(len(segment))
    ]
    for wrong in [*changed, *(segment[:n] for n in range(len(segment))), segment + b"\0"]:
        with pytest.raises(SegmentLost, match=NAME):
            segments.decode(NAME, wrong)
    with pytest.raises(SegmentLost):
        segments.decode("other" + NAME, segment)


def test_the_described_format_is_enough_to_read_one():
    written = entries(600, 500)
    segment = segments.encode(NAME, written)

    def unframe(start, end):
        digest, payload = segment[start : start + 32], segment[start + 32 : end]
        assert hashlib.sha256(NAME.encode() + payload).digest() == digest
        return msgspec.msgpack.decode(zlib.decompress(payload))

    assert segment[:8] == b"KIFUSEG1"
    offsets = [12 + int.from_bytes(segment[8:12], "big")]
    for size in unframe(12, offsets[0])[2]:
        offsets.append(offsets[-1] + size)
    read = [tuple(entry) for span in pairwise(offsets) for entry in unframe(*span)]
    assert sorted(read, key=lambda entry: entry[1]) == written


async def test_a_folder_keeps_the_first_of_many_writers_and_shows_nobody_else(tmp_path):
    folder = open_objects((tmp_path / "new folder").as_uri(), 30)
    await asyncio.gather(*(folder.put_if_absent("a/b", bytes([n]) * 9000) for n in range(8)))
    first = await folder.get("a/b")
    await folder.put_if_absent("a/b", b"later")
    assert await folder.get("a/b") == first == first[:1] * 9000
    assert await folder.get("a/b", range(8990, 9999)) == first[:10]
    assert await folder.get("a/c") is None
    made = list(tmp_path.rglob("*"))
    assert [path.name for path in made if path.is_file()] == ["b"]
    assert not any(path.stat().st_mode & 0o77 for path in made)
    with pytest.raises(ArchiveUnavailable, match="a/b/c"):
        await folder.put_if_absent("a/b/c", b"")
    folder.close()


@pytest.mark.parametrize("url", ["gs://bucket/x", "s3:/bucket", "s3://", "s3://key:hush@bucket/x"])
def test_an_address_that_is_neither_is_refused_and_not_taken_for_a_folder(url):
    with pytest.raises(SetupError, match=r"^KIFU_ARCHIVE_URL must be a folder, or look like s3"):
        open_objects(url, 1)

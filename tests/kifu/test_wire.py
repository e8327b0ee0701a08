import doctest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kifu import _wire
from kifu._wire import Fields, has_unknown_fields
from kifu.v1.entry_pb2 import Turn
from kifu.v1.match_pb2 import Entry, Match
from kifu.v1.table_pb2 import STATUS_ENDED, Seat

MATCH, ENTRY = Fields(Match), Fields(Entry)
SIZES = st.sampled_from([1, 127, 128, 1023, 1024, 16383, 16384, 70_000])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 2**32 - 1), SIZES, st.lists(st.integers(0, 127), min_size=1), st.text())
def test_joined_fields_are_the_bytes_that_the_library_writes(version, size, seats, player):
    seat, text = Seat(player_id=player), "x" * size
    joined = [
        MATCH.match_id(text.encode()),
        MATCH.version(version),
        MATCH.status(STATUS_ENDED),
        MATCH.rated(True),
        *[MATCH.seats(seat.SerializeToString())] * 2,
        MATCH.to_act(bytes(seats)),
        MATCH.creator_id("名".encode()),
    ]
    scalars = {"match_id": text, "version": version, "status": STATUS_ENDED, "rated": True}
    whole = Match(**scalars, seats=[seat, seat], to_act=seats, creator_id="名")
    assert b"".join(joined) == whole.SerializeToString()


def test_an_optional_field_at_zero_is_present():
    assert Entry.FromString(ENTRY.seat(0)).HasField("seat")


@pytest.mark.parametrize(
    ("encoded", "unknown"),
    [
        (MATCH.version(3), False),
        (MATCH.version(3) + MATCH.game(b"out of order"), False),
        (MATCH.version(0) + MATCH.version(3) + MATCH.rated(False), False),
        (MATCH.version(3) + b"\xf8\x07\x01", True),
        (MATCH.clock(Turn(since=1).SerializeToString()), True),
    ],
)
def test_unknown_fields_are_found_at_any_depth_and_another_spelling_is_none(encoded, unknown):
    assert has_unknown_fields(Match.FromString(encoded), encoded) is unknown


def test_the_example_in_its_docstring_runs():
    assert doctest.testmod(_wire) == (0, 3)

import pytest
from google.protobuf.message import DecodeError
from google.protobuf.struct_pb2 import Value

from kifu.rules import OneOf
from kifu.v1.live_pb2 import LiveRequest
from tests.support.broken_games import pb

MOVES = OneOf(pb.Move)


@pytest.mark.parametrize("move", [pb.RaiseBid(bid=pb.Bid(count=2, face=3)), pb.Challenge()])
def test_a_member_comes_back_from_its_bytes_even_if_it_has_no_fields(move):
    assert MOVES.encode(move) == MOVES.wrap(move).SerializeToString()
    assert MOVES.decode(MOVES.encode(move)) == move


def test_members_of_the_same_shape_are_told_apart():
    bid = pb.Bid(count=1, face=1)
    assert MOVES.wrap(pb.SealBid(bid=bid)) == pb.Move(seal_bid={"bid": bid})
    assert MOVES.name(pb.RaiseBid(bid=bid)) == "raise_bid"


@pytest.mark.parametrize("stranger", [pb.Bid(), pb.Move(challenge={}), None, "challenge"])
def test_anything_else_is_named(stranger):
    with pytest.raises(TypeError, match=f"{type(stranger).__name__} is not a member of .*Move"):
        MOVES.encode(stranger)


@pytest.mark.parametrize("data", [b"", b"\x7a\x00"], ids=["empty", "an unknown member"])
def test_a_wrapper_without_a_member_lists_the_choices(data):
    with pytest.raises(DecodeError, match="sealBid, raiseBid, challenge"):
        MOVES.decode(data)


@pytest.mark.parametrize(
    "wrapper",
    [pb.Bid, pb.Challenge, Value, LiveRequest],
    ids=["no oneof", "no fields", "scalar members", "a field beside the oneof"],
)
def test_a_badly_shaped_wrapper_is_refused(wrapper):
    with pytest.raises(TypeError, match="must be a single oneof"):
        OneOf(wrapper)

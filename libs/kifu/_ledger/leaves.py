"""Reads a ledger's leaves. `entry_leaves` makes them."""

from google.protobuf.message import DecodeError

from kifu._time import END_OF_9999_MS, timestamp
from kifu.v1.ledger_pb2 import Leaf, LedgerLeaf, Voiding

CREATED, ENDED, VOIDED = "created", "ended", "voided"


class BadLeaf(ValueError):
    """Bytes that are not a leaf."""


def decode_leaf(data: bytes) -> LedgerLeaf:
    try:
        leaf = LedgerLeaf.FromString(data)
    except DecodeError:
        raise BadLeaf("its bytes are not a leaf") from None
    if not (kind_of(leaf) and leaf.match_id and 0 <= leaf.time_ms <= END_OF_9999_MS):
        raise BadLeaf("it lacks a kind, a match or a time")
    return leaf


def kind_of(leaf: LedgerLeaf) -> str:
    """`CREATED`, `ENDED` or `VOIDED`."""
    return leaf.WhichOneof("kind") or ""


def listed_leaf(index: int, data: bytes) -> Leaf:
    leaf = decode_leaf(data)
    return Leaf(index=index, kind=kind_of(leaf), match_id=leaf.match_id, data=data)


def shown_voiding(index: int, leaf: LedgerLeaf) -> Voiding:
    return Voiding(
        match_id=leaf.match_id,
        index=index,
        time=timestamp(leaf.time_ms),
        actor=leaf.voided.actor,
        note=leaf.voided.note,
    )

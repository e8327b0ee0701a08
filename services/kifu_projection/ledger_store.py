"""A ledger's tree and its matches' leaves, from their tables."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, func, select

from kifu._ledger.leaves import VOIDED, decode_leaf, listed_leaf
from kifu._ledger.tree import Frontier, Span, nodes_of, span_hash
from kifu.v1.ledger_pb2 import Leaf, LedgerLeaf
from kifu_projection.storage import select_among
from kifu_projection.tables import leaves, nodes

_LAST_NODE = select(func.max(nodes.c.number)).where(nodes.c.generation == bindparam("generation"))
_NODES = select(nodes.c.number, nodes.c.hash).where(
    nodes.c.generation == bindparam("generation"), nodes.c.number.in_(bindparam("among"))
)
_LEAVES = select(leaves.c.match_id, leaves.c.kind, leaves.c.leaf, leaves.c.data).where(
    leaves.c.generation == bindparam("generation"), leaves.c.match_id.in_(bindparam("among"))
)
_VOIDED = _LEAVES.where(leaves.c.kind == VOIDED)


def frontier(connection: Connection, generation: int) -> Frontier:
    last = connection.scalar(_LAST_NODE, {"generation": generation})
    size = 0 if last is None else last // 2 + 1
    numbers = nodes_of((0, size))
    found = _nodes(connection, generation, numbers)
    return Frontier(size, [found[number] for number in numbers])


def span_hashes(connection: Connection, generation: int, spans: Sequence[Span]) -> list[bytes]:
    found = _nodes(connection, generation, {n for span in spans for n in nodes_of(span)})
    return [span_hash(span, found) for span in spans]


def _nodes(connection: Connection, generation: int, numbers: Collection[int]) -> dict[int, bytes]:
    return {row[0]: row[1] for row in select_among(connection, _NODES, numbers, generation)}


def leaves_of(
    connection: Connection, generation: int, ids: Collection[str]
) -> defaultdict[str, dict[str, tuple[int, LedgerLeaf]]]:
    """By match and by kind, each with its index."""
    found: defaultdict[str, dict[str, tuple[int, LedgerLeaf]]] = defaultdict(dict)
    for match_id, kind, index, data in select_among(connection, _LEAVES, ids, generation):
        found[match_id][kind] = index, decode_leaf(data)
    return found


def listed_leaves(connection: Connection, generation: int, match_id: str) -> list[Leaf]:
    """One match's, oldest first."""
    rows = select_among(connection, _LEAVES, [match_id], generation)
    return sorted((listed_leaf(row.leaf, row.data) for row in rows), key=lambda leaf: leaf.index)


def voided_among(connection: Connection, generation: int, ids: Collection[str]) -> set[str]:
    return {row.match_id for row in select_among(connection, _VOIDED, ids, generation)}

"""The Merkle tree of RFC 6962: its hashes, and its proofs of inclusion and consistency."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

EMPTY_ROOT = hashlib.sha256().digest()

Span = tuple[int, int]
"""The leaves from one index up to another. A proof is the hashes of a few spans."""


def leaf_hash(data: bytes) -> bytes:
    return hashlib.sha256(b"\0" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\1" + left + right).digest()


def node_number(start: int, end: int) -> int:
    """Names the perfect subtree over a span, by its place in a walk from left to right."""
    return start + end - 1


class Frontier:
    """A growing tree, of which only the hashes of its largest perfect subtrees are kept."""

    def __init__(self, size: int = 0, hashes: Iterable[bytes] = ()) -> None:
        self.size = size
        self.hashes = list(hashes)

    def append(self, data: bytes) -> list[tuple[int, bytes]]:
        """Add a leaf. Gives the number and hash of each subtree that it completes."""
        end = self.size = self.size + 1
        digest, width = leaf_hash(data), 1
        completed = [(node_number(end - 1, end), digest)]
        while not end & width:
            digest, width = node_hash(self.hashes.pop(), digest), 2 * width
            completed.append((node_number(end - width, end), digest))
        self.hashes.append(digest)
        return completed

    @property
    def root(self) -> bytes:
        return _joined(self.hashes)


def _joined(subtrees: Sequence[bytes]) -> bytes:
    if not subtrees:
        return EMPTY_ROOT
    return reduce(lambda right, left: node_hash(left, right), reversed(subtrees))


def nodes_of(span: Span) -> list[int]:
    """The numbers of the perfect subtrees that make up a span of a proof, or a whole tree."""
    start, end = span
    numbers = []
    while start < end:
        width = 1 << (end - start).bit_length() - 1
        numbers.append(node_number(start, start + width))
        start += width
    return numbers


def span_hash(span: Span, nodes: Mapping[int, bytes]) -> bytes:
    return _joined([nodes[number] for number in nodes_of(span)])


def _middle(start: int, end: int) -> int:
    return start + (1 << (end - start - 1).bit_length() - 1)


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The siblings of the path from a leaf up to the root."""
    start, end, spans = 0, size, []
    while end - start > 1:
        if index < (middle := _middle(start, end)):
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """What joins the tree of the first `old` leaves to that of `new`, from the bottom up."""
    start, end, spans = 0, new, []
    while 0 < old < end:
        if old <= (middle := _middle(start, end)):
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    if start:
        spans.append((start, end))
    return spans[::-1]


def is_consistent(
    old: int, old_root: bytes, new: int, new_root: bytes, proof: Sequence[bytes]
) -> bool:
    """Whether the proof shows that the old tree's leaves are the first of the new tree's."""
    spans = consistency_spans(old, new)
    if not 0 <= old <= new or len(proof) != len(spans):
        return False
    if old == 0:
        return old_root == EMPTY_ROOT and (new > 0 or new_root == EMPTY_ROOT)
    steps = list(zip(spans, proof, strict=True))
    # An old tree that is one perfect subtree of the new is left out of the proof.
    before = after = steps.pop(0)[1] if spans and spans[0][1] == old else old_root
    for (start, _), sibling in steps:
        if start < old:
            before, after = node_hash(sibling, before), node_hash(sibling, after)
        else:
            after = node_hash(after, sibling)
    return (before, after) == (old_root, new_root)

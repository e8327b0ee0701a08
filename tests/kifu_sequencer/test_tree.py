"""The tree against RFC 6962's own definition, and proofs that must not pass."""

import hashlib
import itertools
from functools import cache

from kifu._ledger.tree import (
    Frontier,
    consistency_spans,
    inclusion_spans,
    is_consistent,
    span_hash,
)
from tests.support.ledgers import is_included

LEAVES = [b"leaf %d" % n for n in range(19)]
OTHER = bytes(32)


@cache
def defined(start, end):
    if end - start < 2:
        return hashlib.sha256(b"".join(b"\0" + leaf for leaf in LEAVES[start:end])).digest()
    middle = start + max(2**n for n in range(9) if 2**n < end - start)
    return hashlib.sha256(b"\1" + defined(start, middle) + defined(middle, end)).digest()


def damaged(proof):
    yield [*proof, OTHER]
    for n in range(len(proof)):
        yield proof[:n] + proof[n + 1 :]
        yield [*proof[:n], OTHER, *proof[n + 1 :]]


def test_a_growing_tree_has_every_hash_that_a_proof_needs():
    tree, nodes = Frontier(), {}
    assert tree.root == defined(0, 0)
    for size, leaf in enumerate(LEAVES, 1):
        nodes.update(tree.append(leaf))
        assert tree.root == defined(0, size)
        for n in range(size):
            for span in inclusion_spans(n, size) + consistency_spans(n, size):
                assert span_hash(span, nodes) == defined(*span)


def test_only_the_true_proof_shows_a_leaf_and_only_at_its_place():
    for index, size in itertools.combinations(range(len(LEAVES)), 2):
        leaf, root = LEAVES[index], defined(0, size)
        proof = [defined(*span) for span in inclusion_spans(index, size)]
        assert [n for n in range(-1, size + 2) if is_included(leaf, n, size, root, proof)] == [
            index
        ]
        assert not is_included(b"another", index, size, root, proof)
        assert not any(is_included(leaf, index, size, root, bad) for bad in damaged(proof))


def test_only_the_true_proof_shows_that_a_tree_grew():
    for old, new in itertools.combinations_with_replacement(range(len(LEAVES)), 2):
        before, after = (old, defined(0, old)), (new, defined(0, new))
        proof = [defined(*span) for span in consistency_spans(old, new)]
        assert is_consistent(*before, *after, proof)
        assert is_consistent(*after, *before, proof) == (old == new)
        assert not is_consistent(old, OTHER, *after, proof)
        assert is_consistent(*before, new, OTHER, proof) == (old == 0 < new)
        assert not any(is_consistent(*before, *after, bad) for bad in damaged(proof))

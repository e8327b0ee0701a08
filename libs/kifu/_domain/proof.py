"""Hashes, the seed's commitment, chance and signatures, as docs/audit/format.md specifies them."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from kifu._ids import keyed_hash


def entry_hash(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()


def match_seed(seed_key: bytes, match_id: str, nonce: bytes) -> bytes:
    return keyed_hash(seed_key, "seed", match_id, nonce)


def commitment(seed: bytes) -> bytes:
    return hashlib.sha256(b"kifu-commitment-1" + seed).digest()


def chance_key(seed: bytes, entropies: Iterable[bytes], earlier_uses: int) -> bytes:
    """Counting only entries that used chance keeps an idle entry from changing a roll."""
    return keyed_hash(seed, "chance", *entropies, earlier_uses.to_bytes(4, "big"))


def signed_text(
    purpose: Literal["record", "receipt"], match_id: str, version: int, digest: bytes
) -> bytes:
    """The purpose keeps a receipt from passing as the end of a match."""
    return f"kifu-{purpose}-1:{match_id}:{version}:{digest.hex()}".encode()


def signed_time_text(match_id: str, version: int, digest: bytes, time_ms: int) -> bytes:
    """What a receipt's `timeSignature` signs. A hash hides its entry's time until the end."""
    return f"kifu-time-1:{match_id}:{version}:{digest.hex()}:{time_ms}".encode()

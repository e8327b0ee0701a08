"""Where the keys meet a match: its header, its seed, its stored form and its receipts."""

from kifu._domain.draft import Decision
from kifu._domain.proof import signed_text
from kifu._keyring import KeyRing, KeyVersion
from kifu._runtime.settings import Settings
from kifu._wire import Fields
from kifu.v1.entry_pb2 import Limits, StoredEntry
from kifu.v1.match_pb2 import Receipt
from kifu.v1.table_pb2 import STATUS_ENDED

_STORED = Fields(StoredEntry)


def limits_of(settings: Settings) -> Limits:
    return Limits(
        match_entries=settings.max_match_entries,
        match_bytes=settings.max_match_bytes,
        entry_bytes=settings.max_entry_bytes,
        text_characters=settings.max_text_characters,
        open_seconds=settings.open_seconds,
        idle_seconds=settings.idle_seconds,
    )


def seal(decision: Decision, ring: KeyRing) -> bytes:
    """An encoded StoredEntry, signed if it ends the match."""
    match = decision.match
    if match.status != STATUS_ENDED:
        return _STORED.body(decision.encoded)
    keys = ring.current()
    signature = keys.signer.sign(
        signed_text("record", match.terms.match_id, match.version, match.hash)
    )
    return StoredEntry(
        body=decision.encoded, signature=signature, key_id=keys.id
    ).SerializeToString()


def receipt(match_id: str, version: int, digest: bytes, keys: KeyVersion) -> Receipt:
    return Receipt(
        match_id=match_id,
        version=version,
        hash=digest.hex(),
        key_id=keys.id,
        public_key=keys.public_key.hex(),
        signature=keys.signer.sign(signed_text("receipt", match_id, version, digest)).hex(),
    )

"""Where a game's keys meet its matches: seeds, the signature of an ending, and receipts."""

import os

import structlog

from kifu._domain.draft import Decision
from kifu._domain.entry import DecodedEntry
from kifu._domain.proof import commitment, match_seed, signed_text, signed_time_text
from kifu._domain.summary import Terms
from kifu._errors import unavailable
from kifu._keyring import KeyFile, KeyRing, KeyVersion
from kifu._time import timestamp
from kifu._wire import Fields
from kifu.v1.entry_pb2 import StoredEntry
from kifu.v1.match_pb2 import Receipt

_STORED = Fields(StoredEntry)

log = structlog.get_logger()


def new_seed(keys: KeyVersion, match_id: str) -> tuple[bytes, bytes]:
    """A new match's seed, and the nonce from which it can be made again."""
    nonce = os.urandom(16)
    return match_seed(bytes.fromhex(keys.seed), match_id, nonce), nonce


def seed_of(terms: Terms, key_file: KeyFile) -> bytes:
    keys = key_file.version(terms.key_id)
    seed = match_seed(bytes.fromhex(keys.seed), terms.match_id, terms.nonce) if keys else b""
    if commitment(seed) != terms.commitment:
        log.error("seed_key_missing", match_id=terms.match_id, key_id=terms.key_id)
        raise unavailable("This server lacks the key of this match's seed.", "key_missing")
    return seed


def seal(decision: Decision, ring: KeyRing) -> bytes:
    """An encoded StoredEntry, signed if it ends the match."""
    match, body = decision.match, decision.entry.encoded
    if not match.ended:
        return _STORED.body(body)
    keys = ring.current()
    text = signed_text("record", match.terms.match_id, match.version, match.hash)
    return StoredEntry(
        body=body, signature=keys.signer.sign(text), key_id=keys.id
    ).SerializeToString()


def receipt(entry: DecodedEntry, keys: KeyVersion) -> Receipt:
    """The operator's signed word that a match has this entry, and that it bears this time."""
    body = entry.body
    subject = body.match_id, body.version, entry.hash
    return Receipt(
        match_id=body.match_id,
        version=body.version,
        hash=entry.hash.hex(),
        key_id=keys.id,
        public_key=keys.public_key.hex(),
        signature=keys.signer.sign(signed_text("receipt", *subject)).hex(),
        time=timestamp(body.time_ms),
        time_signature=keys.signer.sign(signed_time_text(*subject, body.time_ms)).hex(),
    )

"""The operator's public keys, as an auditor pins them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kifu._audit.files import (
    STANDARD_INPUT,
    Unreadable,
    hex_member,
    json_objects,
    member,
    read_text,
)
from kifu._ledger.checkpoints import BadCheckpoint, parse_key

_KEY = re.compile(r"[0-9a-fA-F]{64}")
_BARE_KEYS = re.compile(rf"(?:\s*+{_KEY.pattern}(?!\S))++\s*+")


class Signer(NamedTuple):
    public_key: bytes
    game: str = ""
    """Empty if the key was given bare, and so stands for any game."""
    key_id: str = ""


class PinnedKeys(NamedTuple):
    signers: Sequence[Signer] = ()
    """Of records and receipts."""
    ledger_keys: Sequence[str] = ()


def is_pinned(signers: Sequence[Signer], public_key: bytes, match_id: str) -> bool:
    game = match_id.partition("-")[0]
    return any(s.public_key == public_key and s.game in ("", game) for s in signers)


def read_keys(given: str, most_bytes: int) -> PinnedKeys:
    """`given` is a key in hex, or a file with such keys or with the answer of /v1/keys."""
    if _KEY.fullmatch(given.strip()):
        return PinnedKeys([Signer(bytes.fromhex(given))])
    try:
        text = read_text(given, most_bytes)
    except Unreadable:
        if given != STANDARD_INPUT and not (len(given) < 256 and Path(given).exists()):
            raise Unreadable("it is neither 64 hex digits nor a file") from None
        raise
    if _BARE_KEYS.fullmatch(text):
        return PinnedKeys([Signer(bytes.fromhex(key)) for key in dict.fromkeys(text.split())])
    signers: list[Signer] = []
    ledger_keys: list[str] = []
    for value in json_objects(text):
        if "ledgerKeys" in value:
            ledger_keys += map(_ledger_key, member(value, "ledgerKeys", list))
        for key in member(value, "keys", list) if "publicKey" not in value else [value]:
            public_key = hex_member(key, "publicKey")
            if "entries" in key:
                raise Unreadable("it is a record, which can't vouch for its own signer")
            if len(public_key) != 32:
                raise Unreadable("it has a publicKey that is not 64 hex digits")
            signers.append(Signer(public_key, str(key.get("game", "")), str(key.get("keyId", ""))))
    if not signers:
        raise Unreadable("it lists no keys")
    return PinnedKeys(signers, ledger_keys)


def _ledger_key(value: object) -> str:
    try:
        parse_key(str(value))
    except BadCheckpoint as error:
        raise Unreadable(f"among its ledgerKeys, {error}") from None
    return str(value)

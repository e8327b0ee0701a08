"""What an auditor brings to a record: the operator's keys, and receipts from during play."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kifu._audit.chain import Chain, signature_holds
from kifu._audit.files import STANDARD_INPUT, Unreadable, hex_member, member, read_text
from kifu._domain.entry import BrokenHistory
from kifu._domain.proof import signed_text

_KEY = re.compile(r"[0-9a-fA-F]{64}")
_BARE_KEYS = re.compile(rf"(?:\s*+{_KEY.pattern}(?!\S))++\s*+")
_SPACE = re.compile(r"\s*")


class Signer(NamedTuple):
    public_key: bytes
    game: str = ""
    """Empty if the key was given bare, and so stands for any game."""
    key_id: str = ""


class SignedHash(NamedTuple):
    """A receipt whose signature holds."""

    match_id: str
    version: int
    hash: bytes
    public_key: bytes


def is_pinned(signers: Sequence[Signer], public_key: bytes, match_id: str) -> bool:
    game = match_id.partition("-")[0]
    return any(s.public_key == public_key and s.game in ("", game) for s in signers)


def read_signers(given: str, most_bytes: int) -> list[Signer]:
    """`given` is a key in hex, or a file with such keys or with the answer of /v1/keys."""
    if _KEY.fullmatch(given.strip()):
        return [Signer(bytes.fromhex(given))]
    try:
        text = read_text(given, most_bytes)
    except Unreadable:
        if given != STANDARD_INPUT and not (len(given) < 256 and Path(given).exists()):
            raise Unreadable("it is neither 64 hex digits nor a file") from None
        raise
    if _BARE_KEYS.fullmatch(text):
        return [Signer(bytes.fromhex(key)) for key in dict.fromkeys(text.split())]
    signers = []
    for value in _values(text):
        for key in member(value, "keys", list) if "publicKey" not in value else [value]:
            public_key = hex_member(key, "publicKey")
            if "entries" in key:
                raise Unreadable("it is a record, which can't vouch for its own signer")
            if len(public_key) != 32:
                raise Unreadable("it has a publicKey that is not 64 hex digits")
            signers.append(Signer(public_key, str(key.get("game", "")), str(key.get("keyId", ""))))
    if not signers:
        raise Unreadable("it lists no keys")
    return signers


def read_receipts(name: str, signers: Sequence[Signer], most_bytes: int) -> list[SignedHash]:
    """One receipt, a list, or JSON Lines. One that proves nothing is refused, not passed over."""
    receipts = []
    for number, fields in enumerate(_values(read_text(name, most_bytes)), 1):
        try:
            receipts.append(_receipt(fields, signers))
        except Unreadable as error:
            raise Unreadable(f"receipt {number}: {error}") from None
    if not receipts:
        raise Unreadable("it lists no receipts")
    return receipts


def _receipt(fields: dict[str, Any], signers: Sequence[Signer]) -> SignedHash:
    match_id, version = member(fields, "matchId", str), member(fields, "version", int)
    digest, key = hex_member(fields, "hash"), hex_member(fields, "publicKey")
    if not match_id.isascii() or not 0 < version < 2**32:
        raise Unreadable("it names no version of a match")
    text = signed_text("receipt", match_id, version, digest)
    if not signature_holds(key, hex_member(fields, "signature"), text):
        raise Unreadable("its signature does not hold, so it was changed or forged")
    if signers and not is_pinned(signers, key, match_id):
        raise Unreadable(f"it is signed by {key.hex()}, which --key does not give for its game")
    return SignedHash(match_id, version, digest, key)


def _values(text: str) -> Iterator[dict[str, Any]]:
    """Objects that follow one another, bare or in lists, however they are indented."""
    decoder, place = json.JSONDecoder(), 0
    while (place := _SPACE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, place = decoder.raw_decode(text, place)
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None
        except ValueError as error:
            raise Unreadable(f"it is not JSON: {error}") from None
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise Unreadable("it holds something other than JSON objects")
            yield item


def check_receipts(chain: Chain, public_key: bytes, receipts: Sequence[SignedHash]) -> None:
    """Raises `BrokenHistory` at the earliest receipt that the history contradicts."""
    agreed, last = 0, len(chain.entries)
    for receipt in sorted(receipts):
        version = receipt.version
        if version <= last and chain.entries[version - 1].hash == receipt.hash:
            agreed = version
            continue
        if version > last and chain.fault:
            return
        signer = "the same key" if receipt.public_key == public_key else "another key"
        found = (
            f"the match ends here, but {signer} signed a receipt for version {version}"
            if version > last
            else f"{signer} signed a receipt for another hash, {receipt.hash.hex()}"
        )
        version = min(version, last)
        span = "here" if agreed >= version - 1 else f"between versions {agreed + 1} and {version}"
        raise BrokenHistory(version, f"{found}: the history was rewritten {span}")

"""Receipts that players kept: reading them, and holding a history against them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from kifu._audit.chain import Chain, signature_holds
from kifu._audit.files import Unreadable, hex_member, json_objects, member, read_text
from kifu._audit.times import moment
from kifu._audit.trust import Signer, is_pinned
from kifu._domain.entry import BrokenHistory
from kifu._domain.proof import signed_text, signed_time_text
from kifu._errors import Refusal
from kifu._ids import split_match_id

_EPOCH = datetime.fromtimestamp(0, UTC)


class SignedHash(NamedTuple):
    """A receipt whose signatures hold."""

    match_id: str
    version: int
    hash: bytes
    public_key: bytes
    time_ms: int | None = None
    """None if the receipt signs no time."""
    entropy: bytes | None = None
    """The player's own note, on the receipt of their join, of what they sent. It is not signed."""


class CutShort(BrokenHistory):
    """A history that stops before a version for which there is a receipt."""


def read_receipts(name: str, signers: Sequence[Signer], most_bytes: int) -> list[SignedHash]:
    """One receipt, a list, or JSON Lines. One that proves nothing is refused, not passed over."""
    receipts = []
    for number, fields in enumerate(json_objects(read_text(name, most_bytes)), 1):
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
    try:
        split_match_id(match_id)
    except Refusal:
        raise Unreadable("its matchId is not a match's id") from None
    if not 0 < version < 2**32:
        raise Unreadable("it names no version of a match")
    text = signed_text("receipt", match_id, version, digest)
    if not signature_holds(key, hex_member(fields, "signature"), text):
        raise Unreadable("its signature does not hold, so it was changed or forged")
    if signers and not is_pinned(signers, key, match_id):
        raise Unreadable(f"it is signed by {key.hex()}, which --key does not give for its game")
    time_ms = entropy = None
    if fields.get("timeSignature"):
        text = signed_time_text(match_id, version, digest, time_ms := time_member(fields, "time"))
        if not signature_holds(key, hex_member(fields, "timeSignature"), text):
            raise Unreadable("its timeSignature does not hold, so its time was changed or forged")
    if "entropy" in fields:
        entropy = member(fields, "entropy", str).encode(errors="replace")
    return SignedHash(match_id, version, digest, key, time_ms, entropy)


def time_member(fields: dict[str, Any], name: str) -> int:
    """In milliseconds since 1970."""
    try:
        since = datetime.fromisoformat(member(fields, name, str)) - _EPOCH
    except (TypeError, ValueError):
        since = timedelta.min
    if since < timedelta():
        raise Unreadable(f"its {name} is not a time such as 2026-09-01T18:30:00Z")
    return since // timedelta(milliseconds=1)


def contradictions(receipts: Sequence[SignedHash]) -> Iterator[int]:
    """The versions of one match for which these receipts have more than one hash."""
    hashes: dict[int, set[bytes]] = {}
    for receipt in receipts:
        hashes.setdefault(receipt.version, set()).add(receipt.hash)
    return (version for version in sorted(hashes) if len(hashes[version]) > 1)


def check_receipts(chain: Chain, public_key: bytes, receipts: Sequence[SignedHash]) -> None:
    """Raises `BrokenHistory` at the earliest receipt that the history contradicts.

    `public_key` is the history's signer, and empty for a match that still runs.
    """
    agreed, last = 0, len(chain.entries)
    for receipt in sorted(receipts, key=lambda receipt: (receipt.version, receipt.hash)):
        version = receipt.version
        if version <= last and chain.entries[version - 1].hash == receipt.hash:
            agreed = version
            _check_details(chain, receipt)
            continue
        if version > last and chain.fault:
            return
        signer = "the same key" if receipt.public_key == public_key else "another key"
        signer = signer if public_key else "the operator"
        at = min(version, last)
        span = "here" if agreed >= at - 1 else f"between versions {agreed + 1} and {at}"
        if version > last:
            why = f"the match ends here, but {signer} signed a receipt for version {version}"
            raise CutShort(at, f"{why}: the history was rewritten {span}")
        why = f"{signer} signed a receipt for another hash, {receipt.hash.hex()}"
        why += f": the history was rewritten {span}"
        raise BrokenHistory(at, why + ", where the seed is fixed" * (version == 1))


def _check_details(chain: Chain, receipt: SignedHash) -> None:
    body = chain.bodies[receipt.version - 1]
    if receipt.time_ms not in (None, body.time_ms):
        signed = moment(receipt.time_ms or 0)
        why = f"it is dated {moment(body.time_ms)}, but its receipt was signed for {signed}"
        raise BrokenHistory(body.version, why)
    joins = (one.command.join for one in chain.bodies[: receipt.version])
    if receipt.entropy and all(join.entropy != receipt.entropy for join in joins):
        why = "it has other entropy than the player's own note on its receipt says that they sent"
        raise BrokenHistory(body.version, why)

"""Reads what an auditor brings: the operator's keys, players' receipts and witnesses' files."""

from collections.abc import Sequence
from pathlib import Path

from kifu._audit.files import Unreadable
from kifu._audit.receipts import SignedHash, read_receipts
from kifu._audit.trust import PinnedKeys, Signer, read_keys
from kifu._audit.witnesses import Sighting
from kifu._errors import SetupError
from kifu._ledger.witness_file import read_witness_file
from kifu_cli.auditing.output import stop


def pinned_keys(given: Sequence[str], most_bytes: int) -> PinnedKeys:
    signers: list[Signer] = []
    ledger_keys: list[str] = []
    for key in given:
        try:
            found = read_keys(key, most_bytes)
        except Unreadable as error:
            stop(2, f"--key {key}: {error}. Give a key in hex, or a file saved from /v1/keys")
        signers += found.signers
        ledger_keys += found.ledger_keys
    return PinnedKeys(signers, ledger_keys)


def receipts_by_match(
    names: Sequence[str], signers: Sequence[Signer], most_bytes: int
) -> dict[str, list[SignedHash]]:
    receipts: dict[str, list[SignedHash]] = {}
    for name in names:
        try:
            for receipt in read_receipts(name, signers, most_bytes):
                receipts.setdefault(receipt.match_id, []).append(receipt)
        except Unreadable as error:
            stop(2, f"--receipt {name}: {error}")
    return receipts


def sightings_in(paths: Sequence[Path]) -> list[Sighting]:
    sightings = []
    for path in paths:
        try:
            ledgers = read_witness_file(path)
        except SetupError as error:
            stop(2, str(error))
        sightings += [Sighting(str(path), seen.checkpoint) for seen in ledgers.values()]
    return sightings

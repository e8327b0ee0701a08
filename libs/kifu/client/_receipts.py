"""Checks receipts, and keeps them as the JSON Lines that `kifu verify --receipt` reads."""

import asyncio
import json
import os
from pathlib import Path

from kifu import _json
from kifu._audit.chain import signature_holds
from kifu._domain.proof import signed_text, signed_time_text
from kifu.client._commitments import Commitments
from kifu.client._errors import BadReceipt, HistoryDiverged, KifuError
from kifu.client._gateways import Gateways
from kifu.v1.match_pb2 import Receipt
from kifu.v1.requests_pb2 import GetReceiptRequest, ListKeysRequest, ListKeysResponse


class Receipts:
    def __init__(
        self, gateways: Gateways, commitments: Commitments, file: str | os.PathLike[str] | None
    ) -> None:
        self._gateways = gateways
        self._commitments = commitments
        self._signers: set[tuple[str, str]] = set()
        self.file = None if file is None else Path(file).absolute()
        if self.file:
            self.file.open("ab").close()  # A bad path is named now, and not after a move.

    async def take(self, request: GetReceiptRequest, seen_hash: str, entropy: str = "") -> Receipt:
        """`entropy` is what the player sent in that entry. It is noted beside the receipt."""
        receipt = await self._gateways.call(request, Receipt)
        if fault := await self._fault(request, receipt):
            raise _about(request, BadReceipt("DATA_LOSS", "bad_receipt", fault))
        # One that contradicts what was seen is kept too: beside an earlier one, it is the proof.
        if self.file:
            line = _json.to_dict(receipt) | ({"entropy": entropy} if entropy else {})
            try:
                await asyncio.to_thread(_append, self.file, json.dumps(line, separators=(",", ":")))
            except OSError as error:
                message = f"A receipt can't be saved in {self.file}: {error.strerror}."
                raise _about(
                    request, KifuError("DATA_LOSS", "receipt_not_saved", message)
                ) from None
        self._commitments.check(request.match_id, receipt)
        if seen_hash and receipt.hash != seen_hash.lower():
            message = (
                f"The server signed the hash {receipt.hash} for version {request.version}, where"
                f" you saw {seen_hash}. Keep your receipts, and tell the operator."
            )
            raise _about(request, HistoryDiverged("ABORTED", "history_diverged", message))
        return receipt

    async def _fault(self, request: GetReceiptRequest, receipt: Receipt) -> str:
        if (receipt.match_id, receipt.version) != (request.match_id, request.version):
            return "The server gave a receipt for another match or version. Tell its operator."
        if not _is_signed(receipt):
            return "The receipt's signature does not hold. Tell the server's operator."
        signer = receipt.match_id.partition("-")[0], receipt.public_key
        if signer not in self._signers:
            published = await self._gateways.call(ListKeysRequest(), ListKeysResponse)
            self._signers |= {(key.game, key.public_key) for key in published.keys}
        if signer not in self._signers:
            return "The receipt is signed with a key that the server does not publish."
        return ""


def _about(request: GetReceiptRequest, error: KifuError) -> KifuError:
    error.match_id = request.match_id
    return error


def _is_signed(receipt: Receipt) -> bool:
    try:
        key, signature, time_signature, digest = map(
            bytes.fromhex,
            (receipt.public_key, receipt.signature, receipt.time_signature, receipt.hash),
        )
        time_ms = receipt.time.ToMilliseconds()
    except ValueError:
        return False
    entry = receipt.match_id, receipt.version, digest
    # The first release's receipts have no time.
    timed = time_signature or receipt.HasField("time")
    return signature_holds(key, signature, signed_text("receipt", *entry)) and (
        not timed or signature_holds(key, time_signature, signed_time_text(*entry, time_ms))
    )


def _append(path: Path, line: str) -> None:
    """In one write, so that several clients can share a file."""
    with path.open("ab") as file:
        file.write(f"{line}\n".encode())
        file.flush()
        if path.is_file():
            os.fsync(file.fileno())

"""The file in which `kifu witness` keeps the last checkpoint that it saw of each ledger."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from kifu import _textfile
from kifu._errors import SetupError
from kifu._ledger.checkpoints import BadCheckpoint, Checkpoint, verify

_FORMAT = 1
_MOST_BYTES = 4 * 1024 * 1024


class Witnessed(NamedTuple):
    checkpoint: Checkpoint
    note: str
    keys: list[str]
    """The ledger's verifier keys, as the witness was told them."""


class _Kept(msgspec.Struct):
    note: str
    keys: list[str]


class _Marked(msgspec.Struct, rename="camel"):
    witness_format: int


class _File(_Marked):
    ledgers: dict[str, _Kept]


def read_witness_file(path: Path, *, missing_ok: bool = False) -> dict[str, Witnessed]:
    """By game, with each signature checked. Raises `SetupError`, which names the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        if missing_ok and isinstance(error, FileNotFoundError):
            return {}
        raise SetupError(f"The witness's file {path} can't be read: {error.strerror}.") from None
    try:
        return _decode(data)
    except ValueError as error:
        raise SetupError(f"The witness's file {path} can't be used: {error}.") from None


def _decode(data: bytes) -> dict[str, Witnessed]:
    if len(data) > _MOST_BYTES:
        raise ValueError("it is too large to be one")
    if not (text := _textfile.decode(data)).strip():
        raise ValueError("it is empty")
    try:
        if (found := msgspec.json.decode(text, type=_Marked).witness_format) != _FORMAT:
            raise ValueError(f"it has format {found}, so upgrade Kifu")
        ledgers = msgspec.json.decode(text, type=_File).ledgers
    except msgspec.ValidationError as error:
        raise ValueError(f"it is not what `kifu witness` writes ({error})") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is cut short, or is not JSON ({error})") from None
    return {game: _checked(game, kept) for game, kept in ledgers.items()}


def _checked(game: str, kept: _Kept) -> Witnessed:
    try:
        if (checkpoint := verify(kept.note, kept.keys)).game != game:
            raise BadCheckpoint(f"it is that of {checkpoint.origin}")
    except BadCheckpoint as error:
        raise ValueError(f"the checkpoint of {game!r} is damaged, as {error}") from None
    return Witnessed(checkpoint, kept.note, kept.keys)


def encode_witness_file(ledgers: Mapping[str, Witnessed]) -> bytes:
    """In ASCII, so that no editor's encoding can change a note."""
    kept = {game: {"note": seen.note, "keys": seen.keys} for game, seen in sorted(ledgers.items())}
    return json.dumps({"witnessFormat": _FORMAT, "ledgers": kept}, indent=2).encode() + b"\n"

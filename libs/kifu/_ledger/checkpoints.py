"""A ledger's signed head, in the C2SP formats `signed-note` and `tlog-checkpoint`."""

import hashlib
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\1"
_DASH = "\u2014"
_SIZE = re.compile(r"0|[1-9][0-9]{0,18}")
_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+(\S+)")
_SIGNATURE = re.compile(rf"{_DASH} ([^\s+]+) (\S+)")


class BadCheckpoint(ValueError):
    """A note or a key that is damaged, or a note that no given key has signed. It is a clause."""


class Checkpoint(NamedTuple):
    origin: str
    """Names the ledger: `kifu/DEPLOYMENT/GAME`. It is also the name of each of its keys."""
    size: int
    root: bytes

    @property
    def game(self) -> str:
        return self.origin.rpartition("/")[2]


def origin_of(ring_id: str, game: str) -> str:
    return f"kifu/{ring_id}/{game}"


def game_of_key(key: str) -> str:
    """The game for whose ledger a verifier key is named."""
    return key.partition("+")[0].rpartition("/")[2]


def keys_of(game: str, keys: Iterable[str]) -> list[str]:
    return [key for key in keys if game_of_key(key) == game]


def verifier_key(name: str, signer: Ed25519PrivateKey) -> str:
    key = _ED25519 + signer.public_key().public_bytes_raw()
    return f"{name}+{_key_id(name, key).hex()}+{b64encode(key).decode()}"


def _key_id(name: str, key: bytes) -> bytes:
    return hashlib.sha256(f"{name}\n".encode(errors="replace") + key).digest()[:4]


def sign(checkpoint: Checkpoint, signers: Iterable[Ed25519PrivateKey]) -> str:
    origin, size, root = checkpoint
    text = f"{origin}\n{size}\n{b64encode(root).decode()}\n"
    note = text + "\n"
    for signer in signers:
        key_id = _key_id(origin, _ED25519 + signer.public_key().public_bytes_raw())
        note += f"{_DASH} {origin} {b64encode(key_id + signer.sign(text.encode())).decode()}\n"
    return note


def parse(note: str) -> Checkpoint:
    """What a note says, whoever signed it. Raises `BadCheckpoint`."""
    lines = _split(note)[0].split("\n")[:-1]
    if len(lines) < 3 or not all(lines):
        raise BadCheckpoint("it does not have an origin, a size and a root, each on a line")
    origin, size, root = lines[:3]
    if not _SIZE.fullmatch(size):
        raise BadCheckpoint("its second line is not a size")
    if len(digest := _decoded(root)) != 32:
        raise BadCheckpoint("its third line is not a SHA-256 hash in base64")
    return Checkpoint(origin, int(size), digest)


def verify(note: str, keys: Sequence[str]) -> Checkpoint:
    """What a note says, if a key named for its origin has signed it. Raises `BadCheckpoint`."""
    checkpoint, (text, signatures) = parse(note), _split(note)
    known = dict(map(parse_key, keys))
    signed = False
    for name, signature in signatures:
        if name == checkpoint.origin and (key := known.get((name, signature[:4]))):
            try:
                key.verify(signature[4:], text.encode())
            except InvalidSignature:
                raise BadCheckpoint("its signature does not fit its text") from None
            signed = True
    if not signed:
        raise BadCheckpoint(f"it is not signed by a known key of {checkpoint.origin}")
    return checkpoint


def parse_key(text: str) -> tuple[tuple[str, bytes], Ed25519PublicKey]:
    """A verifier key's name and id, and the key. Raises `BadCheckpoint`."""
    if found := _KEY.fullmatch(text):
        name, key_id, key = found[1], bytes.fromhex(found[2]), _decoded(found[3])
        if len(key) == 33 and key[:1] == _ED25519 and _key_id(name, key) == key_id:
            return (name, key_id), Ed25519PublicKey.from_public_bytes(key[1:])
    raise BadCheckpoint(f"{text[:120]!r} is not a verifier key, or is damaged")


def _split(note: str) -> tuple[str, list[tuple[str, bytes]]]:
    if not note.replace("\n", "").isprintable():
        raise BadCheckpoint("it has a control character, such as a carriage return")
    text, blank, rest = note.rpartition("\n\n")
    if not blank or not rest:
        raise BadCheckpoint("it has no signature after a blank line")
    if not rest.endswith("\n"):
        raise BadCheckpoint("its last line is cut short, or lacks its line feed")
    signatures = []
    for line in rest.split("\n")[:-1]:
        if not (found := _SIGNATURE.fullmatch(line)) or len(signature := _decoded(found[2])) < 5:
            raise BadCheckpoint("a line of its signatures is damaged")
        signatures.append((found[1], signature))
    return text + "\n", signatures


def _decoded(text: str) -> bytes:
    try:
        return b64decode(text, validate=True)
    except ValueError:
        return b""

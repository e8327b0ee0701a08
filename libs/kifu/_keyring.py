"""The key ring: one file, made once, from which each service is handed only its own part."""

import json
import secrets
import time
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import structlog
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from kifu import _textfile
from kifu._errors import SetupError
from kifu._files import new_private_file
from kifu._ids import keyed_hash
from kifu._time import now_ms

_FORMAT = 1
_VERSIONS_IN_FILE = "generations"
_WHOLE = "whole"
SEQUENCER = "sequencer"
"""The name of that service, of its part of the ring, and of its NATS login."""
ARCHIVER = "archiver"
"""Likewise."""
_PLATFORM_PARTS = (_WHOLE, "gateway", "projection", "workers", SEQUENCER, ARCHIVER)
# With a deployment's other containers and Secrets, and the folder that holds the ring.
_TAKEN_NAMES = (*_PLATFORM_PARTS, "nats", "postgres", "archive", "catalogue", "ring")
# No game's id has a dot.
GAME_PREFIX = "game."
_RELOAD_SECONDS = 1.0

NATS_WRITER = "writer"
NATS_READER = "reader"

log = structlog.get_logger()


def service_of(game: str) -> str:
    """The name of a game's service and of its part of the ring: the id, unless that is taken."""
    return GAME_PREFIX + game if game in _TAKEN_NAMES else game


def _game_of(service: str) -> str | None:
    return None if service in _PLATFORM_PARTS else service.removeprefix(GAME_PREFIX)


def _secret() -> str:
    return secrets.token_hex(32)


def _derived(key: str, purpose: str) -> str:
    return keyed_hash(bytes.fromhex(key), purpose).hex()


@dataclass(frozen=True)
class KeyVersion:
    """The keys that rotate together, in hex. A part of the ring lacks those it may not have."""

    id: str
    use_from_ms: int
    seed: str = field(default="", repr=False)
    signing: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    @classmethod
    def new(cls, use_from_ms: int) -> "KeyVersion":
        return cls(secrets.token_hex(4), use_from_ms, _secret(), _secret(), _secret())

    @property
    def signer(self) -> Ed25519PrivateKey:
        return _signer(self.signing)

    @cached_property
    def public_key(self) -> bytes:
        return self.signer.public_key().public_bytes_raw()

    def for_game(self, game: str) -> "KeyVersion":
        """A game's keys are derived, so that a game installed later needs no change to the ring."""
        seed, signing = _derived(self.seed, game), _derived(self.signing, game)
        return KeyVersion(self.id, self.use_from_ms, seed, signing)


@lru_cache(maxsize=256)
def _signer(key: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key))


@dataclass(frozen=True)
class KeyRing:
    id: str
    part: str
    """`whole`, or the name of the service that this part is for."""
    versions: tuple[KeyVersion, ...]
    service_credential: str = field(repr=False)
    nats_passwords: dict[str, str] = field(repr=False)
    match_id: str = field(default="", repr=False)

    @classmethod
    def new(cls) -> "KeyRing":
        # nats-server reads a password that starts with a digit as a number.
        passwords = {user: "n" + _secret() for user in (NATS_WRITER, NATS_READER)}
        first = KeyVersion.new(0)
        return cls(first.id, _WHOLE, (first,), _secret(), passwords, _secret())

    @property
    def id_key(self) -> bytes:
        """Makes match ids and invite codes. It never rotates."""
        return bytes.fromhex(self.match_id)

    @property
    def all_nats_passwords(self) -> dict[str, str]:
        """Of a whole ring. The later logins' are derived, so that an older ring has them too."""
        seed = self.versions[0].seed
        later = {user: "n" + _derived(seed, f"nats {user}") for user in (SEQUENCER, ARCHIVER)}
        return self.nats_passwords | later

    def current(self) -> KeyVersion:
        now = now_ms()
        return next(g for g in reversed(self.versions) if g.use_from_ms <= now)

    def version(self, key_id: str) -> KeyVersion | None:
        return next((g for g in self.versions if g.id == key_id), None)

    def rotated(self, use_from_ms: int) -> "KeyRing":
        whole = self.part_for(_WHOLE)
        return replace(whole, versions=(*whole.versions, KeyVersion.new(use_from_ms)))

    def part_for_game(self, game: str) -> "KeyRing":
        return self.part_for(service_of(game))

    def part_for(self, service: str) -> "KeyRing":
        """`service` is `whole`, one of the platform's services, or `service_of` a game."""
        game = _game_of(service)
        if self.part == service or (game and game == _game_of(self.part)):
            return self
        if self.part != _WHOLE:
            raise SetupError(f"The key file is the {self.part} part of the ring, not {service}.")
        bare = [KeyVersion(g.id, g.use_from_ms) for g in self.versions]
        reader = {NATS_READER: self.nats_passwords[NATS_READER]}
        if game:
            writer = {NATS_WRITER: self.nats_passwords[NATS_WRITER]}
            return self._part(service_of(game), [g.for_game(game) for g in self.versions], writer)
        if service == SEQUENCER:
            # Derived, so that a ring from before the ledger has them. No game's id has a space.
            signers = [
                replace(one, signing=_derived(whole.signing, "the ledgers"))
                for one, whole in zip(bare, self.versions, strict=True)
            ]
            return self._part(service, signers, {service: self.all_nats_passwords[service]})
        if service == ARCHIVER:
            return self._part(service, bare, {service: self.all_nats_passwords[service]})
        if service == "gateway":
            tokens = [KeyVersion(g.id, g.use_from_ms, token=g.token) for g in self.versions]
            return self._part(service, tokens, {}, self.match_id)
        return self._part(service, bare, reader, self.match_id if service == "workers" else "")

    def _part(
        self, part: str, versions: list[KeyVersion], nats: dict[str, str], match_id: str = ""
    ) -> "KeyRing":
        return KeyRing(self.id, part, tuple(versions), self.service_credential, nats, match_id)

    def encode(self) -> bytes:
        named = {_VERSIONS_IN_FILE if k == "versions" else k: v for k, v in asdict(self).items()}
        return json.dumps({"format": _FORMAT, **named}, indent=2).encode()

    def save(self, path: Path, *, overwrite: bool = True) -> None:
        """All or nothing, on disk, and readable only by its owner."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with new_private_file(path, overwrite=overwrite) as file:
                file.write(self.encode())
        except OSError as error:
            raise SetupError(f"The key file {path} can't be written: {error.strerror}.") from None

    @classmethod
    def load(cls, path: Path) -> "KeyRing":
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            raise SetupError(
                f"The key file {path} is missing. If a restore was cut off, run it again."
                " Otherwise put the file back from a backup, or name it with KIFU_KEY_FILE; for a"
                " new deployment, make one with `kifu keys init`."
            ) from None
        except OSError as error:
            raise SetupError(f"The key file {path} can't be read: {error.strerror}.") from None
        return cls.decode(data, str(path))

    @classmethod
    def decode(cls, data: bytes, path: str) -> "KeyRing":
        try:
            fields = json.loads(_textfile.decode(data))
            if (found := fields.pop("format")) != _FORMAT:
                raise SetupError(f"The key file {path} has format {found}. Upgrade Kifu.")
            versions = tuple(KeyVersion(**g) for g in fields.pop(_VERSIONS_IN_FILE))
            ring = cls(versions=versions, **fields)
            keys = [ring.match_id, *(k for g in versions for k in (g.seed, g.signing, g.token))]
            if versions[0].use_from_ms or any(len(bytes.fromhex(k)) not in (0, 32) for k in keys):
                raise ValueError("a key is cut short")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SetupError(
                f"The key file {path} is damaged. Put it back from a backup."
            ) from None
        return ring


class KeyFile:
    """One service's part of the ring, which picks up a rotation without a restart."""

    def __init__(self, path: Path, service: str) -> None:
        self.path = path
        self._service = service
        self._ring = KeyRing.load(path).part_for(service)
        self._stamp = _stamp_of(path)
        self._looked = time.monotonic()
        self._trouble = ""

    @property
    def ring(self) -> KeyRing:
        if (now := time.monotonic()) - self._looked > _RELOAD_SECONDS:
            self._looked = now
            self._reload()
        return self._ring

    def version(self, key_id: str) -> KeyVersion | None:
        """Looks at the file again before it says no: another service may have been quicker."""
        if (found := self._ring.version(key_id)) is None:
            self._reload()
            found = self._ring.version(key_id)
        return found

    def _reload(self) -> None:
        try:
            if (stamp := _stamp_of(self.path)) == self._stamp:
                return
            ring = KeyRing.load(self.path).part_for(self._service)
            if ring.versions[: len(self._ring.versions)] != self._ring.versions:
                raise SetupError("it lacks keys that are in use")
            self._ring, self._stamp, self._trouble = ring, stamp, ""
        except (OSError, SetupError) as error:
            if self._trouble != str(error):
                log.error("key_file_ignored", path=str(self.path), cause=str(error))
            self._trouble = str(error)


def _stamp_of(path: Path) -> tuple[int, int]:
    """The time alone won't do: two saves can fall in one tick of a file system's clock."""
    found = path.stat()
    return found.st_mtime_ns, found.st_size

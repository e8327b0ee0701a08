"""The public keys of the host's own sign-in, from a JWKS address or a PEM file."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import jwt
import structlog
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa

from kifu import _textfile
from kifu._errors import Refusal, SetupError
from kifu._runtime.egress import cause_of, proxy_for
from kifu._runtime.listening import read_pem
from kifu._runtime.shielding import shielded
from kifu._runtime.tasks import Tasks
from kifu._units import MIB
from kifu_gateway.limits import Rate

_FOR_RSA = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
_FOR_CURVE = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}
_ALGORITHMS = (*_FOR_RSA, *_FOR_CURVE.values(), "EdDSA")
_FEWEST_RSA_BITS = 2048
_PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z ]+)-----([^-]*)-----END \1-----")
_FETCH_SECONDS = 5
_MOST_KEYS = 100
# Anyone can send a token that no key fits, so such tokens share one small allowance of fetches.
_LOOKS_PER_SECOND, _LOOKS_AT_ONCE = 0.2, 3

log = structlog.get_logger()


class Issuer(NamedTuple):
    """The host's sign-in service: what its JWTs must say, and where its public keys are."""

    name: str
    audience: str
    audience_claim: str
    name_claim: str
    algorithms: list[str]
    jwks_url: str
    public_key: Path | None
    refresh_seconds: float

    @property
    def audiences(self) -> list[str]:
        """Each item of the list. The whole counts too, since one audience may hold a space."""
        return [self.audience, *self.audience.replace(",", " ").split()]

    @property
    def configured(self) -> bool:
        return any((self.name, self.audience, self.jwks_url, self.public_key))


class HostKey(NamedTuple):
    key_id: str | None
    public: Any
    algorithms: frozenset[str]
    encoded: bytes


class HostKeys:
    def __init__(self, issuer: Issuer, tasks: Tasks) -> None:
        """Raises `SetupError`."""
        _check(issuer)
        self.issuer = issuer
        self._tasks = tasks
        self._keys: list[HostKey] = []
        self._trusted: set[bytes] = set()
        self._looks = Rate(_LOOKS_PER_SECOND, _LOOKS_AT_ONCE, "unknown keys")
        self._loading: asyncio.Task[None] | None = None
        self.reachable = True
        if issuer.public_key:
            self._adopt(self._from_file(issuer.public_key))

    def start(self) -> None:
        self._load_once()
        self._tasks.every(self.issuer.refresh_seconds, self._load_once)

    def fitting(self, key_id: str | None, algorithm: str) -> list[HostKey]:
        return [
            key
            for key in self._keys
            if algorithm in key.algorithms
            and (None in (key_id, key.key_id) or key_id == key.key_id)
        ]

    def trusts(self, encoded: bytes) -> bool:
        return encoded in self._trusted

    async def look_again(self) -> None:
        """For a token that no key fits, since the host may have a new one."""
        if self._loading is None or self._loading.done():
            try:
                self._looks.spend("")
            except Refusal:
                return
        await shielded(self._load_once())

    def _load_once(self) -> asyncio.Task[None]:
        if self._loading is None or self._loading.done():
            self._loading = self._tasks.spawn(self._load())
        return self._loading

    async def _load(self) -> None:
        """If it fails, the keys that are known stay in force."""
        try:
            if path := self.issuer.public_key:
                self._adopt(await asyncio.to_thread(self._from_file, path))
            else:
                self._adopt(self._from_jwks(await self._fetch()))
            self.reachable = True
        except (aiohttp.ClientError, OSError, ValueError, RecursionError, SetupError) as error:
            self.reachable = False
            log.warning("host_keys_unavailable", cause=cause_of(error))

    def _adopt(self, keys: list[HostKey]) -> None:
        self._keys, self._trusted = keys, {key.encoded for key in keys}

    async def _fetch(self) -> Any:
        url = self.issuer.jwks_url
        timeout, body = aiohttp.ClientTimeout(total=_FETCH_SECONDS), bytearray()
        async with (
            aiohttp.ClientSession(timeout=timeout) as session,
            session.get(url, allow_redirects=False, proxy=proxy_for(url)) as response,
        ):
            if response.status != 200:
                raise ValueError(f"the JWKS address answers {response.status}")
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MIB:
                    raise ValueError("the key set is over 1 MiB")
        return json.loads(body)

    def _from_jwks(self, published: Any) -> list[HostKey]:
        """Keys that are not for us are passed over. An empty set withdraws them all."""
        if not isinstance(published, dict) or not isinstance(published.get("keys"), list):
            raise ValueError("the answer is not a JSON Web Key Set")
        keys = []
        for one in published["keys"][:_MOST_KEYS]:
            if not isinstance(one, dict) or one.get("use", "sig") != "sig" or "d" in one:
                continue
            try:
                key = self._usable(jwt.PyJWK(one).key, one.get("kid"), one.get("alg"))
            except (jwt.PyJWTError, ValueError, TypeError, KeyError, NotImplementedError):
                continue
            keys += [key] if key else []
        if not keys:
            log.warning("host_keys_unusable", allowed=self.issuer.algorithms)
        return keys

    def _from_file(self, path: Path) -> list[HostKey]:
        try:
            blocks = _PEM_BLOCK.findall(_textfile.decode(read_pem(path)))
            if any("PRIVATE" in label for label, _ in blocks):
                raise SetupError(f"{path} holds a private key. Give Kifu only the public one.")
            found = [self._usable(_public_key(label, body)) for label, body in blocks]
        except (ValueError, UnsupportedAlgorithm):
            found = []
        if not found:
            raise SetupError(f"{path} is not a PEM file of public keys or certificates.")
        if None in found:
            raise SetupError(
                f"A key in {path} fits none of KIFU_JWT_ALGORITHMS, or is an RSA key of under"
                f" {_FEWEST_RSA_BITS} bits."
            )
        return [key for key in found if key]

    def _usable(
        self, public: Any, key_id: str | None = None, only: str | None = None
    ) -> HostKey | None:
        """The key decides which algorithms it serves, and never a token's header."""
        allowed = set(self.issuer.algorithms) & set(_algorithms_for(public))
        if not (algorithms := frozenset(allowed & {only} if only else allowed)):
            return None
        form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        return HostKey(key_id, public, algorithms, public.public_bytes(*form))


def _algorithms_for(public: object) -> tuple[str, ...]:
    if isinstance(public, rsa.RSAPublicKey) and public.key_size >= _FEWEST_RSA_BITS:
        return _FOR_RSA
    if isinstance(public, ec.EllipticCurvePublicKey) and public.curve.name in _FOR_CURVE:
        return (_FOR_CURVE[public.curve.name],)
    if isinstance(public, ed25519.Ed25519PublicKey | ed448.Ed448PublicKey):
        return ("EdDSA",)
    return ()


def _public_key(label: str, body: str) -> object:
    block = "\n".join([f"-----BEGIN {label}-----", *body.split(), f"-----END {label}-----"])
    if label == "CERTIFICATE":
        return x509.load_pem_x509_certificate(block.encode()).public_key()
    return serialization.load_pem_public_key(block.encode())


def _check(issuer: Issuer) -> None:
    needed = {
        "KIFU_JWT_ISSUER": issuer.name,
        "KIFU_JWT_AUDIENCE": issuer.audience,
        "KIFU_JWT_ALGORITHMS": issuer.algorithms,
        "either KIFU_JWKS_URL or KIFU_JWT_PUBLIC_KEY": issuer.jwks_url or issuer.public_key,
    }
    if missing := [name for name, value in needed.items() if not value]:
        raise SetupError(f"The host's sign-in also needs {' and '.join(missing)}.")
    if issuer.jwks_url and issuer.public_key:
        raise SetupError("Set KIFU_JWKS_URL or KIFU_JWT_PUBLIC_KEY, and not both.")
    if wrong := [name for name in issuer.algorithms if name not in _ALGORITHMS]:
        raise SetupError(
            f"KIFU_JWT_ALGORITHMS can't have {wrong[0]}: choose from {', '.join(_ALGORITHMS)}."
        )
    if issuer.jwks_url and not _is_web_address(issuer.jwks_url):
        raise SetupError("KIFU_JWKS_URL must be an https:// or http:// address.")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("https", "http") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False

"""The secret files of each container of a deployment. All of them follow from the key ring."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from kifu._errors import SetupError
from kifu._files import new_private_file
from kifu._ids import keyed_hash
from kifu._keyring import ARCHIVER, SEQUENCER, KeyRing, service_of
from kifu._runtime.settings import Settings
from kifu.rules._game import GAME_ID
from kifu_cli.nats_server import nats_config

Files = dict[str, str]

_KEYS = "keys.json"
_DATABASES = {"gateway": "accounts", "workers": "accounts", "projection": "projection"}
_SERVERS = ("nats", "postgres")
_ROUTES = [f"nats-{node}.nats:6222" for node in range(3)]


def write_for_compose(settings: Settings, folder: Path, games: Sequence[str]) -> KeyRing:
    """Fills FOLDER/NAME for each container, and puts the operator's logins beside the ring."""
    _check(games)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ring = _ring_behind(folder, settings.key_path)
        parts = _parts(ring, settings, games, routes=())
        for service, database in _DATABASES.items():
            parts[service]["pgpass"] = _pgpass(ring, database)
        for name, files in parts.items():
            for file, text in files.items():
                # Those two run as users of their own. Nobody else mounts their volumes.
                _replace(folder / name / file, text, 0o644 if name in _SERVERS else 0o600)
        logins = "".join(_pgpass(ring, database) for database in ("accounts", "projection"))
        _replace(settings.key_path.with_name("pgpass"), logins, 0o600)
    except OSError as error:
        where = Path(error.filename or folder).parent
        raise SetupError(f"Secrets can't be written in {where}: {error.strerror}.") from None
    return ring


def kubernetes_secrets(settings: Settings, games: Sequence[str], namespace: str) -> str:
    """A list of Secrets in JSON, each named for the service that mounts it."""
    _check(games)
    ring = KeyRing.load(settings.key_path).part_for("whole")
    parts = _parts(ring, settings, games, _ROUTES)
    # libpq refuses a password file that its group can read, as a mounted Secret's can.
    for service, database in _DATABASES.items():
        parts[service]["database-password"] = _password(ring, database)
    parts["catalogue"] = {"database-password": _password(ring, "catalogue")}
    secrets = [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {
                "name": name.replace("_", "-"),
                "namespace": namespace,
                "labels": {"store": str(name in _SERVERS).lower()},
            },
            "stringData": files,
        }
        for name, files in parts.items()
    ]
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": secrets}, indent=2)


def _check(games: Sequence[str]) -> None:
    for game in games:
        if not GAME_ID.fullmatch(game):
            raise SetupError(f"{game!r} is not a game's id.")


def _ring_behind(folder: Path, path: Path) -> KeyRing:
    """Made only if nothing was handed out yet: a lost ring is never replaced in silence."""
    handed_out = sorted(folder.glob(f"*/{_KEYS}"))
    if not handed_out and not path.exists():
        KeyRing.new().save(path, overwrite=False)
    ring = KeyRing.load(path).part_for("whole")
    for file in handed_out:
        if not all(ring.version(had.id) for had in KeyRing.load(file).versions):
            raise SetupError(
                f"{file} has keys that the ring in {path} lacks. Put the newest key file back."
            )
    return ring


def _parts(
    ring: KeyRing, settings: Settings, games: Sequence[str], routes: Sequence[str]
) -> dict[str, Files]:
    services = (*_DATABASES, SEQUENCER, ARCHIVER, *map(service_of, games))
    parts = {name: {_KEYS: ring.part_for(name).encode().decode()} for name in services}
    config = nats_config(
        store=Path("/data"),
        host="0.0.0.0",
        port=4222,
        ring=ring,
        # A reload, which a renewed certificate needs, forgets the flag --name.
        name="$POD_NAME" if routes and settings.tls_cert else "kifu",
        max_entry_bytes=settings.max_entry_bytes,
        max_store_bytes=settings.nats_max_bytes,
        cluster_port=6222 if routes else None,
        routes=routes,
        tls_cert=settings.tls_cert,
        tls_key=settings.tls_key,
        tls_ca=settings.tls_ca,
    )
    logins = "".join(
        f"CREATE ROLE {name} LOGIN PASSWORD '{_password(ring, name)}';\n"
        f"CREATE DATABASE {name} OWNER {name};\n"
        f"REVOKE ALL ON DATABASE {name} FROM PUBLIC;\n"
        for name in ("accounts", "projection", "catalogue")
    )
    postgres = {"password": _password(ring, "postgres"), "databases.sql": logins}
    return parts | {"nats": {"nats.conf": config}, "postgres": postgres}


def _password(ring: KeyRing, login: str) -> str:
    """From a key that no part of the ring holds. The space keeps it apart from any game's keys."""
    return keyed_hash(bytes.fromhex(ring.versions[0].seed), f"postgresql {login}").hex()


def _pgpass(ring: KeyRing, login: str) -> str:
    return f"*:*:*:{login}:{_password(ring, login)}\n"


def _replace(path: Path, text: str, mode: int) -> None:
    """A running service may read it at any moment, so it changes all at once."""
    path.parent.mkdir(exist_ok=True)
    with new_private_file(path) as file:
        file.write(text.encode())
        os.fchmod(file.fileno(), mode)

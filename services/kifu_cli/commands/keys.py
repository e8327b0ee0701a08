"""kifu keys: server keys for a host's back end, and the key ring."""

import fcntl
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from kifu._accounts import admin_log, server_keys
from kifu._accounts.server_keys import AUDIT_SCOPE, HOST_SCOPES, SCOPES
from kifu._errors import SetupError
from kifu._games import installed_game_ids
from kifu._keyring import GAME_PREFIX, KeyRing
from kifu._runtime.settings import Settings
from kifu._time import now_ms
from kifu.rules._game import GAME_ID
from kifu_cli import secrets
from kifu_cli.data_folder import DataFolder
from kifu_cli.deployment import (
    AccountsDbOption,
    DataOption,
    JsonOption,
    KeyFileOption,
    locate,
    open_accounts,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, help="Server keys, and the key ring.")

GamesArgument = Annotated[
    list[str] | None, typer.Argument(help="The games' ids; every installed one by default.")
]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What the key is for.")] = "host",
    scope: Annotated[
        list[str] | None,
        typer.Option(help=f"Any of {', '.join(HOST_SCOPES)} (all by default), or support."),
    ] = None,
    auditor: Annotated[
        bool, typer.Option("--auditor", help="Reads all that has ended, and changes nothing.")
    ] = False,
    data: DataOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a server key. It is shown this once."""
    scopes = _scopes([*(scope or []), *([AUDIT_SCOPE] if auditor else [])])
    if not name.isprintable():
        raise SetupError("A key's name is one line of text.")
    settings = locate(data, accounts_db=accounts_db, key_file=key_file)
    with open_accounts(settings) as accounts, accounts.transaction(writes=True) as db:
        key_id, secret = server_keys.make(db, name, scopes)
    if as_json:
        typer.echo(json.dumps({"keyId": key_id, "name": name, "scopes": scopes, "key": secret}))
    else:
        typer.echo(f"Made {key_id} ({', '.join(scopes)}). It is not shown again:", err=True)
        typer.echo(secret)


def _scopes(given: list[str]) -> list[str]:
    scopes = sorted({word for one in given for word in one.replace(",", " ").split()})
    if unknown := set(scopes) - set(SCOPES):
        known = ", ".join(SCOPES)
        raise SetupError(f"There is no scope {min(unknown)!r}. The scopes are {known}.")
    if AUDIT_SCOPE in scopes and len(scopes) > 1:
        raise SetupError("An auditor's key changes nothing, so it can have no other scope.")
    return scopes or sorted(HOST_SCOPES)


@app.command("list")
def list_keys(
    data: DataOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the server keys."""
    settings = locate(data, accounts_db=accounts_db, key_file=key_file)
    with open_accounts(settings) as accounts, accounts.transaction(writes=False) as db:
        keys = server_keys.listed(db)
    rows: list[dict[str, Any]] = [
        {
            "keyId": key.key_id,
            "name": key.name,
            "scopes": sorted(key.scopes),
            "createdAt": _when(key.created_ms),
            "revokedAt": key.revoked_ms and _when(key.revoked_ms),
        }
        for key in keys
    ]
    if as_json:
        typer.echo(json.dumps({"keys": rows}))
        return
    for row in rows:
        state = f"revoked {row['revokedAt']}" if row["revokedAt"] else f"made {row['createdAt']}"
        typer.echo(f"{row['keyId']}  {state}  {','.join(row['scopes'])}  {row['name']}")
    if not rows:
        typer.echo("There are no server keys. `kifu keys create` makes one.")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(help="As `kifu keys list` shows it.")],
    data: DataOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Revoke a server key. Every gateway refuses it within five seconds."""
    key_id = server_keys.id_of(key_id) or key_id
    settings = locate(data, accounts_db=accounts_db, key_file=key_file)
    with open_accounts(settings) as accounts, accounts.transaction(writes=True) as db:
        if not key_id.isprintable() or not server_keys.withdraw(db, key_id):
            raise SetupError("There is no such server key. `kifu keys list` shows their ids.")
    typer.echo(json.dumps({"revoked": key_id}) if as_json else f"Revoked {key_id}.")


@app.command("log")
def show_log(
    data: DataOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the administration log, oldest first. With --json, an object on each line."""
    settings = locate(data, accounts_db=accounts_db, key_file=key_file)
    with open_accounts(settings) as accounts, accounts.transaction(writes=False) as db:
        for time_ms, actor, action, subject, detail in admin_log.lines(db):
            line = {"time": _when(time_ms), "actor": actor, "action": action, "subject": subject}
            line |= {"detail": detail} if detail else {}
            typer.echo(json.dumps(line) if as_json else "  ".join(line.values()))


@app.command()
def init(data: DataOption = None, key_file: KeyFileOption = None) -> None:
    """Make the key ring of a new deployment. One that exists is left as it is."""
    settings = locate(data, key_file=key_file)
    existed = settings.key_path.exists()
    settings.key_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    ring = DataFolder(settings.data).ring(settings)
    typer.echo(f"{'Kept' if existed else 'Made'} key ring {ring.id} in {settings.key_path}.")


@app.command()
def split(
    folder: Annotated[Path, typer.Argument(help="Where to write NAME/keys.json for each.")],
    services: Annotated[
        list[str],
        typer.Argument(
            help="gateway, projection, workers, sequencer, or a game, as ID or game.ID."
        ),
    ],
    data: DataOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Write each service's own part of the key ring, to hand out."""
    ring = KeyRing.load(locate(data, key_file=key_file).key_path)
    for service in services:
        if not GAME_ID.fullmatch(service.removeprefix(GAME_PREFIX)) or service == ring.part:
            raise SetupError(f"{service!r} is not the name of a service.")
        ring.part_for(service).save(path := folder / service / "keys.json")
        typer.echo(path)


@app.command()
def for_compose(
    folder: Annotated[Path, typer.Argument(help="Where to write a folder for each container.")],
    games: GamesArgument = None,
    data: DataOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Write the secrets of docker-compose.yml's containers. The first time, it makes the ring."""
    settings = locate(data, key_file=key_file)
    ring = secrets.write_for_compose(settings, folder, games or installed_game_ids())
    typer.echo(f"Handed out key ring {ring.id} in {folder}.")


@app.command()
def for_kubernetes(
    games: GamesArgument = None,
    namespace: Annotated[str, typer.Option(help="The deployment's namespace.")] = "kifu",
    data: DataOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Print the Secrets of deploy/kubernetes, to pipe into `kubectl apply`."""
    settings = locate(data, key_file=key_file)
    typer.echo(secrets.kubernetes_secrets(settings, games or installed_game_ids(), namespace))


@app.command()
def rotate(
    after: Annotated[
        int,
        typer.Option(
            min=0, max=10**9, metavar="SECONDS", help="Time for handing out, before they are used."
        ),
    ] = 60,
    data: DataOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add new keys for seeds, signatures and tokens. The old ones stay, for what they made."""
    settings = locate(data, accounts_db=accounts_db, key_file=key_file)
    with open_accounts(settings) as accounts, accounts.transaction(writes=True) as db:
        new = _rotate(settings, now_ms() + after * 1000).versions[-1]
        admin_log.note(db, admin_log.OPERATOR, "ring_rotated", new.id)
    when = _when(new.use_from_ms)
    said = f"Added key {new.id} to {settings.key_path}. It is used from {when}."
    typer.echo(json.dumps({"keyId": new.id, "useFrom": when}) if as_json else said)


def _rotate(settings: Settings, use_from_ms: int) -> KeyRing:
    """Under a lock, so that of two rotations at once neither loses its key."""
    path = settings.key_path
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        ring = KeyRing.load(path).rotated(use_from_ms)
        ring.save(path)
    return ring


def _when(time_ms: int) -> str:
    return datetime.fromtimestamp(time_ms / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

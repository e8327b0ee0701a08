"""How a command reaches a server: --server, --token, and the guest saved for each server."""

import getpass
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from kifu import _textfile
from kifu._errors import SetupError
from kifu._files import new_private_file
from kifu._names import visible_or_empty
from kifu.client import Client, KifuError, Unavailable
from kifu.client._core import DEFAULT_SERVER
from kifu.client._gateways import normal_address
from kifu.v1.requests_pb2 import Player, Session
from kifu_cli.auditing.output import printable, say

ServerOption = Annotated[
    str | None,
    typer.Option(
        "--server",
        envvar="KIFU_SERVER",
        help=f"The server's address, or several with commas; {DEFAULT_SERVER} by default.",
    ),
]
TokenOption = Annotated[
    str | None,
    typer.Option(
        "--token",
        envvar="KIFU_TOKEN",
        help="A player's token or a server key. By default, the guest saved for this server.",
    ),
]


def addresses(server: str | None) -> list[str]:
    try:
        given = [part for part in (server or "").split(",") if part.strip()]
        return [normal_address(address) for address in given] or [DEFAULT_SERVER]
    except ValueError as error:
        raise SetupError(f"--server (or KIFU_SERVER) is not valid. {error}") from None


@contextmanager
def connect(server: str | None, token: str | None) -> Iterator[Client]:
    """A client that is signed in by `token`, or else as the saved guest, or else a spectator.

    A `KifuError` that leaves the block becomes one sentence and exit status 1.
    """
    found = addresses(server)
    with _in_one_sentence(found), _client(found, token or "") as client:
        _knock(found)
        for saved in () if token else Guests(found[0]).tokens():
            if _try_token(client, saved):
                break
        yield client


@contextmanager
def connect_player(
    server: str | None, token: str | None, name: str | None, receipts: Path | None = None
) -> Iterator[tuple[Client, Player]]:
    """As `connect`, but makes and saves a guest if there is none of that name."""
    found = addresses(server)
    with _in_one_sentence(found), _client(found, token or "", receipts) as client:
        _knock(found)
        yield client, _holder(client) if token else _guest(client, Guests(found[0]), name)


def _client(found: list[str], token: str, receipts: Path | None = None) -> Client:
    try:
        return Client(found, token, receipts=receipts)
    except ValueError as error:
        raise SetupError(f"--token (or KIFU_TOKEN) is not valid. {error}") from None
    except OSError as error:
        raise SetupError(f"{receipts} can't be written: {error.strerror}.") from None


def _knock(found: list[str]) -> None:
    """Patience is for a server that was there. A wrong address is named at once."""
    with Client(found, patience=0) as client:
        try:
            client.list_games()
        except KifuError as error:
            if error.reason not in ("unavailable", "rate_limited"):
                raise


@contextmanager
def _in_one_sentence(found: list[str]) -> Iterator[None]:
    try:
        yield
    except KifuError as error:
        sentence = error.message
        if isinstance(error, Unavailable) and error.reason == "unreachable":
            sentence = (
                f"No server answers at {' or '.join(found)}: start one with `kifu serve`,"
                " or name yours with --server."
            )
        raise SetupError(printable(sentence)) from None
    except UnicodeEncodeError as error:
        raise SetupError(f"{error.object!a} is not text in this terminal's encoding.") from None


def _holder(client: Client) -> Player:
    try:
        return client.get_player()
    except KifuError as error:
        if error.reason == "no_token":
            raise SetupError("That token is a server key. Playing needs a player's.") from None
        raise


def _try_token(client: Client, token: str) -> Player | None:
    """A saved token may have expired, or be from another server that had this address."""
    try:
        client.sign_in(token)
        return client.get_player()
    except KifuError as error:
        if error.code not in ("UNAUTHENTICATED", "NOT_FOUND"):
            raise
    except ValueError:
        pass
    client.sign_in("")
    return None


def _guest(client: Client, guests: "Guests", name: str | None) -> Player:
    name = name and visible_or_empty(name.strip())
    for token in guests.tokens(name):
        if player := _try_token(client, token):
            guests.save(Session(player_id=player.player_id, name=player.name, token=token))
            return player
    session = client.sign_in_as_guest(name or _login_name())
    guests.save(session)
    return Player(player_id=session.player_id, name=session.name)


def _login_name() -> str:
    with suppress(OSError, KeyError):
        return printable(getpass.getuser())[:32] or "Guest"
    return "Guest"


class Guests:
    """One server's guests: a file each, since a guest's token is the only way back to its seats."""

    def __init__(self, address: str) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "")
        home = config / "kifu" if config.is_absolute() else Path(typer.get_app_dir("kifu"))
        self._address = address
        self._folder = home / "guests" / _digest(address)

    def tokens(self, name: str | None = None) -> Iterator[str]:
        """Of the guests with that name, or of all. The one last used comes first."""
        found = []
        with suppress(OSError):
            for path in self._folder.glob("*.json"):
                with suppress(OSError, ValueError, KeyError, TypeError):
                    saved = json.loads(_textfile.decode(path.read_bytes()))
                    if not name or saved["name"] == name:
                        found.append((path.stat().st_mtime_ns, str(saved["token"])))
        return (token for _, token in sorted(found, reverse=True))

    def save(self, session: Session) -> None:
        fields = {"server": self._address, "name": session.name, "token": session.token}
        try:
            for folder in (self._folder.parent, self._folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with new_private_file(self._folder / f"{_digest(session.player_id)}.json") as file:
                file.write(json.dumps(fields, indent=2).encode())
        except OSError as error:
            say(
                f"kifu: Your guest can't be saved in {self._folder} ({error.strerror}),"
                " so you won't be able to come back to this match.",
                err=True,
            )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]

"""`kifu witness`."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu._files import new_private_file
from kifu._ledger.checkpoints import BadCheckpoint, keys_of
from kifu._ledger.witness_file import Witnessed, encode_witness_file, read_witness_file
from kifu._ledger.witnessing import LedgerFault, witness
from kifu.client import Client, KifuError
from kifu_cli.auditing.output import counted, say, stop
from kifu_cli.connection import ServerOption, addresses

app = typer.Typer(add_completion=False)

_FAULT, _NOT_ASKED = 1, 2
_PATIENCE_SECONDS = 2


@dataclass
class _Round:
    seen: dict[str, Witnessed] = field(default_factory=dict)
    faults: dict[str, LedgerFault] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


@app.command("witness")
def witness_command(
    state: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Where the checkpoints are kept. It is made if new."),
    ],
    server: ServerOption = None,
    every: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.1, max=1e8, help="Go on, until there is a fault."),
    ] = None,
) -> None:
    """Check that each game's ledger extends the one that was kept, and then keep the new one.

    Exits with 1 for a fork or a rollback, and with 2 if the check could not be made.
    """
    try:
        with Client(addresses(server), patience=_PATIENCE_SECONDS) as client:
            asked = _check(client, state, quiet=False)
            while every is not None:
                time.sleep(every)
                _check(client, state, quiet=True)
    except SetupError as error:
        stop(_NOT_ASKED, str(error))
    raise typer.Exit(0 if asked else _NOT_ASKED)


def _check(client: Client, path: Path, *, quiet: bool) -> bool:
    """One round. Gives whether every ledger could be asked, and exits at a fault."""
    kept = read_witness_file(path, missing_ok=True)
    found = _ask(client, kept)
    for failure in found.failures:
        say(f"kifu: {failure}", err=True)
    for game, fault in found.faults.items():
        say(str(fault))
        _show(f"Kept in {path}:", kept[game].note)
        _show("Shown now:", fault.shown or "nothing")
    if found.faults:
        say(f"{path} is unchanged. Keep it and these checkpoints: they are the evidence.")
        raise typer.Exit(_FAULT)
    if kept | found.seen != kept:
        _keep(path, kept | found.seen)
    for game, seen in found.seen.items():
        size = counted(seen.checkpoint.size, "leaf", "leaves")
        if game not in kept:
            say(f"{game}: {size}, seen for the first time.")
        elif grown := seen.checkpoint.size - kept[game].checkpoint.size:
            say(f"{game}: {size}, which adds {grown:,} to those that were kept.")
        elif not quiet:
            say(f"{game}: {size}, as before.")
    return not found.failures


def _ask(client: Client, kept: dict[str, Witnessed]) -> _Round:
    try:
        games = sorted({*(game.id for game in client.list_games()), *kept})
    except KifuError as error:
        return _Round(failures=[f"The server could not be asked: {error.message}"])
    found = _Round()
    for game in games:
        try:
            found.seen[game] = _ask_one(client, game, kept.get(game))
        except LedgerFault as fault:
            found.faults[game] = fault
        except BadCheckpoint as error:
            found.failures.append(f"The server's checkpoint of {game} is no use, as {error}.")
        except KifuError as error:
            if error.reason == "no_such_game" and game in kept:
                found.faults[game] = LedgerFault("rollback", f"The ledger of {game} is gone.")
            else:
                found.failures.append(f"The ledger of {game} could not be asked: {error.message}")
    if not games:
        found.failures.append("The server has no game, and so no ledger.")
    return found


def _ask_one(client: Client, game: str, kept: Witnessed | None) -> Witnessed:
    def prove(old: int, new: int) -> list[bytes]:
        try:
            return [bytes.fromhex(one) for one in client.get_consistency(game, old, new).hashes]
        except ValueError:
            raise BadCheckpoint("its proof has a hash that is not hex") from None

    def ask() -> Witnessed:
        note = client.get_ledger(game).note
        return witness(game, kept, note, keys_of(game, client.list_ledger_keys()), prove)

    try:
        return ask()
    except LedgerFault as fault:
        if fault.kind != "rollback":
            raise
    # A leader of the event store that was just replaced can answer with an old head, once.
    time.sleep(1)
    return ask()


def _show(heading: str, note: str) -> None:
    say(f"\n{heading}")
    for line in note.splitlines():
        say(line)
    say()


def _keep(path: Path, ledgers: dict[str, Witnessed]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with new_private_file(path.resolve()) as file:
            file.write(encode_witness_file(ledgers))
    except OSError as error:
        raise SetupError(f"The witness's file {path} can't be written: {error.strerror}.") from None

"""`kifu audit`."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu_cli.auditing.cores import MOST_JOBS
from kifu_cli.auditing.output import say_json, stop
from kifu_cli.deployment import (
    DataOption,
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    ProjectionDbOption,
    locate,
    reach,
)

if TYPE_CHECKING:
    from kifu_cli.auditing.whole_log import GameAudit

app = typer.Typer(add_completion=False)


@app.command()
def audit(
    data: DataOption = None,
    keys: Annotated[
        list[str] | None,
        typer.Option(
            "--key", metavar="FILE", help="Trust the keys saved from /v1/keys, not the ring's."
        ),
    ] = None,
    read_models: Annotated[
        bool, typer.Option(help="Compare the read models with a fresh fold of the log.")
    ] = True,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_JOBS, help="How many processes.", show_default="all cores"),
    ] = None,
    as_json: JsonOption = False,
    nats_url: NatsUrlOption = None,
    projection_db: ProjectionDbOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Verify every match in the log, the read models against it, and how the dice fell.

    Exits with 0 if sound, 1 at a fault, 2 if it can't finish, 3 if some were not replayed.
    """
    from kifu_cli.auditing import audit_report

    try:
        settings = locate(data, nats_url, projection_db, key_file=key_file)
        audits = asyncio.run(_audit(settings, keys or (), read_models, jobs))
    except SetupError as error:
        stop(audit_report.AuditVerdict.UNFINISHED, str(error))
    if as_json:
        say_json(audit_report.as_json(audits))
    else:
        audit_report.say_report(audits)
    raise typer.Exit(audit_report.verdict_of(audits))


async def _audit(
    settings: Settings, keys: Sequence[str], read_models: bool, jobs: int | None
) -> "list[GameAudit]":
    from kifu._audit.tally import GameKeys
    from kifu_cli.auditing.findings import pinned_signers
    from kifu_cli.auditing.progress import shown_progress
    from kifu_cli.auditing.whole_log import audit_log

    signers = pinned_signers(keys, settings.max_record_bytes)
    if not all(signer.game and signer.key_id for signer in signers):
        raise SetupError("An audit's --key is a file saved from /v1/keys, with each key's id.")

    def keys_of(game: str) -> GameKeys:
        ring = KeyRing.load(settings.key_path)
        try:
            return GameKeys.of(game, ring.part_for_game(game), signers)
        except SetupError as error:
            if not signers:
                raise SetupError(f"{error} Give the whole ring, or --key.") from None
            return GameKeys.of(game, None, signers)

    async with reach(settings) as deployment:
        url = deployment.settings.projection_url if read_models else None
        with shown_progress() as on_progress:
            return await audit_log(deployment.store, keys_of, url, jobs, on_progress)

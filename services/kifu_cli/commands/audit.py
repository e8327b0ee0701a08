"""`kifu audit`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu_cli.auditing.options import JobsOption, PlayersOption, ReceiptsOption, WitnessedOption
from kifu_cli.auditing.output import say_json, stop
from kifu_cli.deployment import (
    AccountsDbOption,
    DataOption,
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    ProjectionDbOption,
    locate,
    reach,
)

if TYPE_CHECKING:
    from kifu._audit.trust import PinnedKeys
    from kifu_cli.auditing.whole_log import Evidence, GameAudit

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
    witnessed: WitnessedOption = None,
    receipts: ReceiptsOption = None,
    player_ids: PlayersOption = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    nats_url: NatsUrlOption = None,
    projection_db: ProjectionDbOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Verify every match, and hold the log against its ledger, its times and the read models.

    Exits with 0 if sound, 1 at a fault, 2 if it can't finish, 3 if some were not replayed.
    """
    from kifu_cli.auditing import audit_report
    from kifu_cli.auditing.downtime import read_downtime
    from kifu_cli.auditing.evidence import pinned_keys, receipts_by_match, sightings_in
    from kifu_cli.auditing.whole_log import Evidence

    try:
        settings = locate(data, nats_url, projection_db, accounts_db, key_file)
        pinned = pinned_keys(keys or (), settings.max_record_bytes)
        if not all(signer.game and signer.key_id for signer in pinned.signers):
            raise SetupError("An audit's --key is a file saved from /v1/keys, with each key's id.")
        evidence = Evidence(
            partial(read_downtime, settings.accounts_url),
            sightings_in(witnessed or ()),
            receipts_by_match(receipts or (), pinned.signers, settings.max_record_bytes),
        )
        players = player_ids or ()
        audits = asyncio.run(_audit(settings, pinned, evidence, players, read_models, jobs))
    except SetupError as error:
        stop(audit_report.AuditVerdict.UNFINISHED, str(error))
    if as_json:
        say_json(audit_report.as_json(audits))
    else:
        audit_report.say_report(audits, players)
    raise typer.Exit(audit_report.verdict_of(audits))


async def _audit(
    settings: Settings,
    pinned: "PinnedKeys",
    evidence: "Evidence",
    player_ids: Sequence[str],
    read_models: bool,
    jobs: int | None,
) -> "list[GameAudit]":
    from kifu._audit.tally import GameKeys
    from kifu_cli.auditing.progress import shown_progress
    from kifu_cli.auditing.whole_log import audit_log

    has_ring = settings.key_path.exists()

    def keys_of(game: str) -> GameKeys:
        ring = KeyRing.load(settings.key_path) if has_ring else None
        try:
            return GameKeys.of(game, ring, pinned)
        except SetupError as error:
            if not pinned.signers:
                raise SetupError(f"{error} Give the whole ring, or --key.") from None
            return GameKeys.of(game, None, pinned)

    # With no ring, one is made up: its passwords serve a nats-server that is run for the audit.
    made_up = replace(KeyRing.new(), nats_passwords={}) if settings.nats_url else KeyRing.new()
    async with reach(settings, None if has_ring else made_up) as deployment:
        if not (has_ring or pinned.signers):
            raise SetupError(
                f"There is no key ring at {settings.key_path}. Name it with --key-file, or give"
                " --key a file saved from /v1/keys: what has ended needs no secret. If a restore"
                " was cut off, run it again first."
            )
        store, url = deployment.store, deployment.settings.projection_url if read_models else None
        with shown_progress() as on_progress:
            return await audit_log(
                store, keys_of, url, jobs, on_progress, evidence=evidence, player_ids=player_ids
            )

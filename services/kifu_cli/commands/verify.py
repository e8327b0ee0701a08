"""`kifu verify`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu_cli.auditing.options import JobsOption, PlayersOption, ReceiptsOption, WitnessedOption
from kifu_cli.auditing.output import say_json, stop

app = typer.Typer(add_completion=False)


@app.command()
def verify(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Records, folders of them, or - for standard input."),
    ],
    keys: Annotated[
        list[str] | None,
        typer.Option("--key", help="Pin the signer: a key in hex, or a file saved from /v1/keys."),
    ] = None,
    receipts: ReceiptsOption = None,
    witnessed: WitnessedOption = None,
    player_ids: PlayersOption = None,
    jobs: JobsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check offline that matches went as their records say, and that a folder lacks none.

    Exits with 0 if sound, 1 if not sound, 2 if not a record, 3 if the rules are not installed.
    """
    from kifu._audit.finding import Examiner, Verdict
    from kifu._runtime.settings import load_settings
    from kifu_cli.auditing import evidence, findings, folders

    with _status_2_if_unable():
        most_bytes = load_settings().max_record_bytes
    pinned = evidence.pinned_keys(keys or (), most_bytes)
    held = evidence.receipts_by_match(receipts or (), pinned.signers, most_bytes)
    sightings = evidence.sightings_in(witnessed or ())
    names = findings.record_names(files)
    show = findings.say_in_full if len(names) == 1 else findings.say_in_a_line
    found = []
    examined = findings.examine_all(Examiner(most_bytes, pinned.signers, held), names, jobs)
    with _status_2_if_unable():
        for name, finding in zip(names, examined, strict=True):
            found.append(finding)
            if not as_json:
                show(name, finding)
    named, players = list(zip(names, found, strict=True)), player_ids or ()
    paths = folders.folders_among(files)
    review = folders.review(paths, named, pinned.ledger_keys, held, sightings, players)

    verdict, unusable = findings.worst(found), ""
    if review.discrepancies.count:
        verdict = Verdict.NOT_SOUND
    elif verdict is not Verdict.NOT_SOUND and any(folder.damage for folder in review.folders):
        verdict = Verdict.NOT_A_RECORD
    elif verdict in (Verdict.SOUND, Verdict.RULES_MISSING):
        if held and not review.manifests and not any(finding.receipts for finding in found):
            other = next(iter(held))
            unusable = f"No receipt was checked: they are of other matches, such as {other}"
        elif witnessed and not review.manifests:
            unusable = "--witnessed needs a folder with a MANIFEST, from `kifu export --all`"
    if as_json:
        say_json(
            {
                "sound": verdict is Verdict.SOUND and not unusable,
                "records": list(map(findings.as_json, names, found)),
                **folders.as_json(review),
                "cannotProve": findings.CANNOT_PROVE,
            }
        )
    else:
        findings.say_totals(found)
        folders.say_review(review, players, bool(witnessed))
    if unusable:
        stop(2, unusable)
    raise typer.Exit(verdict)


@contextmanager
def _status_2_if_unable() -> Iterator[None]:
    """A command that can't run exits with 1, which here would mean "not sound"."""
    try:
        yield
    except SetupError as error:
        stop(2, str(error))

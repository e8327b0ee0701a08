"""`kifu verify`."""

from typing import Annotated

import typer

from kifu_cli.auditing.cores import MOST_JOBS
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
    receipts: Annotated[
        list[str] | None,
        typer.Option(
            "--receipt", metavar="FILE", help="Receipts from during play: JSON or JSON Lines."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_JOBS, help="How many processes.", show_default="all cores"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check offline that matches happened as their records say, by the rules, with fair dice.

    Exits with 0 if sound, 1 if not sound, 2 if not a record, 3 if the rules are not installed.
    """
    from kifu._audit.finding import Verdict
    from kifu._runtime.settings import load_settings
    from kifu_cli.auditing import findings

    examiner = findings.examiner_for(keys or (), receipts or (), load_settings().max_record_bytes)
    names = findings.record_names(files)
    show = findings.say_in_full if len(names) == 1 else findings.say_in_a_line
    found = []
    for name, finding in zip(names, findings.examine_all(examiner, names, jobs), strict=True):
        found.append(finding)
        if not as_json:
            show(name, finding)
    verdict = findings.worst(found)
    misplaced = (
        receipts
        and verdict in (Verdict.SOUND, Verdict.RULES_MISSING)
        and not any(finding.receipts for finding in found)
    )
    if as_json:
        say_json(
            {
                "sound": verdict is Verdict.SOUND and not misplaced,
                "records": list(map(findings.as_json, names, found)),
                "cannotProve": findings.CANNOT_PROVE,
            }
        )
    else:
        findings.say_totals(found)
    if misplaced:
        other = next(iter(examiner.receipts))
        stop(2, f"No receipt was checked: they are of other matches, such as {other}")
    raise typer.Exit(verdict)

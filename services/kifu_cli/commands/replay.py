"""`kifu replay`."""

import io
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kifu_cli.auditing.output import say_json, stop
from kifu_cli.terminal.wording import Language

if TYPE_CHECKING:
    from kifu._domain.state import MatchState
    from kifu_cli.auditing.narration import Viewer

app = typer.Typer(add_completion=False)


class Table(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@app.command()
def replay(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A record, or - for standard input.")],
    at: Annotated[
        int | None, typer.Option(metavar="N", help="Show the board as it stood at this version.")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Show only what this seat saw.")] = None,
    spectator: Annotated[
        bool, typer.Option("--spectator", help="Show only what a spectator saw.")
    ] = False,
    table: Annotated[
        Table | None, typer.Option("--format", help="Write a table of events instead.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write the table to this .csv or .jsonl file."),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--name", help="What to call each seat, in order.")
    ] = None,
    language: Annotated[Language, typer.Option(help="The language of sentences.")] = Language.EN,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Tell a record's match, show its board at any version, or write its events as a table.

    The record is verified first, and shown up to its first bad version. Exits as verify does.
    """
    from kifu._audit.files import Unreadable
    from kifu._audit.finding import Examiner, Finding, Verdict
    from kifu._domain.fold import fold_history
    from kifu._runtime.settings import load_settings
    from kifu_cli.auditing import event_table, narration
    from kifu_cli.auditing.findings import headline

    if seat is not None and spectator:
        stop(2, "Give --seat or --spectator, not both")
    table = table or _table_for(output)
    if table and as_json:
        stop(2, "Give --json or a table's --format, not both")
    if output and output.resolve() == Path(file).resolve():
        stop(2, "--output names the record itself")
    examiner = Examiner(load_settings().max_record_bytes)
    try:
        record = examiner.read(file)
        finding, chain = examiner.examine(record)
    except Unreadable as error:
        stop(2, headline(file, Finding(Verdict.NOT_A_RECORD, str(error))))
    if at is not None and not 1 <= at <= finding.entries and not finding.bad_version:
        stop(2, f"--at takes a version from 1 to {finding.entries}")
    good = finding.bad_version - 1 if finding.bad_version else finding.entries
    if not 1 <= (version := good if at is None else at) <= good:
        stop(finding.verdict, headline(file, finding))
    seats = chain.bodies[0].header.seat_count
    if seat is not None and not 0 <= seat < seats:
        stop(2, f"--seat takes a seat from 0 to {seats - 1}")

    game = examiner.games(finding.game)
    match = None
    if game and game.rules_of(finding.rules_version) and not chain.needs_later_kifu:
        try:
            match = fold_history(game, chain.entries[:version])
        except Exception:
            # With no true seed nothing was replayed, so these events may be any.
            stop(finding.verdict or 1, headline(file, finding))
    elif not table:
        advice = "Without its rules, only --format csv or jsonl can show it"
        stop(finding.verdict, f"{headline(file, finding)} {advice}")
    sees_all = seat is None and not spectator and (at is None or table is not None)
    called = narration.seat_names(names or (), seats, language)
    viewer = narration.Viewer(seat, sees_all, language.value, called)
    first = 0 if at is None or table else version - 1
    narrated = narration.narrate(match, chain.bodies[first:version], viewer)
    if table:
        _write(event_table.rows(record, narrated), table, output)
    elif match and as_json:
        _show_json(match, viewer, event_table.rows(record, narrated))
    elif match and at is None:
        narration.show_match(match, viewer, narrated)
    elif match:
        narration.show_position(match, viewer, narrated, finding.entries)
    if finding.verdict is not Verdict.SOUND:
        stop(finding.verdict, headline(file, finding))


def _table_for(output: Path | None) -> Table | None:
    try:
        return Table(output.suffix[1:].lower()) if output else None
    except ValueError:
        stop(2, "--output is for a table: end its name in .csv or .jsonl, or give --format")


def _write(rows: Iterable[dict[str, Any]], table: Table, output: Path | None) -> None:
    from kifu_cli.auditing.event_table import write_csv, write_json_lines

    write = write_csv if table is Table.CSV else write_json_lines
    if output is None or str(output) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(rows, sys.stdout)
        sys.stdout.flush()
        return
    # Without the mark, Excel reads UTF-8 as the system's old code page.
    encoding = "utf-8-sig" if table is Table.CSV else "utf-8"
    try:
        with output.open("w", encoding=encoding, newline="") as file:
            write(rows, file)
    except OSError as error:
        stop(2, f"{output} can't be written: {error.strerror}")


def _show_json(match: "MatchState", viewer: "Viewer", rows: Iterable[dict[str, Any]]) -> None:
    from kifu._audit.record import schema_of
    from kifu._game_service.rendering import MatchRenderer
    from kifu._json import to_dict
    from kifu._schema import LearntSchema
    from kifu.v1.match_pb2 import Match

    shown = MatchRenderer(match).fill(Match(), viewer.seat, legal_moves=True)
    schema = LearntSchema(schema_of(match.game))
    say_json({**to_dict(shown, schema), "events": list(rows)})

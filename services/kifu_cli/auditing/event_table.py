"""A match's events as rows, in CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from kifu._audit.files import RecordFile
from kifu_cli.auditing.narration import NarratedEvent
from kifu_cli.auditing.output import printable

COLUMNS = (
    *("matchId", "version", "time", "command", "seat", "actor"),
    *("index", "event", "audience", "sentence", "details"),
)

# Where the list separator is a semicolon, a spreadsheet starts a cell after each, quoted or not.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
# Excel spills a cell of over 32,767 characters into the next row.
_LONGEST_CELL = 32_000


def rows(record: RecordFile, narrated: Iterable[NarratedEvent]) -> Iterator[dict[str, Any]]:
    """From the record's readable part, which must have been checked."""
    for each in narrated:
        entry = record.fields["entries"][each.body.version - 1]
        name, details = next(iter(entry["events"][each.place].items()), ("", {}))
        values: tuple[object, ...] = (
            *(each.body.match_id, each.body.version, entry["time"], entry["command"]),
            *(entry.get("seat"), each.body.actor.id),
            *(each.place, name, each.audience, each.sentence, details),
        )
        yield dict(zip(COLUMNS, values, strict=True))


def write_json_lines(table: Iterable[dict[str, Any]], file: TextIO) -> None:
    for row in table:
        file.write(_json(row) + "\n")


def write_csv(table: Iterable[dict[str, Any]], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for row in table:
        seats = row["audience"]
        cells = row | {
            "audience": "everyone" if seats is None else " ".join(map(str, seats)) or "nobody",
            "details": _json(row["details"]).replace(";", "\\u003b"),
        }
        writer.writerow(_cell(cells[name]) for name in COLUMNS)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _FORMULA.sub(r"\1'", printable(value))
    # A spreadsheet counts in UTF-16, where a character may take two places.
    if len(wide := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        return wide[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return text


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)

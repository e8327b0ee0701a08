"""Prints text that came from a file, a log or a player, so that it can't steer the terminal."""

import json
import sys
import unicodedata
from typing import Any, NoReturn

import typer

_JOINER = "\u200d"


def printable(text: str) -> str:
    """Control and direction characters, line ends included, become escapes such as \\x1b."""
    if text.isprintable():
        return text
    return "".join(
        c
        if c.isprintable() or c == _JOINER or unicodedata.category(c) == "Zs"
        else c.encode("unicode_escape").decode()
        for c in text
    )


def say(line: str = "", *, err: bool = False) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    typer.echo(printable(line).encode(encoding, "backslashreplace").decode(encoding), err=err)


def say_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def stop(status: int, sentence: str) -> NoReturn:
    say(f"kifu: {sentence.removesuffix('.')}.", err=True)
    raise typer.Exit(status)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"

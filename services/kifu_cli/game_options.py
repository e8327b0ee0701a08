"""Reads `--options`, which is JSON or the name of a file that holds it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from kifu import _json
from kifu._errors import Refusal, SetupError
from kifu._textfile import decode

OPTIONS_HELP = "The game's options: a JSON object, or a file that holds one."

_LARGEST_FILE = 4 * 1024 * 1024


def read_options(given: str | None) -> dict[str, Any]:
    """The options as a JSON object, for a caller that doesn't have the game's messages."""
    if given is None:
        return {}
    inline = given.lstrip().startswith(("{", "["))
    source = "--options" if inline else f"The options file {given!r}"
    try:
        options = json.loads(given if inline else _text_of(given), object_pairs_hook=_each_key_once)
    except OSError as error:
        raise SetupError(
            f"--options is neither a JSON object nor a file to read: {given!r}: {error.strerror}."
        ) from error
    except RecursionError as error:
        raise SetupError(f"{source} is nested too deeply.") from error
    except ValueError as error:
        raise SetupError(f"{source} is not valid JSON: {error}.") from error
    if not isinstance(options, dict):
        raise SetupError(f"{source} must be a JSON object, in braces.")
    if place := next(_nulls(options), None):
        shown = "".join(c for c in place.lstrip(".")[:200] if c.isprintable())
        raise SetupError(f"{source} has null at {shown}. Give a value, or leave it out.")
    return options


def _nulls(options: dict[str, Any]) -> Iterator[str]:
    """The place of each null, which protobuf would drop without a word."""
    waiting: list[tuple[str, Any]] = [("", options)]
    while waiting:
        place, value = waiting.pop()
        if value is None:
            yield place
        elif isinstance(value, dict):
            waiting += [(f"{place[:200]}.{key}", value[key]) for key in reversed(value)]
        elif isinstance(value, list):
            waiting += [(f"{place[:200]}[{n}]", value[n]) for n in reversed(range(len(value)))]


def parse_options(given: str | None, options_type: type[Message]) -> Message:
    """The options as the game's own message."""
    options = read_options(given)
    try:
        return _json.from_dict(options, options_type)
    except Refusal as error:
        cause = "".join(c for c in error.message if c.isprintable())
        raise SetupError(f"--options does not fit this game: {cause}") from error


def _text_of(name: str) -> str:
    with Path(name).open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise SetupError(f"The options file {name!r} is larger than {_LARGEST_FILE >> 20} MiB.")
    return decode(data)


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{key!r} is given twice")
        found[key] = value
    return found

"""Parses a TOML or JSON file that a person wrote, and says where it is wrong."""

import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from kifu import _textfile

MOST_FILE_BYTES = 2 * 1024 * 1024

# What word processors, Japanese input methods and pasting slip into a line.
_HINTS = {
    "code_fence": (r"^\s*```", "remove the ``` lines around the text"),
    "comment": (r"^\s*/[/*]", "JSON has no comments, and those of TOML begin with #"),
    "lookalike": (
        "[\u3000\u00a0“”＝０-９]",
        "the line has a curly quote, or a wide or unbreakable space, sign or digit",
    ),
}
# tomllib's time and memory grow with the square of the number of parts in a dotted key.
_ENDLESS_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}"""
)
_TOO_DEEP = "it nests too deeply, or has an endless number"
_LONGEST_CAUSE = 200


@dataclass
class BadDocument(Exception):
    """Its fields are those of `kifu.v1.DocumentMistake`."""

    reason: str
    message: str
    line: int = 0
    column: int = 0
    hint: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}, column {self.column}" if self.line else ""


def parse_file(data: bytes) -> dict[str, Any]:
    if len(data) > MOST_FILE_BYTES:
        raise BadDocument("too_large", f"it is larger than {MOST_FILE_BYTES >> 20} MiB")
    try:
        return parse_text(_textfile.decode(data))
    except _textfile.UnreadableText as error:
        raise BadDocument("not_text", str(error)) from None


def parse_text(text: str) -> dict[str, Any]:
    """No TOML begins with a brace, so the content decides the format, whatever the file's name."""
    if not text.strip():
        raise BadDocument("empty", "it is empty")
    try:
        if text.lstrip().startswith("{"):
            tree: dict[str, Any] = json.loads(text, object_pairs_hook=_without_repeats)
            return tree
        if _ENDLESS_KEY.search(text):
            raise BadDocument("too_deep", _TOO_DEEP)
        return tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise _syntax("JSON", error.msg, text, error.lineno, error.colno) from None
    except tomllib.TOMLDecodeError as error:
        if at := re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error), re.DOTALL):
            raise _syntax("TOML", at[1], text, int(at[2]), int(at[3])) from None
        raise _syntax("TOML", str(error), text, 0, 0) from None
    except (RecursionError, ValueError):
        raise BadDocument("too_deep", _TOO_DEEP) from None


def _syntax(language: str, cause: str, text: str, line: int, column: int) -> BadDocument:
    reason, message = f"not_{language.lower()}", f"not {language}: {cause[:_LONGEST_CAUSE]}"
    written = text.split("\n")[line - 1] if line else ""
    for hint, (pattern, advice) in _HINTS.items():
        if re.search(pattern, written):
            return BadDocument(reason, f"{message} ({advice})", line, column, hint)
    return BadDocument(reason, message, line, column)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise BadDocument("repeated_key", f"the key {key[:40]!r} stands twice in one object")
        fields[key] = value
    return fields

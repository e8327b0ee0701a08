"""Turns a file's bytes into text, however an editor saved it."""

import math

from charset_normalizer import CharsetMatch, from_bytes

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]


class UnreadableText(ValueError):
    pass


def decode(data: bytes) -> str:
    """The text, with no byte-order mark, and with lines that end in LF."""
    # Our files are mostly English keys, whatever their words are in. So no language is looked for,
    # which would take Shift_JIS for Windows-1252, and only the opening is weighed, where one odd
    # word in a title is not lost in an average.
    readings = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        threshold=math.inf,
        language_threshold=2,
        preemptive_behaviour=False,
    )
    if (found := min(readings, key=_rank, default=None)) is None:
        raise UnreadableText("it is not text in a known encoding; save it as UTF-8")
    return str(found).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _rank(reading: CharsetMatch) -> bool:
    """UTF-8 goes first however odd its words look, as "♠♥♦♣" does. Zeros are a sign of UTF-16."""
    return "utf_8" not in reading.could_be_from_charset or b"\0" in reading.raw

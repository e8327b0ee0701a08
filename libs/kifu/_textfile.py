"""Reads text as editors really save it."""

import codecs
from collections.abc import Sequence

# The 32-bit marks come first, since the little-endian one begins with the 16-bit one.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


class UnreadableText(ValueError):
    pass


def decode(data: bytes, fallbacks: Sequence[str] = ()) -> str:
    """UTF-8, UTF-16 or UTF-32, or else one of `fallbacks`; with no mark, and lines ending in LF."""
    marked = _marked(data)
    failures = []
    for encoding in [marked] if marked else ["utf-8", *fallbacks]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            failures.append(f"{encoding} (at byte {error.start})")
        else:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise UnreadableText(f"it is not text in {' or '.join(failures)}; save it as UTF-8")


def _marked(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Our formats begin with an ASCII character, whose zero byte gives unmarked UTF-16 away.
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return None

"""Turns a file's bytes into text, however an editor saved it."""

from charset_normalizer import from_bytes

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]


class UnreadableText(ValueError):
    pass


def decode(data: bytes) -> str:
    """The text, with no byte-order mark, and with lines that end in LF."""
    # Our files are mostly English keys, whatever their words are in. So no language is looked for,
    # which would take Shift_JIS for Windows-1252, and only the opening is weighed, where one odd
    # word in a title is not lost in an average.
    found = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        threshold=1,
        language_threshold=2,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise UnreadableText("it is not text in a known encoding; save it as UTF-8")
    return str(found).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

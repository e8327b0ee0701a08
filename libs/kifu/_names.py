"""Tells a name that can be seen from one that only takes up room."""

import unicodedata

# Spaces, controls, formatting characters, and marks with no letter to sit on.
_UNSEEN_CATEGORIES = {"Zs", "Zl", "Zp", "Cc", "Cf", "Mn", "Me"}
# The Hangul fillers, the blank Braille cell, the stand-in for an object, and the null notehead.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800\ufffc\U0001d159"
# Unicode reserves these for more characters that are not drawn.
_RESERVED = (range(0x2060, 0x2070), range(0xFFF0, 0xFFF9), range(0xE0000, 0xE1000))


def visible_or_empty(name: str) -> str:
    """The name as it is, or "" if it shows nothing."""
    return name if any(map(_is_visible, name)) else ""


def _is_visible(character: str) -> bool:
    return not (
        unicodedata.category(character) in _UNSEEN_CATEGORIES
        or character in _BLANKS
        or any(ord(character) in block for block in _RESERVED)
    )

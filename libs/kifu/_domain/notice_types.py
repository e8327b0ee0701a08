"""The types of notice that webhooks and the feed carry."""

from collections.abc import Collection

from kifu._errors import malformed

MATCH_CREATED = "match.created"
ENTRY_APPENDED = "entry.appended"
MATCH_STARTED = "match.started"
TURN_BEGAN = "turn.began"
MATCH_ENDED = "match.ended"
MATCH_VOIDED = "match.voided"

ALL_TYPES = (MATCH_CREATED, ENTRY_APPENDED, MATCH_STARTED, TURN_BEGAN, MATCH_ENDED, MATCH_VOIDED)
DEFAULT_TYPES = (MATCH_STARTED, TURN_BEGAN, MATCH_ENDED)
"""For whoever names none. It never grows, since a consumer may know no other."""


def chosen_types(named: Collection[str]) -> list[str]:
    """The types that a caller named, in order, or the default ones. Raises `Refusal`."""
    if not set(named) <= set(ALL_TYPES):
        raise malformed(f"Each type is one of: {', '.join(ALL_TYPES)}.")
    return [kind for kind in ALL_TYPES if kind in (named or DEFAULT_TYPES)]

"""Page tokens and cursors: opaque to callers, who must not be able to break a query with one."""

import base64
import json

from kifu._errors import Code, Refusal

_LONGEST = 8192


def write_token(kind: str, *values: str | int | float) -> str:
    """`kind` names the list, so that one list's token is refused by another."""
    text = json.dumps([kind, *values], separators=(",", ":"))
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def read_token(token: str, kind: str, *types: type, repeat: bool = False) -> list[object]:
    """The values that were written. With `repeat`, `types` come any number of times over."""
    try:
        if len(token) > _LONGEST:
            raise ValueError("too long")
        found, *values = json.loads(base64.urlsafe_b64decode(token + "=" * (-len(token) % 4)))
    except (ValueError, TypeError, RecursionError):
        raise bad_token() from None
    wanted = types * (len(values) // len(types)) if repeat else types
    if found != kind or tuple(map(type, values)) != wanted or not all(map(_storable, values)):
        raise bad_token()
    return list(values)


def _storable(value: object) -> bool:
    if isinstance(value, str):
        return value.isascii() and value.isprintable()
    return isinstance(value, int | float) and -(2**63) <= value < 2**63


def bad_token() -> Refusal:
    message = "That page token or cursor did not come from this list. Start again without one."
    return Refusal(Code.INVALID_ARGUMENT, "bad_page_token", message)

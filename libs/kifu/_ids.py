"""The ids of matches, players and commands."""

import hmac
import re
import secrets
from functools import lru_cache

from kifu._errors import malformed, no_such
from kifu.rules._game import GAME_ID
from kifu.v1.table_pb2 import Level

_MATCH_ID = re.compile(rf"({GAME_ID.pattern})-([0-9a-f]{{32}})")
PLAYER_ID = re.compile(r"p-[0-9a-f]{24}")
LONGEST_COMMAND_ID = 64


def keyed_hash(key: bytes, *parts: str | bytes) -> bytes:
    """HMAC-SHA256 of the parts, each behind its length, so that no two lists run together alike."""
    message = b""
    for part in parts:
        encoded = part.encode() if isinstance(part, str) else part
        message += len(encoded).to_bytes(4, "big") + encoded
    return hmac.digest(key, message, "sha256")


def make_match_id(id_key: bytes, game: str, caller_id: str, command_id: str) -> str:
    """The same for a retried create, which so finds its own match."""
    return f"{game}-{keyed_hash(id_key, 'match', caller_id, game, command_id)[:16].hex()}"


@lru_cache(maxsize=4096)
def split_match_id(match_id: str) -> tuple[str, str]:
    """The game and the digits. Nothing else may become a subject: `*` would read another match."""
    if found := _MATCH_ID.fullmatch(match_id):
        return found[1], found[2]
    raise no_such("match")


def check_command_id(command_id: str) -> str:
    if not 0 < len(command_id) <= LONGEST_COMMAND_ID:
        raise malformed(f"Give a commandId of 1 to {LONGEST_COMMAND_ID} characters.")
    return command_id


def new_player_id() -> str:
    return f"p-{secrets.token_hex(12)}"


def bot_player_id(level: Level.ValueType) -> str:
    return "bot-" + Level.Name(level).removeprefix("LEVEL_").lower()

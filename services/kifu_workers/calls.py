"""Workers never write to the log. They send commands, which the game's service judges."""

from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Call, Caller, Submit
from kifu.v1.requests_pb2 import GetMatchRequest
from kifu.v1.table_pb2 import ROLE_BOT, ROLE_SYSTEM

SYSTEM = Caller(role=ROLE_SYSTEM)


def bot_at(seat: int) -> Caller:
    return Caller(role=ROLE_BOT, id=str(seat))


def look(caller: Caller, match_id: str, min_version: int = 0) -> Call:
    return Call(
        match_id=match_id, caller=caller, get_match=GetMatchRequest(min_version=min_version)
    )


def submit(
    caller: Caller, match_id: str, command_id: str, command: Command, version: int | None = None
) -> Call:
    """`command_id` must follow from the facts, so that copies and restarts act once."""
    order = Submit(command_id=command_id, command=command, expected_version=version)
    return Call(match_id=match_id, caller=caller, submit=order)

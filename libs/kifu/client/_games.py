"""A game's own messages: its generated classes if it is installed, or else learnt ones."""

import asyncio
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from google.protobuf import any_pb2
from google.protobuf.message import DecodeError, Message

from kifu import _json
from kifu._errors import Refusal, SetupError
from kifu._ids import split_match_id
from kifu._runtime.shielding import shielded
from kifu._schema import LearntSchema, url_of
from kifu.client._errors import KifuError, from_error, no_such, not_kifu
from kifu.client._gateways import Gateways
from kifu.v1.game_pb2 import Game, GameSchema
from kifu.v1.requests_pb2 import GetGameRequest

Payload = Message | Mapping[str, Any]


class GameMessages:
    def __init__(self, game_id: str, schema: GameSchema) -> None:
        self.learnt = LearntSchema(schema)
        self._learnt_classes: dict[str, Any] = self.learnt.by_url
        self._classes: dict[str, Any] = self._learnt_classes | _installed_classes(game_id)
        self._move_fields = {
            field.message_type.full_name: field.name
            for field in self.learnt.move.DESCRIPTOR.fields
            if field.message_type
        }

    def unpack(self, packed: any_pb2.Any) -> Any:
        kind = self._classes.get(packed.type_url)
        return kind.FromString(packed.value) if kind else None

    def unwrap(self, packed: any_pb2.Any) -> Any:
        """The bare move or event. One that is newer than all that is known here stays wrapped."""
        wrapped = None
        for classes in (self._classes, self._learnt_classes):
            if kind := classes.get(packed.type_url):
                wrapped = kind.FromString(packed.value)
                if fields := wrapped.ListFields():
                    return fields[0][1]
        return wrapped

    def pack_move(self, move: Payload) -> any_pb2.Any:
        if isinstance(move, Message) and (name := self._move_fields.get(move.DESCRIPTOR.full_name)):
            # By its bytes, since its class may come from another pool than the wrapper's.
            wrapped = self.learnt.move()
            getattr(wrapped, name).SetInParent()
            getattr(wrapped, name).MergeFromString(move.SerializeToString())
            move = wrapped
        return _pack(move, self.learnt.move)

    def pack_options(self, options: Payload) -> any_pb2.Any:
        return _pack(options, self.learnt.options)


def _pack(given: Payload, kind: type[Message]) -> any_pb2.Any:
    url = url_of(kind)
    if isinstance(given, any_pb2.Any):
        return given
    if isinstance(given, Mapping):
        try:
            given = _json.from_dict(dict(given), kind)
        except Refusal as refusal:
            raise from_error(refusal.as_error()) from None
    if not isinstance(given, Message) or url_of(given) != url:
        raise TypeError(f"{type(given).__name__} is no {kind.DESCRIPTOR.full_name}, and no dict.")
    return any_pb2.Any(type_url=url, value=given.SerializeToString(deterministic=True))


def _installed_classes(game_id: str) -> dict[str, type[Message]]:
    from kifu._games import load_game  # It brings the loggers, which take long to import.

    try:
        game = load_game(game_id)
    except SetupError:
        return {}
    return {url_of(kind): kind for kind in (game.options, game.move, game.event, game.view)}


@lru_cache(maxsize=64)
def _shared(game_id: str, schema: bytes) -> GameMessages:
    """A program may hold a client for each of thousands of players."""
    return GameMessages(game_id, GameSchema.FromString(schema))


class Games:
    def __init__(self, gateways: Gateways) -> None:
        self._gateways = gateways
        self._known: dict[str, GameMessages] = {}
        self._learning: dict[str, asyncio.Task[GameMessages]] = {}

    async def named(self, game_id: str) -> GameMessages:
        if known := self._known.get(game_id):
            return known
        if (task := self._learning.get(game_id)) is None:
            task = self._learning[game_id] = asyncio.create_task(self._learn(game_id))
        return await shielded(task)

    async def of_match(self, match_id: str) -> GameMessages:
        try:
            return await self.named(split_match_id(match_id)[0])
        except (Refusal, KifuError) as cause:
            # A copy, because all who waited for one game were given the same error.
            error = no_such("match") if cause.reason.startswith("no_such_") else _copy(cause)
        error.match_id = match_id
        raise error

    async def _learn(self, game_id: str) -> GameMessages:
        try:
            game = await self._gateways.call(GetGameRequest(game=game_id), Game)
            known = self._known[game_id] = _shared(game_id, game.schema.SerializeToString())
            return known
        except (ValueError, DecodeError) as error:
            raise not_kifu(self._gateways.address, str(error)) from None
        finally:
            del self._learning[game_id]


def _copy(error: Any) -> KifuError:
    copied: KifuError = type(error)(*error.args)
    return copied

"""A game's messages, described by the side that has it installed and learnt by any other."""

from collections.abc import Iterator
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import DecodeError, Message

from kifu.rules import Game
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu.v1.game_pb2 import GameSchema


def type_url(name: str) -> str:
    return f"type.googleapis.com/{name}"


def url_of(kind: type[Message] | Message) -> str:
    return type_url(kind.DESCRIPTOR.full_name)


def describe_schema(game: Game) -> GameSchema:
    files = {
        file.name: FileDescriptorProto.FromString(file.serialized_pb)
        for kind in (game.options, game.move, game.event, game.view)
        for file in imports_first(kind.DESCRIPTOR.file)
    }
    return GameSchema(
        files=FileDescriptorSet(file=files.values()).SerializeToString(deterministic=True),
        options=game.options.DESCRIPTOR.full_name,
        move=game.move.DESCRIPTOR.full_name,
        event=game.event.DESCRIPTOR.full_name,
        view=game.view.DESCRIPTOR.full_name,
    )


def imports_first(file: Any) -> Iterator[FileDescriptor]:
    for dependency in file.dependencies:
        yield from imports_first(dependency)
    yield file


class LearntSchema:
    """Message classes built from a `GameSchema`, in a pool of their own so that no games clash."""

    def __init__(self, schema: GameSchema) -> None:
        """Raises `ValueError` if the schema is not whole."""
        self.pool = descriptor_pool.DescriptorPool()
        try:
            for file in FileDescriptorSet.FromString(schema.files).file:
                self.pool.Add(file)
            self.options, self.move, self.event, self.view = (
                message_factory.GetMessageClass(self.pool.FindMessageTypeByName(name))
                for name in (schema.options, schema.move, schema.event, schema.view)
            )
        except (DecodeError, KeyError, TypeError) as error:
            raise ValueError(f"the game's schema is not whole: {error}") from error
        kinds: list[type[Message]] = [self.options, self.move, self.event, self.view]
        kinds.append(LifecycleEvent)
        self.by_url = {url_of(kind): kind for kind in kinds}

"""A copy of any state's content, made only to be compared with another."""

import dataclasses
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from functools import cache, cached_property
from types import FunctionType, ModuleType

from google.protobuf.message import Message

_PLAIN = frozenset({int, bool, str, bytes, type(None), range})


class Fingerprints:
    """States share most of their parts, so a part that can never change is read only once.

    A `cached_property`, or a dataclass field with `compare=False`, is a cache and is left out.
    """

    def __init__(self) -> None:
        # Holding each part keeps its id from passing to another.
        self._settled: dict[int, tuple[object, object]] = {}
        self._reading: set[int] = set()
        self._changeable_parts = 0

    def of(self, value: object) -> object:
        if type(value) in _PLAIN:
            return value
        identity = id(value)
        if known := self._settled.get(identity):
            return known[1]
        if identity in self._reading:
            self._changeable_parts += 1
            return "a cycle"
        before = self._changeable_parts
        self._reading.add(identity)
        content = self._read(value)
        self._reading.remove(identity)
        if self._changeable_parts == before:
            self._settled[identity] = value, content
        return content

    def _read(self, value: object) -> object:
        kind: type = type(value)
        if isinstance(value, tuple):
            return tuple(map(self.of, value))
        if isinstance(value, frozenset):
            return frozenset(map(self.of, value))
        if isinstance(value, Enum | type | FunctionType | ModuleType):
            return getattr(value, "__qualname__", None) or repr(value)
        if isinstance(value, int | float | complex | str | bytes):
            return repr(value)
        if (shape := _dataclass_shape(kind)) is not None:
            names, frozen = shape
            self._changeable_parts += not frozen
            return kind, *(self.of(getattr(value, name, None)) for name in names)
        self._changeable_parts += 1
        if isinstance(value, Message):
            return kind, value.SerializeToString(deterministic=True)
        if isinstance(value, Mapping):
            return kind, *((self.of(key), self.of(item)) for key, item in value.items())
        if isinstance(value, Set):
            return frozenset(map(self.of, value))
        if isinstance(value, list | deque | bytearray):
            return kind, *map(self.of, value)
        if hasattr(value, "tobytes"):
            return kind, value.tobytes()
        return kind, *((name, self.of(getattr(value, name, None))) for name in _attributes(value))


@cache
def _dataclass_shape(kind: type) -> tuple[list[str], bool] | None:
    if not dataclasses.is_dataclass(kind):
        return None
    names = [field.name for field in dataclasses.fields(kind) if field.compare]
    return names, kind.__dataclass_params__.frozen  # type: ignore[attr-defined]


def _attributes(value: object) -> list[str]:
    kind = type(value)
    slots = (name for base in kind.__mro__ for name in getattr(base, "__slots__", ()))
    return sorted(
        name
        for name in {*slots, *getattr(value, "__dict__", ())} - {"__dict__", "__weakref__"}
        if not isinstance(getattr(kind, name, None), cached_property)
    )

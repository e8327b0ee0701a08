"""Packs and sheets in files, read as people save them: TOML or JSON, in any usual encoding."""

import difflib
import json
import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from kifu._documents import MOST_FILE_BYTES, BadDocument, parse_file, parse_text
from kifu_household.rules.pack_mistakes import Mistake, mistakes, place_of, with_defaults
from kifu_household.rules.refusals import quoted
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.pack_pb2 import Pack, Words
from kifu_household.v1.table_pb2 import Sheet

_MOST_NUMBER = 2**31 - 1
_MOST_MISTAKES = 200


class BadFile(Exception):
    def __init__(self, *found: Mistake) -> None:
        super().__init__("; ".join(map(str, found)))
        self.mistakes = found


def starter_text() -> str:
    return (files("kifu_household") / "web" / "starter.toml").read_text("utf-8")


def starter_pack() -> Pack:
    return parse_pack(starter_text())


def read_pack(path: Path) -> Pack:
    return _pack_of(_read(path))


def parse_pack(text: str) -> Pack:
    try:
        return _pack_of(parse_text(text))
    except BadDocument as error:
        raise BadFile(Mistake(error.place, error.message)) from None


def _pack_of(tree: dict[str, Any]) -> Pack:
    """A sound pack with its defaults, from a pack or from options that hold one."""
    options, reader = Options(), _Reader()
    if "pack" in tree:
        reader.fill(options, tree, "")
    else:
        reader.fill(options.pack, tree, "")
    pack = with_defaults(options.pack)
    misread = [Mistake(m.place.removeprefix("pack."), m.cause) for m in reader.mistakes]
    # A value that could not be read is also missing, and its table's sum is off: say it once.
    unsound = [
        found
        for found in mistakes(pack)
        if not any(_overlap(found.place, other.place) for other in misread)
    ]
    if misread or unsound:
        raise BadFile(*misread, *unsound)
    return pack


def read_sheet(path: Path) -> Sheet:
    """The sheet as it is written. Whether it may be played is for the rules to say."""
    sheet, reader = Sheet(), _Reader()
    reader.fill(sheet, _read(path), "")
    if reader.mistakes:
        raise BadFile(*reader.mistakes)
    return sheet


def sheet_text(sheet: Sheet) -> str:
    return json.dumps(MessageToDict(sheet), ensure_ascii=False, indent=2) + "\n"


def write_sheet(path: Path, sheet: Sheet) -> None:
    """The file is often the character's only copy, so it is replaced whole or not at all."""
    try:
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "sheet.json")
            draft.write_bytes(sheet_text(sheet).encode())
            draft.replace(target)
    except OSError as error:
        raise BadFile(Mistake("", f"it can't be written: {error.strerror}")) from None
    except (ValueError, RuntimeError) as error:  # An impossible name, or a loop of links.
        raise BadFile(Mistake("", str(error))) from None


def _overlap(place: str, other: str) -> bool:
    short, long = sorted((place, other), key=len)
    return long == short or long.startswith((f"{short}.", f"{short}["))


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return parse_file(file.read(MOST_FILE_BYTES + 1))
    except BadDocument as error:
        raise BadFile(Mistake(error.place, error.message)) from None
    except OSError as error:
        raise BadFile(Mistake("", f"it can't be read: {error.strerror}")) from None
    except ValueError as error:  # A name that no file can have.
        raise BadFile(Mistake("", str(error))) from None


@dataclass
class _Reader:
    """Fills a message as protobuf's JSON parser does, but goes on after a mistake.

    It also takes `clubs` for `SUIT_CLUBS`, and a plain string for words.
    """

    mistakes: list[Mistake] = field(default_factory=list)

    def fill(self, message: Message, tree: object, at: str) -> None:
        if isinstance(message, Words) and isinstance(tree, str):
            tree = {"en": tree}
        if not isinstance(tree, dict):
            self._wrong(at, "a table", tree)
            return
        fields: dict[str, Any] = {f.json_name: f for f in message.DESCRIPTOR.fields}
        fields |= message.DESCRIPTOR.fields_by_name
        seen = set()
        for key, value in tree.items():
            if key not in fields:
                self._unknown(at, key, list(message.DESCRIPTOR.fields_by_name))
                continue
            place = f"{at}.{fields[key].name}".lstrip(".")
            if place in seen:
                self._note(place, "is given twice, in two spellings")
            else:
                self._set(message, fields[key], value, place)
            seen.add(place)

    def _set(self, message: Message, slot: FieldDescriptor, value: object, at: str) -> None:
        target = getattr(message, slot.name)
        if not slot.is_repeated:
            if slot.message_type:
                self.fill(target, value, at)
            elif (scalar := self._scalar(slot, value, at)) is not None:
                setattr(message, slot.name, scalar)
        elif not isinstance(value, list):
            self._wrong(at, "a list", value)
        else:
            for index, item in enumerate(value):
                place = place_of(at, index, item.get("id") if isinstance(item, dict) else None)
                if slot.message_type:
                    self.fill(target.add(), item, place)
                else:
                    target.append(self._scalar(slot, item, place) or "")

    def _scalar(self, slot: FieldDescriptor, value: object, at: str) -> object:
        if slot.enum_type:
            names = {v.name.split("_", 1)[1].lower(): v for v in slot.enum_type.values}
            for name, known in names.items():
                if value == known.name or (isinstance(value, str) and value.lower() == name):
                    return known.number
            self._wrong(at, "one of " + ", ".join(list(names)[1:]), value)
        elif slot.type == slot.TYPE_STRING:
            if isinstance(value, str) and not re.search("[\ud800-\udfff]", value):
                return value
            self._wrong(at, "text in quotes", value)
        elif slot.type == slot.TYPE_BOOL:
            if isinstance(value, bool):
                return value
            self._wrong(at, "true or false", value)
        else:
            if isinstance(value, str) and re.fullmatch(r"[-+]?\d{1,9}", value):
                return int(value)
            if isinstance(value, float) and value.is_integer():
                value = int(value)
            if type(value) is int and abs(value) <= _MOST_NUMBER:
                return value
            self._wrong(at, "a small whole number", value)
        return None

    def _unknown(self, at: str, key: str, known: list[str]) -> None:
        close = difflib.get_close_matches(key[:40].lower(), known, n=1)
        advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
        shown = key if re.fullmatch(r"\w{1,40}", key) else quoted(key)
        self._note(f"{at}.{shown}".lstrip("."), f"there is no such key; {advice}")

    def _wrong(self, at: str, wanted: str, value: object) -> None:
        if isinstance(value, list | dict):
            shown = "a list" if isinstance(value, list) else "a table"
        elif value is None:
            shown = "null"
        elif isinstance(value, int) and abs(value) > _MOST_NUMBER:
            shown = "one so large"
        else:
            shown = quoted(value) if isinstance(value, str) else str(value).lower()
        self._note(at, f"must be {wanted}, not {shown}")

    def _note(self, at: str, cause: str) -> None:
        self.mistakes.append(Mistake(at, cause))
        if len(self.mistakes) >= _MOST_MISTAKES:
            raise BadFile(*self.mistakes, Mistake("", "there may be more mistakes after these"))

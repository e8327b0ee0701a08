"""Copies the sample game in template/ under another name.

To change the template, run `kifu new-game sample_game`, work on that, and copy its files back.
"""

import ast
import re
import string
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from google.protobuf.descriptor_pb2 import FileDescriptorProto

_SAMPLE = re.compile("sample_game|sample-game|Sample Game")
_DESCRIPTOR = re.compile(r"(?<=AddSerializedFile\()b'.*'(?=\))")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"}
_OFFSET = re.compile(r"(?<=_globals\['_)(\w+)('\]\._serialized_(start|end)=)\d+")


def package_files(game_id: str) -> dict[PurePosixPath, str]:
    words = [word for word in game_id.split("_") if word]
    names = {
        "sample_game": game_id,
        "sample-game": "-".join(words),
        "Sample Game": " ".join(word.capitalize() for word in words),
    }
    written = {}
    for path, text in _templates(files(__package__) / "template", PurePosixPath()):
        if path.name.endswith("_pb2.py"):
            text = _with_descriptor_renamed(text, game_id)
        target = PurePosixPath(str(path).replace("sample_game", game_id))
        # The descriptor is already renamed, and a name may contain the sample's.
        written[target] = "".join(
            line if _DESCRIPTOR.search(line) else _SAMPLE.sub(lambda old: names[old[0]], line)
            for line in text.splitlines(keepends=True)
        )
    return written


def _templates(folder: Traversable, path: PurePosixPath) -> Iterator[tuple[PurePosixPath, str]]:
    """Stored names are disguised, so that no tool takes these for Kifu's own source or settings."""
    for item in sorted(folder.iterdir(), key=lambda item: item.name):
        if item.is_dir():
            yield from _templates(item, path / item.name)
        else:
            name = item.name.removesuffix(".tmpl").replace("dot.", ".")
            yield path / name, item.read_text("utf-8")


def _with_descriptor_renamed(code: str, game_id: str) -> str:
    """Gives what protoc would, which the author may not have yet.

    Protobuf has one pool of names for a process, so two games can't keep the sample's.
    """
    (literal,) = _DESCRIPTOR.findall(code)
    file = FileDescriptorProto.FromString(ast.literal_eval(literal))
    file.name = file.name.replace("sample_game", game_id)
    file.package = file.package.replace("sample_game", game_id)
    for message in file.message_type:
        for field in message.field:
            if field.type_name:
                field.type_name = field.type_name.replace("sample_game", game_id)
    data = file.SerializeToString()
    parts = {message.name.upper(): message.SerializeToString() for message in file.message_type}

    def offset(line: re.Match[str]) -> str:
        part = parts[line[1]]
        return f"{line[1]}{line[2]}{data.index(part) + (len(part) if line[3] == 'end' else 0)}"

    return _OFFSET.sub(offset, code).replace(literal, _as_protoc_writes(data))


def _as_protoc_writes(data: bytes) -> str:
    """Unlike `repr`, it escapes both quotes, and a hex digit that follows a hex escape."""
    pieces = [""]
    for character in data.decode("latin-1"):
        ambiguous = pieces[-1].startswith("\\x") and character in string.hexdigits
        plain = " " <= character <= "~" and not ambiguous
        pieces.append(_ESCAPES.get(character, character if plain else f"\\x{ord(character):02x}"))
    return f"b'{''.join(pieces)}'"

"""Parses a TOML or JSON file for a page, so that a board script needs no parser of its own."""

import gzip
import io
import json
import zlib
from dataclasses import asdict

from kifu._documents import MOST_FILE_BYTES, BadDocument, parse_file
from kifu._errors import malformed
from kifu._runtime.effort import aside
from kifu.v1 import requests_pb2 as pb
from kifu_gateway.identity import Identity
from kifu_gateway.limits import Rate


class DocumentOperations:
    def __init__(self, bytes_parsed: Rate) -> None:
        self._bytes_parsed = bytes_parsed

    async def parse_document(self, who: Identity, request: pb.ParseDocumentRequest) -> pb.Document:
        # A caller who is over the rate is refused before anything is unpacked.
        self._bytes_parsed.spend(who.id)

        def parse() -> tuple[int, pb.Document]:
            data = _unpacked(request.content) if request.gzipped else request.content
            return len(data), _parsed(data)

        size, document = await aside(parse)
        self._bytes_parsed.charge(who.id, size)
        return document


def _unpacked(content: bytes) -> bytes:
    """No more of it than shows that it is too large."""
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise malformed("The content is not gzip, or is cut short.") from None


def _parsed(data: bytes) -> pb.Document:
    try:
        return pb.Document(json=_as_json(parse_file(data)))
    except BadDocument as error:
        return pb.Document(mistake=pb.DocumentMistake(**asdict(error)))


def _as_json(tree: object) -> str:
    try:
        return json.dumps(tree, allow_nan=False, separators=(",", ":"))
    except RecursionError:
        raise BadDocument("too_deep", "it nests too deeply") from None
    except (TypeError, ValueError):
        message = "it has a date, a time, or an endless number; put text in quotes"
        raise BadDocument("no_json_form", message) from None

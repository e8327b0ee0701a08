"""Lines from standard input, read so that the match can go on while a person thinks."""

import codecs
import io
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

_CHUNK = 4096
_LONGEST_LINE = 64 * 1024


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        self.answers_since_a_move = 0
        self._lines: queue.Queue[str | None] = queue.Queue(maxsize=64)
        self._started = self._ended = False

    def line(self, seconds: float) -> str | None:
        """None if none came in that time. Raises `EOFError`."""
        if not self._started:
            self._start()
        if not self._ended:
            try:
                line = self._lines.get(timeout=seconds)
            except queue.Empty:
                return None
            if line is not None:
                return line
        self._ended = True
        raise EOFError

    def close(self) -> None:
        self._ended = True
        while not self._lines.empty():
            self._lines.get()

    def _start(self) -> None:
        """With its own descriptor: a thread that holds `sys.stdin`'s lock would spoil the exit."""
        self._started = True
        try:
            source = io.FileIO(os.dup(sys.stdin.fileno()))
        except (AttributeError, OSError, ValueError):
            self._ended = True
        else:
            lines = _lines_of(source, sys.stdin.encoding)
            threading.Thread(target=self._pass_on, args=[lines], daemon=True).start()

    def _pass_on(self, lines: Iterator[str]) -> None:
        for line in lines:
            if self._ended:
                return
            self._lines.put(line.rstrip("\r"))
        self._lines.put(None)


def _lines_of(source: io.FileIO, encoding: str) -> Iterator[str]:
    decoder, unfinished = None, ""
    with source, suppress(OSError):  # A terminal that has hung up has no more lines.
        while chunk := source.read(_CHUNK):
            decoder = decoder or codecs.getincrementaldecoder(_marked(chunk, encoding))("replace")
            *lines, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
            unfinished = unfinished[:_LONGEST_LINE]
            yield from lines
    if unfinished:
        yield unfinished


def _marked(start: bytes, encoding: str) -> str:
    """A file of answers may come from any editor."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if start.startswith(codecs.BOM_UTF8) or encoding == "ascii" else encoding

"""Lines from standard input, read so that the match can go on while a person thinks."""

import codecs
import os
import queue
import sys
import threading

_CHUNK = 4096
_LONGEST_LINE = 64 * 1024


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        self._lines: queue.Queue[str | None] = queue.Queue(maxsize=64)
        self._reader: threading.Thread | None = None
        self._ended = False

    def line(self, seconds: float) -> str | None:
        """None if none came in that time. Raises `EOFError`."""
        if self._reader is None:
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()
        if not self._ended:
            try:
                line = self._lines.get(timeout=seconds)
            except queue.Empty:
                return None
            if line is not None:
                return line
        self._ended = True
        raise EOFError

    def _read(self) -> None:
        """From the descriptor: a thread that holds the lock of `sys.stdin` would spoil the exit."""
        decoder, unfinished = None, ""
        try:
            descriptor = sys.stdin.fileno()
            while chunk := os.read(descriptor, _CHUNK):
                decoder = decoder or codecs.getincrementaldecoder(_encoding(chunk))("replace")
                *lines, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
                unfinished = unfinished[:_LONGEST_LINE]
                for line in lines:
                    self._lines.put(line.rstrip("\r"))
            if unfinished:
                self._lines.put(unfinished.rstrip("\r"))
        except (AttributeError, OSError, ValueError):
            pass  # Closed input has ended.
        self._lines.put(None)


def _encoding(start: bytes) -> str:
    """A file of answers may come from any editor."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start.startswith(codecs.BOM_UTF8) or sys.stdin.encoding in ("ascii", None):
        return "utf-8-sig"
    return sys.stdin.encoding

"""The program in which one game's bot thinks: `mind GAME LEVEL SOCKET SECONDS`.

Each frame is a length and that many bytes. A question is the seat, in one byte, and the Match as
that seat sees it. An answer is `MOVE` and the move, or `FAULT` and a traceback.
"""

import os
import queue
import signal
import socket
import struct
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

from kifu._games import load_game
from kifu.rules import Game, Level, SeededChance, Turn
from kifu.v1.match_pb2 import Match

LENGTH = struct.Struct(">I")
MOVE, FAULT = b"m", b"f"

_NICENESS = 10


def frame(data: bytes) -> bytes:
    return LENGTH.pack(len(data)) + data


def _answer(game: Game, level: Level, question: bytes) -> bytes:
    try:
        match = Match.FromString(question[1:])
        turn = Turn(
            question[0],
            game.options.FromString(match.options.value),
            game.view.FromString(match.view.value),
            [game.moves.decode(move.value) for move in match.legal_moves],
            SeededChance(os.urandom(32)),
        )
        return MOVE + game.moves.encode(game.bot(level)(turn))
    except Exception:
        return FAULT + traceback.format_exc().encode(errors="replace")


def _listen(stream: BinaryIO, questions: "queue.SimpleQueue[bytes]") -> None:
    """The socket closes however the parent ends, and this ends the process even in mid-thought."""
    with suppress(OSError, struct.error):
        while True:
            questions.put(stream.read(LENGTH.unpack(stream.read(LENGTH.size))[0]))
    os._exit(0)


def main(game_id: str, level: str, descriptor: str, seconds: str) -> None:
    os.nice(_NICENESS)
    parent = socket.socket(fileno=int(descriptor))
    questions: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(parent.makefile("rb"), questions), daemon=True).start()
    game, answer = load_game(game_id), b""
    with suppress(ConnectionError):
        while True:
            parent.sendall(frame(answer))
            question = questions.get()
            # The alarm kills, so it also ends a bot that is stuck outside Python.
            signal.setitimer(signal.ITIMER_REAL, float(seconds))
            answer = _answer(game, Level(int(level)), question)
            signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])

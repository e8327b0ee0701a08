"""Liar's dice, whose casual bot behaves as the number of dice says, and whose strong one hangs."""

import os
import time
from dataclasses import replace
from pathlib import Path

from examples.liars_dice.src.kifu_liars_dice import GAME as SOUND
from examples.liars_dice.src.kifu_liars_dice.v1 import game_pb2 as pb
from kifu.rules import Level

SOUND_BOT, RAISES, CHEATS, DIES, HANGS, TELLS = range(1, 7)


def hang(turn):
    (Path(os.environ["BOT_NOTES"]) / f"hanging-{os.getpid()}").touch()
    time.sleep(200)


def casual(turn):
    mood = turn.options.dice
    if mood == RAISES:
        raise ZeroDivisionError
    if mood == CHEATS:
        return pb.SealBid(bid=pb.Bid(count=99, face=9))
    if mood == DIES:
        os._exit(1)
    if mood == HANGS:
        hang(turn)
    if mood == TELLS:
        settings = [name for name in os.environ if name.startswith("KIFU_")]
        notes = f"{turn.seat} {list(turn.view.my_dice)} {settings}"
        (Path(os.environ["BOT_NOTES"]) / "told").write_text(notes)
    print("A bot's own prints do no harm.")
    return turn.legal_moves[0]


DICE = replace(SOUND, id="dice", bots={Level.CASUAL: casual, Level.STRONG: hang})
UNINSTALLED = replace(DICE, id="uninstalled")


def declare(folder):
    """Whoever has this folder on their path has the game `dice` installed."""
    info = folder / "dice-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dice\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[kifu.games]\ndice = {__name__}:DICE\n")
    return folder

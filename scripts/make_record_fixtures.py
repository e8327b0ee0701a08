"""Plays a match of each installed game that has no record in tests/fixtures/records, and saves it.

    python -m scripts.make_record_fixtures

A record is made once for each rules version and format. Those that exist are never written again,
since they stand for the records that users have kept.
"""

import hashlib
from importlib import import_module
from pathlib import Path
from typing import Any

from kifu._audit.record import build_record, schema_of
from kifu._domain import lifecycle
from kifu._games import installed_games
from kifu._json import to_json
from kifu._schema import LearntSchema
from kifu.rules import Game

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "records"
_CANDIDATES = 12


def name_of(game: Game) -> str:
    return f"{game.id}-{game.latest_rules.version}-format-{lifecycle.latest().format_version}.json"


def _played(game: Game, number: int) -> Any:
    """With banks, a pause, and an offer of a draw or a stand-in for a few moves."""
    histories = import_module("tests.support.histories")
    seats = min(game.max_seats, max(game.min_seats, 3))
    # The name keeps the ids of two records apart.
    history = histories.History(
        game, f"{name_of(game)} {number}", seats=seats, move_seconds=60, bank=(600, 5)
    )
    host, first = histories.HOST, histories.player(0)
    history.fill().play(2).send(host, pause={}).send(host, resume={})
    if game.latest_rules.agreed_draws:
        history.send(first, draw={})
    history.send(host, stand_in={"seat": 0, "level": "LEVEL_RANDOM"}).play(2)
    return history.send(first, join={}).play()


def record_of(game: Game) -> bytes:
    """Of the match with the most kinds of event, among a few random ones."""
    history = max(
        (_played(game, number) for number in range(_CANDIDATES)),
        key=lambda history: len(
            {
                type(game.events.decode(event.game))
                for decision in history.decisions
                for event in decision.entry.body.events
                if event.game
            }
        ),
    )
    record = build_record(game, history.stored, history.keys.public_key)
    return to_json(record, LearntSchema(schema_of(game)))


def main(folder: Path = FOLDER) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sums = folder / "SHA256SUMS"
    pinned = sums.read_text().split() if sums.exists() else []
    for game in installed_games().values():
        path = folder / name_of(game)
        if path.exists() or path.name in pinned:
            print(f"{path.name} was made before, and is left as it is.")
            continue
        path.write_bytes(data := record_of(game))
        with sums.open("a", newline="\n") as file:
            file.write(f"{hashlib.sha256(data).hexdigest()}  {path.name}\n")
        print(f"{path.name} is made.")


if __name__ == "__main__":
    main()

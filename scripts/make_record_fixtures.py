"""Plays a match of each installed game that has no record in tests/fixtures/records, and saves it.

    python -m scripts.make_record_fixtures

A record is made once for each rules version. Those that exist are never written again, since they
stand for the records that users have kept.
"""

import hashlib
from importlib import import_module
from pathlib import Path

from kifu._audit.record import build_record, schema_of
from kifu._games import installed_games
from kifu._json import to_json
from kifu._schema import LearntSchema
from kifu.rules import Game

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "records"
_CANDIDATES = 12


def record_of(game: Game) -> bytes:
    """Of the match with the most kinds of event, among a few random ones."""
    played = import_module("tests.support.histories").played
    seats = min(game.max_seats, max(game.min_seats, 3))
    history = max(
        (played(game, number, seats=seats, move_seconds=60) for number in range(_CANDIDATES)),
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
        path = folder / f"{game.id}-{game.latest_rules.version}.json"
        if path.exists() or path.name in pinned:
            print(f"{path.name} was made before, and is left as it is.")
            continue
        path.write_bytes(data := record_of(game))
        with sums.open("a", newline="\n") as file:
            file.write(f"{hashlib.sha256(data).hexdigest()}  {path.name}\n")
        print(f"{path.name} is made.")


if __name__ == "__main__":
    main()

import re

import pytest

from kifu._games import installed_game_ids
from tests.support.plugins import ROOT

GAMES = installed_game_ids()
PARTS = [
    folder.relative_to(ROOT).as_posix()
    for home in ("libs", "services", "proto")
    for folder in sorted((ROOT / home).glob("kifu*"))
    if folder.name.removeprefix("kifu_") not in GAMES
]
NAMES = re.compile("|".join([*GAMES, "liar.{0,3}dice"]).encode(), re.IGNORECASE)


@pytest.mark.parametrize("part", PARTS)
def test_only_a_games_own_package_names_it(part):
    files = [p for p in (ROOT / part).rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    assert GAMES and files
    naming = [
        str(file)
        for file in files
        if NAMES.search(bytes(file.relative_to(ROOT)) + file.read_bytes())
    ]
    assert naming == []

"""A `kifu serve` for the client's tests. It has Liar's dice, which this process does not."""

import random

from kifu.client import Client
from tests.support.deployment import Deployment
from tests.support.plugins import ROOT, finding

REMOTE_GAME = "liars_dice"


def club(folder):
    info = folder / "games" / "remote_game-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: remote-game\nVersion: 0\n")
    target = "examples.liars_dice.src.kifu_liars_dice:GAME"
    (info / "entry_points.txt").write_text(f"[kifu.games]\n{REMOTE_GAME} = {target}\n")
    return Deployment(folder, env=finding(info.parent, ROOT))


def guest(server, name="Guest", **settings):
    client = Client(server, **settings)
    client.sign_in_as_guest(name)
    return client


class Seated:
    """A started match, with a client for each seat."""

    def __init__(self, players, game="kakomist", **terms):
        self.players = players
        created = players[0].create_match(game, **terms)
        self.id = created.match_id
        for player in players:
            self.start = player.join_match(self.id, invite_code=created.invite_code)

    def turn(self):
        """The first who is to act, and the match as they see it."""
        to_act = self.players[0].get_match(self.id).to_act
        player = self.players[to_act[0] if to_act else 0]
        return player, player.get_match(self.id)

    def play(self, moves):
        chance = random.Random(0)
        for _ in range(moves):
            player, match = self.turn()
            if match.ended:
                break
            player.make_move(self.id, chance.choice(match.legal_moves))
        return self.players[0].get_match(self.id)

    def end(self):
        return self.players[0].resign_match(self.id)

"""Two-player games without the platform: seeded play, counts of moves, and a terminal's view."""

import hashlib
import io
from collections import deque

from rich.console import Console

from kifu.rules import Chance, Level, Scene, SeededChance, Turn, fold
from kifu.testing import given

NAMES = ("Aki", "Ben")


def chance_of(seed):
    return SeededChance(f"offline {seed}".encode())


def turn_at(table, chance):
    [seat] = table.to_act
    return Turn(seat, table.options, table.view(seat), table.legal_moves(seat), chance)


def play(game, seed, options=None, levels=(Level.RANDOM, Level.RANDOM)):
    """Yields one table, after the set-up and again after each move."""
    luck, whim = chance_of(seed), chance_of(f"bots {seed}")
    table = given(game, options=options).start(luck)
    yield table
    while not table.outcome:
        turn = turn_at(table, whim)
        yield table.when(turn.seat, game.bot(levels[turn.seat])(turn), luck)


def finished(game, seed, options=None, levels=(Level.RANDOM, Level.RANDOM)):
    *_, table = play(game, seed, options, levels)
    return table


def wins(game, level, other, games):
    """How many games each of two levels wins, changing seats with each game."""
    won = {level: 0, other: 0}
    for seed in range(games):
        levels = (other, level) if seed % 2 else (level, other)
        for seat in finished(game, seed, levels=levels).outcome.winners:
            won[levels[seat]] += 1
    return won[level], won[other]


class TopOfPile(Chance):
    def below(self, bound):
        return 0


def count_lines(rules, state, depth):
    """The different runs of `depth` moves, if every draw takes the first tile not yet seen."""
    count = 0
    for seat in rules.to_act(state):
        for move in rules.legal_moves(state, seat):
            if depth == 1:
                count += 1
            else:
                after = fold(rules, state, rules.decide(state, seat, move, TopOfPile()))
                count += count_lines(rules, after, depth - 1)
    return count


def digest_of_games(game, games):
    """A hash of every event of some seeded games, whatever order the moves are listed in."""
    digest = hashlib.sha256()
    for seed in range(games):
        chance = chance_of(seed)
        table = given(game, version=1).start(chance)
        while not table.outcome:
            [seat] = table.to_act
            moves = sorted(table.legal_moves(seat), key=game.moves.encode)
            table.when(seat, chance.pick(moves), chance)
        for event in table.history:
            digest.update(game.events.encode(event))
    return digest.hexdigest()[:16]


def scene_at(table, language="en", names=NAMES):
    return Scene(table.options, table.view(), 0, language, names)


def drawn(game, scene, width=80):
    """The lines of a terminal board, without colour or trailing spaces."""
    out = io.StringIO()
    Console(file=out, width=width, color_system=None).print(game.presenter.board(scene))
    return [line.rstrip() for line in out.getvalue().splitlines()]


class Typist:
    """A person at a `Dialog`, who types the answers given, or picks the label that starts so."""

    def __init__(self, *answers):
        self.answers = deque(answers)
        self.menus = []
        self.told = []

    def choose(self, question, labels):
        self.menus.append(list(labels))
        answer = self.answers.popleft()
        fitting = [index for index, label in enumerate(labels) if label.startswith(answer)]
        assert len(fitting) == 1, f"{answer!r} must pick one of {labels}"
        return fitting[0]

    def text(self, question, default=""):
        return self.answers.popleft() or default

    def tell(self, message):
        self.told.append(message)

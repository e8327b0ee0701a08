"""The CPU that a game service spends on one move: judging it, sealing its entry, and its push."""

import time

from kifu._domain import lifecycle
from kifu._game_service.rendering import EntryRenderer, Heading, MatchRenderer
from kifu._game_service.signing import seal
from kifu._game_service.watchers import Watchers
from kifu._games import load_game
from kifu.v1.entry_pb2 import Command
from kifu.v1.live_pb2 import Watch
from tests.bench.report import print_runs, ratios
from tests.support.histories import History

BOSSA = "Bossa"
MOVES = 600


def _fail(error, match_id):
    raise error


def _day_five(history):
    return history.match.rules.view(history.match.state, None).day == 5


CASES = {
    BOSSA: ("bossa", 2, lambda history: True),
    "KAKOMIST, last ten tiles": ("kakomist", 2, lambda history: history.match.version >= 53),
    "Household, day five, 3 characters": ("household", 3, _day_five),
    "Household, day five, 10 characters": ("household", 10, _day_five),
}


def _cpu_for_each_move(game_id, seats, counts, first_number):
    """Every match is new, and each move is timed once, as it is made."""
    game, seconds, moves, number = load_game(game_id), 0, 0, first_number
    while moves < MOVES:
        history = History(game, number, seats=seats).fill()
        watchers, heading = Watchers(_fail), Heading()
        watchers.add(history.match_id, 0, lambda push: push.SerializeToString(), Watch(view=True))
        number += 1
        while not history.ended:
            seat = history.random.choice(history.match.turns).seat
            move = game.moves.encode(history.random.choice(history.legal_moves(seat)))
            proposal = history.proposal(history.actor_at(seat), Command(move=move))
            counted, began = counts(history), time.thread_time()
            decision = lifecycle.decide(history.match, proposal)
            seal(decision, history.ring)
            watchers.push(
                MatchRenderer(decision.match, heading), EntryRenderer(game, decision.entry)
            )
            if counted:
                seconds, moves = seconds + time.thread_time() - began, moves + 1
            history.add(decision)
    return {"CPU µs/move": seconds / moves * 1e6}


def move_costs(options, targets):
    runs = {name: [] for name in CASES}
    for repeat in range(options.repeats):
        for name, case in CASES.items():
            runs[name].append(_cpu_for_each_move(*case, first_number=1000 * repeat))
    print_runs("One move in a game service", runs)
    for name in list(CASES)[1:]:
        against = ratios(runs[name], runs[BOSSA], "CPU µs/move")
        targets.at_most(f"CPU, {name} / Bossa", against, 3, 1.5)

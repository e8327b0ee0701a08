"""Plays the arena's games. Each follows from the seed and its number, whichever process runs it."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial

from kifu._errors import SetupError
from kifu._games import load_game
from kifu.rules import Level, Outcome, SeededChance, Turn, fold

# A hosted match ends as `too_long` at this many entries, unless its operator says otherwise.
_MOST_MOVES = 5_000


@dataclass(frozen=True, slots=True)
class Contest:
    """`options` are complete, and encoded so that another process can be sent them."""

    game_id: str
    options: bytes
    seats: int
    levels: tuple[Level, ...]
    seed: int

    def seating(self, number: int) -> tuple[Level, ...]:
        """The levels go round the table, and move on by one seat with each game."""
        return tuple(self.levels[(seat - number) % len(self.levels)] for seat in range(self.seats))


@dataclass(slots=True)
class Thinking:
    """CPU time spent in choosing moves."""

    moves: int = 0
    seconds: float = 0.0
    worst: float = 0.0

    def add(self, other: "Thinking") -> None:
        self.moves += other.moves
        self.seconds += other.seconds
        self.worst = max(self.worst, other.worst)


@dataclass(frozen=True, slots=True)
class Bout:
    """One game. `seating` and `thinking` have an item for each seat."""

    seating: tuple[Level, ...]
    outcome: Outcome
    thinking: tuple[Thinking, ...]


def play_bouts(contest: Contest, games: int, jobs: int) -> Iterator[Bout]:
    play = partial(_play_or_explain, contest)
    if jobs == 1:
        yield from map(play, range(games))
        return
    # A progress bar's thread is running by now, and forking a process with threads is unsafe.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(jobs, games), context) as pool:
        yield from pool.map(play, range(games), chunksize=1 + games // (100 * jobs))


def _play_or_explain(contest: Contest, number: int) -> Bout:
    try:
        # An author's own prints must not get into the JSON.
        with redirect_stdout(sys.stderr):
            return _play(contest, number)
    except Exception as error:
        raise SetupError(
            f"Game {number + 1} of seed {contest.seed} broke off with {error!r}."
            f" `kifu check {contest.game_id}` looks for such faults."
        ) from error


def _play(contest: Contest, number: int) -> Bout:
    game = load_game(contest.game_id)
    rules = game.latest_rules
    options = game.options.FromString(contest.options)
    seating = contest.seating(number)
    thinking = tuple(Thinking() for _ in seating)
    dice, order, *minds = (
        SeededChance(f"arena {contest.seed} {number} {stream}".encode())
        for stream in range(2 + contest.seats)
    )

    state = rules.initial(options, contest.seats)
    state = fold(rules, state, rules.start(options, contest.seats, dice))
    for _ in range(_MOST_MOVES):
        if rules.outcome(state):
            break
        seat = order.pick(rules.to_act(state))
        moves = list(rules.legal_moves(state, seat))
        turn = Turn(seat, options, rules.view(state, seat), moves, minds[seat])
        began = time.thread_time()
        move = game.bot(seating[seat])(turn)
        spent = time.thread_time() - began
        thinking[seat].add(Thinking(1, spent, spent))
        state = fold(rules, state, rules.decide(state, seat, move, dice))
    return Bout(seating, rules.outcome(state) or Outcome.no_result("too_long"), thinking)

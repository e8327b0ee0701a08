"""Looks for a shorter game with the same fault, among new games and by leaving moves out."""

from collections.abc import Callable, Sequence
from functools import partial

from kifu.testing._conformance.examiner import Examiner
from kifu.testing._conformance.play import play_randomly, play_what_fits
from kifu.testing._conformance.steps import Fault, Setup, Step

_NEW_GAMES = 30
# In moves. Examining a game costs about as much as playing a hundred more.
_BUDGET = 12_000
_COST_OF_A_GAME = 100


def shorten(fault: Fault, setups: Sequence[Setup]) -> Fault:
    search = _Search(fault)
    for number in range(_NEW_GAMES):
        if search.budget < _BUDGET // 2:
            break
        key = b"%s again %d" % (fault.step.command.key, number)
        setup, limit = setups[number % len(setups)], search.best.step.depth - 1
        search.attempt(partial(play_randomly, setup, key, limit, unruly=number % 3 > 0))
    search.leave_moves_out()
    return search.best


class _Search:
    def __init__(self, fault: Fault) -> None:
        self.best = fault
        self.budget = _BUDGET

    def attempt(self, play: Callable[[], Step]) -> bool:
        depth = self.best.step.depth
        if self.budget <= 0 or depth == 0:
            return False
        self.budget -= depth + _COST_OF_A_GAME
        try:
            Examiner(()).examine(play(), closely=True)
        except Fault as fault:
            if fault.check == self.best.check and fault.step.depth < depth:
                self.best = fault
                return True
        return False

    def leave_moves_out(self) -> None:
        size = self.best.step.depth // 2
        while size and self.budget > 0:
            first = 1
            while first + size <= self.best.step.depth and self.budget > 0:
                commands = [step.command for step in self.best.step.line()]
                del commands[first : first + size]
                if not self.attempt(partial(play_what_fits, self.best.step.setup, commands)):
                    first += size
            size = size - 1 if size <= 4 else size // 2

"""Puts a played game through every check, and decides where the costly ones are spent."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from kifu.rules import Level
from kifu.testing._conformance import presenting, probes, twins
from kifu.testing._conformance.draws import some
from kifu.testing._conformance.leaks import check_for_leaks
from kifu.testing._conformance.open_secrets import OpenSecrets
from kifu.testing._conformance.purity import Purity
from kifu.testing._conformance.steps import Fault, Step

_POSITIONS_A_GAME = 8
_SECRETS_A_GAME = 3
_POSITIONS_A_KIND = 3
# A strong bot may think for a second.
_TURNS_OF_A_BOT = {Level.RANDOM: 100, Level.CASUAL: 30, Level.STRONG: 4}
_GAMES_A_ROUND = 100


class Examiner:
    """Every move is played twice and replayed. The rest is asked of a sample of positions, which
    includes the first few with each kind of move and event, so a long game costs little more.
    """

    def __init__(self, open_secrets: Collection[str]) -> None:
        self.open_secrets = OpenSecrets(open_secrets)
        self.kinds: set[str] = set()
        self.reasons: set[str] = set()
        self._games = 0
        self._spent: Counter[Hashable] = Counter()

    def examine(self, last: Step, *, closely: bool = False) -> None:
        """`closely` is for finding a fault again: it looks hardest at the last positions."""
        if closely or not self._games % _GAMES_A_ROUND:
            self._spent.clear()
        self._games += 1
        line = last.line()
        options = last.setup.options.SerializeToString(deterministic=True)
        depths = self._choose(line) | {step.depth for step in line[-4:] if closely}
        purity = Purity(line, depths)
        purity.check()
        for depth in sorted(depths):
            self._examine_position(line, line[depth], purity)
        if last.setup.options.SerializeToString(deterministic=True) != options:
            raise Fault("input_changed", "The options were changed in place.", last)
        if last.outcome:
            self.reasons.add(last.outcome.reason)

    def examine_secrets(self, last: Step) -> None:
        """Only that, for a further game that is played to settle a suspicion."""
        line = last.line()
        sources = [step for step in line[1:] if step.draws or twins.has_secret(step)]
        for step in (line[0], *some(last.luck("secrets"), sources, _POSITIONS_A_GAME)):
            self._examine_twins(line, step)

    def _choose(self, line: Sequence[Step]) -> set[int]:
        luck = line[0].luck("positions")
        secrets = [step for step in line if twins.has_secret(step)]
        chosen = [line[0], line[-1], *some(luck, line, _POSITIONS_A_GAME)]
        chosen += some(luck, secrets, _SECRETS_A_GAME)
        for step in line:
            kinds = _kinds(step)
            self.kinds |= kinds
            if self._afford(step, "position", kinds, _POSITIONS_A_KIND):
                chosen.append(step)
                chosen.append(step.previous or step)
        return {step.depth for step in chosen}

    def _examine_position(self, line: Sequence[Step], step: Step, purity: Purity) -> None:
        probes.check_events(step)
        with purity.guarding(step, "`view`, `legal_moves`, or a command that was tried next,"):
            probes.check_views(step)
            if step.outcome is None:
                self.reasons |= probes.check_moves(step)
                probes.check_departures(step)
                self._try_bots(step)
            presenting.check_words(step, line[-1])
            table = f"{step.setup.seats} seats, {'ended' if step.outcome else 'running'}"
            if self._afford(step, "terminal", {table, *_kinds(step)}, 1):
                presenting.check_terminal(step)
        self._examine_twins(line, step)

    def _examine_twins(self, line: Sequence[Step], step: Step) -> None:
        for pairs in twins.twins_of(line, step):
            check_for_leaks(line, pairs)
            self.open_secrets.weigh(pairs)

    def _try_bots(self, step: Step) -> None:
        luck = step.luck("bots")
        for level in step.setup.game.bots:
            # Taking every chance would spend all of a bot's turns on the first game's opening.
            share = 1 + self._spent[level] * 100 // _TURNS_OF_A_BOT[level] // 4
            if self._spent[level] < _TURNS_OF_A_BOT[level] and not luck.below(share):
                self._spent[level] += 1
                probes.check_bot(step, level)

    def _afford(self, step: Step, check: str, kinds: set[str], allowance: int) -> bool:
        keys = [(check, step.setup.rules.version, kind) for kind in kinds]
        if all(self._spent[key] >= allowance for key in keys):
            return False
        self._spent.update(keys)
        return True


def _kinds(step: Step) -> set[str]:
    move = step.command.move
    command = step.command.kind if move is None else move.DESCRIPTOR.name
    return {command, *(fact.event.DESCRIPTOR.name for fact in step.facts)}

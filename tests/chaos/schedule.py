"""Which faults come, in which order and for how long. It follows from the seed alone."""

import random
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

ACTIONS = ("kill", "restart", "freeze", "reset", "black hole")
CUTS = {"reset": "cut", "black hole": "black_hole"}
# Each has one server. Creates and cold matches need them, so some table may wait for their return.
SINGLE = ("postgres", "s3")
TARGETS = ("leader", *SINGLE, "gateway", "game", "projection", "workers", "sequencer", "archiver")
SIDES = ("inward", "outward", "both")

_ALONE = 3
_SINGLE_SECONDS = 3


class Fault(NamedTuple):
    action: str
    target: str
    """One of TARGETS, or "node" for a NATS node whether it leads or not."""
    game: str = ""
    """Whose service or whose stream's leader."""
    copy: int = 0
    side: str = "both"
    """The links that a cut takes: from its callers, to those that it calls, or both."""
    delay: float = 0
    """After the start of its round."""
    seconds: float | None = None
    """None means until play has gone on without the target."""

    @property
    def kind(self):
        return self.target, self.action

    @property
    def group(self):
        """One fault at a time in each, which leaves a quorum and a copy of every service."""
        return {"leader": "nats", "node": "nats", "game": self.game}.get(self.target, self.target)


def rounds(seed, games) -> Iterator[list[Fault]]:
    """For ever: some rounds of one fault, whose pause can be told apart, then one of many."""
    chance = random.Random(seed)
    kinds = _deck(chance, list(product(TARGETS, ACTIONS)))
    sides = {kind: _deck(chance, SIDES) for kind in product(TARGETS, ACTIONS)}
    storming = storms(seed, games)
    while True:
        for _ in range(_ALONE):
            target, action = kind = next(kinds)
            game, copy = chance.choice(games), chance.randrange(2)
            seconds = _SINGLE_SECONDS if target in SINGLE else None
            yield [Fault(action, target, game, copy, next(sides[kind]), seconds=seconds)]
        yield next(storming)


def storms(seed, games) -> Iterator[list[Fault]]:
    """Rounds with two faults for each group. Most are too short for anybody to fail over."""
    chance = random.Random(f"storms {seed}")
    actions = _deck(chance, ACTIONS)
    while True:
        others = [(target, "") for target in TARGETS if target not in ("leader", "game")]
        others += [("game", game) for game in games]
        targets = [("leader", chance.choice(games)), *others, ("node", ""), *others]
        yield [
            Fault(
                next(actions),
                target,
                game,
                copy=chance.randrange(3 if target == "node" else 2),
                side=chance.choice(SIDES),
                delay=round(chance.uniform(0, 2), 2),
                seconds=round(chance.uniform(*(5, 8) if chance.random() < 0.1 else (0.1, 2)), 2),
            )
            for target, game in targets
        ]


def rolling_restart(games) -> list[list[Fault]]:
    services = [*(("game", game) for game in games), ("projection", ""), ("workers", "")]
    return [
        [Fault("restart", target, game, copy, seconds=0)]
        for target, game in [*services, ("gateway", "")]
        for copy in range(2)
    ]


def _deck(chance, cards):
    """Each comes once before any comes again."""
    while True:
        yield from chance.sample(cards, len(cards))

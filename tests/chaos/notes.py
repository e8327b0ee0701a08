"""What the players, the watchers and the webhook's receiver noted, and what was done to them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple


class Answer(NamedTuple):
    """To one sending of a command. Each command has an id that no other in the run has."""

    match_id: str
    command_id: str
    version: int = 0
    hash: str = ""
    refusal: str = ""
    expected_version: int | None = None


class Watch(NamedTuple):
    """One watch from a match's start, and each version and hash that it gave, in order."""

    match_id: str
    seen: list[tuple[int, str]]


@dataclass
class Round:
    faults: list
    """None at all for a stretch of calm."""
    began: float
    ended: float = 0
    victims: list[str] = field(default_factory=list)
    outlasted: bool = False
    """Some table stood still until the fault was undone."""


@dataclass
class Notes:
    answers: list[Answer] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    webhooks: list[tuple[str, str]] = field(default_factory=list)
    """Each request's notice id and the hash that it told of, in order of arrival."""
    surprises: list[str] = field(default_factory=list)
    """Errors that no fault excuses."""
    rounds: list[Round] = field(default_factory=list)
    beats: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each table, when its spectator was shown a new version."""
    moved: set[str] = field(default_factory=set)
    """The ids of the moves that players had acknowledged. Bots' moves are not among them."""

    def surprised_by(self, error):
        self.surprises.append(f"{error.match_id}: {error.reason}: {error}")

    @property
    def faults(self):
        return sum(len(one.faults) for one in self.rounds)

"""Chooses a match's lifecycle by its header. A new version is a module here, and a line below."""

from kifu._domain.draft import Decision, Proposal
from kifu._domain.entry import UnknownVersion
from kifu._domain.lifecycle import v1, v2
from kifu._domain.state import MatchState
from kifu.rules import Game
from kifu.v1.entry_pb2 import Header

Lifecycle = type[v1.Decider]

LIFECYCLES: dict[int, Lifecycle] = {1: v1.Decider, 2: v2.Decider}
"""By version. New matches get the highest."""


def latest() -> Lifecycle:
    return LIFECYCLES[max(LIFECYCLES)]


def lifecycle_of(header: Header) -> Lifecycle:
    """Raises `UnknownVersion`."""
    found = LIFECYCLES.get(header.lifecycle_version)
    if found is None or found.format_version != header.format_version:
        raise UnknownVersion(
            f"format {header.format_version} with lifecycle {header.lifecycle_version}"
            " needs a later Kifu"
        )
    return found


def create(game: Game, match_id: str, proposal: Proposal, preset: Header) -> Decision:
    """A match's first entry. Raises `Refusal` or `RulesFailed`.

    `preset` has the part of the header that the operator chooses, such as versions and limits.
    A replay hands in the recorded header, whose options then stand in for the defaults of its day.
    """
    return LIFECYCLES[preset.lifecycle_version].create(game, match_id, proposal, preset)


def decide(match: MatchState, proposal: Proposal) -> Decision:
    """The entry that a command makes in a match that exists. Raises `Refusal` or `RulesFailed`."""
    return LIFECYCLES[match.terms.lifecycle](match, proposal).decide()

"""Faults that no single match shows: those between the log, the ledger, witnesses and receipts."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MOST_LISTED = 1000
"""Findings of one sort beyond this many, for one game, are only counted."""

Kind = Literal[
    "missing",  # A match that the ledger or a receipt shows is not there.
    "cut_off",  # Its later entries are not.
    "rewritten",  # It has other entries than were signed for.
    "left_out",  # The ledger lacks its creation or its ending.
    "order",  # The log has matches in another order than the ledger.
    "rollback",  # A ledger or a log is shorter than it was.
    "fork",  # A ledger has other leaves than it had.
    "bad_ledger",  # A ledger does not agree with itself, or is not the deployment's.
    "lost_segment",  # A segment of the archive is missing or damaged.
    "time",  # An entry bears a time that nothing explains.
]


class Discrepancy(NamedTuple):
    kind: Kind
    why: str
    """A sentence with no full stop, which names the match, if it is about one."""
    match_id: str = ""


@dataclass
class Discrepancies:
    count: int = 0
    listed: list[Discrepancy] = field(default_factory=list)

    def add(self, kind: Kind, why: str, match_id: str = "") -> None:
        self.count += 1
        if len(self.listed) < MOST_LISTED:
            self.listed.append(Discrepancy(kind, why, match_id))

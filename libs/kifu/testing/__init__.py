"""A kit for testing a game's rules. It needs no test framework: failures are `AssertionError`s."""

from kifu.testing._check import check
from kifu.testing._conformance.report import CheckFailed, Report
from kifu.testing._scripted_chance import ScriptedChance
from kifu.testing._table import Table, given

__all__ = ["CheckFailed", "Report", "ScriptedChance", "Table", "check", "given"]

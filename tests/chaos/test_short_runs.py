import psutil
import pytest

from tests.chaos import checks
from tests.chaos.report import report
from tests.chaos.run import GAMES, Terms, run
from tests.chaos.schedule import ACTIONS, Fault, storms


@pytest.mark.timeout(600)
@pytest.mark.heavy
async def test_a_short_schedule_breaks_no_promise_and_leaves_no_process(tmp_path):
    terms = Terms(faults=11, moves=200, tables=6, longest_seconds=120)
    others = psutil.Process().children()
    # Each is still reached by its callers, and stays cut off until play has gone on without it.
    cut_off = [
        Fault("black hole", "leader", "bossa", side="outward"),
        Fault("reset", "game", "household", side="outward"),
        Fault("reset", "gateway", side="outward"),
    ]
    outcome = await run(tmp_path, terms, [cut_off, next(storms(terms.seed, GAMES))[:8]])

    found = checks.breaches(outcome.notes, outcome.evidence)
    assert not found, "\n".join(report(outcome, found))
    assert not any(one.outlasted for one in outcome.notes.rounds)
    assert {fault.action for one in outcome.notes.rounds for fault in one.faults} == set(ACTIONS)
    assert {audit.game for audit in outcome.evidence.audits if audit.tally.ended} == set(GAMES)
    assert any(answer.refusal for answer in outcome.notes.answers)
    assert "| several | at once | 2 |" in "\n".join(report(outcome, found))
    assert set(psutil.Process().children()) <= set(others)


@pytest.mark.heavy
async def test_the_checker_fails_when_appends_have_no_condition(tmp_path):
    terms = Terms(
        moves=150,
        games=("bossa",),
        tables=10,
        mischief=1,
        stuck_seconds=1,
        module="tests.chaos.unconditional",
    )
    outcome = await run(tmp_path, terms, [])

    found = checks.breaches(outcome.notes, outcome.evidence)
    assert {checks.one_history, checks.verified} <= found.keys()

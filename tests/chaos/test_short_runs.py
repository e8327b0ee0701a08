import psutil
import pytest

from tests.chaos import checks
from tests.chaos.evidence import gather
from tests.chaos.report import report
from tests.chaos.run import GAMES, Terms, run
from tests.chaos.schedule import ACTIONS, Fault, storms


@pytest.mark.timeout(600)
@pytest.mark.heavy
async def test_a_short_schedule_breaks_no_promise_but_a_lost_segment_does(tmp_path):
    terms = Terms(faults=14, moves=200, partitions=2, tables=6, longest_seconds=120)
    others = psutil.Process().children()
    # Each is still reached by its callers, and stays cut off until play has gone on without it.
    cut_off = [
        Fault("black hole", "leader", "bossa", side="outward"),
        Fault("reset", "game", "household", side="outward"),
        Fault("reset", "gateway", side="outward"),
    ]
    lost = {}

    async def lose_a_segment(cluster, notes):
        objects = (found["path"] for page in cluster.s3.bucket.list() for found in page)
        cluster.s3.bucket.delete(path := min(one for one in objects if one.endswith(".segment")))
        lost[path] = checks.breaches(notes, await gather(cluster, notes, terms))

    schedule = [cut_off, next(storms(terms.seed, GAMES))[:11]]
    outcome = await run(tmp_path, terms, schedule, afterwards=lose_a_segment)

    found = checks.breaches(outcome.notes, outcome.evidence)
    assert not found, "\n".join(report(outcome, found))
    assert not any(one.outlasted for one in outcome.notes.rounds)
    assert {fault.action for one in outcome.notes.rounds for fault in one.faults} == set(ACTIONS)
    assert {match_id.partition("-")[0] for match_id in outcome.evidence.matches} == set(GAMES)
    assert any(answer.refusal for answer in outcome.notes.answers)
    assert "| several | at once | 2 |" in "\n".join(report(outcome, found))
    assert set(psutil.Process().children()) <= set(others)
    ((path, broken),) = lost.items()
    assert {checks.archived_whole, checks.acknowledged_once, checks.verified} <= broken.keys()
    assert f"{path.removeprefix('chaos/')} is missing" in broken[checks.archived_whole][0]


@pytest.mark.heavy
async def test_the_checker_fails_when_appends_have_no_condition(tmp_path):
    terms = Terms(
        moves=150,
        games=("bossa",),
        partitions=1,
        tables=24,
        mischief=1,
        stuck_seconds=1,
        module="tests.chaos.unconditional",
    )
    outcome = await run(tmp_path, terms, [])

    found = checks.breaches(outcome.notes, outcome.evidence)
    assert {checks.one_history, checks.verified} <= found.keys()

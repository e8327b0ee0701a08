import pytest

from kifu.client._core import PATIENCE, TIMEOUT
from tests.chaos.checks import breaches
from tests.chaos.run import Terms, run
from tests.chaos.schedule import rolling_restart


@pytest.mark.heavy
async def test_a_rolling_restart_under_load_fails_no_client(tmp_path):
    small = {"games": ("bossa",), "partitions": 2, "tables": 4}
    terms = Terms(faults=8, moves=100, patience=PATIENCE, timeout=TIMEOUT, **small)
    outcome = await run(tmp_path, terms, rolling_restart(terms.games))

    assert breaches(outcome.notes, outcome.evidence) == {}
    restarted = [name for one in outcome.notes.rounds for name in one.victims]
    services = ("bossa", "projection", "workers", "gateway")
    assert restarted == [f"{service}-{copy}" for service in services for copy in range(2)]
    assert not outcome.errors

from collections import Counter
from itertools import islice, product

from tests.chaos.notes import Notes, Round
from tests.chaos.pauses import CALM, STORM, pause_of, pauses_by_kind
from tests.chaos.run import GAMES, Terms
from tests.chaos.schedule import ACTIONS, TARGETS, Fault, rounds


def test_a_seed_fixes_the_schedule():
    first, again, other = (list(islice(rounds(seed, GAMES), 50)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_full_run_has_every_kind_of_fault_alone():
    faults, alone = 0, Counter()
    for one in rounds(Terms.seed, GAMES):
        if faults >= Terms.faults:
            break
        faults += len(one)
        alone[one[0].kind] += len(one) == 1
    assert all(alone[kind] for kind in product(TARGETS, ACTIONS))


def test_a_pause_is_the_longest_wait_of_any_table_that_ends_in_the_round():
    beats = {0: [0, 50, 51, 53, 54, 100], 1: [0, 49, 52, 53, 55, 100]}
    assert pause_of(Round([], began=50.5, ended=53.5), beats) == 3
    assert pause_of(Round([], began=52.5, ended=99), beats) == 2


def test_only_a_fault_that_came_alone_counts_for_its_kind():
    kill = Fault("kill", "leader")
    played = [Round([], 0, 1), Round([kill], 1, 3), Round([kill, kill], 3, 7)]
    assert pauses_by_kind(Notes(rounds=played, beats={0: [0, 1, 3, 7]})) == {
        CALM: [(1, False)],
        kill.kind: [(2, False)],
        STORM: [(4, False)],
    }

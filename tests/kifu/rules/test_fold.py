import itertools

import pytest

from kifu.rules import fold


class Adding:
    def evolve(self, state, event):
        return state + event


def test_each_yield_gives_back_the_state_after_its_event():
    def doubling():
        state = yield 1
        state = yield state
        yield state

    seen = []
    assert fold(Adding(), 10, doubling(), lambda *pair: seen.append(pair)) == 44
    assert seen == [(10, 1), (11, 11), (22, 22)]


def test_no_events_leave_the_state_alone():
    assert fold(Adding(), 10, (event for event in ())) == 10


def test_a_chain_that_never_ends_is_stopped():
    with pytest.raises(RuntimeError, match="more than 100,000 events"):
        fold(Adding(), 0, (1 for _ in itertools.count()))


def test_a_stray_stop_iteration_is_not_taken_for_the_end():
    class Careless:
        def evolve(self, state, event):
            return next(iter(()))

    with pytest.raises(RuntimeError, match="ran off the end"):
        fold(Careless(), 0, (event for event in (1, 2)))

"""Two versions of one game's rules, side by side."""

from dataclasses import replace

import kifu_bossa
from kifu._audit.finding import Verdict
from kifu_bossa.rules import Bossa
from tests.kifu.audit.forging import bodies_of, examine, record_of, signed_again
from tests.support.histories import History, played


class BossaWithACut(Bossa):
    version = 2

    def start(self, options, seats, chance):
        chance.below(27)
        return super().start(options, seats, chance)


OLD = kifu_bossa.GAME
BOTH = replace(OLD, rules=[Bossa(), BossaWithACut()])


def under(game, record):
    return examine(record, games=lambda _: game)


def test_each_match_is_verified_under_its_own_version():
    before, after = played(OLD), played(BOTH)
    assert before.decisions[2].entry.body.events != after.decisions[2].entry.body.events
    found = [under(BOTH, record_of(history)) for history in (before, after)]
    assert [(f.rules_version, f.verdict) for f in found] == [(1, Verdict.SOUND), (2, Verdict.SOUND)]


def test_a_match_under_the_old_rules_plays_as_before_beside_the_new():
    assert History(BOTH, rules_version=1).fill().play().stored == played(OLD).stored


def test_a_version_that_is_not_installed_leaves_only_the_chain_checked():
    finding = under(OLD, record_of(played(BOTH)))
    assert finding.verdict is Verdict.RULES_MISSING
    assert finding.why == "version 2 of the rules of bossa is not installed"


def test_a_match_that_claims_the_other_version_is_not_sound():
    history = played(BOTH)
    bodies = bodies_of(history)
    bodies[0].header.rules_version = 1
    assert under(BOTH, record_of(history, signed_again(bodies, history.keys))).bad_version == 3


def test_a_broken_chain_is_not_excused_by_missing_rules():
    record = record_of(played(BOTH))
    del record["entries"][4]
    assert under(OLD, record).bad_version == under(None, record).bad_version == 5


def test_a_later_lifecycle_is_not_judged_by_this_one():
    history = played(OLD)
    bodies = bodies_of(history)
    bodies[0].header.lifecycle_version = 9
    finding = examine(record_of(history, signed_again(bodies, history.keys)))
    assert finding.verdict is Verdict.RULES_MISSING
    assert "needs a later Kifu" in finding.why

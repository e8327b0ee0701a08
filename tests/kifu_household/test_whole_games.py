import hashlib

import pytest

from kifu.rules import IllegalMove, SeededChance
from kifu.testing import check, given
from kifu_household import GAME
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import view_pb2 as vw
from kifu_household.v1.options_pb2 import MASTER_AUTOMATIC, MASTER_SEAT, Options
from tests.support.household import (
    PACK,
    every,
    on_to,
    scene,
)


def starter_table(characters, master, without_cards=False):
    options = Options(master=master, without_cards=without_cards)
    return given(GAME, options=options, seats=characters + (master == MASTER_SEAT), lifecycle=1)


def move_at_random(table, chance):
    seat = chance.pick(table.to_act)
    table.when(seat, chance.pick(table.legal_moves(seat)), chance)


def assert_possible(view):
    for each in view.characters:
        assert min(each.stamina, each.secret, *(n for _, n in each.stock.ListFields())) >= 0
        assert all(0 < bond <= 4 for _, bond in each.bonds.ListFields())
    for each in view.goals:
        for suit, count in each.collected.ListFields():
            assert 0 < count <= getattr(each.needs, suit.name)


@pytest.mark.parametrize("without_cards", [False, True])
@pytest.mark.parametrize("master", [MASTER_AUTOMATIC, MASTER_SEAT])
@pytest.mark.parametrize("characters", [1, 3, 6, 10])
def test_picking_at_random_from_the_legal_moves_always_reaches_the_closing(
    characters, master, without_cards
):
    for seed in range(4):
        table, chance = starter_table(characters, master, without_cards), SeededChance(b"%d" % seed)
        for _ in range(150 * characters):
            if not table.outcome:
                move_at_random(table, chance)
        assert table.outcome.reason in ("scenario_complete", "scenario_failed")
        assert len(every(ev.ExperienceGained, table.history)) == characters
        assert_possible(table.view())
        for rolled in every(ev.CheckRolled, table.history):
            assert rolled.target == sum(term for _, term in rolled.terms.ListFields())
        for each in table.view().characters:
            starter_table(2, MASTER_AUTOMATIC).when(0, mv.BringCharacter(sheet=each.sheet_to_save))


@pytest.mark.parametrize(("master", "seats"), [(MASTER_AUTOMATIC, 2), (MASTER_SEAT, 3)])
def test_the_conformance_check_passes(master, seats):
    assert check(GAME, 3, options=Options(master=master), seats=seats).games == 3


@pytest.mark.parametrize("seed", range(12))
def test_no_correction_at_any_step_stalls_a_game_or_is_left_without_words(seed):
    table, chance = starter_table(3, MASTER_SEAT, seed % 3 == 0), SeededChance(b"%d" % seed)
    corrected = 0
    while not table.outcome:
        correction = mv.Correct(
            quantity=chance.roll(6),
            seat=chance.roll(3),
            goal=chance.roll(4),
            suit=chance.roll(4),
            value=chance.pick([0, 1, 3, 4, 9]),
            reason="whim",
        )
        try:
            table.when(0, correction, chance)
            corrected += 1
        except IllegalMove:
            pass
        assert_possible(table.view())
        move_at_random(table, chance)
    assert corrected
    for language in ("en", "ja"):
        ending = scene(table, 1, language)
        assert all(
            GAME.presenter.sentence(e, ending)
            for e in every(ev.NumberCorrected | ev.CameBack, table.history)
        )


@pytest.mark.parametrize(
    ("version", "expected"), [(1, "731b267c1852cec7"), (2, "ac27d0b3aa2b64e5")]
)
def test_each_version_of_the_rules_gives_the_same_events_for_ever(version, expected):
    digest = hashlib.sha256()
    for seed in range(8):
        options = Options(master=1 + seed % 2, without_cards=seed > 5, pack=PACK)
        table, chance = (
            given(GAME, options=options, seats=2 + seed, version=version),
            SeededChance(b"%d" % seed),
        )
        while not table.outcome:
            seat = chance.pick(table.to_act)
            table.when(
                seat, chance.pick(sorted(table.legal_moves(seat), key=GAME.moves.encode)), chance
            )
        for event in table.history:
            digest.update(GAME.events.encode(event))
    assert digest.hexdigest()[:16] == expected


def test_the_view_holds_none_of_the_packs_words():
    table = on_to(starter_table(3, MASTER_AUTOMATIC), vw.STEP_ENDED)
    scenario = table.options.pack.scenarios[0]
    shown = table.view().SerializeToString()
    assert scenario.id.encode() in shown
    assert scenario.title.en.encode() not in shown

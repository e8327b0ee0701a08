from collections import Counter
from itertools import product

import pytest

from kifu.rules import IllegalMove, Level, Outcome
from kifu.testing import check, given
from kifu_kakomist import GAME
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist import reference
from tests.kifu_kakomist.positions import in_sight, owners_in, placement
from tests.support.offline_play import TopOfPile, chance_of, finished, play

SETS = {
    "standard": [],
    "dominoes": ["RR", "RB", "BR", "BW", "WR"] * 12,
    "threes": ["RRR", "RWB", "BBR", "WWW"] * 12,
    "fives, hard to match": ["WWWWW"] * 12 + ["RWWWW", "WWBWW", "RWWWB", "GWWWY"] * 3,
    "some never fit": ["RWWR"] * 12 + ["WWWW"] * 3,
    "sixes": ["RBYGWR", "RRWWBB", "GWYWGB"] * 12,
}

each_set = pytest.mark.parametrize(
    "options", [pb.Options(tiles=tiles) for tiles in SETS.values()], ids=SETS
)


def broken_rule(state, laid):
    tile, x, y, direction = laid
    move = pb.Place(tile=tile, x=x, y=y, direction=direction)
    try:
        next(GAME.latest_rules.decide(state, state.turn, move, TopOfPile()))
    except IllegalMove as refusal:
        return refusal.rule
    return None


def outcome_by_reference(view, board, owners):
    sizes = [[len(patch) for patch in owners if owners[patch] == seat] for seat in (0, 1)]
    counts, largest = [len(own) for own in sizes], [max(own, default=0) for own in sizes]
    if max(counts) >= 7:
        return Outcome.win("seven_enclosures", counts.index(max(counts)))
    if view.pile_count or any(board.legal(hand.tiles) for hand in view.hands):
        return None
    for reason, scores in (("most_enclosures", counts), ("largest_enclosure", largest)):
        if scores[0] != scores[1]:
            return Outcome.win(reason, scores.index(max(scores)))
    return Outcome.draw("draw")


def play_beside_the_reference(options, seed, choose):
    """Compares moves, enclosures and outcome at each turn. `choose` is given the legal moves."""
    chance = chance_of(seed)
    table = given(GAME, options=options).start(chance)
    laid, owners, board = [], {}, reference.Board([])
    while not table.outcome:
        [seat] = table.to_act
        moves = table.legal_moves(seat)
        legal = board.legal(table.view().hands[seat].tiles)
        assert sorted(map(placement, moves)) == sorted(legal)

        move = choose(moves, owners, chance)
        laid.append(placement(move))
        board = reference.Board(laid)
        patches, leave = board.patches(), None
        theirs = [whole for whole in owners if owners[whole] != seat]
        parts = [patch for patch in patches if any(patch < whole for whole in theirs)]
        if parts and chance.below(2):
            leave = chance.pick(sorted(chance.pick(parts)))
            move.leave.CopyFrom(pb.Cell(x=leave[0], y=leave[1]))
        owners = reference.owners_after(owners, patches, seat, leave)

        view = table.when(seat, move, chance).view()
        assert owners_in(view) == owners
        assert table.outcome == outcome_by_reference(view, board, owners)
    return table


def inside_if_possible(moves, owners, chance):
    """Random play seldom enters an enclosure, so would test little of what happens there."""
    enclosed = set().union(*owners)
    return chance.pick([move for move in moves if (move.x, move.y) in enclosed] or moves)


def test_moves_enclosures_and_endings_agree_with_the_reference():
    seen = Counter()
    for tiles, seed in product(SETS.values(), range(5)):
        table = play_beside_the_reference(pb.Options(tiles=tiles), seed, inside_if_possible)
        seen.update(event.DESCRIPTOR.name for event in table.history)
    assert set(seen) == {field.message_type.name for field in pb.Event.DESCRIPTOR.fields}


@pytest.mark.parametrize(("dx", "dy"), [(1, 0), (-1, 0), (0, 1), (0, -1), (-1, -1)])
def test_a_board_that_sprawls_one_way_agrees_with_the_reference(dx, dy):
    def reach(move):
        return max(x * dx + y * dy for x, y in reference.squares(*placement(move)))

    def outwards(moves, owners, chance):
        return max(moves, key=reach) if chance.below(2) else chance.pick(moves)

    table = play_beside_the_reference(pb.Options(tiles=["RBRBRB"] * 36), 0, outwards)
    assert max(map(reach, table.view().placed)) > 40


@each_set
def test_each_placement_near_the_tiles_is_accepted_or_refused_as_by_the_reference(options):
    for turn, table in enumerate(play(GAME, 0, options)):
        if turn not in (0, 1, 6, 20) or table.outcome:
            continue
        view = table.view()
        board = reference.Board([placement(placed) for placed in view.placed])
        axes = zip((0, 0), *board.colours, strict=True)
        xs, ys = (range(min(axis) - 7, max(axis) + 3) for axis in axes)
        tile = view.hands[view.turn].tiles[0]
        for laid in product({tile, tile[::-1]}, xs, ys, reference.STEPS):
            assert broken_rule(table.state, laid) == board.broken_rule(*laid), (view, laid)
        for move in table.legal_moves(view.turn):
            assert broken_rule(table.state, placement(move)) is None


@each_set
def test_tiles_are_conserved(options):
    def kinds(tiles):
        return Counter(min(tile, tile[::-1]) for tile in tiles)

    for seed in range(4):
        for table in play(GAME, seed, options):
            view, pile = table.view(), table.state.pile
            assert kinds([*in_sight(view), *pile]) == kinds(table.options.tiles)
            assert view.pile_count == len(pile)


@each_set
def test_folding_the_stored_events_gives_the_live_state(options):
    for seed in range(4):
        state = given(GAME, options=options).state
        for table in play(GAME, seed, options):
            stored = [GAME.events.decode(GAME.events.encode(event)) for event in table.events]
            state = given(GAME, *stored, options=options, state=state).state
            assert state == table.state


@each_set
def test_the_view_tells_a_bot_the_whole_position(options):
    for table in play(GAME, 0, options):
        imagined = state_of(table.options, table.view())
        assert (imagined.board, imagined.enclosures) == (table.state.board, table.state.enclosures)
        assert len(imagined.pile) == len(table.state.pile)


@each_set
def test_the_game_conforms(options):
    assert check(GAME, 2, options=options).games == 2


def test_games_between_grabbers_take_about_25_turns_as_in_a_separate_simulation():
    tables = [finished(GAME, seed, levels=[Level.CASUAL] * 2) for seed in range(15)]
    assert sum(len(table.view().placed) for table in tables) / 15 == pytest.approx(25, abs=3)

"""What matches of lifecycle 2, and voidings, do to ratings."""

import random

import pytest
from openskill.models import PlackettLuce

from kifu._errors import Refusal
from kifu._eventstore import Partition
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._ledger.batches import DamagedLedger
from kifu.v1.ledger_pb2 import GetConsistencyRequest, LedgerLeaf
from kifu.v1.projection_service_pb2 import RatingChangesQuery
from kifu.v1.requests_pb2 import GetLeaderboardRequest
from kifu_bossa import GAME as BOSSA
from kifu_projection.ratings import Standing, after_ending
from kifu_projection.rebuilding import rebuild
from tests.kifu_projection.scenes import assert_equal_to_a_fresh_fold, decided, listed, put
from tests.kifu_projection.test_standings import board, results
from tests.support.histories import HOST, History, player
from tests.support.ledgers import sequence, void


def contested(number, winner, loser, **terms):
    """A rated match in which both have moved."""
    history = History(BOSSA, number, rated=True, **terms).fill(player(winner), player(loser))
    return history.play(8).resign(1)


def ending(places, teams=None, lifecycle_version=2):
    seats = zip(places, teams or [None] * len(places), strict=True)
    placings = [{"place": place, "team": team} for place, team in seats]
    return LedgerLeaf.Ended(lifecycle_version=lifecycle_version, placings=placings, counts=True)


async def changes(queries, number, name_private=False, **asked):
    request = {"player_id": player(number).id, "game": "bossa", **asked}
    query = RatingChangesQuery(request=request, name_private=name_private)
    return await queries.list_rating_changes(query)


async def test_resignations_before_any_move_make_no_champion(project, queries):
    unplayed = (decided(n, 0, n, rated=True, lifecycle_version=2) for n in range(1, 21))
    await project(*unplayed, contested(0, 30, 31))
    assert [one.player_id for one in await board(queries)] == [player(30).id, player(31).id]


def test_matches_of_lifecycle_1_are_rated_as_the_first_release_rated_them():
    chance, model = random.Random(1), PlackettLuce()
    ours, theirs = [Standing()] * 6, [model.rating() for _ in range(6)]
    for _ in range(500):
        seated = chance.sample(range(6), chance.choice([2, 2, 2, 3, 4]))
        places = [1, *(chance.choice([1, 2, 2]) for _ in seated[1:])]
        after = after_ending(ending(places, None, 1), [ours[n] for n in seated])
        rated = model.rate([[theirs[n]] for n in seated], places)
        for n, standing, [rating] in zip(seated, after, rated, strict=True):
            ours[n], theirs[n] = standing, rating
    wanted = [figure for one in theirs for figure in (one.ordinal(), one.mu, one.sigma)]
    assert [figure for one in ours for figure in one[:3]] == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize(("lifecycle_version", "held"), [(1, False), (2, True)])
def test_when_the_same_three_play_forty_times_losing_raises_no_rating(lifecycle_version, held):
    chance, now, gains = random.Random(2), [Standing()] * 3, 0
    for _ in range(40):
        places = chance.choice([(1, 2, 2), (1, 2, 2), (2, 1, 2), (2, 2, 1)])
        before, now = now, after_ending(ending(places, None, lifecycle_version), now)
        gains += sum(now[n].rating > before[n].rating for n in range(3) if places[n] == 2)
        assert [one.rating for one in now] == pytest.approx([s.mu - 3 * s.sigma for s in now])
    assert (gains == 0) == held


def test_a_sole_winner_never_drops_though_the_model_alone_would_let_them():
    master, novice = Standing(57, 60, 1), Standing(-3, 0, 1)
    assert after_ending(ending((1, 2), None, 1), [master, novice])[0].rating < 57
    assert after_ending(ending((1, 2)), [master, novice])[0].rating == 57


def test_a_team_is_one_side_but_for_a_member_who_gave_up():
    model, before = PlackettLuce(), [Standing(mu - 3 * 4, mu, 4) for mu in (20, 22, 27, 31)]
    a, b, c, d = (model.rating(one.mu, one.sigma) for one in before)
    (a, c), (b, d) = model.rate([[a, c], [b, d]])
    after = after_ending(ending((1, 2, 1, 2), (0, 1, 0, 1)), before)
    assert [one.mu for one in after] == pytest.approx([one.mu for one in (a, b, c, d)])
    stayed, _, left, _ = after_ending(ending((1, 2, 3, 2), (0, 1, 0, 1)), before)
    assert stayed.rating > before[0].rating and left.rating < before[2].rating


async def test_each_ladder_has_its_own_ratings(database_url, project, queries):
    await project(contested(0, 1, 2), contested(1, 2, 1, creator=HOST, ladder="spring"))
    for ladder, champion in (("", 1), ("spring", 2)):
        found = await queries.get_leaderboard(GetLeaderboardRequest(game="bossa", ladder=ladder))
        assert [(one.played, one.ladder) for one in found.standings] == [(1, ladder)] * 2
        assert found.standings[0].player_id == player(champion).id
    own = (await results(queries, 1))["bossa"]
    assert (own.played, own.standing.won, [one.won for one in own.ladders]) == (2, 1, [0])


@pytest.mark.parametrize("lifecycle_version", [1, 2])
async def test_voiding_the_last_match_leaves_ratings_as_if_it_had_not_been(
    database_url, project, queries, file_log, lifecycle_version
):
    await project(contested(0, 1, 2))
    before = await board(queries), await results(queries, 1)
    await project(last := contested(1, 3, 1, lifecycle_version=lifecycle_version))
    await void(file_log, last.match_id)
    await project()
    assert (await board(queries), await results(queries, 1)) == before
    assert await results(queries, 3) == {}
    assert [one.match_id for one in await listed(queries) if one.voided] == [last.match_id]
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_voiding_an_earlier_match_takes_back_its_own_change_and_no_other(
    project, queries, file_log
):
    await project(first := contested(0, 1, 2))
    gained = (await results(queries, 1))["bossa"].standing
    await project(contested(1, 1, 3), unrated := decided(2, 1, 3))
    before, third = (await results(queries, 1))["bossa"].standing, (await board(queries))[1]
    await void(file_log, first.match_id, unrated.match_id)
    await project()
    after, other = await board(queries)
    assert (after.played, after.won, other) == (1, 1, third)
    assert after.mu == pytest.approx(before.mu - (gained.mu - 25))
    assert after.sigma == pytest.approx(before.sigma - (gained.sigma - 25 / 3))
    assert (await results(queries, 1))["bossa"].played == 1
    told = (await changes(queries, 1, match_id=first.match_id)).changes
    assert [(one.voided, one.rating_before, one.rating_after) for one in told] == [
        (True, before.rating, after.rating),
        (False, 0, gained.rating),
    ]


async def test_a_ratings_history_pages_and_names_a_private_match_only_to_those_who_may_know(
    project, queries
):
    await project(public := contested(0, 1, 2))
    await project(private := contested(1, 1, 2, private=True))
    newest = await changes(queries, 1, page_size=1)
    rest = await changes(queries, 1, page_token=newest.next_page_token)
    assert [one.match_id for one in [*newest.changes, *rest.changes]] == ["", public.match_id]
    assert newest.changes[0].rating_before == rest.changes[0].rating_after
    assert (await changes(queries, 1, name_private=True)).changes[0].match_id == private.match_id


async def with_ledger(path, batches, *histories):
    """Another store, with these matches one after another."""
    store = SqliteEventStore(path)
    for history in histories:
        await put(store, history)
    await store.ledgers.prepare("bossa")
    await store.ledgers.restore(Partition("bossa"), batches)
    return store


async def test_swapping_matches_in_the_log_does_not_change_the_champion(
    project, queries, file_log, url, tmp_path
):
    matches = contested(0, 1, 2), contested(1, 2, 1)
    for match in matches:
        await project(match)
    before, batches = await board(queries), await file_log.ledgers.read(Partition("bossa"), 0, 99)
    async with await with_ledger(tmp_path / "swapped.db", batches, *matches[::-1]) as swapped:
        await rebuild(url, swapped)
    assert await board(queries) == before

    # Only another ledger does, and the read models then prove nothing about the first.
    async with await with_ledger(tmp_path / "forged.db", [], *matches[::-1]) as forged:
        await sequence(forged)
        await put(forged, History(BOSSA, 2))
        await sequence(forged)
        await rebuild(url, forged)
    assert (await board(queries))[0].player_id != before[0].player_id
    with pytest.raises(Refusal, match="not those of this ledger"):
        await queries.get_consistency(GetConsistencyRequest(game="bossa"))


async def test_a_leaf_that_was_changed_is_not_folded(project, queries, file_log, url, tmp_path):
    await project(match := contested(0, 1, 2))
    before, (first, second) = (
        await board(queries),
        await file_log.ledgers.read(Partition("bossa"), 0, 2),
    )
    changed = second._replace(
        data=second.data.replace(player(1).id.encode(), player(3).id.encode())
    )
    async with await with_ledger(tmp_path / "changed.db", [first, changed], match) as store:
        with pytest.raises(DamagedLedger, match="batch 2: the leaves up to there"):
            await rebuild(url, store)
    assert await board(queries) == before

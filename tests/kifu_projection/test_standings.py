from types import SimpleNamespace

import pytest
from openskill.models import PlackettLuce

from kifu._domain.proof import entry_hash
from kifu._errors import Refusal
from kifu.v1.entry_pb2 import Command, EntryBody, StoredEntry
from kifu.v1.requests_pb2 import (
    GetGameStatisticsRequest,
    GetLeaderboardRequest,
    GetPlayerStatisticsRequest,
)
from kifu.v1.table_pb2 import LEVEL_STRONG, Outcome
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection.rebuilding import rebuild
from tests.kifu_projection.scenes import decided
from tests.support.histories import HOST, History, player


async def board(queries, game="bossa", size=50):
    request, standings = GetLeaderboardRequest(game=game, page_size=size), []
    while True:
        page = await queries.get_leaderboard(request)
        standings += page.standings
        if not page.next_page_token:
            return standings
        request.page_token = page.next_page_token


async def results(queries, number):
    request = GetPlayerStatisticsRequest(player_id=player(number).id)
    return {each.game: each for each in (await queries.get_player_statistics(request)).games}


def ending_in(outcome, players=(1, 2), resigned=()):
    """A match of `elsewhere`, a game that is not installed."""
    match_id, stored, previous = "elsewhere-" + "0" * 32, [], b""
    seats = [{"player_id": player(n).id, "resigned": s in resigned} for s, n in enumerate(players)]
    entries = [
        [{"match_created": {"seats": [{} for _ in players]}}],
        *([{"seat_taken": {"seat": s, "player_id": player(n).id}}] for s, n in enumerate(players)),
        [{"match_started": {}}, *({"seat_resigned": {"seat": seat}} for seat in resigned)],
        [{"match_ended": {"outcome": outcome, "seats": seats}}],
    ]
    header = {"format_version": 1, "lifecycle_version": 1, "rated": True}
    for version, events in enumerate(entries, 1):
        body = EntryBody(
            match_id=match_id,
            version=version,
            header=header if version == 1 else None,
            previous_hash=previous,
            events=[{"lifecycle": event} for event in events],
        ).SerializeToString()
        signature = b"signed" if version == len(entries) else b""
        stored.append(StoredEntry(body=body, signature=signature).SerializeToString())
        previous = entry_hash(body)
    return SimpleNamespace(game=SimpleNamespace(id="elsewhere"), match_id=match_id, stored=stored)


async def test_overlapping_matches_all_count_in_the_order_of_their_endings(
    database_url, project, queries
):
    pairs = [(1, 2), (1, 3), (2, 1), (3, 2), (1, 2)]
    matches = [
        History(BOSSA, n, rated=True, lifecycle_version=1).fill(*map(player, pair))
        for n, pair in enumerate(pairs)
    ]
    await project(*matches)
    await project(*(match.resign(1) for match in reversed(matches)), batch=2)

    model = PlackettLuce()
    skill = {number: model.rating() for number in (1, 2, 3)}
    for winner, loser in reversed(pairs):
        [skill[winner]], [skill[loser]] = model.rate([[skill[winner]], [skill[loser]]])
    assert [(s.player_id, s.rating, s.mu, s.sigma) for s in await board(queries)] == [
        (player(number).id, rating.ordinal(), rating.mu, rating.sigma)
        for number, rating in sorted(skill.items(), key=lambda item: -item[1].ordinal())
    ]
    standing = (await results(queries, 1))["bossa"].standing
    assert (standing.played, standing.won, standing.drawn) == (4, 3, 0)


async def test_a_first_win_has_the_ratings_that_it_always_had(project, queries):
    await project(decided(0, 1, 2, rated=True))
    winner, loser = await board(queries)
    assert (winner.mu, loser.mu) == pytest.approx((27.635389, 22.364611))
    assert winner.sigma == loser.sigma == pytest.approx(8.065901)


async def test_a_rebuild_gives_the_very_same_numbers(database_url, project, queries, file_log):
    await project(*(decided(n, n % 5, 5 + n % 3, rated=True) for n in range(30)), batch=7)
    before = await board(queries)
    await rebuild(database_url, file_log)
    assert await board(queries) == before
    assert sum(standing.played for standing in before) == 60


async def test_only_rated_matches_between_people_are_rated(project, queries):
    against_a_bot = History(BOSSA, 1, rated=True).fill(player(1))
    against_a_bot.send(HOST, seat_bot=Command.SeatBot(level=LEVEL_STRONG)).resign(0)
    aborted = History(BOSSA, 2, rated=True).fill(player(1), player(2))
    await project(decided(0, 1, 2), against_a_bot, aborted.send(HOST, abort=Command.Abort()))
    assert await board(queries) == []
    bossa = (await results(queries, 1))["bossa"]
    assert (bossa.played, bossa.won, bossa.lost, bossa.HasField("standing")) == (2, 1, 1, False)


@pytest.mark.parametrize(
    ("outcome", "won", "lost"),
    [
        ({"kind": Outcome.KIND_WIN, "winners": [0, 1]}, 1, 0),
        ({"kind": Outcome.KIND_ALL_LOSE}, 0, 1),
    ],
)
async def test_winning_or_losing_together_is_a_result_but_no_contest(
    project, queries, outcome, won, lost
):
    await project(ending_in(outcome))
    assert await board(queries, "elsewhere") == []
    found = (await results(queries, 2))["elsewhere"]
    assert (found.played, found.won, found.lost) == (1, won, lost)


async def test_a_draw_is_shared_by_those_who_had_not_resigned(project, queries):
    await project(ending_in({"kind": Outcome.KIND_DRAW}, (1, 2, 3), resigned=[1]))
    first, second, last = await board(queries, "elsewhere")
    assert first.rating == second.rating > last.rating
    assert (first.drawn, second.drawn, last.drawn, last.player_id) == (1, 1, 0, player(2).id)


async def test_a_private_match_shows_in_statistics_only_if_it_is_rated(project, queries):
    await project(decided(0, 1, 2, private=True), decided(1, 3, 4, private=True, rated=True))
    assert await results(queries, 1) == {}
    assert (await results(queries, 3))["bossa"].standing.won == 1


async def test_each_game_has_its_own_ratings(project, queries):
    await project(decided(0, 1, 2, rated=True), decided(0, 2, 1, KAKOMIST, rated=True, seats=2))
    games = await results(queries, 1)
    assert list(games) == ["bossa", "kakomist"]
    assert games["bossa"].standing.mu > 25 > games["kakomist"].standing.mu
    assert await board(queries, "unknown") == []


async def test_a_leaderboard_pages_through_equal_ratings(database_url, project, queries):
    await project(*(decided(n, 2 * n, 2 * n + 1, rated=True) for n in range(6)))
    whole = await board(queries)
    assert [standing.won for standing in whole] == [1] * 6 + [0] * 6
    for size in (1, 4, 12):
        assert await board(queries, size=size) == whole
    with pytest.raises(Refusal, match="page token"):
        await queries.get_leaderboard(GetLeaderboardRequest(game="bossa", page_token="x"))


async def test_a_games_totals_follow_its_matches(database_url, project, queries):
    late = History(BOSSA, 4)
    await project(late, History(BOSSA, 0), History(BOSSA, 1).fill(), decided(2, 1, 2))
    await project(
        late.fill().play(2).resign(0), History(BOSSA, 3).send(HOST, abort=Command.Abort())
    )
    totals = await queries.get_game_statistics(GetGameStatisticsRequest(game="bossa"))
    assert (totals.open, totals.playing, totals.ended) == (1, 1, 3)
    assert (totals.reasons, totals.seat_wins) == ({"resigned": 2, "aborted": 1}, [1, 1])
    assert totals.mean_entries == (4 + 6 + 2) / 3
    assert (await queries.get_game_statistics(GetGameStatisticsRequest(game="unknown"))).ended == 0


async def test_a_reason_that_no_database_could_store_stops_nothing(database_url, project, queries):
    reason = "\0" + "".join(chr(0x4E00 + 7 * n) for n in range(2500))
    assert await project(ending_in({"kind": Outcome.KIND_DRAW, "reason": reason})) == []
    totals = await queries.get_game_statistics(GetGameStatisticsRequest(game="elsewhere"))
    assert totals.reasons == {"\ufffd" + reason[1:200]: 1}

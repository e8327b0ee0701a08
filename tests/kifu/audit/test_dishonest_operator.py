"""An operator who has every key tries to cheat. Each try is caught, and named."""

from contextlib import closing

import pytest

from kifu._accounts import MIGRATIONS, accounts_database
from kifu._accounts.tables import clock_steps, outages
from kifu._json import to_dict
from kifu._time import now_ms
from kifu.v1 import entry_pb2 as pb
from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as bossa
from tests.kifu.audit.forging import record_of, saved
from tests.kifu.audit.stored_logs import StoredLog
from tests.support.histories import START_MS, SYSTEM, History, player
from tests.support.terminal import kifu

DAY_MS = 86_400_000


def resigned(number, loser=0, **terms):
    return History(GAME, number, **terms).fill().play(2).resign(loser)


FIRST, SECOND, THIRD = resigned(1), resigned(2, 1), resigned(3)


@pytest.fixture
def operate(tmp_path):
    """Makes a deployment, with its ledger, that has these matches one after another."""

    def operate(name, *histories):
        log = StoredLog(tmp_path / name)
        for history in histories:
            log.store(history)
        log.sequence()
        return log

    return operate


def caught(done):
    """The kind of each discrepancy, and the match that it names."""
    assert done.code == 1, done
    (report,) = done.json["games"] if "verdict" in done.json else [done.json]
    return {(one["kind"], one["matchId"]) for one in report["discrepancies"]}


def rewrite(log, *histories):
    """Put these entries in the place of the log's, with no gap, and leave the ledger."""
    log.sql("log.db", "DELETE FROM game_bossa")
    for history in histories:
        log.store(history)


def receipts(path, history, *versions):
    return saved(path, [to_dict(history.receipt(version)) for version in versions])


def record(log, table, **row):
    with closing(accounts_database(log.settings.accounts_url)) as accounts:
        accounts.migrate(MIGRATIONS)
        with accounts.transaction(writes=True) as connection:
            connection.execute(table.insert().values(game=GAME.id, **row))


def timed_out(history, after_ms):
    history.time_ms += after_ms
    return history.send(SYSTEM, time_out=pb.Command.TimeOut(seat=history.match.turns[0].seat))


@pytest.mark.parametrize("partitions", [1, 3])
def test_an_honest_operator_passes_with_all_the_evidence(tmp_path, partitions):
    log = StoredLog(tmp_path / "data", partitions=partitions)
    log.store(FIRST, SECOND, running := History(GAME, 9).fill())
    log.sequence()
    evidence = ["--witnessed", log.witnessed(tmp_path / "witness")]
    evidence += ["--receipt", receipts(tmp_path / "a", FIRST, 1, 4)]
    evidence += ["--receipt", receipts(tmp_path / "b", running, 1)]
    log.store(THIRD, *map(resigned, range(4, 8)))
    log.sequence()
    done = log.kifu("audit", "--no-read-models", *evidence)
    assert (done.code, "The ledger has 15 leaves.\n" in done.out) == (0, True), done
    assert log.kifu("export", "--all", "-o", tmp_path / "all").code == 0
    done = kifu("verify", tmp_path / "all", *evidence)
    assert done.code == 0
    assert "7 ended matches, 0 voided, and 1 unfinished. None is missing." in done.out


def test_picked_dice(operate, tmp_path):
    shown = History(GAME, 1)
    picked = History(GAME, 1, attempt=673).fill().resign(0)
    held = receipts(tmp_path / "receipts", shown, 1)
    path = saved(tmp_path / "match.json", record_of(picked))
    alone = kifu("verify", path)
    assert alone.code == 0
    assert "nothing proves that the operator did not choose the seed" in alone.out
    done = kifu("verify", path, "--receipt", held)
    assert done.code == 1
    assert "NOT SOUND at version 1: the same key signed a receipt for another hash" in done.out
    assert "where the seed is fixed" in done.out
    done = operate("data", picked).kifu("audit", "--receipt", held, "--json")
    assert caught(done) == {("rewritten", picked.match_id)}


def test_entropy_put_in_a_players_name(tmp_path):
    path = saved(tmp_path / "match.json", record_of(FIRST))
    noted = saved(tmp_path / "receipt", to_dict(FIRST.receipt(2)) | {"entropy": "mine"})
    done = kifu("verify", path, "--receipt", noted)
    assert (done.code, "version 2: it has other entropy" in done.out) == (1, True)


def test_entropy_that_was_taken_and_then_replaced_is_not_vouched_for(tmp_path):
    def noted_seats(history):
        path = saved(tmp_path / "match.json", record_of(history.fill().resign(0)))
        noted = saved(tmp_path / "receipt", to_dict(history.receipt(2)) | {"entropy": "mine"})
        (found,) = kifu("verify", path, "--receipt", noted, "--json").json["records"]
        return found["notedEntropySeats"]

    kept, replaced = (
        History(GAME).send(player(0), join=pb.Command.Join(entropy=b"mine")) for _ in range(2)
    )
    assert noted_seats(kept) == [0]
    assert noted_seats(replaced.send(player(0), leave=pb.Command.Leave())) == []


def test_a_deleted_match(operate, tmp_path):
    log = operate("data", FIRST, SECOND, THIRD)
    witness = log.witnessed(tmp_path / "witness")
    rewrite(log, FIRST, THIRD)
    assert caught(log.kifu("audit", "--json")) == {("missing", SECOND.match_id), ("rollback", "")}
    assert log.kifu("export", "--all", "-o", tmp_path / "all").code == 1
    assert caught(kifu("verify", tmp_path / "all", "--json")) == {("missing", SECOND.match_id)}

    anew = operate("anew", FIRST, THIRD, resigned(4))
    assert anew.kifu("audit").code == 0
    assert caught(anew.kifu("audit", "--witnessed", witness, "--json")) == {("fork", "")}
    held = receipts(tmp_path / "receipts", SECOND, 1)
    anew.kifu("export", "--all", "-o", tmp_path / "again")
    for done in (
        anew.kifu("audit", "--receipt", held, "--json"),
        kifu("verify", tmp_path / "again", "--receipt", held, "--json"),
    ):
        assert caught(done) == {("missing", SECOND.match_id)}


def test_a_cut_off_match(operate, tmp_path):
    log, cut = operate("data", FIRST, SECOND, THIRD), History(GAME, 2).fill()
    rewrite(log, FIRST, cut, THIRD)
    assert ("cut_off", cut.match_id) in caught(log.kifu("audit", "--json"))
    held = receipts(tmp_path / "receipts", SECOND, 5)
    done = operate("anew", FIRST, cut, THIRD).kifu("audit", "--receipt", held, "--json")
    assert caught(done) == {("cut_off", cut.match_id)}


def test_another_result(operate, tmp_path):
    log, other = operate("data", FIRST, SECOND, THIRD), resigned(2, 0)
    log.kifu("export", "--all", "-o", folder := tmp_path / "all")
    rewrite(log, FIRST, other, THIRD)
    assert caught(log.kifu("audit", "--json")) == {("rewritten", other.match_id)}
    saved(folder / "other.json", record_of(other))
    done = kifu("verify", folder)
    assert done.code == 1
    assert f"REWRITTEN: {other.match_id} has two histories, signed by the same key" in done.out
    assert f"the ledger has another history of {other.match_id}" in done.out


def test_another_order(operate, tmp_path):
    log = operate("data", FIRST, SECOND, THIRD)
    witness = log.witnessed(tmp_path / "witness")
    rewrite(log, SECOND, FIRST, THIRD)
    assert caught(log.kifu("audit", "--json")) == {("order", SECOND.match_id)}
    done = operate("anew", SECOND, FIRST, THIRD).kifu("audit", "--witnessed", witness, "--json")
    assert caught(done) == {("fork", "")}


def test_a_rollback(operate, tmp_path):
    later, older = operate("later", FIRST, SECOND), operate("older", FIRST)
    done = older.kifu("audit", "--witnessed", later.witnessed(tmp_path / "witness"))
    assert done.code == 1
    assert "ROLLBACK: " in done.out
    assert "at 4 leaves, but the ledger has 2." in done.out
    later.kifu("export", "--all", "-o", folder := tmp_path / "all")
    kept = (folder / "MANIFEST").read_bytes()
    done = older.kifu("export", "--all", "-o", folder)
    assert (bool(done.code), "ROLLBACK" in done.err) == (True, True)
    assert (folder / "MANIFEST").read_bytes() == kept


def test_two_ledgers_shown_to_two_witnesses(operate, tmp_path):
    one, other = operate("one", FIRST, SECOND), operate("other", FIRST, THIRD)
    north, south = one.witnessed(tmp_path / "north"), other.witnessed(tmp_path / "south")
    one.kifu("export", "--all", "-o", tmp_path / "all")
    both = ["--witnessed", north, "--witnessed", south]
    for done in one.kifu("audit", *both), kifu("verify", tmp_path / "all", *both):
        assert done.code == 1
        assert f"FORK: {north} and {south} were shown two ledgers" in done.out


@pytest.mark.parametrize("start_ms", [now_ms() - 60_000, START_MS], ids=["today", "long ago"])
def test_a_future_time_out(operate, start_ms):
    early = timed_out(History(GAME, 2, move_seconds=3600, time_ms=start_ms).fill(), DAY_MS)
    before, after = (resigned(number, time_ms=start_ms) for number in (1, 3))
    done = operate("data", before, early, after).kifu("audit", "--json")
    assert caught(done) == {("time", early.match_id)}


def test_a_match_dated_a_year_before_its_neighbours(operate):
    old = resigned(2, time_ms=START_MS - 365 * DAY_MS)
    done = operate("data", FIRST, old, THIRD).kifu("audit", "--json")
    assert caught(done) == {("time", old.match_id)}


def test_a_step_back_of_the_clock_is_a_fault_only_if_nothing_recorded_it(operate):
    across = History(GAME, 2, move_seconds=60).fill()
    across.time_ms -= DAY_MS
    log = operate("data", FIRST, across.play(2), resigned(3, time_ms=across.time_ms))
    assert {kind for kind, _ in caught(log.kifu("audit", "--json"))} == {"time"}
    record(log, clock_steps, from_ms=START_MS + 9000, to_ms=START_MS - DAY_MS)
    assert log.kifu("audit").code == 0


def test_an_outage_that_only_one_match_had_or_lacked(operate):
    def credited(number, start_ms):
        history = History(GAME, number, move_seconds=30).fill()
        history.time_ms += 20_000
        outage = pb.Command.ExtendClock(outage_start_ms=start_ms, outage_end_ms=START_MS + 20_000)
        return history.send(SYSTEM, extend_clock=outage)

    fair, favoured = credited(1, START_MS + 10_000), credited(2, START_MS + 5000)
    robbed = timed_out(History(GAME, 3, move_seconds=30).fill(), 30_000)
    log = operate("data", fair, favoured, robbed)
    record(log, outages, start_ms=START_MS + 10_000, end_ms=START_MS + 20_000)
    done = log.kifu("audit", "--json")
    faults = {one["matchId"]: one["why"] for one in done.json["games"][0]["faults"]}
    assert (done.code, faults.keys()) == (1, {favoured.match_id, robbed.match_id})
    assert "an outage that the deployment did not record" in faults[favoured.match_id]
    assert "was not given back the outage" in faults[robbed.match_id]


def test_seeds_picked_so_that_one_player_always_rolls_lower(tmp_path):
    def rolls_lower(history, seat):
        events = history.decisions[-1].entry.body.events
        decoded = (GAME.events.decode(event.game) for event in events if event.game)
        last = [event for event in decoded if isinstance(event, bossa.DiceRolled)][-1]
        return (last.white < last.black) == (seat == 0)

    victim, rigged, fair = (
        player(1000),
        StoredLog(tmp_path / "rigged"),
        StoredLog(tmp_path / "fair"),
    )
    picked, unpicked = [], []
    for number in range(60):
        seated = [victim, player(number % 2)][:: -1 if number % 2 else 1]
        tries = (History(GAME, number, attempt=n).fill(*seated) for n in range(100))
        picked.append(next(one for one in tries if rolls_lower(one, number % 2)).resign(0))
        unpicked.append(History(GAME, number).fill(*seated).resign(0))
    rigged.store(*picked)
    fair.store(*unpicked)
    (game,) = rigged.kifu("audit", "--json").json["games"]
    furthest = game["luck"]["rows"][0]
    assert (furthest["playerId"], furthest["standsOut"]) == (victim.id, True)
    assert furthest["z"] < 0
    done = fair.kifu("audit", "--player", victim.id)
    assert f"{victim.id}: " in done.out
    assert "STANDS OUT" not in done.out


def test_a_pair_whose_results_look_arranged_is_listed(operate):
    thrown = [resigned(number, rated=True) for number in range(5)]
    fought = [History(GAME, n, rated=True).fill(player(2), player(3)).play() for n in range(5, 11)]
    done = operate("data", *thrown, *fought).kifu("audit", "--json")
    (pair,) = done.json["games"][0]["arrangedPairs"]
    assert (done.code, pair["winner"], pair["loser"]) == (0, player(1).id, player(0).id)
    assert pair["matchIds"] == [history.match_id for history in thrown]

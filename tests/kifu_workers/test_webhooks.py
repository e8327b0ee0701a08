import threading

import pytest
from sqlalchemy import event, func, select

from kifu._accounts import admin_log, cursors, deliveries, tables
from kifu._time import now_ms
from tests.kifu_workers.receiver import SHORT, Receiver, short_match, types
from tests.kifu_workers.site import metric
from tests.support.api import Caller, eventually, ok, refusal
from tests.support.ports import free_port


def cursor(site):
    return site.sql(lambda db: cursors.lock(db, "dice"))


def test_two_copies_send_what_the_feed_tells_once_each_signed_and_in_order(open_site_on_each):
    site = open_site_on_each().start_workers(2)
    host, earlier = site.host(), short_match(site)
    eventually(lambda: cursor(site) == 4)
    with Receiver() as everything, Receiver() as endings:
        endings.register(host, types=["match.ended"])
        everything.register(host)
        played = [site.table(3) for _ in range(2)]
        for table in played:
            table.play()

        feed = ok(host.get("/v1/feed", pageSize=500))["notices"]
        for table in played:
            told = [notice for notice in feed if notice["data"]["matchId"] == table.id]
            assert everything.until_the_end(table.id) == told
            assert endings.until_the_end(table.id) == told[-1:]
        assert all(one.headers["webhook-id"] == one.notice["id"] for one in everything.requests)
        assert everything.taken(earlier) == []


def test_what_happens_while_no_worker_runs_is_delivered_later(open_site):
    site = open_site()
    with Receiver() as receiver:
        receiver.register(site.host())
        first = short_match(site)
        site.start_workers()
        receiver.until_the_end(first)
        eventually(lambda: not receiver.deliveries(state="STATE_PENDING"))
        site.stop_workers()
        second = short_match(site)
        site.start_workers()

        assert types(receiver.until_the_end(second)) == types(receiver.taken(first)) == SHORT


def test_a_refused_notice_holds_up_its_own_match_alone_and_waits_across_a_restart(
    open_site,
):
    site = open_site(webhook_retry_seconds=1000)
    with Receiver() as receiver:
        receiver.register(site.host())
        stuck, began_ms = short_match(site), now_ms()
        receiver.answer = lambda notice, _: 500 if notice["data"]["matchId"] == stuck else 200
        site.start_workers()
        eventually(lambda: any(one["attempts"] for one in receiver.deliveries()))
        site.stop_workers()
        site.start_workers()

        assert types(receiver.until_the_end(short_match(site))) == SHORT
        first, *behind = [one for one in receiver.deliveries() if one["matchId"] == stuck]
        assert (first["state"], first["attempts"]) == ("STATE_PENDING", 1)
        assert first["lastError"] == "The receiver answered with HTTP 500."
        assert [(one["attempts"], "nextAttemptAt" in one) for one in behind] == [(0, False)] * 2
        waiting = select(tables.deliveries.c.due_ms).where(tables.deliveries.c.last_error != "")
        assert site.sql(lambda db: db.scalar(waiting)) >= began_ms + 700_000
        eventually(lambda: metric("kifu_webhook_backlog") == 3)

        receiver.answer = lambda *_: 200
        ok(receiver.host.post(f"{receiver.path}/deliveries/{first['deliveryId']}/resend"))
        assert types(receiver.until_the_end(stuck)) == SHORT


def test_failures_are_listed_in_pages_and_can_be_resent(open_site_on_each):
    site = open_site_on_each(webhook_retry_seconds=0.001, webhook_attempts=2).start_workers()
    before = metric("kifu_webhook_attempts_total", result="failed")
    with Receiver(lambda *_: 307) as receiver:
        host = receiver.register(site.host()).host
        match_id = short_match(site)
        eventually(lambda: len(receiver.deliveries(state="STATE_FAILED")) == 3)

        page = ok(host.get(f"{receiver.path}/deliveries", pageSize=2))
        failed = page["deliveries"] + receiver.deliveries(pageToken=page["nextPageToken"])
        assert [(one["type"], one["attempts"]) for one in failed] == [(kind, 2) for kind in SHORT]
        assert "Redirects are not followed" in failed[0]["lastError"]
        assert len(receiver.requests) == 6
        assert metric("kifu_webhook_attempts_total", result="failed") == before + 3

        site.stop_workers()
        receiver.answer = lambda *_: 200
        for one in reversed(failed):
            resent = ok(host.post(f"{receiver.path}/deliveries/{one['deliveryId']}/resend"))
            assert resent["state"] == "STATE_PENDING"
        site.start_workers()
        assert types(receiver.until_the_end(match_id)) == SHORT


def test_receivers_that_hang_refuse_or_talk_for_ever_delay_no_other(open_site, monkeypatch):
    monkeypatch.setattr("kifu_workers.webhooks.sending._REQUESTS_AT_ONCE", 4)
    site = open_site(webhook_seconds=200).start_workers()
    host, hanging_on = site.host(), []

    def hang(notice, _):
        hanging_on.append(notice)
        hanging.closing.wait(200)

    def babble(_, handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n")
        while not babbling.closing.wait(0.01):
            handler.wfile.write(bytes(4096))

    with Receiver(hang) as hanging, Receiver(babble) as babbling, Receiver() as sound:
        dead = ok(host.post("/v1/webhooks", url=f"http://127.0.0.1:{free_port()}/"))["webhookId"]
        for receiver in (hanging, babbling, sound):
            receiver.register(host)
        matches = [short_match(site) for _ in range(6)]

        assert all(types(sound.until_the_end(match_id)) == SHORT for match_id in matches)
        eventually(lambda: len(babbling.deliveries(state="STATE_DELIVERED")) == 18)
        eventually(lambda: len(hanging_on) == 4)
        listed = f"/v1/webhooks/{dead}/deliveries"
        eventually(lambda: "failed" in ok(host.get(listed))["deliveries"][0]["lastError"])


def test_a_receiver_that_takes_too_long_is_given_up_on(open_site):
    site = open_site(webhook_seconds=0.1, webhook_attempts=1).start_workers()
    with Receiver(lambda *_: receiver.closing.wait(200) and None) as receiver:
        receiver.register(site.host(), types=["match.ended"])
        short_match(site)

        (failed,) = eventually(lambda: receiver.deliveries(state="STATE_FAILED"))
        assert failed["lastError"] == "The receiver did not answer within 0.1 s."


def test_a_lease_keeps_other_copies_off_until_it_ends(open_site_on_each):
    site, arrived = open_site_on_each(), threading.Event()
    with Receiver(lambda *_: arrived.set() or (receiver.closing.wait(200) and None)) as receiver:
        webhook_id = receiver.register(site.host()).webhook["webhookId"]
        match_id = short_match(site)
        site.start_workers()
        assert arrived.wait(60)
        site.stop_workers()
        receiver.answer = lambda *_: 200
        (held,) = site.sql(lambda db: deliveries.claim(db, webhook_id, "dead", now_ms() + 10**6, 9))
        site.start_workers()

        receiver.until_the_end(short_match(site))
        assert receiver.taken(match_id) == []
        site.sql(lambda db: deliveries.renew(db, [held.number], "dead", now_ms()))
        assert types(receiver.until_the_end(match_id)) == SHORT
        eventually(lambda: not receiver.deliveries(state="STATE_PENDING"))
        late = deliveries.Attempt(held, deliveries.FAILED, "Too late.")
        site.sql(lambda db: deliveries.settle(db, webhook_id, "dead", [late]))
        assert receiver.deliveries(state="STATE_FAILED") == []


def test_the_hosts_ids_are_sent_but_never_stored_with_a_delivery(open_site):
    site = open_site().start_workers()
    host, names = site.host(), ["user-first", "user-second"]
    with Receiver() as receiver:
        receiver.register(host, types=["match.ended"])
        reserved = [{"seat": seat, "externalId": name} for seat, name in enumerate(names)]
        match_id = ok(host.create("dice", reserved=reserved, reference="order-7"))["matchId"]
        sessions = [ok(host.post("/v1/tokens", externalId=name)) for name in names]
        for session in sessions:
            ok(Caller(site.http, site.url, session["token"]).command(match_id, "join"))
        ok(host.command(match_id, "abort"))

        (notice,) = receiver.until_the_end(match_id)
        assert notice["data"]["reference"] == "order-7"
        assert [seat["externalId"] for seat in notice["data"]["seats"]] == names
        assert b"user-" not in site.sql(lambda db: db.scalar(select(tables.deliveries.c.notice)))

        ok(host.delete(f"/v1/players/{sessions[0]['playerId']}"))
        (sent,) = eventually(lambda: receiver.deliveries(state="STATE_DELIVERED"))
        ok(host.post(f"{receiver.path}/deliveries/{sent['deliveryId']}/resend"))
        eventually(lambda: len(receiver.requests) == 2)
        assert b"user-first" not in receiver.requests[1].body
        assert b"user-second" in receiver.requests[1].body


def test_old_deliveries_are_pruned_and_removing_a_webhook_takes_the_rest(open_site_on_each):
    site = open_site_on_each(webhook_attempts=1).start_workers()
    with Receiver(lambda notice, _: 500 if notice["type"] == "match.ended" else 200) as receiver:
        host, webhook_id = receiver.register(site.host()).host, receiver.webhook["webhookId"]
        short_match(site)
        eventually(lambda: receiver.deliveries(state="STATE_FAILED"))
        site.stop_workers()
        eight_days_ago = {"finished_ms": now_ms() - 8 * 86_400_000}
        aged = tables.deliveries.update().where(~tables.deliveries.c.notice_id.endswith("began"))
        site.sql(lambda db: db.execute(aged, eight_days_ago))
        site.start_workers()
        eventually(lambda: types(receiver.deliveries()) == SHORT[1:])

        assert ok(host.get("/v1/webhooks"))["webhooks"] == [receiver.webhook | {"secret": ""}]
        ok(host.delete(receiver.path))
    assert site.sql(lambda db: db.scalar(select(func.count()).select_from(tables.deliveries))) == 0
    assert refusal(host.delete(receiver.path)) == (404, "no_such_webhook")
    noted = site.sql(lambda db: [line[1:4] for line in admin_log.lines(db)])
    assert noted[1:] == [(host.id, f"webhook_{deed}", webhook_id) for deed in ("added", "removed")]


def test_a_cursor_that_is_ahead_of_a_restored_log_goes_back(open_site):
    site = open_site()
    with Receiver() as receiver:
        receiver.register(site.host())
        site.sql(lambda db: (cursors.lock(db, "dice"), cursors.move(db, "dice", 1000)))
        site.start_workers()
        eventually(lambda: cursor(site) == 0)

        assert types(receiver.until_the_end(short_match(site))) == SHORT


def test_without_a_webhook_the_work_on_the_accounts_does_not_grow_with_the_entries(open_site):
    site, statements = open_site(), []
    for _ in range(5):
        short_match(site)

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(type(site.accounts.engine), "before_cursor_execute", note)
    try:
        site.start_workers()
        eventually(lambda: any(one.startswith("UPDATE account_cursors") for one in statements))
        eventually(lambda: cursor(site) == 20)
    finally:
        event.remove(type(site.accounts.engine), "before_cursor_execute", note)
    assert sum(one.startswith("UPDATE account_cursors") for one in statements) <= 2
    assert not any("INTO account_deliveries" in one for one in statements)


BAD_URLS = ["", "ftp://h/", "http://", "h.test/x", "http://h:99999/", "http://[::1", "http://a..b/"]


@pytest.mark.heavy
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_bad_requests_are_refused_with_their_cause(open_site_on_each):
    site = open_site_on_each()
    host, url = site.host(), "http://127.0.0.1/"

    for bad in [*BAD_URLS, f"{url}a b", f"{url}\r\nX: 1", f"{url}\0", "http://u:p@127.0.0.1/"]:
        assert refusal(host.post("/v1/webhooks", url=bad)) == (400, "malformed"), bad
    assert refusal(host.post("/v1/webhooks", url=url + "x" * 3000)) == (413, "too_large")
    assert refusal(host.post("/v1/webhooks", url=url, types=["move"])) == (400, "malformed")
    assert refusal(site.guest().post("/v1/webhooks", url=url)) == (403, "not_allowed")
    path = f"/v1/webhooks/{ok(host.post('/v1/webhooks', url=url))['webhookId']}/deliveries"
    assert refusal(host.get(path, pageToken="x")) == (400, "bad_page_token")
    for bad in ("1", "x", "9" * 30, "%00"):
        assert refusal(host.post(f"{path}/{bad}/resend")) == (404, "no_such_delivery")
    for bad in ("%00", "w-" + "0" * 24):
        assert refusal(host.get(f"/v1/webhooks/{bad}/deliveries")) == (404, "no_such_webhook")

"""What receivers ask of us, as Standard Webhooks has it."""

import time
from datetime import datetime
from email.utils import formatdate

import pytest

from kifu._accounts import admin_log
from kifu._accounts.deliveries import PENDING, Claimed
from kifu._runtime.settings import Settings
from kifu._time import now_ms
from kifu.v1.notices_pb2 import Notice
from kifu_workers.webhooks.posting import Answer, seconds_asked
from kifu_workers.webhooks.sending import RetryPolicy
from tests.kifu_workers.receiver import SHORT, Receiver, short_match, types
from tests.support.api import eventually, ok


def resend(receiver, delivery):
    ok(receiver.host.post(f"{receiver.path}/deliveries/{delivery['deliveryId']}/resend"))


def test_410_disables_a_webhook_and_resending_enables_it_with_nothing_lost(open_site_on_each):
    site = open_site_on_each().start_workers()
    with Receiver(lambda *_: 410) as receiver:
        host = receiver.register(site.host()).host
        first = short_match(site)
        eventually(lambda: ok(host.get("/v1/webhooks"))["webhooks"][0]["disabled"])
        short_match(site)
        eventually(lambda: len(receiver.deliveries(state="STATE_FAILED")) == 6)
        assert len(receiver.requests) == 1
        assert all("410" in one["lastError"] for one in receiver.deliveries())
        assert site.sql(lambda db: list(admin_log.lines(db)))[-1].action == "webhook_disabled"

        receiver.answer = lambda *_: 200
        for delivery in receiver.deliveries()[:3]:
            resend(receiver, delivery)
        assert types(receiver.until_the_end(first)) == SHORT
        assert types(receiver.until_the_end(short_match(site))) == SHORT


def test_429_holds_every_match_back_for_as_long_as_it_says_across_a_restart(open_site):
    site, asked = open_site(webhook_retry_seconds=0.001).start_workers(), []

    def too_many(notice, handler):
        asked.append(notice)
        handler.wfile.write(b"HTTP/1.0 429 Too Many Requests\r\nRetry-After: 3600\r\n\r\n")

    with Receiver(too_many) as receiver, Receiver() as other:
        receiver.register(site.host())
        other.register(site.host())
        short_match(site)
        (tried,) = eventually(lambda: [one for one in receiver.deliveries() if one["attempts"]])
        assert datetime.fromisoformat(tried["nextAttemptAt"]).timestamp() > time.time() + 3000
        site.stop_workers()
        site.start_workers()
        other.until_the_end(second := short_match(site))
        assert len(asked) == 1

        receiver.answer = lambda *_: 200
        resend(receiver, tried)
        assert types(receiver.until_the_end(second)) == SHORT


def test_by_default_attempts_go_on_for_over_three_days():
    settings = Settings.model_construct()
    policy = RetryPolicy(settings.webhook_attempts, settings.webhook_retry_seconds)
    attempts = [policy.after(Claimed(1, n, Notice()), Answer("No.", 500)) for n in range(30)]
    assert [one.state == PENDING for one in attempts] == [True] * 29 + [False]
    assert 3 < sum(one.due_ms - now_ms() for one in attempts[:-1]) / 86_400_000 < 4.5


@pytest.mark.parametrize(
    ("status", "seconds", "held"),
    [
        (429, 0, True),
        (502, 0, True),
        (504, 0, True),
        (503, 9, True),
        (503, 0, False),
        (500, 9, False),
    ],
)
def test_only_signs_of_overload_hold_other_matches_back(status, seconds, held):
    attempt = RetryPolicy(3, 5).after(Claimed(1, 0, Notice()), Answer("No.", status, seconds))
    assert bool(attempt.quiet_until_ms) == held


def test_retry_after_is_seconds_or_a_date_up_to_a_day():
    assert 500 < seconds_asked(formatdate(time.time() + 600, usegmt=True)) <= 600
    assert [seconds_asked(text) for text in ("120", "9" * 5000)] == [120, 86_400]
    odd = ["", "-1", "1.5", "soon", "nan", formatdate(0), "Sun, 06 Nov 99999999999 08:49:37 GMT"]
    assert [seconds_asked(text) for text in odd] == [0] * len(odd)

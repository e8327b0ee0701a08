"""/static/client.js in a browser, called as programs for the first release call it."""

import pytest

from tests.support.browser import REFUSED, UNREACHABLE

FIRST_RELEASES_EXAMPLE = """
const kifu = new Kifu();
await kifu.signInAsGuest("Aki");
const { matchId } = await kifu.create("bossa");
await kifu.join(matchId);
await kifu.command(`/v1/matches/${matchId}/bots`, { level: "LEVEL_RANDOM" });

const outcome = await new Promise((resolve, reject) => {
  kifu.watch(matchId, {
    onUpdate({ match }) {
      if (match?.outcome) resolve(match.outcome);
      else if (match?.legalMoves.length) kifu.move(matchId, match.legalMoves[0], match.version);
    },
    onError: reject,
  });
});
"""


@pytest.fixture
def page(site, browser):
    """A page with `Kifu` at hand."""
    browser.allow(REFUSED, UNREACHABLE)
    page = browser.visit(site.url)
    page.evaluate("async () => { window.Kifu = (await import('/static/client.js')).Kifu }")
    return page


def test_the_example_plays_a_match_and_keeps_a_receipt_for_each_move(site, page):
    match_id, outcome = page.evaluate(
        f"async () => {{ {FIRST_RELEASES_EXAMPLE}; window.kifu = kifu; return [matchId, outcome] }}"
    )

    assert outcome == site.stranger.match(match_id)["outcome"]
    first, *rest = site.stranger.entries(match_id)
    signed = [first, *(e for e in rest if e["command"] == "move" and e["seat"] == 0)]
    page.wait_for_function(
        "([id, n]) => kifu.receipts(id).length === n", arg=[match_id, len(signed)]
    )
    kept = page.evaluate("id => kifu.receipts(id).map(receipt => receipt.hash)", match_id)
    assert kept == [entry["hash"] for entry in signed]


def test_a_move_whose_answer_is_lost_is_sent_again_and_acts_once(site, page):
    table = site.table("bossa")
    player, match = table.turn()

    def lose_the_answer(route):
        assert route.fetch().ok
        route.abort()

    page.route("**/moves", lose_the_answer, times=1)
    moved = page.evaluate(
        "([token, at]) => new Kifu({token}).move(at.matchId, at.legalMoves[0], at.version)",
        [player.token, match],
    )

    assert moved["version"] == player.match(table.id)["version"] == match["version"] + 1


def test_a_refusal_another_history_and_spent_patience_each_give_their_reason(site, page):
    page.route("**/v1/keys", lambda route: route.fulfill(status=503, body="<h1>Proxy</h1>"))
    reasons = page.evaluate(
        """async (id) => {
            const kifu = new Kifu({patience: 0.5});
            const hash = "00".repeat(32);
            const errors = await Promise.all([
                kifu.join(id).catch((error) => error),
                new Promise((onError) => kifu.watch(id, {after: 2, hash, onError})),
                kifu.request("GET", "/v1/keys").catch((error) => error),
            ]);
            return errors.map((error) => error.reason);
        }""",
        site.table("bossa").id,
    )

    assert reasons == ["no_token", "history_diverged", "unreachable"]


def test_a_socket_that_falls_silent_is_replaced_and_no_entry_is_missed(site, page):
    table = site.table("bossa")
    page.clock.install()
    page.evaluate(
        """(id) => new Promise((begun) => {
            window.WebSocket = class extends WebSocket {
                constructor(url) { super(url); window.socket = this }
            };
            window.seen = [];
            new Kifu().watch(id, {
                onUpdate({entry, match}) { seen.push(entry?.version); if (match) begun() },
            });
        })""",
        table.id,
    )
    page.evaluate("() => { socket.onmessage = null }")
    last = table.play()["version"]

    page.clock.run_for(25_000)

    page.wait_for_function("last => seen.includes(last)", arg=last)
    assert page.evaluate("seen") == list(range(1, last + 1))

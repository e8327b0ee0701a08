"""Real Chromium on a real deployment. Import the fixtures `chromium` and `browser` together."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.api import Caller
from tests.support.programs import missing

DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 390, "height": 844}
SMALL, LANDSCAPE = {"width": 360, "height": 640}, {"width": 640, "height": 360}
PATIENCE_MS = 60_000
# Chromium itself logs each answer of 400 and over, and each connection that fails.
REFUSED = r"Failed to load resource: the server responded with a status of 4\d\d"
UNREACHABLE = r"net::ERR_|WebSocket connection to|status of 503"

_AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# The headless shell takes less CPU for each visitor.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
# Chromium would draw its own toolbar and address bar for each visitor, in further processes.
_UNUSED_FEATURES = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "WebUIOmniboxPopup,WebUIReloadButton,SpareRendererForSitePerProcess,"
    # The flag replaces Playwright's own list, of which these matter here.
    "DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled,LensOverlay"
)
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))"""


class Browser:
    """Gives each visitor a profile of their own, and notes every error on their consoles."""

    def __init__(self, chromium):
        self._chromium, self._contexts, self._expected = chromium, [], []
        self.errors = []

    def visit(
        self,
        url,
        player=None,
        *,
        language="en",
        phone=False,
        dark=False,
        viewport=None,
        tips=False,
        delay_ms=0,
    ):
        """A page at this address, signed in as `player`, a Caller, if one is given."""
        stored = {} if tips else {"kifu.preferences": {"tips": "off"}}
        if player:
            stored["kifu.session"] = {"playerId": player.id, "token": player.token}
        items = json.dumps({name: json.dumps(value) for name, value in stored.items()})
        origin = urlsplit(url)._replace(path="", query="", fragment="").geturl()
        context = self._chromium.new_context(
            viewport=viewport or (PHONE if phone else DESKTOP),
            ignore_https_errors=True,
            has_touch=phone,
            locale=language,
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
        )
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_REPORT_VIOLATIONS)
        if stored:
            # Playwright's `storage_state` would open a page of its own for this.
            context.add_init_script(
                f"if (location.origin === '{origin}' && !localStorage.filled)"
                f" Object.assign(localStorage, {items}, {{filled: true}})"
            )
        context.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        context.on("weberror", lambda event: self.errors.append(str(event.error)))
        page = context.new_page()
        if delay_ms:
            delay(page, delay_ms)
        page.goto(url)
        return page

    def sit(self, player, match_id, **looks):
        """The match's table as this Caller, once it is drawn. A stranger spectates."""
        url = f"{player.url}/table?match={match_id}"
        page = self.visit(url, player if player.token else None, **looks)
        reach(page, 1)
        return page

    def allow(self, *patterns):
        """Console errors that the test means to cause: REFUSED or UNREACHABLE."""
        self._expected += patterns

    def close(self):
        for context in self._contexts:
            context.close()
        faults = [e for e in self.errors if not any(re.search(p, e) for p in self._expected)]
        assert not faults, "\n".join(faults)


def version(page):
    """The version that the table or replay shows."""
    return int(page.locator(".table[data-version]").get_attribute("data-version"))


def reach(page, least):
    """Waits until the page, or frame, shows this version or a later one."""
    page.locator(".table[data-version]").evaluate(
        """(table, [least, patience]) => new Promise((done, fail) => {
            const look = () => Number(table.dataset.version) >= least && done();
            new MutationObserver(look).observe(table, {attributes: true});
            setTimeout(() => fail(new Error(`version ${least} never came`)), patience);
            look();
        })""",
        [least, PATIENCE_MS],
    )


def look_again(page):
    """As when one comes back to the tab: whatever the page asks for at intervals, it asks now."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def has_ended(page):
    return page.locator(".table[data-version]").get_attribute("data-status") == "STATUS_ENDED"


def match_of(page):
    """The id of the match whose table the page shows, or is about to."""
    reach(page, 1)
    return parse_qs(urlsplit(page.url).query)["match"][0]


def player_of(page, deployment):
    """The guest whom the page has signed in, as a Caller."""
    session = page.evaluate("JSON.parse(localStorage['kifu.session'])")
    return Caller(deployment.http, deployment.url, session["token"], session["playerId"])


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def card(page, game="Bossa"):
    return page.get_by_role("article", name=game)


def delay(page, milliseconds):
    """From now on, each of the page's requests takes this much longer. For Chromium."""
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", {"latency": milliseconds, **unlimited})


def barriers(page, frame=None):
    """What axe-core finds serious or critical on the page, in the light theme or the dark."""
    if not _AXE.exists():
        missing("axe-core is not installed: run npm ci")
    (frame or page).evaluate(_AXE.read_text("utf-8"))
    found = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        results = (frame or page).evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        found += [
            f"{theme}: {rule['id']} at {node['target']}: {node['failureSummary']}"
            for rule in results["violations"]
            for node in rule["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    page.emulate_media(color_scheme="null")
    return found


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def start_chromium():
    """The body of a fixture. While Playwright runs, its event loop keeps asyncio tests out."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        missing("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--no-proxy-server", "--disable-gpu", f"--disable-features={_UNUSED_FEATURES}"]
        launched = playwright.chromium.launch(executable_path=program, args=flags)
        yield launched
        launched.close()


chromium = pytest.fixture(start_chromium, scope="module", name="chromium")


@pytest.fixture
def browser(chromium):
    """Fails the test on any console error or breach of the content security policy."""
    opened = Browser(chromium)
    yield opened
    opened.close()

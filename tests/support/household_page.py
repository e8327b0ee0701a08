"""Household's board in a browser."""

import json

from google.protobuf.json_format import MessageToDict

from kifu_household import GAME
from tests.support.browser import reach, version

VETERAN = {
    "name": "花子",
    "abilities": {"clubs": 7, "spades": 6, "hearts": 6, "diamonds": 5},
    "stamina": 12,
    "secret": 12,
    "symbols": ["old_pan", "dandy"],
    "talents": ["blame"],
    "tasks": [{"task": "moths", "lapses": 1}],
    "experience": 8,
}


def now(page):
    return page.locator(".hh-now")


def send(page, control):
    """Clicks, and waits until the move is stored and drawn."""
    before = version(page)
    control.click()
    reach(page, before + 1)


def give(page, content, name="mine.txt"):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator(".hh-file input").set_input_files(file)


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def events(caller, match_id, kind, after=0):
    entries = caller.entries(match_id, after=after)
    return [event[kind] for entry in entries for event in entry["events"] if kind in event]


_DRAW = """async ([next, language, answers, anew]) => {
    const { mount } = await import("/games/household/board.js");
    if (anew) {
        const look = Object.assign(document.createElement("link"), { rel: "stylesheet" });
        const loaded = new Promise((done) => (look.onload = done));
        document.head.append(Object.assign(look, { href: "/games/household/board.css" }));
        await loaded;
        const root = document.createElement("main");
        root.style.containerType = "inline-size";
        document.body.replaceChildren(root);
        window.played = [];
        window.board = mount(root, {
            language,
            play: (move) => played.push(move) && new Promise((done) => answers && done(null)),
            teach: (tips) => (window.taught = tips),
            tell() {},
            notes: document.createElement("div"),
        });
    }
    board.update((window.scene = next));
}"""


class Board:
    """The board script alone in a page, shown tables of the test kit, whose dice a test chooses."""

    def __init__(self, page):
        self.page, self._shown, self._entries, self._mounts = page, None, [], 0

    def show(self, table, seat, language="en", answers=True):
        """All that has happened at the table since it was last shown comes as one entry."""
        anew = self._shown != (table, seat)
        if anew:
            self._shown, self._entries, self._mounts = (table, seat), [], self._mounts + 1
        fresh = table.history[sum(len(entry["events"]) for entry in self._entries) :]
        entry = {"version": len(self._entries) + 1, "hash": str(self._mounts)}
        self._entries.append(
            entry | {"events": [_wrapped(GAME.events, GAME.event, e) for e in fresh]}
        )
        legal = table.legal_moves(seat) if seat in table.to_act else []
        scene = {
            "options": _json(table.options),
            "view": _json(table.view()),
            "legalMoves": [_wrapped(GAME.moves, GAME.move, move) for move in legal],
            "seat": seat,
            "playing": seat is not None and not table.outcome,
            "toAct": table.to_act,
            "standIns": [],
            "names": [f"Player {number}" for number in range(table.seats)],
            "entries": self._entries,
            "outcome": table.outcome and {"reason": table.outcome.reason},
            "sending": None,
            "room": {"width": 890, "height": 700},
        }
        sent = json.dumps([scene, language, answers, anew])
        self.page.evaluate(f"(sent) => ({_DRAW})(JSON.parse(sent))", sent)
        return self.page

    def played(self):
        return self.page.evaluate("played")


def _json(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def _wrapped(one_of, wrapper, member):
    return _json(wrapper.FromString(one_of.encode(member)))

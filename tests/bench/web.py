"""The server's CPU for a move as the web app makes it, against Bossa's on the socket."""

import json

from tests.bench.report import COLUMNS, print_runs, ratios
from tests.bench.systems import Kifu, node, play

PLAIN = "Bossa, on the socket in protobuf with legal moves"
PLAIN_HABITS = {"watch": {"view": True, "legalMoves": True}, "move": {}, "gets": []}
# Each game's title, and the most that its ratio must be and aims to be.
GAMES = {
    "bossa": ("Bossa", 1.5, 1.1),
    "household": ("Household", 2.5, 1.5),
    "kakomist": ("KAKOMIST", 2.5, 1.5),
}
TABLES = 50


def _habits_of_the_web_app(server):
    plan = server.plan(0) | {"tokens": [server.deployment.guest().token for _ in range(2)]}
    with node("observe-web-app.js", plan=plan) as observer:
        if not (habits := observer.stdout.readline()):
            raise RuntimeError("The web app's table could not be run. Its error is above.")
        return json.loads(habits)


def _run(server, game, habits, options):
    terms = {"game": game, "seatCount": 2}
    more = {"client": "kifu, any game", "terms": terms, "habits": habits}
    if game == "bossa":
        # Its matches are so short that opening them would weigh on each move.
        more["spares"] = int(120 * (options.seconds + 1))
    elif not options.small:
        more["stagger"] = 60
    (figures,), _ = play(server, seconds=options.seconds, warm_up=1, tables=TABLES, more=more)
    return figures


def web_moves(options, targets):
    with Kifu("serve").running() as server:
        habits = _habits_of_the_web_app(server)
        cases = {PLAIN: ("bossa", PLAIN_HABITS)}
        cases |= {title: (game, habits) for game, (title, *_) in GAMES.items()}
        runs = {name: [] for name in cases}
        for _ in range(options.repeats):
            for name, case in cases.items():
                runs[name].append(_run(server, *case, options))
    print(f"\nThe web app was seen to send this: {json.dumps(habits)}")
    print_runs(
        f"kifu serve: moves as the web app makes them, in {TABLES} matches", runs, COLUMNS[:4]
    )
    for game, (title, must, aim) in GAMES.items():
        against = ratios(runs[title], runs[PLAIN], "CPU µs/move")
        measure = f"CPU, the web app's {title} move / Bossa's in protobuf"
        targets.at_most(measure, against, must, aim, name=f"web_{game}")

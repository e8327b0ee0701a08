"""`make chaos`. docs/operate/faults.md has the method."""

import argparse
import asyncio
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import structlog
import uvloop

from kifu._domain.notice_types import DEFAULT_TYPES, MATCH_ENDED, MATCH_STARTED
from tests.chaos.checks import breaches
from tests.chaos.report import progress, report
from tests.chaos.run import Terms, run
from tests.chaos.schedule import rounds, storms


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    for name, meaning in {
        "faults": "at least so many faults",
        "moves": "and at least so many acknowledged moves",
        "seed": "of the schedule",
        "tables": "matches at once",
    }.items():
        default = getattr(Terms, name)
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    parser.add_argument("--storms", action="store_true", help="only faults that overlap")
    parser.add_argument("--turns", action="store_true", help="a webhook for every turn too")
    parser.add_argument("--keep", action="store_true", help="keep the stores and the output")
    given = parser.parse_args()
    if given.tables < 1:
        parser.error("--tables must be at least 1")
    notices = DEFAULT_TYPES if given.turns else (MATCH_STARTED, MATCH_ENDED)
    terms = Terms(given.faults, given.moves, given.seed, tables=given.tables, notices=notices)
    schedule = (storms if given.storms else rounds)(terms.seed, terms.games)
    folder, began = Path(tempfile.mkdtemp(prefix="kifu-chaos-")), time.monotonic()

    def say(text):
        print(f"{time.monotonic() - began:4.0f} s  {text}", flush=True)

    async def running():
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
        return await run(folder, terms, schedule, lambda notes: say(progress(notes)))

    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    say(f"Seed {terms.seed}. Each process's output is in {folder}.")
    try:
        outcome = uvloop.run(running())
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit("Stopped before the check.")
    found = breaches(outcome.notes, outcome.evidence)
    say("Checked.\n")
    print(*report(outcome, found), sep="\n")
    if not (found or given.keep):
        shutil.rmtree(folder)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()

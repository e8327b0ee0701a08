"""A run's figures and verdict, as Markdown."""

from collections import Counter
from statistics import median

from tests.chaos.checks import PROMISES
from tests.chaos.pauses import pause_of, pauses_by_kind
from tests.chaos.schedule import CUTS

_MOST_SHOWN = 10


def progress(notes):
    """Of the latest round."""
    one = notes.rounds[-1]
    fault, *others = one.faults
    what = f"{fault.action} {one.victims[0]}" + (f" ({fault.side})" * (fault.action in CUTS))
    what = f"{len(one.faults)} at once" if others else what
    return (
        f"{notes.faults:4} faults {len(notes.moved):6} moves  {what}:"
        f" paused {pause_of(one, notes.beats):.1f} s"
    )


def report(outcome, breaches):
    yield from _counts(outcome.notes, outcome.evidence)
    yield from (f"Logged as an error, {n} times: {error}" for error, n in outcome.errors.items())
    yield ""
    yield "| Target | Fault | Rounds | Median pause | Worst pause | Paused until undone |"
    yield "|---|---|---|---|---|---|"
    for (target, action), rounds in pauses_by_kind(outcome.notes).items():
        pauses, outlasted = zip(*rounds, strict=True)
        figures = f"{median(pauses):.1f} s | {max(pauses):.1f} s | {sum(outlasted)}"
        yield f"| {target} | {action} | {len(rounds)} | {figures} |"
    yield ""
    for check, promise in PROMISES.items():
        found = breaches.get(check, [])
        yield f"BROKEN  {promise} ({len(found)} breaches)" if found else f"kept    {promise}"
        yield from (f"          {sentence}" for sentence in found[:_MOST_SHOWN])


def _counts(notes, evidence):
    entries = [entry for logged in evidence.matches.values() for entry in logged]
    commands = Counter(entry.command for entry in entries)
    refusals = Counter(answer.refusal for answer in notes.answers if answer.refusal)
    by_bots, notices = sum(entry.by_bot for entry in entries), len(set(notes.webhooks))
    yield (
        f"{notes.faults} faults, {len(notes.moved):,} acknowledged moves and"
        f" {refusals.total():,} refusals ({refusals['stale_version']:,} stale)."
    )
    yield (
        f"{len(evidence.matches):,} matches of {len(entries):,} entries, with {by_bots:,} moves by"
        f" bots, {commands['time_out']} time-outs and {commands['extend_clock']} extended clocks."
    )
    others = ("draw", "pause", "resume", "stand_in", "forfeit", "adjudicate")
    yield "Among them: " + ", ".join(f"{commands[one]:,} {one}" for one in others) + "."
    yield f"{evidence.second_starts} creates landed again after their match had been trimmed."
    yield (
        f"{len(notes.watches):,} watches, and {notices:,} webhooks with"
        f" {len(notes.webhooks) - notices:,} repeats."
    )

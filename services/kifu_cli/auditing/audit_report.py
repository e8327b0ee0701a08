"""What an audit found, in words and as JSON."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from kifu._audit.odds import LARGEST_COUNTED_BOUND, Spread
from kifu_cli.auditing.output import counted, say
from kifu_cli.auditing.shared_report import (
    discrepancies_json,
    patterns_json,
    say_discrepancies,
    say_patterns,
    say_some,
)
from kifu_cli.auditing.whole_log import GameAudit
from kifu_projection.comparison import Comparison

_LONGEST_ROW_OF_COUNTS = 12
# Shared among a game's rows, so that fair draws are called uneven in one audit of a thousand.
_SURPRISE = 0.001


class AuditVerdict(IntEnum):
    """Each value is the exit status of `kifu audit`."""

    SOUND = 0
    NOT_SOUND = 1
    UNFINISHED = 2
    NOT_ALL_REPLAYED = 3


def verdict_of(audits: Sequence[GameAudit]) -> AuditVerdict:
    if any(audit.has_faults for audit in audits):
        return AuditVerdict.NOT_SOUND
    if any(audit.not_compared for audit in audits):
        return AuditVerdict.UNFINISHED
    if any(audit.tally.not_replayed for audit in audits):
        return AuditVerdict.NOT_ALL_REPLAYED
    return AuditVerdict.SOUND


def as_json(audits: Sequence[GameAudit]) -> dict[str, Any]:
    verdict = verdict_of(audits)
    return {
        "verdict": verdict.name.lower(),
        "sound": verdict is AuditVerdict.SOUND,
        "entries": sum(audit.entries for audit in audits),
        "matches": sum(audit.tally.ended + audit.tally.running for audit in audits),
        "games": list(map(_game_json, audits)),
    }


def _game_json(audit: GameAudit) -> dict[str, Any]:
    tally, models, ledger = audit.tally, audit.read_models, audit.ledger
    return {
        "game": audit.game,
        "entries": audit.entries,
        "lastPosition": audit.end,
        "gaps": [{"partition": p.number, "first": a, "last": b} for p, a, b in audit.gaps],
        "ended": tally.ended,
        "running": tally.running,
        "notSound": tally.not_sound,
        "faults": [
            {"matchId": f.match_id, "badVersion": f.version, "why": f.why} for f in tally.faults
        ],
        **discrepancies_json(audit.discrepancies),
        "ledger": ledger
        and {
            "size": ledger.checkpoint.size,
            "root": ledger.checkpoint.root.hex(),
            "note": ledger.note,
            "signerChecked": ledger.signer_checked,
            "trailing": ledger.trailing,
        },
        "secondStarts": audit.second_starts,
        "mergedEntries": audit.merged,
        "witnesses": audit.sightings,
        "receipts": audit.receipts,
        "outagesChecked": audit.has_downtime,
        **patterns_json(audit.patterns),
        "notReplayed": [{"why": why, "matches": n} for why, n in tally.not_replayed.items()],
        "readModels": models
        and {
            "equal": models.equal,
            "position": models.position,
            "rows": models.rows,
            "differenceCount": models.difference_count,
            "differences": models.differences,
        },
        "notCompared": audit.not_compared,
        "chance": [
            {
                "bound": spread.bound,
                "draws": sum(spread.counts),
                "counts": spread.counts,
                "expected": spread.expected,
                "chiSquare": spread.chi_square,
                "pValue": spread.p_value,
                "uneven": uneven,
            }
            for spread, uneven in _spreads(audit)
        ],
    }


def say_report(audits: Sequence[GameAudit], player_ids: Sequence[str] = ()) -> None:
    for audit in audits:
        _say_game(audit)
        say_patterns(audit.patterns, player_ids)
        say()
    lucky = {row.player_id for audit in audits for row in audit.patterns.luck.rows}
    for player_id in player_ids:
        if player_id not in lucky:
            say(f"No sound match that has ended has a draw for {player_id}.")
    if not any(audit.sightings for audit in audits):
        say("Without --witnessed, a history that was rewritten along with its ledger would pass.")
    total = as_json(audits)
    size = f"{counted(total['entries'], 'entry', 'entries')}"
    size += f" in {counted(total['matches'], 'match', 'matches')}"
    match verdict_of(audits):
        case AuditVerdict.SOUND:
            say(f"Sound: {size}.")
        case AuditVerdict.UNFINISHED:
            say(f"No fault was found in {size}, but the read models were not compared.")
        case AuditVerdict.NOT_ALL_REPLAYED:
            say(f"No fault was found in {size}, but not every match was replayed.")
        case _:
            faulty = ", ".join(audit.game for audit in audits if audit.has_faults)
            say(f"NOT SOUND: {size}, with faults in {faulty}.")


def _say_game(audit: GameAudit) -> None:
    tally = audit.tally
    say(
        f"{audit.game}: {counted(audit.entries, 'entry', 'entries')};"
        f" {counted(tally.ended, 'match', 'matches')} ended and {tally.running:,} running"
    )
    gaps = [
        (f"position {a}" if a == b else f"positions {a} to {b}") + f" of {part}" * (part.of > 1)
        for part, a, b in audit.gaps
    ]
    say_some([f"GAP: the log lacks {gap}." for gap in gaps], len(gaps))
    say_some(
        [f"NOT SOUND: {f.match_id} at version {f.version}: {f.why}." for f in tally.faults],
        tally.not_sound,
    )
    say_discrepancies(audit.discrepancies)
    late = [f"Ignored: a create of {one} came again after its end." for one in audit.second_starts]
    say_some(late, len(late))
    _say_evidence(audit)
    for why, count in tally.not_replayed.items():
        say(f"  Not replayed: {counted(count, 'match', 'matches')}: {why}.")
    if audit.not_compared:
        say(f"  The read models were not compared. {audit.not_compared}")
    if audit.read_models and (audit.end or not audit.read_models.equal):
        _say_read_models(audit.read_models)
    spreads = [row for row in _spreads(audit) if row[0].p_value is not None]
    if spreads:
        say("  Draws in ended matches. p is how often fair draws fall at least this unevenly.")
        say(f"  {'Out of':>8} {'Draws':>11} {'Expected':>11} {'p':>8}  Counts")
    for spread, uneven in spreads:
        bound = spread.bound or f"over {LARGEST_COUNTED_BOUND}"
        draws, counts = sum(spread.counts), spread.counts
        short = len(counts) <= _LONGEST_ROW_OF_COUNTS
        seen = " ".join(map(str, counts)) if short else f"{min(counts)} to {max(counts)}"
        row = f"  {bound:>8} {draws:>11,} {draws / len(counts):>11,.1f} {spread.p_value:>8.3f}"
        say(f"{row}  {seen}" + ("  UNEVEN" if uneven else ""))
    if few := sum(sum(one.counts) for one in tally.odds.spreads() if one.p_value is None):
        say(f"  Not tested, as too few are alike: {counted(few, 'draw')}. --json has them.")


def _say_evidence(audit: GameAudit) -> None:
    """What the log was held against, and what it could not be."""
    if ledger := audit.ledger:
        trail = f" It has not got to {ledger.trailing:,} more." * bool(ledger.trailing)
        signer = "" if ledger.signer_checked else " Its signer was not checked."
        say(f"  The ledger has {counted(ledger.checkpoint.size, 'leaf', 'leaves')}.{trail}{signer}")
    elif audit.end and not any(one.kind == "lost_segment" for one in audit.discrepancies.listed):
        say("  There is no ledger, so nothing shows that no match was taken out or moved.")
    if audit.sightings or audit.receipts:
        witnesses = counted(audit.sightings, "witness's checkpoint", "witnesses' checkpoints")
        say(f"  Held against {witnesses} and {counted(audit.receipts, 'receipt')}.")
    if audit.merged:
        entries = counted(audit.merged, "entry", "entries")
        say(f"  Not checked: the order and times of {entries}, merged from other partitions.")
    if not audit.has_downtime and any(one.kind == "time" for one in audit.discrepancies.listed):
        say("  The accounts were not at hand. A step of the clock that they record may be why.")
    if audit.tally.credits and not audit.has_downtime:
        matches = counted(audit.tally.credits, "match", "matches")
        say(f"  Not checked, for want of the accounts: the outages that {matches} got back.")


def _say_read_models(models: Comparison) -> None:
    if not models.equal:
        say("  The read models DIFFER from a fresh fold. `kifu rebuild` makes them anew.")
        say_some(models.differences, models.difference_count)
    elif not models.position:
        say("  There are no read models to compare. `kifu rebuild` makes them.")
    else:
        behind = models.end - models.position
        trail = f" They trail the log by {counted(behind, 'entry', 'entries')}." * (behind > 0)
        say(f"  The read models equal a fresh fold, in {counted(models.rows, 'row')}.{trail}")


def _spreads(audit: GameAudit) -> list[tuple[Spread, bool]]:
    """Each, and whether it is uneven enough to ask about."""
    spreads = [(spread, spread.p_value) for spread in audit.tally.odds.spreads()]
    tested = sum(p is not None for _, p in spreads)
    return [(spread, p is not None and p * tested < _SURPRISE) for spread, p in spreads]

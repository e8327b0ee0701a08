"""Verifies record files, and says what was found."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from operator import itemgetter
from os.path import isfile
from pathlib import Path
from typing import Any

from kifu._audit.facts import Facts, Intervention
from kifu._audit.files import STANDARD_INPUT
from kifu._audit.finding import Examiner, Finding, Verdict
from kifu._audit.manifest import MANIFEST
from kifu_cli.auditing.cores import usable_cores, worker_pool
from kifu_cli.auditing.output import counted, say, stop

CANNOT_PROVE = (
    "A record can't prove that the operator, who knew the seed, did not collude with a player,"
    " send a command in a player's name, order simultaneous moves or abort the match."
)

_SUFFIXES = (".json", ".json.gz")
# Less than this is verified sooner than a worker starts.
_BYTES_FOR_WORKERS = 4 * 1024 * 1024
_FILES_FOR_WORKERS = 200
_WORST_FIRST = (Verdict.NOT_SOUND, Verdict.NOT_A_RECORD, Verdict.RULES_MISSING, Verdict.SOUND)
_HOSTS_DEEDS = {
    "abort": "aborted the match",
    "adjudicate": "decided the result",
    "forfeit": "forfeited seat {}",
    "pause": "paused the match",
    "resume": "resumed the match",
    "stand_in": "had a bot play seat {}",
}
_WORDS = {
    Verdict.SOUND: "sound",
    Verdict.NOT_SOUND: "not sound",
    Verdict.NOT_A_RECORD: "not a record",
    Verdict.RULES_MISSING: "not replayed",
}

_examiner: Examiner


def record_names(given: Sequence[str]) -> list[str]:
    """A folder stands for the records in it, since a shell can pass only so many names."""
    names = []
    for name in given:
        inside = [name]
        with suppress(OSError):
            if name not in ("", STANDARD_INPUT):
                inside = sorted(str(p) for p in Path(name).iterdir() if p.name.endswith(_SUFFIXES))
        if not inside and not Path(name, MANIFEST).exists():
            stop(2, f"The folder {name} has no .json or .json.gz files")
        names += inside
    return names


def examine_all(examiner: Examiner, names: Sequence[str], jobs: int | None) -> Iterator[Finding]:
    """In the order of `names`."""
    if jobs is None:
        jobs = usable_cores() if _is_much(names) else 1
    # A pipe, as from a shell's <(...), is open only in this process.
    if jobs == 1 or len(names) == 1 or STANDARD_INPUT in names or not all(map(isfile, names)):
        yield from map(examiner.examine_file, names)
        return
    with worker_pool(jobs, partial(_keep_examiner, examiner)) as pool:
        share = min(32, 1 + len(names) // (8 * jobs))
        yield from pool.map(_examine_in_worker, names, chunksize=share)


def _keep_examiner(examiner: Examiner) -> None:
    """Once in each worker, since it may hold every receipt of a long history."""
    global _examiner
    _examiner = examiner


def _examine_in_worker(name: str) -> Finding:
    return _examiner.examine_file(name)


def _is_much(names: Sequence[str]) -> bool:
    if len(names) >= _FILES_FOR_WORKERS:
        return True
    try:
        return sum(Path(name).stat().st_size for name in names) >= _BYTES_FOR_WORKERS
    except OSError:
        return False


def worst(findings: Sequence[Finding]) -> Verdict:
    return min(
        (finding.verdict for finding in findings), key=_WORST_FIRST.index, default=Verdict.SOUND
    )


def as_json(name: str, finding: Finding) -> dict[str, Any]:
    return {
        "file": name,
        "verdict": finding.verdict.name.lower(),
        "sound": finding.verdict is Verdict.SOUND,
        "badVersion": finding.bad_version,
        "why": finding.why,
        "matchId": finding.match_id,
        "game": finding.game,
        "rulesVersion": finding.rules_version,
        "entries": finding.entries,
        "publicKey": finding.public_key,
        "signerChecked": finding.signer_checked,
        "receipts": finding.receipts,
        "players": finding.players,
        "entropySeats": finding.entropy_seats,
        "outcome": finding.outcome,
        "firstReceipt": finding.first_receipt,
        "notedEntropySeats": finding.noted_seats,
        **(_facts_json(finding.facts) if finding.facts else {}),
    }


def _facts_json(facts: Facts) -> dict[str, Any]:
    return {
        "lifecycleVersion": facts.lifecycle,
        "namedCommitmentSeats": facts.named_commitment_seats,
        "places": facts.places,
        "counts": facts.counts,
        "ladder": facts.ladder,
        "standInSeats": facts.stand_in_seats,
        "interventions": [one._asdict() for one in facts.interventions],
        "unusualOptions": facts.unusual_options,
    }


def headline(name: str, finding: Finding) -> str:
    match finding.verdict:
        case Verdict.SOUND:
            return f"{name}: sound."
        case Verdict.NOT_SOUND:
            return f"{name}: NOT SOUND at version {finding.bad_version}: {finding.why}."
        case Verdict.NOT_A_RECORD:
            return f"{name}: not a record: {finding.why}."
        case Verdict.RULES_MISSING:
            return f"{name}: the chain is sound, but the moves were not replayed: {finding.why}."


def say_in_full(name: str, finding: Finding) -> None:
    say(headline(name, finding))
    if not finding.match_id:
        return
    entries = counted(finding.entries, "entry", "entries")
    rows = [("Match", f"{finding.match_id}, {entries}, rules version {finding.rules_version}")]
    if not (outcome := finding.outcome):
        rows.append(("Signer", finding.public_key))
    else:
        signer = "pinned by --key" if finding.signer_checked else "not checked: pin it with --key"
        kind = str(outcome["kind"]).removeprefix("KIND_").replace("_", " ").lower()
        winners = f" for {_seats(outcome['winners'])}" if outcome["winners"] else ""
        checked = "the chain, the signature, the seed's commitment, the readable part"
        rows += [
            ("Signer", f"{finding.public_key} ({signer})"),
            ("Outcome", f"{kind}{winners} ({outcome['reason']})"),
            *(_fact_rows(finding.facts, kind != "no result") if finding.facts else ()),
            ("Checked", checked + ", every command and draw" * (finding.verdict is Verdict.SOUND)),
            ("Entropy", _entropy(finding)),
            *(("Dice", line) for line in _what_the_dice_prove(finding)),
        ]
        if finding.receipts:
            agreeing = counted(finding.receipts, "receipt")
            rows.append(("Receipts", f"the history agrees with {agreeing}"))
    for label, values in groupby(rows, itemgetter(0)):
        for number, (_, value) in enumerate(values):
            say(f"  {'' if number else label:9}{value}")


def _fact_rows(facts: Facts, has_result: bool) -> Iterator[tuple[str, str]]:
    for seat, place in enumerate(facts.places if has_result else ()):
        score = f", score {facts.scores[seat]:.12g}" if facts.scores else ""
        team = f", team {facts.teams[seat]}" if facts.teams else ""
        yield "Places", f"seat {seat}: place {place}{score}{team}"
    ladder = f", on the ladder {facts.ladder}" if facts.ladder else ""
    counts = f"it counts{ladder}, unless the ledger has voided it"
    yield "Ratings", counts if facts.counts else "it does not count"
    if facts.unusual_options:
        yield "Unusual", f"options other than the defaults: {', '.join(facts.unusual_options)}"
    if facts.stand_in_seats:
        yield "Stand-in", f"a bot played {_seats(facts.stand_in_seats)} for part of the match"
    for one in facts.interventions:
        yield "Host", _hosts_deed(one)


def _hosts_deed(one: Intervention) -> str:
    who = f"the host's key {one.actor}" if one.actor else "the system"
    note = f', with the note "{one.note}"' if one.note else ""
    return f"version {one.version}: {who} {_HOSTS_DEEDS[one.command].format(one.seat)}{note}"


def _what_the_dice_prove(finding: Finding) -> Iterator[str]:
    if not finding.entropy_seats or (facts := finding.facts) is None:
        return
    if named := facts.named_commitment_seats:
        yield f"by the operator's word, {_seats(named)} named the commitment with their entropy"
    elif facts.lifecycle > 1:
        yield "no seat named the commitment with its entropy"
    if finding.first_receipt:
        yield (
            "a receipt of entry 1 agrees: the seed was not chosen to suit any entropy that was"
            " sent after it was taken"
        )
    else:
        yield (
            "with no --receipt of entry 1, nothing proves that the operator did not choose the"
            " seed after seeing the entropy"
        )
    if finding.noted_seats:
        yield f"the entropy of {_seats(finding.noted_seats)} is that noted with the receipts"
    else:
        yield "only a player can tell whether the record has the entropy that they sent"
    if len(finding.entropy_seats) > 1:
        yield (
            f"seat {facts.last_entropy_seat} added entropy last, and with the operator's help"
            " could have chosen the draws"
        )


def say_in_a_line(name: str, finding: Finding) -> None:
    more = f" Entropy: {_entropy(finding)}." if finding.outcome else ""
    if finding.outcome and finding.receipts:
        more += f" It agrees with {counted(finding.receipts, 'receipt')}."
    if facts := finding.facts:
        if facts.unusual_options:
            more += f" Unusual options: {', '.join(facts.unusual_options)}."
        if deeds := dict.fromkeys(one.command for one in facts.interventions):
            more += f" The host stepped in: {', '.join(deeds)}."
    say(headline(name, finding) + more)


def say_totals(findings: Sequence[Finding]) -> None:
    if len(findings) > 1:
        counts = Counter(finding.verdict for finding in findings)
        parts = ", ".join(f"{counts[v]:,} {_WORDS[v]}" for v in Verdict if counts[v])
        say(f"{counted(len(findings), 'file')}: {parts}.")
    if not (whole := [finding for finding in findings if finding.outcome]):
        return
    if not whole[0].signer_checked:
        say("The signer was not checked: without --key, anyone could have made a record.")
    if not all(finding.receipts for finding in whole):
        say(
            "Without a --receipt from during play, a match could have been rewritten and re-signed."
        )
    if len(findings) > 1 and not all(finding.first_receipt for finding in whole):
        say("Without a --receipt of its entry 1, a match's seed could have been chosen late.")
    say(CANNOT_PROVE)


def _entropy(finding: Finding) -> str:
    if not (added := finding.entropy_seats):
        return "no seat added any, so the operator could have chosen the draws"
    others = [seat for seat in range(len(finding.players)) if seat not in added]
    return f"added by {_seats(added)}" + (f", not by {_seats(others)}" if others else "")


def _seats(seats: Any) -> str:
    *first, last = map(str, seats)
    return f"seats {', '.join(first)} and {last}" if first else f"seat {last}"

"""Verifies record files, and says what was found."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kifu._audit.files import STANDARD_INPUT, Unreadable
from kifu._audit.finding import Examiner, Finding, Verdict
from kifu._audit.trust import SignedHash, Signer, read_receipts, read_signers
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
_WORDS = {
    Verdict.SOUND: "sound",
    Verdict.NOT_SOUND: "not sound",
    Verdict.NOT_A_RECORD: "not a record",
    Verdict.RULES_MISSING: "not replayed",
}


def pinned_signers(keys: Sequence[str], most_bytes: int) -> list[Signer]:
    signers = []
    for key in keys:
        try:
            signers += read_signers(key, most_bytes)
        except Unreadable as error:
            stop(2, f"--key {key}: {error}. Give a key in hex, or a file saved from /v1/keys")
    return signers


def examiner_for(keys: Sequence[str], receipt_files: Sequence[str], most_bytes: int) -> Examiner:
    signers = pinned_signers(keys, most_bytes)
    receipts: dict[str, list[SignedHash]] = {}
    for name in receipt_files:
        try:
            for receipt in read_receipts(name, signers, most_bytes):
                receipts.setdefault(receipt.match_id, []).append(receipt)
        except Unreadable as error:
            stop(2, f"--receipt {name}: {error}")
    return Examiner(most_bytes, signers, receipts)


def record_names(given: Sequence[str]) -> list[str]:
    """A folder stands for the records in it, since a shell can pass only so many names."""
    names = []
    for name in given:
        inside = [name]
        with suppress(OSError):
            if name not in ("", STANDARD_INPUT):
                inside = sorted(str(p) for p in Path(name).iterdir() if p.name.endswith(_SUFFIXES))
        if not inside:
            stop(2, f"The folder {name} has no .json or .json.gz files")
        names += inside
    return names


def examine_all(examiner: Examiner, names: Sequence[str], jobs: int | None) -> Iterator[Finding]:
    """In the order of `names`."""
    if jobs is None:
        jobs = usable_cores() if _is_much(names) else 1
    if jobs == 1 or len(names) == 1 or STANDARD_INPUT in names:
        yield from map(examiner.examine_file, names)
        return
    with worker_pool(jobs) as pool:
        share = min(32, 1 + len(names) // (8 * jobs))
        yield from pool.map(examiner.examine_file, names, chunksize=share)


def _is_much(names: Sequence[str]) -> bool:
    if len(names) >= _FILES_FOR_WORKERS:
        return True
    try:
        # A pipe, as from a shell's <(...), is open only in this process.
        paths = [Path(name) for name in names]
        return (
            all(path.is_file() for path in paths)
            and sum(path.stat().st_size for path in paths) >= _BYTES_FOR_WORKERS
        )
    except OSError:
        return False


def worst(findings: Sequence[Finding]) -> Verdict:
    return min((finding.verdict for finding in findings), key=_WORST_FIRST.index)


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
    rows = {"Match": f"{finding.match_id}, {entries}, rules version {finding.rules_version}"}
    signer = "pinned by --key" if finding.signer_checked else "not checked: pin it with --key"
    rows["Signer"] = finding.public_key
    if outcome := finding.outcome:
        kind = str(outcome["kind"]).removeprefix("KIND_").replace("_", " ").lower()
        winners = f" for {_seats(outcome['winners'])}" if outcome["winners"] else ""
        rows["Signer"] += f" ({signer})"
        rows["Outcome"] = f"{kind}{winners} ({outcome['reason']})"
        rows["Checked"] = "the chain, the signature, the seed's commitment, the readable part"
        if finding.verdict is Verdict.SOUND:
            rows["Checked"] += ", every command and draw"
        rows["Entropy"] = _entropy(finding)
        if finding.receipts:
            rows["Receipts"] = f"the history agrees with {counted(finding.receipts, 'receipt')}"
    for label, value in rows.items():
        say(f"  {label:9}{value}")


def say_in_a_line(name: str, finding: Finding) -> None:
    more = f" Entropy: {_entropy(finding)}." if finding.outcome else ""
    if finding.outcome and finding.receipts:
        more += f" It agrees with {counted(finding.receipts, 'receipt')}."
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
    say(CANNOT_PROVE)


def _entropy(finding: Finding) -> str:
    if not (added := finding.entropy_seats):
        return "no seat added any, so the operator could have chosen the draws"
    others = [seat for seat in range(len(finding.players)) if seat not in added]
    return f"added by {_seats(added)}" + (f", not by {_seats(others)}" if others else "")


def _seats(seats: Any) -> str:
    *first, last = map(str, seats)
    return f"seats {', '.join(first)} and {last}" if first else f"seat {last}"

"""Holds many verified records against each other, against receipts and against a manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kifu._audit.discrepancies import Discrepancies
from kifu._audit.finding import Finding
from kifu._audit.manifest import Manifest
from kifu._audit.receipts import SignedHash, contradictions
from kifu._audit.times import moment
from kifu._audit.witnesses import Sighting, check_sightings, sightings_of
from kifu._ledger.checkpoints import BadCheckpoint, game_of_key, verify
from kifu._ledger.leaves import decode_leaf

# No sequencer takes a leaf this much later than an ending and still passes over that ending.
_LONGEST_DISORDER_MS = 3_600_000
_NO_RECORD = "it has no record here, and no MANIFEST shows that it is unfinished"

Findings = Sequence[tuple[str, Finding]]
"""Each with its file's name."""


@dataclass
class Coverage:
    """How far a manifest vouches for its folder."""

    manifest: Manifest
    signer_checked: bool
    later_records: list[str] = field(default_factory=list)
    """Matches that have a record, and no ending in the manifest yet."""
    later_sightings: list[Sighting] = field(default_factory=list)
    other_games: list[str] = field(default_factory=list)
    """Those that have a pinned key, and no ledger in the manifest. They may be newer than it."""


def check_histories(findings: Findings, found: Discrepancies) -> None:
    """Names each match that has two signed histories."""
    first: dict[str, tuple[str, Finding]] = {}
    for name, finding in findings:
        if finding.last_hash:
            other_name, other = first.setdefault(finding.match_id, (name, finding))
            if other.last_hash != finding.last_hash:
                signer = "the same key" if other.public_key == finding.public_key else "two keys"
                why = f"{finding.match_id} has two histories, signed by {signer}"
                found.add("rewritten", f"{why}: {other_name} and {name}", finding.match_id)


def check_manifest(
    manifest: Manifest,
    findings: Findings,
    ledger_keys: Sequence[str],
    sightings: Sequence[Sighting],
    found: Discrepancies,
) -> Coverage:
    """`findings` are those of its folder. With no `ledger_keys`, its signer is not checked."""
    coverage = Coverage(manifest, bool(ledger_keys))
    coverage.other_games = sorted(set(map(game_of_key, ledger_keys)) - manifest.ledgers.keys())
    for game, ledger in manifest.ledgers.items():
        try:
            if ledger_keys:
                verify(ledger.note, ledger_keys)
        except BadCheckpoint as error:
            found.add("bad_ledger", f"by --key, the checkpoint of {game} does not hold, as {error}")
        earlier: list[Sighting] = []
        for seen in sightings_of(game, sightings):
            origin, size, _ = seen.checkpoint
            is_later = origin == ledger.checkpoint.origin and size > ledger.checkpoint.size
            (coverage.later_sightings if is_later else earlier).append(seen)
        check_sightings(earlier, ledger.checkpoint, ledger.roots, found)
    for source, checkpoint in sightings:
        if checkpoint.size and checkpoint.game not in manifest.ledgers:
            found.add("left_out", f"the manifest lacks {checkpoint.origin}, which {source} has")
    for name, finding in findings:
        _check_record(coverage, name, finding, found)
    present = {finding.match_id for _, finding in findings}
    for match_id, data in manifest.endings.items():
        if match_id not in present:
            ended = moment(decode_leaf(data).time_ms)
            found.add("missing", f"{match_id} ended at {ended}, and has no record here", match_id)
    return coverage


def _check_record(coverage: Coverage, name: str, finding: Finding, found: Discrepancies) -> None:
    if not finding.ending_leaf:
        return
    manifest, match_id, ours = coverage.manifest, finding.match_id, decode_leaf(finding.ending_leaf)
    if data := manifest.endings.get(match_id):
        if (theirs := decode_leaf(data)) != ours:
            what = "result" if theirs.hash == ours.hash else "history"
            why = f"the ledger has another {what} of {match_id} than {name}"
            found.add("rewritten", why, match_id)
    elif ours.time_ms < manifest.latest_ms.get(finding.game, 0) - _LONGEST_DISORDER_MS:
        why = f"{match_id} ended at {moment(ours.time_ms)}, and the ledger has passed it over"
        found.add("left_out", why, match_id)
    else:
        coverage.later_records.append(match_id)


def check_other_receipts(
    receipts: Mapping[str, Sequence[SignedHash]],
    findings: Findings,
    manifests: Sequence[Manifest],
    found: Discrepancies,
    *,
    expected: bool,
) -> list[str]:
    """Gives the matches that have receipts and no record, other than those that it names.

    With `expected`, a record is missing unless a manifest shows that there could be none yet.
    """
    present = {finding.match_id for _, finding in findings}
    unchecked = []
    for match_id, held in receipts.items():
        if match_id in present or any(match_id in one.endings for one in manifests):
            continue
        since_ms = min(receipt.time_ms or 0 for receipt in held)
        too_new = any(match_id in one.running or since_ms > one.exported_ms for one in manifests)
        if version := next(contradictions(held), 0):
            why = f"{match_id} has receipts for two hashes at version {version}"
            found.add("rewritten", why, match_id)
        elif too_new or not expected:
            unchecked.append(match_id)
        else:
            rest = "the ledger does not have it" if manifests else _NO_RECORD
            found.add(
                "missing", f"a receipt shows that {match_id} was opened, but {rest}", match_id
            )
    return unchecked

"""What `kifu verify` finds of many records together: what is missing, doubled or odd."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kifu._audit import collection
from kifu._audit.collection import Coverage, Findings
from kifu._audit.discrepancies import Discrepancies
from kifu._audit.files import STANDARD_INPUT, Unreadable
from kifu._audit.manifest import MANIFEST, Manifest, read_manifest
from kifu._audit.patterns import PatternFinder, Patterns
from kifu._audit.receipts import SignedHash
from kifu._audit.times import moment
from kifu._audit.witnesses import Sighting
from kifu_cli.auditing import shared_report
from kifu_cli.auditing.output import counted, say


@dataclass
class Folder:
    path: Path
    coverage: Coverage | None = None
    """None if it has no manifest that can be used."""
    damage: str = ""
    """Why its manifest can't be used."""


@dataclass
class Review:
    folders: list[Folder] = field(default_factory=list)
    discrepancies: Discrepancies = field(default_factory=Discrepancies)
    unchecked_receipts: list[str] = field(default_factory=list)
    """Matches that have receipts, and for all that is known need have no record."""
    patterns: dict[str, Patterns] = field(default_factory=dict)
    """By game."""

    @property
    def manifests(self) -> list[Manifest]:
        return [folder.coverage.manifest for folder in self.folders if folder.coverage]


def folders_among(given: Sequence[str]) -> list[Path]:
    paths = (Path(name) for name in given if name not in ("", STANDARD_INPUT))
    return [path for path in dict.fromkeys(paths) if os.path.isdir(path)]  # noqa: PTH112


def review(
    paths: Sequence[Path],
    findings: Findings,
    ledger_keys: Sequence[str],
    receipts: Mapping[str, Sequence[SignedHash]],
    sightings: Sequence[Sighting],
    player_ids: Sequence[str],
) -> Review:
    made = Review([Folder(path) for path in paths])
    found = made.discrepancies
    collection.check_histories(findings, found)
    for folder in made.folders:
        if not os.path.lexists(folder.path / MANIFEST):
            continue
        try:
            manifest = read_manifest(folder.path / MANIFEST, sightings)
        except Unreadable as error:
            folder.damage = str(error)
            continue
        inside = [(name, one) for name, one in findings if Path(name).parent == folder.path]
        folder.coverage = collection.check_manifest(manifest, inside, ledger_keys, sightings, found)
    made.unchecked_receipts = collection.check_other_receipts(
        receipts, findings, made.manifests, found, expected=bool(paths)
    )
    voided = {match_id for manifest in made.manifests for match_id in manifest.voidings}
    # A record that is there twice is counted once.
    sound = {one.match_id: one for _, one in findings if one.facts}
    for game in sorted({one.game for one in sound.values()}):
        with closing(PatternFinder()) as finder:
            for finding in sound.values():
                if finding.game == game:
                    finder.add(finding.sample)
            made.patterns[game] = finder.finish(player_ids, voided)
    return made


def as_json(made: Review) -> dict[str, Any]:
    return {
        "folders": list(map(_folder_json, made.folders)),
        **shared_report.discrepancies_json(made.discrepancies),
        "uncheckedReceipts": made.unchecked_receipts,
        "games": [
            {"game": game, **shared_report.patterns_json(patterns)}
            for game, patterns in made.patterns.items()
        ],
    }


def _folder_json(folder: Folder) -> dict[str, Any]:
    shown: dict[str, Any] = {"folder": str(folder.path), "damage": folder.damage, "manifest": None}
    if coverage := folder.coverage:
        manifest = coverage.manifest
        shown["manifest"] = {
            "exportedAt": moment(manifest.exported_ms),
            "signerChecked": coverage.signer_checked,
            "ledgers": [
                {"game": game, "size": ledger.checkpoint.size, "note": ledger.note}
                for game, ledger in manifest.ledgers.items()
            ],
            "ended": len(manifest.endings),
            "running": sorted(manifest.running),
            "voided": sorted(manifest.voidings),
            "laterRecords": coverage.later_records,
            "otherGames": coverage.other_games,
        }
    return shown


def say_review(made: Review, player_ids: Sequence[str], witnessed: bool) -> None:
    for game, patterns in made.patterns.items():
        rows = patterns.luck.rows
        if patterns.pairs or any(row.stands_out or row.player_id in player_ids for row in rows):
            say(f"{game}:")
            shared_report.say_patterns(patterns, player_ids)
    lucky = {row.player_id for one in made.patterns.values() for row in one.luck.rows}
    for player_id in player_ids:
        if player_id not in lucky:
            say(f"No sound record here has a draw for {player_id}.")
    for folder in made.folders:
        _say_folder(folder, witnessed, faultless=not made.discrepancies.count)
    lines = [f"Not checked: the receipts of {one}." for one in made.unchecked_receipts]
    shared_report.say_some(lines, len(lines), "")
    shared_report.say_discrepancies(made.discrepancies, "")


def _say_folder(folder: Folder, witnessed: bool, *, faultless: bool) -> None:
    name = folder.path / MANIFEST
    if folder.damage:
        say(f"{name} can't be used: {folder.damage}. Export again.")
        return
    if (coverage := folder.coverage) is None:
        say(f"{folder.path} has no {MANIFEST}, so nothing shows whether a match is missing.")
        return
    manifest = coverage.manifest
    sizes = ", ".join(f"{g} at {one.checkpoint.size:,}" for g, one in manifest.ledgers.items())
    say(
        f"{name} of {moment(manifest.exported_ms)} lists"
        f" {counted(len(manifest.endings), 'ended match', 'ended matches')},"
        f" {len(manifest.voidings):,} voided, and {len(manifest.running):,} unfinished."
        + " None is missing."
        * (faultless and not coverage.other_games)
    )
    say(f"  Its ledgers, with their sizes: {sizes or 'none'}.")
    lines = [
        f"Voided: {match_id}, at {moment(leaf.time_ms)}. {leaf.voided.note}".rstrip()
        for match_id, leaf in manifest.voidings.items()
    ]
    shared_report.say_some(lines, len(lines))
    if later := coverage.later_records:
        say(f"  It does not cover {counted(len(later), 'later record')}, such as {later[0]}.")
    for game in coverage.other_games:
        say(f"  Not checked: it has no ledger of {game}, though --key has a key for one.")
    if not coverage.signer_checked:
        say("  Its signer was not checked: give --key a file from /v1/keys, with ledgerKeys.")
    if not witnessed:
        say("  Without --witnessed, the operator could have made these ledgers for this export.")
    for source, (origin, size, _) in coverage.later_sightings:
        say(f"  Not checked: {source} has seen {origin} at {size:,}, which is later.")

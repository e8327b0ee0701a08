"""The promises. Each check yields a sentence for every breach that it finds."""

import json
from collections import Counter, defaultdict
from contextlib import suppress


def acknowledged_once(notes, evidence):
    entries = _by_command(evidence)
    for answer in notes.answers:
        if answer.refusal:
            continue
        said = (
            f"{answer.match_id}: {answer.command_id} was acknowledged as version {answer.version}"
        )
        found = entries[answer.match_id, answer.command_id]
        if len(found) != 1:
            yield f"{said}, and is in the log {len(found)} times."
        elif (found[0].version, found[0].hash) != (answer.version, answer.hash):
            yield f"{said}, but the log has another entry for it, at version {found[0].version}."
        elif answer.expected_version not in (None, answer.version - 1):
            yield f"{said}, but was meant for version {answer.expected_version}."


def refused_never(notes, evidence):
    entries = _by_command(evidence)
    for answer in notes.answers:
        if answer.refusal and entries[answer.match_id, answer.command_id]:
            yield (
                f"{answer.match_id}: {answer.command_id} was refused as {answer.refusal},"
                " and is in the log."
            )


def one_history(_, evidence):
    for match_id, entries in evidence.matches.items():
        previous = ""
        for version, entry in enumerate(entries, 1):
            if (entry.version, entry.previous_hash) != (version, previous):
                yield f"{match_id}: its entry {version} does not follow from the one before."
                break
            previous = entry.hash
    for partition, digests in evidence.digests.items():
        if len(set(digests)) > 1:
            yield f"{partition}: the nodes hold different logs."


def archived_whole(_, evidence):
    yield from evidence.lost
    for partition, entries in evidence.left_hot.items():
        if entries > 1:
            yield f"{partition}: {entries} entries were never trimmed."


def _audited(evidence):
    """The audit's findings by game, if it got so far."""
    with suppress(ValueError):
        report, _ = json.JSONDecoder().raw_decode(evidence.audit.output)
        return {found["game"]: found for found in report["games"]}
    return {}


def _ended(evidence):
    ended = (one for one, entries in evidence.matches.items() if any(e.ends for e in entries))
    return Counter(match_id.rpartition("-")[0] for match_id in ended)


def verified(_, evidence):
    audits = _audited(evidence)
    if evidence.audit.code:
        told = ("gaps", "faults", "discrepancies", "notReplayed")
        found = [f"{game}: {one}" for game in audits for k in told for one in audits[game][k]]
        yield f"The audit exited with {evidence.audit.code}."
        yield from found if audits else [evidence.audit.output]
    for game, matches in _ended(evidence).items():
        if (passed_over := matches - audits.get(game, {}).get("ended", 0)) > 0:
            yield f"{game}: the audit passed over {passed_over} ended matches."


def ledgers_whole(_, evidence):
    if evidence.witness.code:
        yield f"The witness exited with {evidence.witness.code}: {evidence.witness.output}"
    created = Counter(match_id.rpartition("-")[0] for match_id in evidence.matches)
    for game, leaves in (created + _ended(evidence)).items():
        audit = _audited(evidence).get(game, {})
        if (size := (audit.get("ledger") or {}).get("size", 0)) != leaves:
            yield f"{game}: its ledger has {size} leaves, and should have {leaves}."
        if not audit.get("witnesses"):
            yield f"{game}: its ledger was not held against the witness's."


def watched_in_order(notes, evidence):
    for match_id, seen in notes.watches:
        history = [(entry.version, entry.hash) for entry in evidence.matches.get(match_id, ())]
        if seen != history:
            pairs = enumerate(zip(seen, history, strict=False))
            same = next(
                (n for n, (ours, its) in pairs if ours != its), min(len(seen), len(history))
            )
            yield (
                f"{match_id}: a watcher saw {len(seen)} versions and the log has {len(history)};"
                f" they agree on the first {same}."
            )


def read_models_equal(_, evidence):
    audits = _audited(evidence)
    for game in {match_id.rpartition("-")[0] for match_id in evidence.matches}:
        if not (found := audits.get(game, {}).get("readModels")):
            yield f"{game}: the read models were not compared."
            continue
        if found["position"] != (end := audits[game]["lastPosition"]):
            yield f"{game}: the read models stopped at position {found['position']} of {end}."
        yield from (f"{game}: {difference}" for difference in found["differences"])


def webhooks_arrived(notes, evidence):
    """At least once each, and in order within a match the first time."""
    arrivals = {}
    for told in notes.webhooks:
        arrivals.setdefault(told, len(arrivals))
    for entries in evidence.matches.values():
        latest = -1
        for entry in entries:
            for notice in entry.notices:
                if (arrival := arrivals.pop((notice, entry.hash), None)) is None:
                    yield f"{notice} never arrived."
                    continue
                if arrival < latest:
                    yield f"{notice} arrived after a later one had, or before an earlier one."
                latest = arrival
    yield from (f"{notice} arrived, but no entry gives it." for notice, _ in arrivals)


def finished(_, evidence):
    for match_id, entries in evidence.matches.items():
        if not entries[-1].ends:
            yield f"{match_id} stands at version {entries[-1].version}, and has not ended."


def no_surprise(notes, _):
    yield from notes.surprises


PROMISES = {
    acknowledged_once: "Every acknowledged command is in the log exactly once",
    refused_never: "No refused move is in the log",
    one_history: "No match has two histories",
    archived_whole: "The archive has all that was trimmed, and the hot store ran down",
    verified: "Every ended match verifies",
    ledgers_whole: "Each ledger has every creation and ending once, and never forked",
    watched_in_order: "Every watcher saw every version once, in order",
    read_models_equal: "The read models equal a rebuild",
    webhooks_arrived: "Every webhook arrived",
    finished: "Every match could be finished",
    no_surprise: "No client was given an error, and every process recovered",
}


def breaches(notes, evidence):
    """By check, for those that found any."""
    found = {check: list(check(notes, evidence)) for check in PROMISES}
    return {check: sentences for check, sentences in found.items() if sentences}


def _by_command(evidence):
    entries = defaultdict(list)
    for match_id, logged in evidence.matches.items():
        for entry in logged:
            entries[match_id, entry.command_id].append(entry)
    return entries

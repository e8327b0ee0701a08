"""Each check, on the notes of a sound match and on doctored ones."""

import json

import pytest

from tests.chaos import checks
from tests.chaos.evidence import Evidence, Logged, Ran
from tests.chaos.notes import Answer, Notes, Watch

MATCH = "bossa-" + "0" * 32


def entry(version):
    previous = f"h{version - 1}" if version > 1 else ""
    ends, notices = version == 3, (f"n{version}",)
    return Logged(version, f"h{version}", previous, f"c{version}", "move", False, ends, notices)


class Run:
    def __init__(self):
        versions = (1, 2, 3)
        self.log = [entry(version) for version in versions]
        self.answers = [Answer(MATCH, f"c{v}", v, f"h{v}", "", v - 1) for v in (*versions, 3)]
        self.answers.append(Answer(MATCH, "late", refusal="stale_version"))
        self.seen = [(v, f"h{v}") for v in versions]
        self.webhooks = [(f"n{v}", f"h{v}") for v in (*versions, 1)]
        self.surprises = []
        self.digests = ["same"] * 3
        self.lost, self.left_hot = [], {"bossa": 1}
        self.models = {"position": 3, "differences": []}
        self.audit = {"game": "bossa", "ended": 1, "lastPosition": 3, "readModels": self.models}
        self.audit |= {"ledger": {"size": 2}, "witnesses": 1}
        self.audit |= {"gaps": [], "faults": [], "discrepancies": [], "notReplayed": []}
        self.codes = {"audit": 0, "witness": 0}

    def breaches(self):
        notes = Notes(self.answers, [Watch(MATCH, self.seen)], self.webhooks, self.surprises)
        evidence = Evidence({MATCH: self.log}, 0, self.lost, {"bossa": self.digests}, self.left_hot)
        evidence.witness = Ran(self.codes["witness"], "")
        evidence.audit = Ran(self.codes["audit"], json.dumps({"games": [self.audit]}))
        return checks.breaches(notes, evidence)


def change(items, index, **fields):
    items[index] = items[index]._replace(**fields)


DOCTORED = {
    checks.acknowledged_once: {
        "lost": lambda run: run.answers.append(Answer(MATCH, "gone", 4, "h4")),
        "doubled": lambda run: change(run.log, 2, command_id="c2"),
        "another hash": lambda run: change(run.answers, 1, hash="other"),
        "a repeat with another version": lambda run: change(run.answers, 3, version=2),
        "accepted though stale": lambda run: change(run.answers, 2, expected_version=1),
    },
    checks.refused_never: {
        "refused": lambda run: run.answers.append(Answer(MATCH, "c2", refusal="out_of_turn")),
    },
    checks.one_history: {
        "fork": lambda run: run.log.insert(2, entry(2)._replace(hash="rival", command_id="r")),
        "gap": lambda run: run.log.pop(1),
        "broken chain": lambda run: change(run.log, 2, previous_hash="other"),
        "nodes differ": lambda run: run.digests.append("other"),
    },
    checks.archived_whole: {
        "lost segment": lambda run: run.lost.append("A segment is missing."),
        "never trimmed": lambda run: run.left_hot.update(bossa=3),
    },
    checks.verified: {
        "unsound": lambda run: run.codes.update(audit=1),
        "not replayed": lambda run: run.codes.update(audit=3),
        "passed over": lambda run: run.audit.update(ended=0),
    },
    checks.ledgers_whole: {
        "fork": lambda run: run.codes.update(witness=1),
        "a leaf too many": lambda run: run.audit.update(ledger={"size": 3}),
        "no ledger": lambda run: run.audit.update(ledger=None),
        "not witnessed": lambda run: run.audit.update(witnesses=0),
    },
    checks.watched_in_order: {
        "missed": lambda run: run.seen.pop(1),
        "missed the last": lambda run: run.seen.pop(),
        "twice": lambda run: run.seen.append(run.seen[-1]),
        "reversed": lambda run: run.seen.reverse(),
        "another history": lambda run: change(run.log, 2, hash="other"),
    },
    checks.read_models_equal: {
        "differ": lambda run: run.models["differences"].append("a row is missing"),
        "trail": lambda run: run.models.update(position=2),
        "not compared": lambda run: run.audit.update(readModels=None),
    },
    checks.webhooks_arrived: {
        "never came": lambda run: run.webhooks.pop(1),
        "out of order": lambda run: run.webhooks.reverse(),
        "invented": lambda run: run.webhooks.append(("n4", "h4")),
    },
    checks.finished: {"stuck": lambda run: change(run.log, 2, ends=False)},
    checks.no_surprise: {"error": lambda run: run.surprises.append("history_diverged")},
}


def test_a_sound_run_passes_with_its_repeats_and_refusals():
    assert Run().breaches() == {}


def test_every_check_is_shown_to_fail():
    assert DOCTORED.keys() == checks.PROMISES.keys()


@pytest.mark.parametrize(
    ("check", "doctor"),
    [
        pytest.param(check, doctor, id=f"{check.__name__}: {name}")
        for check, doctors in DOCTORED.items()
        for name, doctor in doctors.items()
    ],
)
def test_a_doctored_run_fails(check, doctor):
    doctor(run := Run())
    assert check in run.breaches()

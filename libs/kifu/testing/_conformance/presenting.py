"""The presenter has words for everything that an onlooker may see, in either language."""

import io
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kifu._domain.redaction import sees
from kifu.rules import Chance, Scene
from kifu.testing._conformance.draws import some
from kifu.testing._conformance.play import by_kind
from kifu.testing._conformance.steps import Step, blame, who

_LANGUAGES = ("en", "ja")
_MOST_QUESTIONS = 200


def check_words(step: Step, last: Step) -> None:
    """A history is also told long afterwards, so its events are tried with the `last` view too."""
    presenter = step.setup.game.presenter
    luck = step.luck("words")
    mover = step.command.seat if step.previous else 0
    for onlooker in dict.fromkeys((mover, luck.pick(step.setup.onlookers))):
        events = [fact.event for fact in step.facts if sees(onlooker, fact.audience)]
        for time in (step, last):
            for scene in scenes(time, onlooker):
                for event in events:
                    with blame(time, "presenter", _call("sentence", scene, event)):
                        _check_text(presenter.sentence(event, scene))
    if step.to_act:
        seat = luck.pick(step.to_act)
        moves = [luck.pick(kind) for kind in by_kind(step.legal_moves(seat))]
        for scene in scenes(step, seat):
            for move in moves:
                with blame(step, "presenter", _call("label", scene, move)):
                    _check_text(presenter.label(move, scene))


def check_terminal(step: Step) -> None:
    from rich.console import Console

    game = step.setup.game
    luck = step.luck("terminal")
    onlookers = [luck.pick(step.to_act or range(step.setup.seats)), None]
    # Drawing is slow, so each onlooker gets one language.
    for onlooker, language in zip(onlookers, some(luck, _LANGUAGES, 2), strict=True):
        scene = scenes(step, onlooker)[_LANGUAGES.index(language)]
        with blame(step, "presenter", _call("board", scene)):
            console = Console(file=io.StringIO(), width=80, markup=False, highlight=False)
            console.print(game.presenter.board(scene))
    for seat in some(luck, step.to_act, 1):
        for scene in scenes(step, seat):
            with blame(step, "presenter", _call("ask", scene)), suppress(_OutOfPatience):
                game.moves.name(game.presenter.ask(scene, step.legal_moves(seat), _Anyone(luck)))


def scenes(step: Step, onlooker: int | None) -> list[Scene[Any, Any]]:
    names = [f"Player {seat + 1}" for seat in range(step.setup.seats)]
    view = step.view(onlooker)
    return [Scene(step.setup.options, view, onlooker, language, names) for language in _LANGUAGES]


def _call(hook: str, scene: Scene[Any, Any], subject: object = None) -> str:
    about = "" if subject is None else f" of a {type(subject).__name__}"
    return f"The presenter's `{hook}`{about}, in {scene.language} for {who(scene.seat)},"


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"it must give a str, not {text!r}")


class _OutOfPatience(Exception):
    """Random answers may never satisfy a dialog, which is not the dialog's fault."""


class _Anyone:
    """Gives any answer that a person could."""

    def __init__(self, luck: Chance) -> None:
        self._luck = luck
        self._questions = 0

    def choose(self, question: str, labels: Sequence[str]) -> int:
        return self.number(question, 0, len(labels) - 1, 0)

    def number(self, question: str, low: int, high: int, default: int) -> int:
        self.tell(question)
        if high < low:
            raise ValueError(f"{question!r} has no possible answer")
        return low + self._luck.below(min(high - low + 1, 1 << 32))

    def text(self, question: str, default: str = "") -> str:
        self.tell(question)
        return default

    def tell(self, message: str) -> None:
        _check_text(message)
        self._questions += 1
        if self._questions > _MOST_QUESTIONS:
            raise _OutOfPatience

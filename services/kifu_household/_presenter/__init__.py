"""Household in words and in a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from kifu.rules import Dialog, Presenter, Scene
from kifu_household._presenter import asking, labels, sentences
from kifu_household._presenter.wording import Wording
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.view_pb2 import View

if TYPE_CHECKING:
    from rich.console import RenderableType


class HouseholdPresenter(Presenter[Options, View]):
    def sentence(self, event: Message, scene: Scene[Options, View]) -> str:
        return sentences.sentence(event, Wording(scene))

    def label(self, move: Message, scene: Scene[Options, View]) -> str:
        return labels.label(move, Wording(scene))

    def board(self, scene: Scene[Options, View]) -> "RenderableType":
        # A game service draws no boards, and need not load `rich`.
        from kifu_household._presenter.board import board

        return board(Wording(scene))

    def ask(
        self, scene: Scene[Options, View], legal_moves: Sequence[Message], dialog: Dialog
    ) -> Message:
        return asking.ask(Wording(scene), legal_moves, dialog)

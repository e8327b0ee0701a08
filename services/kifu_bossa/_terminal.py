"""The table in a terminal: the two lines side by side, with the hands below."""

from collections.abc import Iterable

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text as Styled

from kifu.rules import Scene, Text
from kifu_bossa._texts import ACTIONS, COLOURS, halves
from kifu_bossa.rules.state import State
from kifu_bossa.rules.tiles import LINES, Line, messages_of
from kifu_bossa.rules.view import state_of
from kifu_bossa.v1 import bossa_pb2 as pb

_STYLES = {pb.LINE_WHITE: "bold grey3 on grey93", pb.LINE_BLACK: "bold grey93 on grey23"}


def board(scene: Scene[pb.Options, pb.View]) -> Group:
    view, language = scene.view, scene.language
    state = state_of(scene.options, view)
    lines = Table(box=box.SIMPLE_HEAD, show_edge=False)
    lines.add_column(Text("Spot", "マス").into(language), justify="right")
    for line in LINES:
        colour = COLOURS[line]
        lines.add_column(Text(f"{colour.en.capitalize()} line", f"{colour.ja}の列").into(language))
    numbers = [*state.dice, *(at.number for at in state.spots), *(at.number for at in state.ends)]
    for number in range(min(numbers), max(numbers) + 1):
        lines.add_row(str(number), *(_spot(state, line, number, language) for line in LINES))

    rows, comma = [Styled()], Text(", ", "・").into(language)
    for seat, hand in enumerate(view.hands):
        to_move = view.HasField("turn") and view.turn == seat
        name = "".join(c if c.isprintable() else " " for c in scene.names[seat])
        actions = comma.join(ACTIONS[action].into(language) for action in hand.actions_left)
        rows += [
            Styled.assemble("> " if to_move else "  ", (name, "bold"), "  ", (actions, "cyan")),
            Styled("    ") + _tiles(hand.tiles, language),
        ]
    pile = Styled(Text("Pile: {}", "山: {}枚").into(language).format(view.pile_count))
    if view.discards:
        pile += Text("   Discards: ", "   捨て札: ").into(language)
        pile += _tiles(view.discards, language)
    return Group(lines, *rows, pile)


def _spot(state: State, line: Line, number: int, language: str) -> Styled:
    if number == state.dice[LINES.index(line)]:
        return Styled(Text("(die)", "(サイコロ)").into(language), "bold yellow")
    if spot := state.spot(line, number):
        height = Text(" {} high", " {}段").into(language).format(spot.height)
        tiles = _tiles(messages_of(spot.tiles), language)
        return tiles + Styled(height, "cyan") if spot.height > 1 else tiles
    for end in state.ends:
        if (end.line, end.number) == (line, number):
            wanted = Text("open: {} or {} tiles", "空き: {}枚か{}枚").into(language)
            return Styled(wanted.format(end.inner_size, end.inner_size + 1), "green")
    return Styled()


def _tiles(tiles: Iterable[pb.Tile], language: str) -> Styled:
    def drawn(tile: pb.Tile) -> Styled:
        parts = [Styled(words, _STYLES[line]) for line, words in halves(tile, language).items()]
        return Styled.assemble("[", Styled(" ").join(parts), "]")

    return Styled(" ").join(map(drawn, tiles))

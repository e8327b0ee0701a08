"""The table in a terminal. Letters carry all that colours do, so it also reads without them."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text as Styled

from kifu.rules import Scene, Text
from kifu_kakomist.rules.book import CUBES
from kifu_kakomist.rules.grid import EAST
from kifu_kakomist.v1 import kakomist_pb2 as pb

_STYLES = {
    "R": "grey100 on red3",
    "B": "grey100 on dodger_blue2",
    "Y": "grey3 on gold1",
    "G": "grey3 on green3",
    "W": "grey3 on grey93",
}
_CUBES = (("#", "bold medium_purple1"), ("*", "bold dark_orange"))
_GUTTER = 6
"""The columns that a row's number takes. Each square takes two more."""

_KEY = Text(
    "x runs across and y down. A tile goes on east after - and south after |.",
    "横がx、縦がyです。タイルは - なら東へ、| なら南へ続きます。",
)


@dataclass(frozen=True)
class TerminalBoard:
    scene: Scene[pb.Options, pb.View]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self._map(max(1, (options.max_width - _GUTTER) // 2))
        view, language = self.scene.view, self.scene.language
        if view.placed:
            yield Styled(_KEY.into(language) + "\n", "dim")
        for seat, hand in enumerate(view.hands):
            mark, style = _CUBES[seat]
            held = sum(enclosure.owner == seat for enclosure in view.enclosures)
            score = Text("{}  {} of {} enclosures", "{}  囲み {}/{}").into(language)
            name = "".join(c if c.isprintable() else " " for c in self.scene.names[seat])
            to_move = view.HasField("turn") and view.turn == seat
            yield Styled.assemble(
                "> " if to_move else "  ",
                (name, "bold"),
                "  ",
                (score.format(mark, held, CUBES), style),
            )
            yield Styled("    ") + Styled("  ").join(map(_tile, hand.tiles))
        pile = Text("Pile: {}   Out of the game: {}", "山: {}枚   除外: {}枚").into(language)
        yield Styled(pile.format(view.pile_count, len(view.discards)))

    def _map(self, columns: int) -> Iterator[Styled]:
        """A board that is wider than the terminal comes in bands, from west to east."""
        squares = _squares(self.scene.view)
        xs = [x for x, _ in squares] or [0]
        for left in range(min(xs) - 1, max(xs) + 2, columns):
            band = range(left, min(left + columns, max(xs) + 2))
            rows = [y for x, y in squares if x in band] if squares else [0]
            if not rows:
                continue
            yield from _ruler(band)
            for y in range(min(rows) - 1, max(rows) + 2):
                cells = (squares.get((x, y), (". ", "dim")) for x in band)
                yield Styled.assemble((f"{y:>{_GUTTER - 1}} ", "dim"), *cells)
            yield Styled()


def _squares(view: pb.View) -> dict[tuple[int, int], tuple[str, str]]:
    """A `-` or `|` after a letter says that the tile goes on to the east or to the south."""
    squares: dict[tuple[int, int], tuple[str, str]] = {}
    for enclosure in view.enclosures:
        mark, style = _CUBES[enclosure.owner]
        squares |= {(cell.x, cell.y): (f"{mark} ", style) for cell in enclosure.cells}
    for number, placed in enumerate(view.placed, 1):
        east, south, joint = (1, 0, "-") if placed.direction == EAST else (0, 1, "|")
        newest = " bold underline" if number == len(view.placed) else ""
        for n, colour in enumerate(placed.tile):
            letters = colour + (joint if n + 1 < len(placed.tile) else " ")
            squares[placed.x + east * n, placed.y + south * n] = (letters, _STYLES[colour] + newest)
    return squares


def _ruler(band: range) -> Iterator[Styled]:
    """Each column's x, written downwards."""
    height = max(len(str(x)) for x in band)
    for digits in zip(*(str(x).rjust(height) for x in band), strict=True):
        yield Styled(" " * _GUTTER + " ".join(digits), "dim")


def _tile(tile: str) -> Styled:
    return Styled.assemble(*((colour, _STYLES[colour]) for colour in tile))

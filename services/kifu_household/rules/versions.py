"""All that differs between the versions of the rules. The rest of the code serves both."""

from typing import Final, NamedTuple

from kifu_household.rules.suits import Suits
from kifu_household.v1.view_pb2 import View

NEW_ABILITY_POINTS: Final = 24
MOST_ABILITY: Final = 8


class Version(NamedTuple):
    number: int
    least_abilities: tuple[int, int, int, int]
    """The least that a character's abilities may be, from the lowest to the highest."""
    new_abilities: str
    """What that leaves a new character, in words for a refusal."""
    chore_modifiers: bool
    """Whether the master may set a modifier for chores (R22)."""
    closing_narration: bool
    """Whether the episodes wait for a seated master too (R23)."""
    refuses_wasted_powers: bool
    """Whether a talent or gift that could gain nothing is refused (R15)."""

    def allows(self, abilities: Suits) -> bool:
        """Whether some character, new or experienced, could have these."""
        ranked = zip(self.least_abilities, sorted(abilities), strict=True)
        return sum(abilities) >= NEW_ABILITY_POINTS and all(
            least <= ability <= MOST_ABILITY for least, ability in ranked
        )

    def allows_new(self, abilities: Suits) -> bool:
        return sum(abilities) == NEW_ABILITY_POINTS and self.allows(abilities)


FIRST: Final = Version(
    number=1,
    least_abilities=(5, 6, 6, 7),
    new_abilities="5, 6, 6 and 7, in any order",
    chore_modifiers=False,
    closing_narration=False,
    refuses_wasted_powers=False,
)
SECOND: Final = Version(
    number=2,
    least_abilities=(4, 4, 4, 4),
    new_abilities="4 to 8 each, and 24 in all",
    chore_modifiers=True,
    closing_narration=True,
    refuses_wasted_powers=True,
)
VERSIONS: Final = (FIRST, SECOND)
LATEST: Final = VERSIONS[-1]

FIRST_STARTER_NEEDS: Final = {
    "great_aunt": Suits(3, 1, 4, 0),
    "festival_stall": Suits(1, 5, 0, 2),
    "rain_god": Suits(4, 1, 3, 0),
    "tanuki_rent": Suits(0, 3, 0, 5),
    "fox_wedding": Suits(4, 3, 0, 1),
    "year_end": Suits(3, 3, 1, 1),
}
"""What the starter pack's scenarios ask in version 1. The rest of the pack is the same."""


def version_of(view: View) -> Version:
    return VERSIONS[(view.rules_version or 1) - 1]

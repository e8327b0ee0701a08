"""The contract between a game's rules and the platform."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from typing import Any, ClassVar, Final, Generic, TypeAlias, TypeVar

from google.protobuf.message import Message

from kifu.rules._chance import Chance
from kifu.rules._outcome import Outcome

StateT = TypeVar("StateT")
OptionsT = TypeVar("OptionsT", bound=Message)
ViewT = TypeVar("ViewT", bound=Message)

Events: TypeAlias = Generator[Message, StateT, None]
"""Events, one at a time. Each `yield` gives back the state after its event: `state = yield ...`."""

Audience: TypeAlias = Collection[int] | None
"""The seats that may see something, or `EVERYONE`, which includes spectators."""

EVERYONE: Final[Audience] = None

# Far more than fits in an entry, so only a chain that never ends gets here.
_MOST_EVENTS_AT_ONCE = 100_000


class IllegalMove(Exception):
    """A move that the rules refuse. `rule` is a stable word; `message` says what to do."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(rule, message)
        self.rule = rule
        self.message = message

    def __str__(self) -> str:
        return f"{self.rule}: {self.message}"


class BadOptions(Exception):
    """Options, or a number of seats, that the game can't be played with."""


class Rules(ABC, Generic[StateT, OptionsT, ViewT]):
    """One version of a game's rules, as pure functions: no I/O, no clock, no `random`.

    Moves and events are the bare members of the game's `Move` and `Event` messages. A state is
    never changed in place, and neither is any message that the rules are given or have yielded.
    """

    version: ClassVar[int] = 1
    """A match keeps this for life. Anything that changes what a command gives needs a new one."""

    one_view_for_all: ClassVar[bool] = False
    """True if `view` ignores the seat, which lets the platform build and encode it once."""

    stand_ins: ClassVar[bool] = False
    """True if play should go on without a person. A bot then takes over a seat that resigns, runs
    out of time twice in a row, or keeps the others waiting, and `resign` is not called.
    """

    agreed_draws: ClassVar[bool] = False
    """True if the players may end a match as a draw by agreeing on it."""

    unrated_options: ClassVar[Collection[str]] = ()
    """The fields of the options, such as a deck, with which a player could rig a match. A match for
    which a player has changed one is not rated.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A variant with other moves or views must not inherit its parent's encoded ones.
        for name in ("legal_moves", "view"):
            encoded = f"encoded_{name}"
            nearest = next(one for one in cls.__mro__ if {name, encoded} & vars(one).keys())
            if encoded not in vars(nearest):
                setattr(cls, encoded, getattr(Rules, encoded))

    @abstractmethod
    def initial(self, options: OptionsT, seats: int) -> StateT:
        """The state before the first event."""

    @abstractmethod
    def start(self, options: OptionsT, seats: int, chance: Chance) -> Events[StateT]:
        """The set-up, up to the first choice."""

    @abstractmethod
    def decide(self, state: StateT, seat: int, move: Message, chance: Chance) -> Events[StateT]:
        """What a move causes, up to the next choice. Raises `IllegalMove`.

        The platform has already checked that it is this seat's turn.
        """

    @abstractmethod
    def evolve(self, state: StateT, event: Message) -> StateT:
        """The state after an event. Never rolls, never judges, never fails."""

    @abstractmethod
    def view(self, state: StateT, seat: int | None) -> ViewT:
        """The table, built from what that seat may know. None is a spectator."""

    @abstractmethod
    def to_act(self, state: StateT) -> Sequence[int]:
        """The seats that the game is waiting for. At least one, until there is an outcome."""

    @abstractmethod
    def legal_moves(self, state: StateT, seat: int) -> Iterable[Message]:
        """Each move of a seat in `to_act` once, and at least one. Free text has its default."""

    @abstractmethod
    def outcome(self, state: StateT) -> Outcome | None:
        """How the game ended, or None while it runs."""

    def encoded_legal_moves(self, state: StateT, seat: int) -> Iterable[bytes] | None:
        """`legal_moves`, each as an encoded `Move`, for a game that can do without the messages.

        It is only for speed, where a turn has many moves. `kifu check` compares the two.
        """
        return None

    def encoded_view(self, state: StateT, seat: int | None) -> bytes | None:
        """`view`, encoded. It too is only for speed, and `kifu check` compares the two."""
        return None

    def default_seats(self, options: OptionsT) -> int | None:
        """The size of a table whose creator named none. None means the game's smallest."""
        return None

    def complete_options(self, options: OptionsT, seats: int) -> OptionsT:
        """The options with every default filled in, as the log keeps them. Raises `BadOptions`."""
        return options

    def event_audience(self, state: StateT, event: Message) -> Audience:
        """Who may see an event. `state` is the one before it."""
        return EVERYONE

    def move_audience(self, state: StateT, seat: int, move: Message) -> Audience:
        """Who may see a move, besides the mover. `state` is the one before it."""
        return EVERYONE

    def may_interject(self, state: StateT, seat: int, move: Message) -> bool:
        """Whether `decide` should judge this move although the seat is not in `to_act`."""
        return False

    def resign(self, state: StateT, seat: int, chance: Chance) -> Events[StateT] | None:
        """What a resignation causes. None ends the match, and every other seat wins.

        If play goes on, the seat must never be in `to_act` again.
        """
        return None

    def time_out(self, state: StateT, seat: int, chance: Chance) -> Events[StateT] | None:
        """What it causes when a seat in `to_act` runs out of time. None is as for `resign`."""
        return None


def fold(
    rules: Rules[StateT, Any, Any],
    state: StateT,
    events: Events[StateT],
    each: Callable[[StateT, Message], object] | None = None,
) -> StateT:
    """Run `start` or `decide` to its end, and give the state after all its events.

    `each` is told of every event, with the state before it.
    """
    evolve = rules.evolve
    try:
        event = next(events)
        for _ in range(_MOST_EVENTS_AT_ONCE):
            try:
                if each is not None:
                    each(state, event)
                state = evolve(state, event)
            except StopIteration as error:
                raise RuntimeError("the rules ran off the end of an iterator") from error
            event = events.send(state)
    except StopIteration:
        return state
    raise RuntimeError(f"one command caused more than {_MOST_EVENTS_AT_ONCE:,} events")

"""The four suits, numbers kept by suit, and the cards that bear them."""

from typing import Final, NamedTuple, TypeAlias

from kifu_household.v1 import pack_pb2, table_pb2

Suit: TypeAlias = pack_pb2.Suit.ValueType

NO_SUIT: Final = pack_pb2.SUIT_UNSPECIFIED
CLUBS: Final = pack_pb2.SUIT_CLUBS
SPADES: Final = pack_pb2.SUIT_SPADES
HEARTS: Final = pack_pb2.SUIT_HEARTS
DIAMONDS: Final = pack_pb2.SUIT_DIAMONDS
SUITS: Final = (CLUBS, SPADES, HEARTS, DIAMONDS)


class Suits(NamedTuple):
    """A number for each suit."""

    clubs: int = 0
    spades: int = 0
    hearts: int = 0
    diamonds: int = 0

    @staticmethod
    def read(message: pack_pb2.BySuit) -> "Suits":
        return Suits(message.clubs, message.spades, message.hearts, message.diamonds)

    def message(self) -> pack_pb2.BySuit:
        return pack_pb2.BySuit(clubs=self[0], spades=self[1], hearts=self[2], diamonds=self[3])

    def of(self, suit: Suit) -> int:
        return self[suit - 1]

    def at(self, suit: Suit, value: int) -> "Suits":
        return Suits._make((*self[: suit - 1], value, *self[suit:]))

    def plus(self, suit: Suit, amount: int) -> "Suits":
        return self.at(suit, self[suit - 1] + amount)

    def beyond(self, other: "Suits") -> "Suits":
        """By how much each number exceeds the other's, or 0."""
        return Suits(*[a - b if a > b else 0 for a, b in zip(self, other, strict=True)])


NOTHING: Final = Suits()
SUIT_NAMES: Final = dict(zip(SUITS, Suits._fields, strict=True))

ACE: Final = 1
JACK: Final = 11
JOKER: Final = "joker"
RANKS: Final = ("A", *map(str, range(2, 11)), "J", "Q", "K")


class Card(NamedTuple):
    suit: Suit
    rank: int
    jokers: int = 0

    def message(self) -> table_pb2.Card:
        return table_pb2.Card(suit=self.suit, rank=self.rank, jokers=self.jokers)


# Draws pick from a deck in this order, so it can never change.
CARDS: Final = {
    face + letter: Card(suit, rank)
    for suit, letter in zip(SUITS, "CSHD", strict=True)
    for rank, face in enumerate(RANKS, ACE)
}
CARD_NAMES: Final = {card: name for name, card in CARDS.items()}

"""Liar's dice, with a sealed opening bid."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from google.protobuf.message import Message
from kifu.rules import EVERYONE, Audience, BadOptions, Chance, Events, IllegalMove, Outcome, Rules

from .v1 import game_pb2 as pb

T = TypeVar("T")

FACES = range(1, 7)


@dataclass(frozen=True)
class State:
    """The tuples have an item for each seat."""

    wild_ones: bool
    dice_counts: tuple[int, ...]
    round: int = 0
    hands: tuple[tuple[int, ...], ...] = ()
    openings: tuple[pb.Bid | None, ...] = ()
    standing_bid: pb.BidMade | None = None

    @property
    def players(self) -> list[int]:
        return [seat for seat, count in enumerate(self.dice_counts) if count]


class LiarsDice(Rules[State, pb.Options, pb.View]):
    def complete_options(self, options: pb.Options, seats: int) -> pb.Options:
        if not 0 <= options.dice <= 6:
            raise BadOptions("Each player needs from 1 to 6 dice.")
        return pb.Options(dice=options.dice or 5, wild_ones=options.wild_ones)

    def initial(self, options: pb.Options, seats: int) -> State:
        return State(options.wild_ones, (options.dice,) * seats)

    def start(self, options: pb.Options, seats: int, chance: Chance) -> Events[State]:
        return _next_round(self.initial(options, seats), chance)

    def decide(self, state: State, seat: int, move: Message, chance: Chance) -> Events[State]:
        match move, state.standing_bid:
            case pb.SealBid(bid=bid), None:
                return _seal(state, seat, _possible(state, bid), chance)
            case pb.RaiseBid(bid=bid), pb.BidMade() as standing:
                return _raise(seat, _possible(state, bid), standing)
            case pb.Challenge(), pb.BidMade() as standing:
                return _challenge(state, seat, standing, chance)
            case _, None:
                raise IllegalMove("seal_first", "Seal an opening bid first.")
        raise IllegalMove("opening_is_over", "A bid stands. Raise it or challenge it.")

    def resign(self, state: State, seat: int, chance: Chance) -> Events[State]:
        if state.dice_counts[seat]:
            state = yield pb.PlayerLeft(seat=seat)
            yield from _next_round(state, chance)

    def time_out(self, state: State, seat: int, chance: Chance) -> Events[State]:
        return self.resign(state, seat, chance)

    def evolve(self, state: State, event: Message) -> State:
        counts = state.dice_counts
        match event:
            case pb.RoundBegan(round=number):
                hands, openings = ((),) * len(counts), (None,) * len(counts)
                return State(state.wild_ones, counts, number, hands, openings)
            case pb.DiceRolled(seat=seat, faces=faces):
                return replace(state, hands=_with(state.hands, seat, tuple(faces)))
            case pb.OpeningChosen(seat=seat, bid=bid):
                return replace(state, openings=_with(state.openings, seat, bid))
            case pb.BidMade():
                return replace(state, standing_bid=event)
            case pb.DieLost(seat=seat):
                return replace(state, dice_counts=_with(counts, seat, counts[seat] - 1))
            case pb.PlayerLeft(seat=seat):
                return replace(state, dice_counts=_with(counts, seat, 0))
        return state

    def event_audience(self, state: State, event: Message) -> Audience:
        return [event.seat] if isinstance(event, pb.DiceRolled | pb.OpeningChosen) else EVERYONE

    def move_audience(self, state: State, seat: int, move: Message) -> Audience:
        return [seat] if isinstance(move, pb.SealBid) else EVERYONE

    def view(self, state: State, seat: int | None) -> pb.View:
        standing = state.standing_bid
        return pb.View(
            round=state.round,
            dice_counts=state.dice_counts,
            my_dice=() if seat is None else state.hands[seat],
            my_opening=None if seat is None else state.openings[seat],
            sealed=[other for other, bid in enumerate(state.openings) if bid is not None],
            standing_bid=standing.bid if standing else None,
            bidder=standing.seat if standing else None,
        )

    def to_act(self, state: State) -> list[int]:
        if state.standing_bid is None:
            return [seat for seat in state.players if state.openings[seat] is None]
        after_the_bidder = [seat for seat in state.players if seat > state.standing_bid.seat]
        return (after_the_bidder or state.players)[:1]

    def legal_moves(self, state: State, seat: int) -> Iterator[Message]:
        counts = range(1, sum(state.dice_counts) + 1)
        bids = (pb.Bid(count=count, face=face) for count in counts for face in FACES)
        if state.standing_bid is None:
            yield from (pb.SealBid(bid=bid) for bid in bids)
        else:
            yield pb.Challenge()
            to_beat = _rank(state.standing_bid.bid)
            yield from (pb.RaiseBid(bid=bid) for bid in bids if _rank(bid) > to_beat)

    def outcome(self, state: State) -> Outcome | None:
        players = state.players
        return Outcome.win("last_with_dice", *players) if len(players) == 1 else None


def matching(faces: Iterable[int], face: int, wild_ones: bool) -> int:
    return sum(shown == face or (wild_ones and shown == 1) for shown in faces)


def _next_round(state: State, chance: Chance) -> Events[State]:
    if len(state.players) > 1:
        yield pb.RoundBegan(round=state.round + 1)
        for seat in state.players:
            faces = [chance.roll(6) for _ in range(state.dice_counts[seat])]
            yield pb.DiceRolled(seat=seat, faces=sorted(faces))


def _seal(state: State, seat: int, bid: pb.Bid, chance: Chance) -> Events[State]:
    # An event has one audience, so the secret and the news that there is one are two events.
    yield pb.OpeningChosen(seat=seat, bid=bid)
    state = yield pb.OpeningSealed(seat=seat)
    openings = {owner: bid for owner, bid in enumerate(state.openings) if bid is not None}
    if len(openings) == len(state.players):
        for owner, opening in openings.items():
            yield pb.OpeningRevealed(seat=owner, bid=opening)
        highest = max(openings.values(), key=_rank)
        tied = [owner for owner, opening in openings.items() if opening == highest]
        yield pb.BidMade(seat=chance.pick(tied) if len(tied) > 1 else tied[0], bid=highest)


def _raise(seat: int, bid: pb.Bid, standing: pb.BidMade) -> Events[State]:
    if _rank(bid) <= _rank(standing.bid):
        raise IllegalMove("bid_too_low", "Bid more dice, or as many of a higher face.")
    yield pb.BidMade(seat=seat, bid=bid)


def _challenge(state: State, seat: int, standing: pb.BidMade, chance: Chance) -> Events[State]:
    found = sum(matching(hand, standing.bid.face, state.wild_ones) for hand in state.hands)
    yield pb.BidChallenged(seat=seat, bid=standing.bid, found=found)
    for player in state.players:
        yield pb.DiceShown(seat=player, faces=state.hands[player])
    state = yield pb.DieLost(seat=seat if found >= standing.bid.count else standing.seat)
    yield from _next_round(state, chance)


def _possible(state: State, bid: pb.Bid) -> pb.Bid:
    dice = sum(state.dice_counts)
    if not 1 <= bid.count <= dice or bid.face not in FACES:
        raise IllegalMove("no_such_bid", f"Bid 1 to {dice} dice, of a face from 1 to 6.")
    return bid


def _rank(bid: pb.Bid) -> tuple[int, int]:
    return bid.count, bid.face


def _with(items: tuple[T, ...], seat: int, item: T) -> tuple[T, ...]:
    return (*items[:seat], item, *items[seat + 1 :])

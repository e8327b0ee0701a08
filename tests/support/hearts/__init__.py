"""Hearts, as a plug-in with no presenter and no board: a card game with secrets of every kind."""

from dataclasses import dataclass, replace
from itertools import combinations

from kifu.rules import EVERYONE, BadOptions, Game, IllegalMove, Outcome, Rules, Text
from tests.support.hearts import hearts_pb2 as pb

RANKS = [*map(str, range(2, 11)), *"JQKA"]
CARDS = [rank + suit for suit in "♣♦♠♥" for rank in RANKS]
PASSED = 3


@dataclass(frozen=True)
class State:
    ranks: int
    deals_left: int
    partners: bool
    hands: tuple
    passes: tuple
    scores: tuple
    leader: int | None = None
    """None while cards are being passed."""
    trick: tuple = ()
    stock: tuple = ()


def in_order(cards):
    return tuple(sorted(cards, key=CARDS.index))


def changed(items, seat, item):
    return (*items[:seat], item, *items[seat + 1 :])


def without(state, seat, cards):
    return changed(state.hands, seat, tuple(c for c in state.hands[seat] if c not in cards))


def deck(state):
    return [card for card in CARDS if card[:-1] in RANKS[-state.ranks :]]


def points(card):
    return 13 if card == "Q♠" else int(card[-1] == "♥")


class Hearts(Rules):
    """A quarter of the deck goes to each seat. The lowest card leads, and the fewest points win."""

    def complete_options(self, options, seats):
        ranks, deals = options.ranks or 13, options.deals or 1
        if not (4 <= ranks <= 13 and 1 <= deals <= 10) or (options.partners and seats != 4):
            raise BadOptions("Play 1 to 10 deals with 4 to 13 ranks. Partners need four seats.")
        return pb.Options(ranks=ranks, deals=deals, partners=options.partners)

    def default_seats(self, options):
        return 4

    def initial(self, options, seats):
        empty = ((),) * seats
        return State(options.ranks, options.deals, options.partners, empty, empty, (0,) * seats)

    def start(self, options, seats, chance):
        return self.deal(self.initial(options, seats), chance)

    def deal(self, state, chance):
        cards = chance.shuffle(deck(state))
        for seat in range(len(state.hands)):
            yield pb.Dealt(seat=seat, cards=in_order(cards[seat::4]))

    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.Pass) and state.leader is None:
            return self.pass_cards(state, seat, move.cards)
        if isinstance(move, pb.Play) and state.leader is not None:
            return self.play(state, seat, move.card, chance)
        raise IllegalMove("not_now", "First pass three cards, and then play one to each trick.")

    def pass_cards(self, state, seat, cards):
        if not len(cards) == len(set(cards) & set(state.hands[seat])) == PASSED:
            raise IllegalMove("not_in_hand", "Pass three cards that you hold.")
        state = yield pb.CardsPassed(seat=seat, cards=in_order(cards))
        if all(state.passes):
            yield from self.exchange(state)

    def exchange(self, state):
        seats = range(len(state.hands))
        for giver, cards in enumerate(state.passes):
            state = yield pb.Received(seat=(giver + 1) % len(seats), cards=cards, from_seat=giver)
        yield pb.LeadTaken(seat=min(seats, key=lambda seat: CARDS.index(state.hands[seat][0])))

    def play(self, state, seat, card, chance):
        if card not in state.hands[seat]:
            raise IllegalMove("not_in_hand", "Play a card that you hold.")
        if card not in self.playable(state, seat):
            raise IllegalMove("follow_suit", "Play a card of the suit that was led.")
        state = yield self.played(state, seat, card)
        if len(state.trick) == len(state.hands):
            led = [play for play in state.trick if play[1][-1] == state.trick[0][1][-1]]
            winner, _ = max(led, key=lambda play: CARDS.index(play[1]))
            state = yield pb.TrickWon(seat=winner, points=sum(points(c) for _, c in state.trick))
            yield from self.after_trick(state, chance)

    def played(self, state, seat, card):
        return pb.CardPlayed(seat=seat, card=card)

    def after_trick(self, state, chance):
        if state.deals_left and not any(state.hands):
            yield from self.deal(state, chance)

    def playable(self, state, seat):
        hand = state.hands[seat]
        return [card for card in hand if state.trick and card[-1] == state.trick[0][1][-1]] or hand

    def evolve(self, state, event):
        match event:
            case pb.Dealt(seat=seat, cards=cards):
                hands, left = changed(state.hands, seat, tuple(cards)), state.deals_left
                return replace(state, hands=hands, leader=None, deals_left=left - (seat == 0))
            case pb.CardsPassed(seat=seat, cards=cards):
                passes = changed(state.passes, seat, tuple(cards))
                return replace(state, hands=without(state, seat, cards), passes=passes)
            case pb.Received(seat=seat, cards=cards, from_seat=giver):
                hands = changed(state.hands, seat, in_order([*state.hands[seat], *cards]))
                return replace(state, hands=hands, passes=changed(state.passes, giver, ()))
            case pb.LeadTaken(seat=seat):
                return replace(state, leader=seat)
            case pb.CardPlayed(seat=seat, card=card):
                trick = (*state.trick, (seat, card))
                return replace(state, hands=without(state, seat, [card]), trick=trick)
            case pb.TrickWon(seat=seat, points=won):
                scores = changed(state.scores, seat, state.scores[seat] + won)
                return replace(state, scores=scores, leader=seat, trick=())
        return state

    def event_audience(self, state, event):
        return [event.seat] if isinstance(event, pb.Dealt | pb.CardsPassed | pb.Received) else None

    def move_audience(self, state, seat, move):
        return [seat] if isinstance(move, pb.Pass) else EVERYONE

    def view(self, state, seat):
        return pb.View(
            trick=[pb.CardPlayed(seat=player, card=card) for player, card in state.trick],
            hand=() if seat is None else state.hands[seat],
            passing=() if seat is None else state.passes[seat],
            scores=state.scores,
            hand_sizes=map(len, state.hands),
            leader=state.leader,
        )

    def to_act(self, state):
        if state.leader is None:
            return [seat for seat, cards in enumerate(state.passes) if not cards]
        return [(state.leader + len(state.trick)) % len(state.hands)]

    def legal_moves(self, state, seat):
        if state.leader is None:
            return [pb.Pass(cards=cards) for cards in combinations(state.hands[seat], PASSED)]
        return [pb.Play(card=card) for card in self.playable(state, seat)]

    def outcome(self, state):
        if state.deals_left or any(state.hands):
            return None
        teams = (0, 1, 0, 1) if state.partners else ()
        scores = [sum(state.scores[team::2]) for team in teams] or state.scores
        places = [1 + sum(other < score for other in scores) for score in scores]
        return Outcome.ranked("fewest_points", places, scores=scores, teams=teams)


GAME = Game(
    id="hearts",
    title=Text("Hearts"),
    summary=Text("Pass three cards, and take no hearts."),
    min_seats=2,
    max_seats=4,
    options=pb.Options,
    move=pb.Move,
    event=pb.Event,
    view=pb.View,
    rules=[Hearts()],
    reasons={
        "not_now": Text("Cards are passed first, and played afterwards."),
        "not_in_hand": Text("You don't hold that."),
        "follow_suit": Text("Follow suit if you can."),
        "fewest_points": Text("The fewest points win."),
    },
)

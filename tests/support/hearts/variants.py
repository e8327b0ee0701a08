"""Hearts with a leak, one at a time, and Hearts that reveals secrets on purpose."""

from dataclasses import replace

from kifu.rules import EVERYONE, IllegalMove, Presenter
from tests.support.hearts import GAME, Hearts, deck, in_order, pb


def variant(rules=Hearts, **changes):
    return replace(GAME, rules=[rules()], **changes)


def showing(kind, audience, rules=Hearts):
    """Rules that give one kind of event to `audience(its seat, the next seat)`."""

    class Showing(rules):
        def event_audience(self, state, event):
            if not isinstance(event, kind):
                return super().event_audience(state, event)
            seat = getattr(event, "seat", 0)
            return audience(seat, (seat + 1) % len(state.hands))

    return Showing


def in_public(kind, rules=Hearts):
    return showing(kind, lambda *_: EVERYONE, rules)


# Sound variants.


class ShufflesOnce(Hearts):
    """Keeps the deck's order in the state, and deals after each trick from what is left."""

    def deal(self, state, chance):
        state = yield pb.Shuffled(cards=chance.shuffle(deck(state)))
        for seat in range(len(state.hands)):
            state = yield pb.Dealt(seat=seat, cards=in_order(state.stock[:3]))

    def after_trick(self, state, chance):
        for seat in range(len(state.hands) if len(state.stock) >= len(state.hands) else 0):
            state = yield pb.Received(seat=seat, cards=state.stock[:1], from_seat=seat)
        yield from super().after_trick(state, chance)

    def evolve(self, state, event):
        if isinstance(event, pb.Shuffled):
            return replace(state, stock=tuple(event.cards))
        if isinstance(event, pb.Dealt | pb.Received):
            state = replace(state, stock=tuple(c for c in state.stock if c not in event.cards))
        return super().evolve(state, event)

    def event_audience(self, state, event):
        return [] if isinstance(event, pb.Shuffled) else super().event_audience(state, event)


class PassesInTurn(Hearts):
    def to_act(self, state):
        return super().to_act(state)[:1]


class HidesEveryMove(Hearts):
    """The last card of a trick is then told by an event alone, and kept in no view."""

    def move_audience(self, state, seat, move):
        return [seat]


class KeepsScoresPrivate(HidesEveryMove):
    """That last card then shows only in the score of the seat that took it."""

    def view(self, state, seat):
        view = super().view(state, seat)
        view.scores[:] = [] if seat is None else [state.scores[seat]]
        return view


class FlashesTheBottomCard(ShufflesOnce):
    """As in a game of memory: a card that no view holds is shown to all, and hidden again."""

    def after_trick(self, state, chance):
        yield pb.HandSeen(cards=state.stock[-1:])
        yield from super().after_trick(state, chance)


class TellsTheGiverToo(Hearts):
    def event_audience(self, state, event):
        if isinstance(event, pb.Received):
            return [event.seat, event.from_seat]
        return super().event_audience(state, event)


class LetsYouPeek(Hearts):
    """Before playing, a player may look at the hand of the seat before."""

    def legal_moves(self, state, seat):
        return super().legal_moves(state, seat) + [pb.Peek()] * (state.leader is not None)

    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.Peek) and state.leader is not None:
            other = (seat - 1) % len(state.hands)
            yield pb.HandSeen(seat=other, cards=state.hands[other])
        else:
            yield from super().decide(state, seat, move, chance)

    def event_audience(self, state, event):
        if isinstance(event, pb.HandSeen):
            return [(event.seat + 1) % len(state.hands)]
        return super().event_audience(state, event)


class LetsYouShowYourHand(Hearts):
    def legal_moves(self, state, seat):
        return super().legal_moves(state, seat) + [pb.Show()] * (state.leader is not None)

    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.Show) and state.leader is not None:
            yield pb.HandSeen(seat=seat, cards=state.hands[seat])
        else:
            yield from super().decide(state, seat, move, chance)


class PlaysTheLastTrickByItself(ShufflesOnce):
    """Each last card is shown and gone, though the rest of the deck is still a secret."""

    def after_trick(self, state, chance):
        if len(state.hands[0]) == 1:
            for seat, (card,) in enumerate(state.hands):
                yield pb.CardPlayed(seat=seat, card=card)
            yield pb.TrickWon(seat=0)
            if state.deals_left:
                for seat in range(len(state.hands)):
                    yield pb.Dealt(seat=seat, cards=in_order(state.stock[seat::4][:3]))


class WinnerShowsTheirHand(Hearts):
    """Sound only if the game says so, since a leak would look just the same."""

    def after_trick(self, state, chance):
        yield pb.HandSeen(seat=state.leader, cards=state.hands[state.leader])
        yield from super().after_trick(state, chance)


# Leaks.

ReceivesInPublic = in_public(pb.Received)
ReceivesInTheNextSeatsSight = showing(pb.Received, lambda seat, after: [seat, after])
PassesInPublic = in_public(pb.CardsPassed)
PassesInTurnInPublic = in_public(pb.CardsPassed, PassesInTurn)
DealsInPublic = in_public(pb.Dealt)
DealsToTheWrongSeatsEyes = showing(pb.Dealt, lambda seat, after: [after])
DealsInTheNextSeatsSight = showing(pb.Dealt, lambda seat, after: [seat, after])
DealsInTheDealersSight = showing(pb.Dealt, lambda seat, after: {0, seat})
ShufflesInPublic = in_public(pb.Shuffled, ShufflesOnce)
DrawsInPublic = in_public(pb.Received, ShufflesOnce)
PeeksInPublic = in_public(pb.HandSeen, LetsYouPeek)


class AnnouncesWhatWasReceived(Hearts):
    """The leak is in an event that the state has no use for."""

    def exchange(self, state):
        yield from super().exchange(state)
        yield pb.HandSeen(seat=1, cards=state.passes[0])


class CountsHeartsAloud(Hearts):
    """The leak is no card, but something that follows from them."""

    def played(self, state, seat, card):
        left = sum(held[-1] == "♥" and held != card for held in state.hands[seat])
        return pb.CardPlayed(seat=seat, card=card, hearts_left=left)


class LeavesThePassMovePublic(Hearts):
    def move_audience(self, state, seat, move):
        return EVERYONE


class ShowsThePassMoveToTheWrongSeat(Hearts):
    def move_audience(self, state, seat, move):
        return [(seat - 1) % len(state.hands)] if isinstance(move, pb.Pass) else EVERYONE


class RefusesByNamingTheHolder(Hearts):
    def play(self, state, seat, card, chance):
        for holder, hand in enumerate(state.hands):
            if holder != seat and card in hand:
                raise IllegalMove("not_in_hand", f"Seat {holder} holds that card.")
        return super().play(state, seat, card, chance)


class ListsOnlySuitsThatTheNextSeatHolds(Hearts):
    def legal_moves(self, state, seat):
        moves = super().legal_moves(state, seat)
        if state.leader is None:
            return moves
        suits = {card[-1] for card in state.hands[(seat + 1) % len(state.hands)]}
        return [move for move in moves if move.card[-1] in suits] or moves


class RemembersHandsInSentences(Presenter):
    """One presenter words everything for everyone, so it must remember nothing."""

    def __init__(self):
        self.hands = {}

    def sentence(self, event, scene):
        if isinstance(event, pb.Dealt):
            self.hands[event.seat] = list(event.cards)
        if isinstance(event, pb.CardPlayed):
            return f"{event.card} is played, out of {self.hands.get(event.seat)}."
        return ""

"""Liar's dice, broken in one way at a time."""

import itertools
from dataclasses import dataclass, field, replace

from examples.liars_dice.src.kifu_liars_dice import GAME as SOUND
from examples.liars_dice.src.kifu_liars_dice.rules import LiarsDice
from examples.liars_dice.src.kifu_liars_dice.v1 import game_pb2 as pb
from kifu.rules import EVERYONE, IllegalMove, Level, Outcome, Presenter


def broken(rules=LiarsDice, **changes):
    return replace(SOUND, rules=[rules()], **changes)


class RaisesOnAChallenge(LiarsDice):
    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.Challenge) and state.standing_bid:
            yield pb.DieLost(seat=seat)
            raise ZeroDivisionError("a secret that only the operator may read")
        yield from super().decide(state, seat, move, chance)


class YieldsAStranger(LiarsDice):
    def decide(self, state, seat, move, chance):
        yield from super().decide(state, seat, move, chance)
        if isinstance(move, pb.Challenge):
            yield pb.Bid(count=1)


class ReturnsAList(LiarsDice):
    def start(self, options, seats, chance):
        return list(super().start(options, seats, chance))


class RollsItsOwnDice(LiarsDice):
    rolls = itertools.count()

    def start(self, options, seats, chance):
        yield from super().start(options, seats, chance)
        yield pb.DiceShown(faces=[next(self.rolls)])


class RollsByHash(LiarsDice):
    def start(self, options, seats, chance):
        yield from super().start(options, seats, chance)
        yield pb.DiceShown(faces=[int(face) for face in set("123456")])


class TellsEvolveOnTheSide(LiarsDice):
    rolled = None

    def start(self, options, seats, chance):
        yield pb.RoundBegan(round=1)
        for seat in range(seats):
            self.rolled = tuple(chance.roll(6) for _ in range(options.dice))
            yield pb.DiceRolled(seat=seat)

    def evolve(self, state, event):
        if isinstance(event, pb.DiceRolled) and not event.faces:
            event = pb.DiceRolled(seat=event.seat, faces=self.rolled)
        return super().evolve(state, event)


class EvolvesInPlace(LiarsDice):
    def evolve(self, state, event):
        if isinstance(event, pb.RoundBegan):
            state = super().evolve(state, event)
            return replace(state, hands=list(state.hands))
        if isinstance(event, pb.DiceRolled):
            state.hands[event.seat] = tuple(event.faces)
            return state
        return super().evolve(state, event)


@dataclass(frozen=True)
class _Noted:
    notes: list = field(default_factory=list)


class DecidesInPlace(LiarsDice):
    def initial(self, options, seats):
        return replace(super().initial(options, seats), wild_ones=_Noted())

    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.SealBid):
            state.wild_ones.notes.append(seat)
        return super().decide(state, seat, move, chance)


class ViewsInPlace(DecidesInPlace):
    decide = LiarsDice.decide

    def view(self, state, seat):
        state.wild_ones.notes.append(seat)
        return super().view(state, seat)


class ChangesTheMove(LiarsDice):
    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.SealBid) and move.bid.face == 1:
            move.bid.face = 2
        return super().decide(state, seat, move, chance)


class ReusesAnEvent(LiarsDice):
    def start(self, options, seats, chance):
        yield pb.RoundBegan(round=1)
        event = pb.DiceRolled(faces=[1] * options.dice)
        for event.seat in range(seats):
            yield event


class ListsARefusedMove(LiarsDice):
    def legal_moves(self, state, seat):
        yield from super().legal_moves(state, seat)
        if state.standing_bid:
            yield pb.RaiseBid(bid=state.standing_bid.bid)


class EncodesOtherMoves(LiarsDice):
    def encoded_legal_moves(self, state, seat):
        return []


class ListsAMoveTwice(LiarsDice):
    def legal_moves(self, state, seat):
        yield from super().legal_moves(state, seat)
        if state.standing_bid:
            yield pb.Challenge()


class LeavesASeatStuck(LiarsDice):
    def legal_moves(self, state, seat):
        return [m for m in super().legal_moves(state, seat) if not isinstance(m, pb.Challenge)]


class TrustsTheMove(LiarsDice):
    def decide(self, state, seat, move, chance):
        if isinstance(move, pb.SealBid):
            "123456".index(str(move.bid.face))
        return super().decide(state, seat, move, chance)


class NeverEnds(LiarsDice):
    def evolve(self, state, event):
        return state if isinstance(event, pb.DieLost) else super().evolve(state, event)


class WaitsForNobody(LiarsDice):
    def to_act(self, state):
        return [] if state.round == 2 else super().to_act(state)


class CrownsAStranger(LiarsDice):
    def outcome(self, state):
        return super().outcome(state) and Outcome.win("last_with_dice", len(state.dice_counts))


class AddressesNoSeat(LiarsDice):
    def event_audience(self, state, event):
        return event.seat if isinstance(event, pb.DiceRolled) else EVERYONE


class ClaimsOneView(LiarsDice):
    one_view_for_all = True


class EncodesAnotherView(LiarsDice):
    def encoded_view(self, state, seat):
        return self.view(state, 0).SerializeToString()


class GivesAnotherView(LiarsDice):
    def view(self, state, seat):
        return pb.Options() if seat is None else super().view(state, seat)


class ShowsTheNextHand(LiarsDice):
    def view(self, state, seat):
        view = super().view(state, seat)
        if seat is not None:
            view.my_dice.extend(state.hands[seat - 1])
        return view


class ShowsSpectatorsAHand(LiarsDice):
    def view(self, state, seat):
        return super().view(state, seat or 0)


class ShowsASumLater(LiarsDice):
    def view(self, state, seat):
        view = super().view(state, seat)
        if state.standing_bid:
            view.round = sum(map(sum, state.hands))
        return view


class ShowsASealedBid(LiarsDice):
    def view(self, state, seat):
        view = super().view(state, seat)
        for opening in filter(None, state.openings):
            view.my_opening.CopyFrom(opening)
        return view


class ListsOnlyTrueRaises(LiarsDice):
    def legal_moves(self, state, seat):
        faces = [face for hand in state.hands for face in hand]
        for move in super().legal_moves(state, seat):
            if not isinstance(move, pb.RaiseBid) or faces.count(move.bid.face) >= move.bid.count:
                yield move


class RefusesWithAHint(LiarsDice):
    def decide(self, state, seat, move, chance):
        try:
            return super().decide(state, seat, move, chance)
        except IllegalMove as refusal:
            raise IllegalMove(refusal.rule, f"No, not with {state.hands}.") from None


class WaitsForTheBestHand(LiarsDice):
    def to_act(self, state):
        return [max(super().to_act(state), key=lambda seat: state.hands[seat])]


class DealsFaceUp(LiarsDice):
    def event_audience(self, state, event):
        return [event.seat] if isinstance(event, pb.OpeningChosen) else EVERYONE


class SealsAloud(LiarsDice):
    def move_audience(self, state, seat, move):
        return EVERYONE


class RepeatsTheSealedBid(LiarsDice):
    def event_audience(self, state, event):
        return [event.seat] if isinstance(event, pb.DiceRolled) else EVERYONE


class IgnoresAResignation(LiarsDice):
    def resign(self, state, seat, chance):
        yield pb.DiceShown(seat=seat)


class IgnoresATimeOut(LiarsDice):
    def time_out(self, state, seat, chance):
        yield from ()


class KeepsAddingDefaults(LiarsDice):
    def complete_options(self, options, seats):
        return pb.Options(dice=options.dice + 1)


class PrefersTooManySeats(LiarsDice):
    def default_seats(self, options):
        return 7


class CannotShowABid(LiarsDice):
    def view(self, state, seat):
        if state.standing_bid:
            raise ZeroDivisionError("a secret that only the operator may read")
        return super().view(state, seat)


class PrintsAsItGoes(LiarsDice):
    def start(self, options, seats, chance):
        print("starting")
        return super().start(options, seats, chance)


class LacksJapanese(Presenter):
    def sentence(self, event, scene):
        return {"en": "A die is lost."}[scene.language] if isinstance(event, pb.DieLost) else ""


class DrawsOnlyForPlayers(Presenter):
    def board(self, scene):
        return scene.names[scene.seat]


class AsksForNothing(Presenter):
    def ask(self, scene, legal_moves, dialog):
        return legal_moves[dialog.choose("Which?", [])]


RAISING = broken(RaisesOnAChallenge, id="raising")
UNENCODABLE = broken(YieldsAStranger, id="unencodable")
BLIND = broken(CannotShowABid, id="blind")
ARTLESS = broken(id="artless", assets="no_such_package")
BY_HASH = broken(RollsByHash, id="by_hash")
BAD_BOT = broken(id="bad_bot", bots={Level.STRONG: lambda turn: pb.Challenge()})
TALKATIVE = broken(PrintsAsItGoes, id="talkative")

"""A bot that goes by the odds, and never bluffs."""

from math import comb

from google.protobuf.message import Message
from kifu.rules import Turn

from .rules import matching
from .v1 import game_pb2 as pb


def play_the_odds(turn: Turn[pb.Options, pb.View]) -> Message:
    """Makes the move that is likeliest to be right, and of equal bids the highest."""

    def odds_of_being_right(move: Message) -> float:
        if isinstance(move, pb.SealBid | pb.RaiseBid):
            return _odds(move.bid, turn)
        return 1 - _odds(turn.view.standing_bid, turn)

    return max(reversed(turn.legal_moves), key=odds_of_being_right)


def _odds(bid: pb.Bid, turn: Turn[pb.Options, pb.View]) -> float:
    wild = turn.options.wild_ones
    unseen = sum(turn.view.dice_counts) - len(turn.view.my_dice)
    needed = bid.count - matching(turn.view.my_dice, bid.face, wild)
    each = 1 / 3 if wild and bid.face != 1 else 1 / 6
    too_few = range(min(needed, unseen + 1))
    return 1 - sum(comb(unseen, n) * each**n * (1 - each) ** (unseen - n) for n in too_few)

"""Small games for two to six seats, one for each way in which play can go on without somebody."""

from dataclasses import replace

from kifu.rules import Outcome, Rules
from tests.support.broken_games import SOUND, LiarsDice, pb


class Strict(LiarsDice):
    """Whoever gives up ends the match."""

    agreed_draws = True
    resign, time_out = Rules.resign, Rules.time_out


class Elimination(LiarsDice):
    """Whoever gives up is out, and the rest play on."""

    agreed_draws = True


class Patient(LiarsDice):
    """A late seat makes a default move, and an absent one gets a stand-in."""

    stand_ins = agreed_draws = True

    def time_out(self, state, seat, chance):
        return self.decide(state, seat, next(iter(self.legal_moves(state, seat))), chance)


class Impatient(Patient):
    time_out = Rules.time_out


class Scored(Elimination):
    def outcome(self, state):
        if (outcome := super().outcome(state)) is None:
            return None
        seats = range(len(state.hands))
        places = [1 if seat in outcome.winners else 2 + seat % 2 for seat in seats]
        places = [min(place, len(seats)) for place in places]
        return Outcome.ranked("scored", places, scores=[-p / 2 for p in places], teams=seats)


def toy(rules):
    return replace(SOUND, id=rules.__name__.lower(), rules=[rules()], bots={})


STRICT, ELIMINATION, PATIENT, IMPATIENT, SCORED = TOYS = [
    toy(rules) for rules in (Strict, Elimination, Patient, Impatient, Scored)
]
ONE_DIE = pb.Options(dice=1)

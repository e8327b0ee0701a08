"""A bot as a character: whom it picks, what it works on, and what it spends."""

from math import ceil
from typing import Final

from google.protobuf.message import Message

from kifu_household._bots.outlook import Outlook, lacks
from kifu_household.rules.actions import LATE_NIGHT_STAMINA
from kifu_household.rules.checks import BEST_TARGET
from kifu_household.rules.packs import Change
from kifu_household.rules.state import FULL_BOND, SCENARIO
from kifu_household.rules.suits import NO_SUIT, SUITS, Suit, Suits
from kifu_household.v1 import moves_pb2 as moves
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view

# All in successes. A point of fuel is a tenth of one, and stamina also buys late nights.
_WORTH_OF: Final = {
    table.QUANTITY_STAMINA: 0.2,
    table.QUANTITY_SECRET: 0.1,
    table.QUANTITY_BOND: 0.04,
}
_WORTH_OF_A_ROLL: Final = 0.7
_WORTH_STAYING_UP: Final = 0.15


def choose(outlook: Outlook) -> Message:
    match outlook.view.step:
        case view.STEP_CHARACTERS:
            return _pick(outlook)
        case view.STEP_CHORE | view.STEP_SPENDING:
            return _power(outlook) or moves.Roll(spend=_spend(outlook))
        case view.STEP_ACTION:
            return _deposit(outlook) or _power(outlook) or _declare(outlook) or moves.Rest()
        case view.STEP_REROLL:
            return _power(outlook) or moves.Done()
        case view.STEP_LAST_DEPOSITS:
            return _deposit(outlook) or moves.Done()
    return outlook.turn.legal_moves[0]


def _pick(outlook: Outlook) -> moves.PickCharacter:
    """One whom nobody has taken and, for a planner, who is good where the table is not."""
    taken = [character.sheet.ready_made for character in outlook.view.characters]
    abilities = [Suits.read(character.abilities) for character in outlook.view.characters]
    best = Suits(*map(max, zip(*abilities, strict=True)))

    def merit(pick: moves.PickCharacter) -> tuple[int, int]:
        brings = Suits.read(outlook.pack.characters[pick.ready_made].abilities).beyond(best)
        return -taken.count(pick.ready_made), sum(brings) * outlook.temper.plans

    picks = outlook.offered(moves.PickCharacter)
    most = max(map(merit, picks))
    return outlook.turn.chance.pick([pick for pick in picks if merit(pick) == most])


def _deposit(outlook: Outlook) -> moves.Deposit | None:
    """Stock that the scenario needs is kept for it, unless it would save the character."""
    scenario = lacks(outlook.view.goals[SCENARIO - 1])
    held = Suits.read(outlook.me.stock)
    closing = outlook.view.step == view.STEP_LAST_DEPOSITS

    def merit(move: moves.Deposit) -> tuple[float, int]:
        if move.goal == SCENARIO:
            return 1.5, move.count
        worth = outlook.worth(move.goal, move.suit)
        spare = held.of(move.suit) - scenario.of(move.suit)
        if worth < 2 and move.count > spare:
            return 0, 0
        completes = sum(lacks(outlook.view.goals[move.goal - 1])) == move.count
        return min(worth + 0.3 * completes, 1.4) if worth < 2 else worth, move.count

    best = max(outlook.offered(moves.Deposit), key=merit, default=None)
    return best if best and merit(best)[0] > (0 if closing else 0.1) else None


def _declare(outlook: Outlook) -> moves.Declare | None:
    me = outlook.me
    tenths = Suits.read(me.action_tenths)

    def merit(move: moves.Declare) -> float:
        odds = tenths.of(move.suit) / 10 + (outlook.edge(move.suit) if move.goal == SCENARIO else 0)
        return outlook.worth(move.goal, move.suit) * odds

    best = max(outlook.offered(moves.Declare), key=merit, default=None)
    if best is None or merit(best) <= 0:
        return None
    if outlook.is_late and not me.tapped and not _stays_up(outlook, merit(best)):
        return None
    own = [fix.number for fix in outlook.view.fixes if fix.bonus and fix.seat == me.seat]
    asked = own[-1] if own and outlook.view.master_seated else 0
    return moves.Declare(goal=best.goal, suit=best.suit, fix=asked)


def _stays_up(outlook: Outlook, merit: float) -> bool:
    left = outlook.me.stamina - LATE_NIGHT_STAMINA
    if not outlook.rounds_ahead:
        return left > 0 or not any(Suits.read(outlook.me.stock))
    return left >= outlook.temper.keeps_fuel and merit >= _WORTH_STAYING_UP


def _spend(outlook: Outlook) -> int:
    me, check, temper = outlook.me, outlook.me.check, outlook.temper
    on_stamina = check.fuel == table.QUANTITY_STAMINA
    # One who drops out makes no last deposits, so a point is kept even at the very end.
    keeps = temper.keeps_fuel if outlook.rounds_ahead else 1
    spare = (me.stamina if on_stamina else me.secret) - keeps
    if check.chore:
        share = 2 if Suits.read(me.bonds).of(check.suit) == 1 else 0
        spare -= LATE_NIGHT_STAMINA * outlook.nights_ahead * on_stamina
    elif temper.plans:
        spare -= LATE_NIGHT_STAMINA * outlook.nights_ahead * on_stamina
        share = ceil(3 * spare / (outlook.rounds_ahead + 1))
        if outlook.worth(check.goal, check.suit) < 0.9 and outlook.wanted.of(check.suit):
            share = 0
    else:
        share = 1 if outlook.nights_ahead > 1 else BEST_TARGET
    return max(0, min(share, spare, len(check.tenths_by_spend) - 1))


def _power(outlook: Outlook) -> moves.UsePower | None:
    """The talent or gift that gains most, paid for by the member whose bond can best bear it."""
    me, bonds = outlook.me, Suits.read(outlook.me.bonds)

    def gain(move: moves.UsePower) -> float:
        power = outlook.pack.powers[move.power]
        total = 0.0
        if power.cost:
            left = bonds.of(move.payer) - power.cost
            # Near the end a new mission is as good as a task, but the scenario may be worth one.
            desperate = outlook.temper.plans and outlook.nights_ahead <= 1 and outlook.strain > 0.7
            if left < outlook.temper.keeps_bond and not desperate:
                return 0
            total -= _WORTH_OF[table.QUANTITY_BOND] * (power.cost - left / 10)
        if outlook.view.step == view.STEP_REROLL:
            total += outlook.worth(me.check.goal, me.check.suit) * me.check.tenths / 10
        elif power.bonus and not me.check.chore:
            worth = outlook.worth(me.check.goal, me.check.suit)
            total += worth * min(power.bonus, BEST_TARGET - me.check.tenths) / 10
        elif power.extra_actions and not me.hectic:
            total += _WORTH_OF_A_ROLL
        suit = move.suit or me.check.suit
        return total + sum(_worth_of(outlook, c, c.suit or suit, move.payer) for c in power.changes)

    best = max(outlook.offered(moves.UsePower), key=gain, default=None)
    return best if best and gain(best) > 0.05 else None


def _worth_of(outlook: Outlook, change: Change, suit: Suit, payer: Suit) -> float:
    me, amount = outlook.me, change.amount
    if change.quantity == table.QUANTITY_STOCK:
        return amount * outlook.worth(SCENARIO, suit) if suit in SUITS else 0
    if change.quantity == table.QUANTITY_BOND:
        held, full = Suits.read(me.bonds).of(suit), FULL_BOND
        if held == 1 and amount > 0 and payer != suit != NO_SUIT:
            return 0.3
    elif change.quantity == table.QUANTITY_STAMINA:
        held, full = me.stamina, me.sheet.stamina
    else:
        held, full = me.secret, me.sheet.secret
    if amount < 0 and held + amount < outlook.temper.keeps_fuel:
        return -2
    # A gain that would be partly lost can wait.
    return 0 if amount > 0 and held + amount > full else amount * _WORTH_OF[change.quantity]

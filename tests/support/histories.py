"""Plays matches into stored entries, as a game service would, with no server and no clock."""

import random

from kifu._domain import lifecycle
from kifu._domain.draft import Proposal
from kifu._domain.proof import match_seed
from kifu._domain.summary import Actor
from kifu._game_service.service import limits_of
from kifu._game_service.signing import receipt, seal
from kifu._ids import make_match_id
from kifu._keyring import KeyRing, KeyVersion
from kifu._runtime.settings import Settings
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import ROLE_BOT, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM, STATUS_ENDED, Clock

RING = KeyRing(
    id="00000001",
    part="whole",
    versions=(KeyVersion("00000001", 0, "11" * 32, "22" * 32, "33" * 32),),
    service_credential="44" * 32,
    nats_passwords={"writer": "n" + "55" * 32, "reader": "n" + "66" * 32},
    match_id="77" * 32,
)
HOST = Actor(ROLE_HOST, "k-test")
SYSTEM = Actor(ROLE_SYSTEM)
LIMITS = limits_of(Settings.model_construct())
START_MS = 1_790_000_000_000


def player(number):
    return Actor(ROLE_PLAYER, f"p-{number:024x}")


class History:
    """One match. The same arguments give the same bytes. `stored` has its encoded StoredEntries."""

    def __init__(
        self,
        game,
        number=0,
        *,
        creator=None,
        options=None,
        seats=0,
        move_seconds=0,
        bank=(0, 0),
        ring=RING,
        limits=LIMITS,
        rules_version=None,
        lifecycle_version=None,
        time_ms=START_MS,
        attempt=0,
        **create,
    ):
        self.game = game
        self.random = random.Random(f"{game.id} {number}")
        self.ring = ring.part_for_game(game.id)
        self.keys = self.ring.current()
        self.match_id = make_match_id(ring.id_key, game.id, "history", str(number))
        self.time_ms = time_ms
        self.stored, self.decisions = [], []
        # A later `attempt` is the same match with another seed, as a cheating operator would try.
        nonce = [self.random.randbytes(16) for _ in range(attempt + 1)][-1]
        self.seed = match_seed(bytes.fromhex(self.keys.seed), self.match_id, nonce)
        preset = pb.Header(
            lifecycle_version=lifecycle_version or lifecycle.latest().version,
            rules_version=rules_version or game.latest_rules.version,
            limits=limits,
            rated=True,
            key_id=self.keys.id,
            nonce=nonce,
        )
        command = pb.Command.Create(
            seat_count=seats,
            options=options.SerializeToString() if options else b"",
            clock=Clock(move_seconds=move_seconds, bank_seconds=bank[0], increment_seconds=bank[1]),
            **create,
        )
        proposal = self.proposal(creator or player(0), pb.Command(create=command))
        self.add(lifecycle.create(game, self.match_id, proposal, preset))

    @property
    def match(self):
        return self.decisions[-1].match

    @property
    def ended(self):
        return self.match.status == STATUS_ENDED

    def proposal(self, actor, command, **more):
        self.time_ms += 1000
        command_id, salt = f"c{len(self.stored) + 1}", self.random.randbytes(16)
        return Proposal(actor, command_id, command, self.time_ms, salt, self.seed, **more)

    def add(self, decision):
        self.decisions.append(decision)
        self.stored.append(seal(decision, self.ring))
        return self

    def send(self, actor, **command):
        """Such as `send(player(1), resign=pb.Command.Resign())`. Raises `Refusal`."""
        return self.add(lifecycle.decide(self.match, self.proposal(actor, pb.Command(**command))))

    def fill(self, *players):
        """Seat these players, or players 0, 1, ... in every free seat."""
        free = [n for n, place in enumerate(self.match.seats) if not place.player_id]
        for actor in players or map(player, free):
            self.send(actor, join=pb.Command.Join(entropy=self.random.randbytes(8)))
        return self

    def actor_at(self, seat):
        place = self.match.seats[seat]
        return (
            Actor(ROLE_BOT, str(seat)) if place.bot_level else Actor(ROLE_PLAYER, place.player_id)
        )

    def legal_moves(self, seat):
        return list(self.match.rules.legal_moves(self.match.state, seat))

    def move(self, seat, move):
        return self.send(self.actor_at(seat), move=self.game.moves.encode(move))

    def play(self, moves=None):
        """Random moves: that many, or to the end."""
        while not self.ended and moves != 0:
            seat = self.random.choice(self.match.turns).seat
            self.move(seat, self.random.choice(self.legal_moves(seat)))
            moves = moves and moves - 1
        return self

    def resign(self, seat):
        return self.send(self.actor_at(seat), resign=pb.Command.Resign())

    def receipt(self, version):
        return receipt(self.decisions[version - 1].entry, self.keys)


def played(game, number=0, **terms):
    """A whole random match."""
    return History(game, number, **terms).fill().play()


async def store(log, *histories):
    """Append what the log does not yet have of each history, taking the matches in turn."""
    tails = {}
    for history in histories:
        await log.prepare(history.game.id)
        had = await log.load(history.match_id)
        tails[history] = len(had), had[-1].position if had else 0
    while waiting := [h for h in histories if tails[h][0] < len(h.stored)]:
        for history in waiting:
            count, position = tails[history]
            position = await log.append(history.match_id, history.stored[count], position)
            tails[history] = count + 1, position

"""All that a gateway learns about a game."""

from importlib.resources import files

from kifu._keyring import KeyRing
from kifu._schema import describe_schema
from kifu._time import timestamp
from kifu.rules import Game, Level, Text
from kifu.v1 import game_pb2 as pb
from kifu.v1 import table_pb2
from kifu.v1.game_service_pb2 import DescribeResponse


def describe(game: Game) -> DescribeResponse:
    assets = _assets(game)
    described = pb.Game(
        id=game.id,
        title=game.title.en,
        min_seats=game.min_seats,
        max_seats=game.max_seats,
        rules_version=game.latest_rules.version,
        titles=_text(game.title),
        summary=_text(game.summary),
        how_to_play=_text(game.how_to_play),
        credit=_text(game.credit),
        reasons={reason: _text(text) for reason, text in game.reasons.items()},
        levels=[table_pb2.Level.ValueType(n) for n in sorted({Level.RANDOM, *game.bots})],
        assets=sorted(assets),
        schema=describe_schema(game),
        stand_ins=game.latest_rules.stand_ins,
        agreed_draws=game.latest_rules.agreed_draws,
    )
    return DescribeResponse(game=described, assets=assets)


def public_keys(game: Game, ring: KeyRing) -> list[pb.PublicKey]:
    return [
        pb.PublicKey(
            key_id=keys.id,
            game=game.id,
            public_key=keys.public_key.hex(),
            use_from=timestamp(keys.use_from_ms),
        )
        for keys in ring.versions
    ]


def _text(text: Text) -> pb.Text:
    return pb.Text(en=text.en, ja=text.ja)


def _assets(game: Game) -> dict[str, bytes]:
    if game.assets is None or not (folder := files(game.assets) / "web").is_dir():
        return {}
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.is_file() and not file.name.startswith(".")
    }

"""The rules of KAKOMIST as pure functions. Private: the platform reaches them through `GAME`."""

from kifu_kakomist.rules.book import Kakomist

__all__ = ["Kakomist"]

"""The rules of Bossa as pure functions. Private: the platform reaches them through `GAME`."""

from kifu_bossa.rules.book import Bossa

__all__ = ["Bossa"]

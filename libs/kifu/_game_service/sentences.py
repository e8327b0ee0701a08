"""Encodes an entry's sentences for callers, and keeps those that come again and again."""

from kifu._domain.narration import Narrator
from kifu._domain.redaction import bare_event, event_audience, sees
from kifu._wire import Fields
from kifu.v1.entry_pb2 import EntryBody, Event
from kifu.v1.match_pb2 import Entry, Sentence

_ENTRY, _SENTENCE, _PART = map(Fields, (Entry, Sentence, Sentence.Part))
_SMALL_BYTES, _MOST_KEPT = 100, 8192


class Sentences:
    """For one game, one language and one size of table."""

    def __init__(self) -> None:
        self._kept: dict[bytes, bytes] = {}
        """By the bytes of a game's event, if its sentence depends on nothing else."""

    def encoded(self, narrator: Narrator, body: EntryBody) -> bytes:
        """An encoded Entry that has only `sentences`."""
        return b"".join(
            [
                self._kept.get(event.game) or self._tell(narrator, event)
                for event in body.events[:]
                if sees(narrator.seat, event_audience(event))
            ]
        )

    def _tell(self, narrator: Narrator, event: Event) -> bytes:
        looks = narrator.looks
        if not (line := narrator.line(bare_event(narrator.game, event))):
            return b""
        parts = [
            _SENTENCE.parts(
                _PART.seat(part) if isinstance(part, int) else _PART.text(part.encode())
            )
            for part in narrator.parts(line)
        ]
        sentence = _ENTRY.sentences(b"".join(parts))
        if narrator.looks == looks and 0 < len(data := event.game) <= _SMALL_BYTES:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            self._kept[data] = sentence
        return sentence

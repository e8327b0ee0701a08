"""An entry is narrated once for each language, unless the words depend on who is told."""

from collections import Counter
from dataclasses import replace

import pytest

from kifu._game_service.rendering import EntryRenderer, MatchRenderer
from kifu._game_service.watchers import Watchers
from kifu._games import load_game
from kifu.rules import Presenter
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import Entry
from tests.support.broken_games import SOUND
from tests.support.histories import History, player

BOSSA = load_game("bossa")


def told(game, sentence):
    """The first sentence of a first move for a spectator and each seat, and how many were made."""
    made = []

    class Counting(Presenter):
        def sentence(self, event, scene):
            made.append(event)
            return sentence(scene)

    game, pushes = replace(game, presenter=Counting()), []
    entry, match = History(game).fill().play(1).decisions[-1]
    watchers = Watchers(lambda error, _: pytest.fail(repr(error)))
    watchers.add(match.terms.match_id, 0, pushes.append, Watch(legal_moves=True, language="en"))
    watchers.push(MatchRenderer(match), EntryRenderer(game, entry))
    (push,) = pushes
    renditions = [push.public, *(push.own.get(player(n).id, push.public) for n in (0, 1))]
    firsts = [Entry.FromString(one.sentences["en"]).sentences[:1] for one in renditions]
    events = sum(bool(event.game) for event in entry.body.events)
    return [first[0].parts[0].text if first else "" for first in firsts], len(made) / events


def test_words_that_are_the_same_for_all_are_made_once():
    assert told(BOSSA, lambda scene: f"{scene.view.pile_count > 0}") == (["True"] * 3, 1)


def test_words_that_depend_on_the_seat_are_made_for_each():
    assert told(BOSSA, lambda scene: f"{scene.seat}") == (["None", "0", "1"], 3)
    assert told(BOSSA, lambda scene: f"{replace(scene, language='ja').seat}")[0][1] == "0"


def test_words_that_depend_on_a_private_view_are_made_for_each():
    spectator, *seats = told(SOUND, lambda scene: f"{len(scene.view.my_dice)}")[0]
    assert (spectator, seats) == ("0", ["5", "5"])


@pytest.mark.parametrize(("look", "times"), [("language", 1), ("options", 2), ("view", 2)])
def test_a_sentence_serves_other_matches_only_if_its_event_is_all_that_it_needs(look, times):
    made = Counter()

    class Counting(Presenter):
        def sentence(self, event, scene):
            made[event.DESCRIPTOR.name, event.SerializeToString()] += 1
            return f"{event.DESCRIPTOR.name} {type(getattr(scene, look)).__name__}"

    game, pushes = replace(BOSSA, presenter=Counting()), []
    entry, match = History(game).fill().play(1).decisions[-1]
    watchers = Watchers(lambda error, _: pytest.fail(repr(error)))
    for _ in range(2):
        watchers.add(match.terms.match_id, 0, pushes.append, Watch(language="en"))
        watchers.push(MatchRenderer(match), EntryRenderer(game, entry))
        watchers.remove(match.terms.match_id, pushes.append)
    assert pushes[0] == pushes[1] and pushes[0].public.sentences["en"]
    assert set(made.values()) == {times}

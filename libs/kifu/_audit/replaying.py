"""Plays each recorded command through the lifecycle and the rules again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from google.protobuf import text_format
from google.protobuf.message import DecodeError, Message

from kifu._audit.chain import Chain
from kifu._domain import lifecycle
from kifu._domain.draft import Proposal
from kifu._domain.entry import BrokenHistory
from kifu._domain.redaction import bare_event, event_audience
from kifu._domain.state import MatchState
from kifu._domain.summary import Actor
from kifu._errors import Refusal
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, Event

_LONGEST_QUOTE = 200


class Draw(NamedTuple):
    version: int
    event: int
    """The place in its entry, from 0, of the event that came next."""
    bound: int
    result: int


@dataclass
class Replayed:
    """What a replay has come to know."""

    draws: list[Draw] = field(default_factory=list)
    match: MatchState | None = None
    """After the last entry, if the replay got there."""


def replay(game: Game, chain: Chain, seed: bytes, replayed: Replayed) -> None:
    """Raises `BrokenHistory` at the first entry that is not what its command gives.

    Until a match has ended, the fault quotes nothing: what the rules give may be a secret.
    """
    discreet = chain.ending is None
    match: MatchState | None = None
    size = 0

    def observer(event: int, bound: int, result: int) -> None:
        replayed.draws.append(Draw(match.version + 1 if match else 1, event, bound, result))

    for stored in chain.entries:
        body, encoded, digest = stored.body, stored.encoded, stored.hash
        actor = Actor(body.actor.role, body.actor.id)
        proposal = Proposal(
            actor, body.command_id, body.command, body.time_ms, body.salt, seed, None, observer
        )
        try:
            if match is None:
                decision = lifecycle.create(game, body.match_id, proposal, body.header)
            else:
                decision = lifecycle.decide(match, proposal)
        except Refusal as refusal:
            why = f"the rules refuse its command as {refusal.reason}"
            said = "" if discreet else f": {refusal.message.rstrip('.')}"
            raise BrokenHistory(body.version, why + said) from None
        except Exception as failure:
            error = failure.__cause__ or failure
            cause = type(error).__name__ if discreet else repr(error)
            raise BrokenHistory(body.version, f"the rules fail on its command: {cause}") from None
        match = decision.match
        size += len(encoded)
        if decision.entry.encoded != encoded:
            if why_not := _difference(game, body, decision.entry.body, discreet):
                raise BrokenHistory(body.version, why_not)
            if len(encoded) > match.terms.limits.entry_bytes:
                raise BrokenHistory(body.version, "it is larger than the match's limit allows")
            # Another encoder wrote the same entry, and it is the stored bytes that count.
            match.hash, match.size = digest, size
    replayed.match = match


def _difference(game: Game, recorded: EntryBody, replayed: EntryBody, discreet: bool) -> str | None:
    if why := _event_difference(game, recorded.events, replayed.events, discreet):
        return why
    if recorded.HasField("header"):
        options = game.options.FromString
        if options(recorded.header.options) != options(replayed.header.options):
            return "its header's options are not those that its command asked for"
        replayed.header.options = recorded.header.options
    ours, theirs = dict(replayed.ListFields()), dict(recorded.ListFields())
    for each in EntryBody.DESCRIPTOR.fields:
        if each.name != "events" and ours.get(each) != theirs.get(each):
            return f"its field {each.name} is not what its command gives"
    return None


def _event_difference(
    game: Game, recorded: Sequence[Event], replayed: Sequence[Event], discreet: bool
) -> str | None:
    for index in range(max(len(recorded), len(replayed))):
        place = f"event {index + 1}"
        try:
            theirs, ours = _bare(game, recorded, index), _bare(game, replayed, index)
        except DecodeError:
            return f"its {place} is not an event of {game.id}"
        if theirs != ours:
            if discreet:
                return f"its {place} is not what the rules and the seed give"
            return (
                f"its {place} is {_quote(theirs)}, but the rules and the seed give {_quote(ours)}"
            )
        if event_audience(recorded[index]) != event_audience(replayed[index]):
            return f"its {place} was shown to other seats than the rules say"
        if not recorded[index].HasField("lifecycle") and (
            game.event.FromString(recorded[index].game)
            != game.event.FromString(replayed[index].game)
        ):
            return f"its {place} has a field that the events of {game.id} do not"
    return None


def _bare(game: Game, events: Sequence[Event], index: int) -> Message | None:
    return bare_event(game, events[index]) if index < len(events) else None


def _quote(event: Message | None) -> str:
    if event is None:
        return "none"
    fields = text_format.MessageToString(
        event,
        as_utf8=True,
        as_one_line=True,
        use_short_repeated_primitives=True,
        print_unknown_fields=True,
    )
    if len(fields) > _LONGEST_QUOTE:
        fields = fields[:_LONGEST_QUOTE] + "…"
    return f"{event.DESCRIPTOR.name}({fields})"

"""What a witness asks of a ledger: that each checkpoint extends the one that it saw before."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from kifu._ledger.checkpoints import BadCheckpoint, parse, verify
from kifu._ledger.tree import is_consistent
from kifu._ledger.witness_file import Witnessed


class LedgerFault(Exception):
    """A checkpoint that an honest operator could not show after the one that was kept."""

    def __init__(self, kind: str, sentence: str, shown: str = "") -> None:
        super().__init__(sentence)
        self.kind = kind
        """`rollback`, `fork` or `other_key`."""
        self.shown = shown
        """The note that was shown, if any."""


def witness(
    game: str,
    kept: Witnessed | None,
    note: str,
    listed_keys: Sequence[str],
    prove: Callable[[int, int], Sequence[bytes]],
) -> Witnessed:
    """What to keep of a new note. `prove` fetches the proof of consistency between two sizes.

    Raises `LedgerFault`, or `BadCheckpoint` for a note that shows nothing either way.
    """
    if (shown := parse(note)).game != game:
        raise BadCheckpoint(f"it is that of {shown.origin}")
    if kept is None:
        verify(note, listed_keys)
        return Witnessed(shown, note, _signers(note, listed_keys))
    old = kept.checkpoint
    try:
        verify(note, kept.keys)
    except BadCheckpoint:
        if not _signers(note, listed_keys):
            raise
        sentence = f"The ledger of {game} is now signed by another key, and by none that was kept."
        raise LedgerFault("other_key", sentence, note) from None
    if shown.size < old.size:
        sentence = f"The ledger of {game} was rolled back, from size {old.size} to {shown.size}."
        raise LedgerFault("rollback", sentence, note)
    proof = prove(old.size, shown.size) if 0 < old.size < shown.size else []
    if not is_consistent(old.size, old.root, shown.size, shown.root, proof):
        sentence = (
            f"The ledger of {game} has forked: at size {shown.size} it does not extend the one"
            f" that was kept, of size {old.size}."
        )
        raise LedgerFault("fork", sentence, note)
    return Witnessed(shown, note, list(dict.fromkeys(kept.keys + _signers(note, listed_keys))))


def _signers(note: str, keys: Sequence[str]) -> list[str]:
    found = []
    for key in keys:
        with suppress(BadCheckpoint):
            verify(note, [key])
            found.append(key)
    return found

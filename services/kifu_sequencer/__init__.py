"""The sequencer: the one writer of the ledgers.

Everything in this package is private, and may change in any release.
"""

from kifu_sequencer.sequencer import Sequencer

__all__ = ["Sequencer"]

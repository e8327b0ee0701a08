"""What each NATS login may do. See docs/change/log.md."""

from kifu._eventstore.nats_bells import BELL_SUBJECTS

HEARD_SUBJECTS = ("_INBOX.>", BELL_SUBJECTS)
"""What every login may subscribe to. The others are for publishing."""

READER_SUBJECTS = (
    "$JS.API.STREAM.NAMES",
    "$JS.API.STREAM.INFO.*",
    "$JS.API.STREAM.MSG.GET.*",
    "$JS.API.DIRECT.GET.*",
)
_APPENDER_SUBJECTS = (*READER_SUBJECTS, "$JS.API.STREAM.CREATE.*", BELL_SUBJECTS)
WRITER_SUBJECTS = (*_APPENDER_SUBJECTS, "kifu.>", "kifu-register.partitions.*")
SEQUENCER_SUBJECTS = (*_APPENDER_SUBJECTS, "kifu-ledger.*.*", "kifu-register.ledgers.*")
ARCHIVER_SUBJECTS = (*_APPENDER_SUBJECTS, "$JS.API.STREAM.PURGE.*", "kifu-register.archive.*")

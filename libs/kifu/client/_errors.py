"""What the client raises."""

from kifu.v1.table_pb2 import Error


class KifuError(Exception):
    """`code` is a gRPC status name, `reason` a stable word, and `message` says what to do."""

    def __init__(self, code: str, reason: str, message: str, retry_after: float = 0) -> None:
        super().__init__(code, reason, message, retry_after)
        self.code = code
        self.reason = reason
        self.message = message
        self.retry_after = retry_after
        self.match_id = ""
        """The match that it concerns, if any."""
        self.command_id = ""
        """The id of the command that failed, if one did."""

    def __str__(self) -> str:
        return self.message


class Unavailable(KifuError):
    """The client ran out of patience. A command may have landed: send it again with its id."""


class HistoryDiverged(KifuError):
    """The server's history of a match is not the one that this client was shown."""


class CommitmentChanged(HistoryDiverged):
    """A match shows another commitment than before this client sent its entropy."""


class BadReceipt(KifuError):
    """A receipt that would prove nothing."""


def from_error(error: Error) -> KifuError:
    kind = KifuError
    if error.reason == "history_diverged" and error.code == "ABORTED":
        kind = HistoryDiverged
    elif error.code == "UNAVAILABLE":
        kind = Unavailable
    return kind(error.code, error.reason, error.message, error.retry_after_seconds)


def may_pass(error: KifuError) -> bool:
    """Whether the same request could succeed later."""
    return isinstance(error, Unavailable) or (
        error.code == "RESOURCE_EXHAUSTED" and error.retry_after > 0
    )


def no_such(thing: str) -> KifuError:
    return KifuError("NOT_FOUND", f"no_such_{thing}", f"There is no such {thing}. Check its id.")


def not_kifu(address: str, sign: str) -> KifuError:
    message = f"{address} does not answer like a Kifu server ({sign}). Check the address."
    return KifuError("UNKNOWN", "bad_answer", message)


def closed() -> KifuError:
    return KifuError("CANCELLED", "closed", "This client is closed. Make another.")

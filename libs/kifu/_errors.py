"""The one error table: what a caller is told, on every transport."""

from enum import Enum

from kifu.v1.table_pb2 import Error


class Code(Enum):
    """The gRPC statuses that Kifu answers with."""

    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    UNAUTHENTICATED = "UNAUTHENTICATED"
    PERMISSION_DENIED = "PERMISSION_DENIED"
    NOT_FOUND = "NOT_FOUND"
    ABORTED = "ABORTED"
    ALREADY_EXISTS = "ALREADY_EXISTS"
    FAILED_PRECONDITION = "FAILED_PRECONDITION"
    RESOURCE_EXHAUSTED = "RESOURCE_EXHAUSTED"
    UNIMPLEMENTED = "UNIMPLEMENTED"
    INTERNAL = "INTERNAL"
    DATA_LOSS = "DATA_LOSS"
    UNAVAILABLE = "UNAVAILABLE"


_HTTP_STATUS = {
    Code.INVALID_ARGUMENT: 400,
    Code.UNAUTHENTICATED: 401,
    Code.PERMISSION_DENIED: 403,
    Code.NOT_FOUND: 404,
    Code.UNIMPLEMENTED: 405,
    Code.ABORTED: 409,
    Code.ALREADY_EXISTS: 409,
    Code.FAILED_PRECONDITION: 409,
    Code.RESOURCE_EXHAUSTED: 413,
    Code.INTERNAL: 500,
    Code.DATA_LOSS: 500,
    Code.UNAVAILABLE: 503,
}


class Refusal(Exception):
    """An answer of no. `reason` is a stable word, and `message` says what to do."""

    def __init__(self, code: Code, reason: str, message: str, retry_after: int = 0) -> None:
        super().__init__(code, reason, message, retry_after)
        self.code = code
        self.reason = reason
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message

    def as_error(self) -> Error:
        return Error(
            code=self.code.name,
            reason=self.reason,
            message=self.message.encode(errors="replace").decode(),
            retry_after_seconds=self.retry_after or None,
        )

    @classmethod
    def from_error(cls, error: Error) -> "Refusal":
        code = Code.__members__.get(error.code, Code.INTERNAL)
        return cls(code, error.reason, error.message, error.retry_after_seconds)

    @property
    def http_status(self) -> int:
        # gRPC has one status for "too large" and "too often"; only the second passes with time.
        if self.code is Code.RESOURCE_EXHAUSTED and self.retry_after:
            return 429
        return _HTTP_STATUS[self.code]


def malformed(message: str) -> Refusal:
    return Refusal(Code.INVALID_ARGUMENT, "malformed", message)


def not_allowed(message: str) -> Refusal:
    return Refusal(Code.PERMISSION_DENIED, "not_allowed", message)


def suspended() -> Refusal:
    return Refusal(Code.PERMISSION_DENIED, "suspended", "You are suspended. Ask the host why.")


def no_such(thing: str) -> Refusal:
    return Refusal(Code.NOT_FOUND, f"no_such_{thing}", f"There is no such {thing}. Check its id.")


def too_large(message: str) -> Refusal:
    return Refusal(Code.RESOURCE_EXHAUSTED, "too_large", message)


def too_many(reason: str, message: str, retry_after: int = 1) -> Refusal:
    return Refusal(Code.RESOURCE_EXHAUSTED, reason, message, retry_after)


def unavailable(cause: str, reason: str = "unavailable") -> Refusal:
    message = f"{cause} Try again, with the same commandId if this was a command."
    return Refusal(Code.UNAVAILABLE, reason, message, retry_after=1)


def internal(reason: str = "internal") -> Refusal:
    return Refusal(
        Code.INTERNAL, reason, "The server failed, and has logged why. Tell its operator."
    )


class SetupError(Exception):
    """Something that the person at the terminal must put right, said in one clear sentence."""

"""Messages written out for a failure's report."""

from google.protobuf import text_format
from google.protobuf.message import Message


def spelled(message: object) -> str:
    """A message on one line, such as `TileDrawn(seat: 1 tile: "w3")`."""
    if not isinstance(message, Message):
        return repr(message)
    fields = text_format.MessageToString(
        message, as_utf8=True, as_one_line=True, use_short_repeated_primitives=True
    )
    return f"{message.DESCRIPTOR.name}({fields})"

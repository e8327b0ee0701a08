"""A game's `Move` and `Event` messages, which each wrap one of several bare messages."""

from typing import Any

from google.protobuf.message import DecodeError, Message

from kifu._wire import Heads, field_writer


class OneOf:
    """Wraps and unwraps a message whose fields are all in one `oneof`, each of its own type."""

    def __init__(self, wrapper: type[Message]) -> None:
        self.wrapper = wrapper
        descriptor = wrapper.DESCRIPTOR
        self._fields = {
            field.message_type: field.name
            for field in descriptor.fields
            if field.type == field.TYPE_MESSAGE and field.containing_oneof is not None
        }
        if len(descriptor.oneofs) != 1 or len(self._fields) != len(descriptor.fields):
            raise TypeError(
                f"{descriptor.full_name} must be a single oneof whose fields are messages,"
                " each of a different type"
            )
        self._oneof = descriptor.oneofs[0].name
        self._heads = {field.name: Heads(field_writer(field)) for field in descriptor.fields}

    def name(self, bare: Message) -> str:
        """The field that holds a bare message, such as `tile_drawn`."""
        try:
            return self._fields[bare.DESCRIPTOR]
        except (KeyError, AttributeError):
            raise TypeError(
                f"{type(bare).__name__} is not a member of {self.wrapper.DESCRIPTOR.full_name}"
            ) from None

    def wrap(self, bare: Message) -> Message:
        fields: dict[str, Any] = {self.name(bare): bare}
        return self.wrapper(**fields)

    def unwrap(self, wrapped: Message) -> Message:
        """Raises `DecodeError` if the wrapper is empty."""
        name = wrapped.WhichOneof(self._oneof)
        if name is None:
            names = ", ".join(field.json_name for field in self.wrapper.DESCRIPTOR.fields)
            raise DecodeError(f"it must have one of: {names}")
        bare: Message = getattr(wrapped, name)
        return bare

    def encode(self, bare: Message) -> bytes:
        heads = self._heads[self.name(bare)]
        encoded = bare.SerializeToString(deterministic=True)
        return heads[len(encoded)] + encoded

    def decode(self, data: bytes) -> Message:
        return self.unwrap(self.wrapper.FromString(data))

"""What can go wrong with the archive. Whatever needs only the hot store goes on meanwhile."""

from kifu._eventstore.contract import ArchiveUnavailable


class SegmentLost(ArchiveUnavailable):
    """A segment is missing or damaged. Putting it back mends that, with no restart."""

    def __init__(self, name: str, how: str) -> None:
        super().__init__(f"The archive's segment {name} {how}.")
        self.name, self.how = name, how


class SegmentMissing(SegmentLost):
    def __init__(self, name: str) -> None:
        super().__init__(name, "is missing")

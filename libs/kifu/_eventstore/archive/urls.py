"""What KIFU_ARCHIVE_URL may say."""

import re
from pathlib import Path
from urllib.parse import unquote

from kifu._errors import SetupError
from kifu._eventstore.archive.objects import Folder, ObjectStore

_SCHEME = re.compile(r"\w[\w+.-]+:/")


def absolute_url(url: str) -> str:
    """One that means the same in any working directory."""
    return url if not url or _SCHEME.match(url) else str(Path(url).expanduser().absolute())


def open_objects(url: str, seconds: float) -> ObjectStore:
    """Reaches for nothing yet, so that a service starts while its archive is away."""
    if re.fullmatch(r"s3://[^/@?#]+(/[^?#]*)?", url):
        try:
            from kifu._eventstore.archive.s3 import Bucket
        except ImportError:
            raise SetupError("An archive on S3 needs the extra: pip install 'kifu[s3]'.") from None
        return Bucket(url, seconds)
    if url.startswith("file:///"):
        return Folder(Path(unquote(url.removeprefix("file://"))), seconds)
    if _SCHEME.match(url):
        raise SetupError("KIFU_ARCHIVE_URL must be a folder, or look like s3://BUCKET/PREFIX.")
    return Folder(Path(absolute_url(url)), seconds)

"""Writing a picture or a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from auricle.core import InputError
from auricle.io.files import atomic


@contextmanager
def writing(path: str | Path) -> Iterator[Path]:
    """As `atomic`, with a failure told in the user's terms."""
    try:
        with atomic(path) as temporary:
            yield temporary
    except OSError as error:
        raise InputError(f"{path}: it cannot be written ({error.strerror or error})") from error
